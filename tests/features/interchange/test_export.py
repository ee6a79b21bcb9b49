from itertools import count

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from plasticity.domain import PlasticityError
from plasticity.domain.learning import Approved, Finish, Learning, Only, Prevents, Trigger
from plasticity.features.interchange.export import export, write
from plasticity.features.interchange.formats.bullets import render_block
from plasticity.safety import privacy
from plasticity.store import learning_file
from tests.support.foreign import bring, instinct, save

PIECES = [
    "tabs",
    "Сначала",
    "测试",
    "é",
    "no",
    "007",
    "---",
    ":",
    "#",
    '"',
    "'",
    "\\",
    "*",
    "[a]",
    "{",
]
words = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map(" ".join)
some = st.lists(words, max_size=2).map(tuple)
triggers = st.builds(
    Trigger,
    always=st.booleans(),
    keywords=some,
    phrase=some,
    command=st.sampled_from([("git push --force",), ("rm *", "echo 'a: b'")]),
    path=st.sampled_from([(), ("*.lock", "src/**")]),
    pattern=st.sampled_from([(), (r"(?i)a\.b ",), ("x|y", "^z")]),
    error=some,
    finish=st.none() | st.just(Finish(edited=("src/**",), run="make test")),
)
learnings = st.builds(
    Learning,
    id=st.sampled_from(["a", "b-2", "Über", "规则", "no", "v1.2"]),
    text=st.lists(words, min_size=1, max_size=4).map("\n".join),
    when=triggers,
    level=st.sampled_from(["draft", "confirmed", "permanent"]),
    scope=st.sampled_from(["global", "000123456789", "12345678e123"]),
    domain=st.sampled_from(["", "git"]),
    action=st.sampled_from(["remind", "pause", "ask", "block"]),
    only=st.builds(Only, os=st.sampled_from([(), ("macos", "linux")])),
    prevents=st.builds(Prevents, error=words),
    passive=st.booleans(),
    origin_id=words,
    source_agent=words,
    meta=st.dictionaries(st.sampled_from(["added", "tags"]), words),
)
machines = count()


def known(approved):
    return {e.learning.id: (e.learning, e.source, e.confidence, e.sessions) for e in approved}


@settings(max_examples=25, phases=[Phase.generate])  # Each example makes a machine.
@given(
    made=st.lists(learnings, min_size=1, max_size=4, unique_by=lambda each: each.id),
    trust=st.floats(0.3, 0.9),
    newline=st.sampled_from(["\n", "\r\n"]),
)
@pytest.mark.slow
def test_export_then_import_is_the_identity(machine, new_machine, made, trust, newline):
    about = {"approved_at": 1, "channel": "test", "confidence": trust, "sessions": 3}
    sources = (learning_file.render(e).replace("\n", "\n# Mine\n", 1) for e in made)
    approved = [
        Approved(learning=each, source=source.replace("\n", newline), **about)
        for each, source in zip(made, sources, strict=True)
    ]
    text = export(machine.store, approved, "plasticity").text
    other = new_machine(f"other-{next(machines)}")
    bring(other, text, "export.json")
    other.approve()
    assert known(other.store.in_force()) == known(approved)
    assert export(other.store, other.store.in_force(), "plasticity").text == text
    assert not bring(other, text, "export.json").proposals
    other.close()


def test_an_export_from_a_later_release_is_refused(machine):
    assert "newer" in bring(machine, {"plasticity_export": 2}, "a.json").skipped[0].reason


@pytest.mark.slow
def test_filters(machine):
    machine.learn("a", "domain: git\nwhen: always", "Sign tags.")
    machine.learn("b", "domain: git\nscope: '0123456789ab'\nwhen: always", "Squash merges.")
    machine.learn("c", "when: always", "Answer briefly.")
    assert machine.json("export", "--domain", "Git")["exported"] == ["a", "b"]
    assert machine.json("export", "--scope", "global")["exported"] == ["a", "c"]
    assert machine.json("export", "--project", "0123456789ab")["exported"] == ["b"]
    assert machine.json("export", "AGENTS.md")["exported"] == ["a", "c"]


@pytest.mark.parametrize("form", ["plasticity", "ecc", "block"])
def test_evidence_and_private_text_stay_out(machine, form):
    bring(machine, instinct(evidence="The owner swore at the build"))
    machine.approve()
    machine.learn("host", "when: always", "Deploy through db.acme.internal only.")
    machine.learn("key", "when: always", "Log in with password=hunter22 first.")
    made = export(machine.store, machine.store.in_force(), form)
    assert "by digest" in made.text and list(made.withheld) == ["host", "key"]
    assert not any(word in made.text for word in ("swore", "acme", "hunter22"))
    allowed = export(machine.store, machine.store.in_force(), form, ["host", "secret"])
    assert list(allowed.withheld) == ["key"]


