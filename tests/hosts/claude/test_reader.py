import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plasticity.domain.events import Call, Injection, Turn
from plasticity.hosts.claude import records
from plasticity.hosts.claude.reader import Reader


def read(script, kind):
    return [event for event in Reader(script.save().path) if isinstance(event, kind)]


def lines(script):
    return [json.dumps(record).encode() for record in script.records]


def write(script, content):
    script.path.parent.mkdir(parents=True, exist_ok=True)
    script.path.write_bytes(content)
    return Reader(script.path)


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("<command-name>/clear</command-name>", {}),
        ("<local-command-stdout>ok</local-command-stdout>", {}),
        ("<bash-input>ls</bash-input>", {}),
        ("<task-notification>done</task-notification>", {}),
        ("<system-reminder>Never do this</system-reminder>", {}),
        ("[Request interrupted by user]", {}),
        ("Stop hook feedback:\nRun the tests", {}),
        ("[plasticity] Rules the user approved:\n- Never push [x]", {}),
        ("Never push", {"isMeta": True}),
        ("Never push", {"isSidechain": True}),
        ("Never push", {"isCompactSummary": True}),
        ("Never push", {"origin": {"kind": "task-notification"}}),
    ],
)
def test_machine_text_is_not_the_owner(machine, text, fields):
    assert read(machine.session().prompt(text, **fields), Turn) == []


def test_the_owner_speaks_through_five_channels(machine):
    script = (
        machine.session().prompt("<ide_selection>x</ide_selection>one").reject("two", command="ls")
    )
    script.bash("ls").records[-1]["message"]["content"].append({"type": "text", "text": "three"})
    script.record(
        "attachment",
        attachment={"type": "queued_command", "prompt": "four", "commandMode": "prompt"},
    )
    script.record("queue-operation", operation="enqueue", content="five")
    script.record("queue-operation", operation="remove").say("ok")
    assert [(turn.text, turn.channel) for turn in read(script, Turn)] == [
        ("one", "prompt"),
        ("two", "rejection"),
        ("three", "note"),
        ("four", "queued"),
        ("five", "queued"),
    ]


def test_a_queued_prompt_counts_once_and_a_withdrawn_one_not_at_all(machine):
    script = machine.session().prompt("start")
    script.record("queue-operation", operation="enqueue", content="later")
    script.record("queue-operation", operation="dequeue").prompt("later")
    script.record("queue-operation", operation="enqueue", content="oops")
    script.record("queue-operation", operation="popAll", content="oops")
    script.record("queue-operation", operation="enqueue", content='{"task_id":"b1"}')
    assert [turn.text for turn in read(script, Turn)] == ["start", "later"]


def test_a_subagents_task_is_an_injection_with_its_type(machine):
    child = machine.session().subagent("Explore").prompt("Find it").bash("ls")
    (task,) = read(child, Injection)
    assert (task.text, task.event, task.agent_type) == ("Find it", "task", "Explore")


def test_bad_lines_are_counted_and_unknown_records_are_not(machine):
    script = machine.session().prompt("one").prompt("two").prompt("three")
    one, two, three = lines(script)
    unknown = b'{"type": "novel", "message": 7, "content": {}}'
    reader = write(script, b"\n".join([one, b"{broken", b"[1]", b"", unknown, two + three, b""]))
    assert [turn.text for turn in reader] == ["one", "two", "three"]
    assert reader.skipped_lines == 2


def test_a_bom_crlf_bad_bytes_and_lone_surrogates_lose_no_record(machine):
    script = machine.session().prompt("one").prompt("two \ud83d").prompt("three BYTE")
    reader = write(script, b"\xef\xbb\xbf" + b"\r\n".join(lines(script)).replace(b"BYTE", b"\xff"))
    assert [turn.text.split()[0] for turn in reader] == ["one", "two", "three"]
    assert reader.skipped_lines == 0


def test_a_line_past_the_limit_is_skipped_whole(machine, monkeypatch):
    monkeypatch.setattr("plasticity.hosts.reader.LINE_LIMIT", 1000)
    script = machine.session().prompt("x" * 5000).prompt("after").save()
    reader = Reader(script.path)
    assert ([turn.text for turn in reader], reader.skipped_lines) == (["after"], 1)


@given(cuts=st.lists(st.floats(0, 1), max_size=4))
@pytest.mark.slow
def test_reading_in_pieces_finds_what_one_read_does(machine, cuts):
    script = machine.session()
    for number in range(12):
        script.prompt(f"turn {number}").fail(f"make {number}", "boom").say("hm")
    content, cursor, found = b"\n".join(lines(script)) + b"\n", None, set()
    for cut in [*sorted(cuts), 1]:
        write(script, content[: int(cut * len(content))])
        reader = Reader(script.path, cursor)
        found |= {
            e.uuid for e in reader if isinstance(e, Turn) or (isinstance(e, Call) and e.answered)
        }
        assert reader.skipped_lines == 0
        cursor = reader.cursor
    assert len(found) == 24


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["user", "tool_use", "tool_result", "x"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["type", "content", "message", "id", "text", "input"]), inner
        )
    ),
    max_leaves=8,
)


@given(
    kind=st.sampled_from(records.KNOWN_TYPES),
    fields=st.dictionaries(
        st.sampled_from(["message", "data", "attachment", "timestamp", "uuid"]), JSON
    ),
    noise=st.binary(max_size=30),
)
@pytest.mark.slow
def test_no_line_hides_the_next_one(machine, kind, fields, noise):
    script = machine.session().record(kind, **fields).prompt("survivor")
    reader = write(script, b"\n".join([noise, *lines(script), b""]))
    assert "survivor" in [event.text for event in reader if isinstance(event, Turn)]
