"""What is particular to Gemini CLI's sessions."""

import json

import pytest

from plasticity.domain.events import Call, Turn
from plasticity.hosts import transcripts
from plasticity.runtime.context import MARK
from plasticity.runtime.wire.gemini import AFTER_SUMMARY
from tests.support.histories import Chat


@pytest.fixture
def chat(tmp_path):
    return Chat(tmp_path, "/work")


def owners_words(path):
    return [e.text for e in transcripts.read(path) if isinstance(e, Turn) and e.attended]


def test_only_what_was_typed_is_the_owners(chat):
    chat.add("user", "<session_context>\nAlways be brief.")
    chat.prompt("Mend @a.py", "Never use tabs.", "<hook_context>Always lint.</hook_context>")
    chat.say("Done.").add("user", f"{MARK} Always lint.", displayContent="Mend @a.py")
    chat.say("Done.").add("user", "Another hook says never stop.", displayContent="Mend @a.py")
    chat.enter("ls").add("user", "I ran the following shell command:\nls")
    assert owners_words(chat.prompt("Thanks").save().path) == ["Mend @a.py", "Thanks"]


def test_a_compression_adds_no_turn_and_loses_none(chat):
    chat.prompt("First").say("Done.").add("user", "A summary: never use tabs.").say(AFTER_SUMMARY)
    chat.add("user", "First").say("Done.")
    chat.lines.append({"$patch": {"removeIds": [line["id"] for line in chat.lines[1:3]]}})
    assert owners_words(chat.prompt("Second").save().path) == ["First", "Second"]


def test_the_owner_is_heard_after_clear_and_a_headless_run_is_not(chat, tmp_path):
    chat.prompt("First").enter("/clear").save()
    cleared = Chat(tmp_path, "/work", chat.at)
    cleared.logged_as = chat.id
    assert owners_words(cleared.prompt("Second").save().path) == ["Second"]
    later = Chat(tmp_path, "/work", cleared.at + 60, attended=False)
    assert owners_words(later.prompt("Second").save().path) == []


def test_a_command_that_failed_is_an_error_though_its_call_succeeded(chat):
    chat.run("make", "Exit Code: 9 was printed").run("make", "No rule", 2).save()
    calls = [event for event in transcripts.read(chat.path) if isinstance(event, Call)]
    assert [(call.is_error, call.output) for call in calls] == [
        (False, "Exit Code: 9 was printed"),
        (True, "No rule"),
    ]


def test_an_older_session_in_one_document_reads_the_same(chat):
    header, *messages = chat.prompt("Go").run("make").say("Done.").lines
    old = chat.save().path.with_suffix(".json")
    latest = {message["id"]: message for message in messages}
    old.write_text(json.dumps({**header, "messages": [*latest.values()]}, indent=2))
    new, older = ([(type(e), e.uuid) for e in transcripts.read(p)] for p in (chat.path, old))
    assert new == older and len(new) == 3


def test_our_send_back_is_no_prompt_even_after_another_hooks(tmp_path):
    chat = Chat(tmp_path, "/work", attended=False).prompt("Go").say("Done.")
    chat.add("user", f"Go on.\n{MARK} Always lint.").save()
    assert [e.text for e in transcripts.read(chat.path) if isinstance(e, Turn)] == ["Go"]