def test_the_instinct_format_survives_a_reader_that_splits_on_fences_and_colons(
    machine, new_machine
):
    bring(machine, instinct(action="Pin them.\n\n---\n\nAll of them."))
    machine.approve()
    machine.learn("guard", "when: {command: git push -f}\nonly: {os: macos}", "Ask first.")
    machine.learn("idea", "level: draft\nwhen: always", "Not yet.")
    text = export(machine.store, machine.store.in_force(), "ecc").text
    heads = [
        dict(line.split(": ", 1) for line in h.splitlines()) for h in text.split("---\n")[1::2]
    ]
    assert [(head["id"], head["trigger"]) for head in heads] == [
        ("guard", '"when the agent runs `git push -f`, only on macos"'),
        ("pin-images", '"when editing a Dockerfile"'),
    ]
    back = bring(new_machine("other"), text, "back.yaml").proposals[1]
    assert back.text.startswith("When editing a Dockerfile: Pin them.") and back.confidence == 0.8


def test_the_managed_block_leaves_the_rest_of_the_file_alone(machine):
    start, end = "\ufeff# Mine  \r\n- Keep this rule\r\n".encode(), b"\r\nAnd this, unended"
    path = save(machine.project / "AGENTS.md", start)
    machine.learn("a", "when: always", "First.\n<!-- plasticity:end -->")
    write(export(machine.store, machine.store.in_force(), "block"), path)
    save(path, path.read_bytes() + end)
    machine.learn("b", "when: {command: make}", "Second.")
    write(export(machine.store, machine.store.in_force(), "block"), path)
    content = path.read_bytes()
    assert content.startswith(start) and content.endswith(end) and content.count(b"First.") == 1
    assert b"- Second. (Applies when the agent runs `make`.)\r\n" in content
    assert [p.text for p in bring(machine, content, "AGENTS.md").proposals] == ["Keep this rule"]


@pytest.mark.parametrize(
    ("form", "content"), [("block", "<!-- plasticity:begin -->\nMine"), ("ecc", "My notes")]
)
def test_a_file_that_would_lose_text_is_not_written(machine, form, content):
    path = save(machine.project / "notes.md", content)
    with pytest.raises(PlasticityError):
        write(export(machine.store, [], form), path)
    assert path.read_text() == content


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Use postgres://app:hunter22@localhost/shop", ["secret"]),
        ("See /Users/ana/work and C:\\Users\\ana\\x", ["home-path"] * 2),
        ("Mail ana@acme.com", ["e-mail"]),
        ("Use db.acme.internal, http://buildbox:80 or `ssh me@vault`.", ["host"] * 3),
        ("Ask api.acme.com.", ["host"]),
        ("Only on Studio", ["host"]),
        ("10.1.2.3, 172.20.0.1:22, 100.101.1.2 and fd00:1::5", ["address"] * 4),
        ("Edit ~/x, .env.local, settings.local.json, app/home/page.tsx and package.json", []),
        ("git@github.com:a/b, https://docs.python.org, 127.0.0.1, 8.8.8.8, react@18.2.0", []),
    ],
)
def test_privacy_check(text, kinds):
    assert [each.kind for each in privacy.check(text, ["studio"])] == kinds


@pytest.mark.slow
def test_share_shows_the_approved_text_and_asks(machine):
    machine.learn("a", "when: always", "Sign tags.")
    approved = machine.paths.learning("a").read_text()
    machine.write("a", "when: always", "An edit that nobody approved.")
    shared = machine.home / "dotfiles/a.md"
    assert machine.run("share", "a", "--to", shared.parent, check=False).returncode == 1
    assert machine.owner("share", "a", "--to", shared.parent, answers=("n",))[0] == 1
    assert not shared.exists()
    status, screen = machine.owner("share", "a", "--to", shared.parent)
    assert status == 0 and approved in screen and shared.read_text() == approved


@pytest.mark.slow
def test_share_refuses_private_text_unless_its_kind_is_allowed(machine):
    machine.learn("a", "when: always", "Fetch from 10.0.0.7 only.")
    status, screen = machine.owner("share", "a", "--to", "out")
    assert status == 1 and "line 4: address 10.0.0.7" in screen
    assert not (machine.project / "out").exists()
    assert machine.owner("share", "a", "--to", "out", "--allow", "address")[0] == 0


@pytest.mark.slow
def test_share_with_the_team(machine):
    machine.learn("a", "when: always", "Sign tags.")
    assert machine.owner("share", "a", "--team")[0] == 0
    assert "Sign tags." in (machine.project / ".claude/plasticity/a.md").read_text()


def test_a_block_holds_no_import_and_no_control_character():
    block = render_block(["Read @~/.profile, (@docs/a.md) and `@scope/ui`.\x1b[2J", "Ask a@b.c"])
    assert "- Read `@~/.profile`, (`@docs/a.md`) and `@scope/ui`.\\x1b[2J\n- Ask a@b.c\n" in block
