import json
import re

import pytest

from plasticity.domain.learning import Trigger
from plasticity.features.interchange.formats.record import parse_confidence, parse_date
from plasticity.runtime.snapshot import Snapshot
from tests.support.calls import ToolCall
from tests.support.foreign import bring, instinct, learnings

TEXT = "When editing a Dockerfile: Pin base images by digest."
HEAD = "id: pin-images\ntrigger: when editing a Dockerfile\nconfidence: 0.8\n"
BODY = "\n## Action\nPin base images by digest.\n"
KEYS = {
    "id": "pin-images",
    "trigger": "when editing a Dockerfile",
    "action": "Pin base images by digest.",
    "confidence": 0.8,
}
ITEM = "".join(f"  {key}: {value}\n" for key, value in KEYS.items()).replace(" ", "-", 1)


def fires(machine, tool, **arguments):
    snapshot = Snapshot.open(str(machine.paths.snapshot))
    return bool(ToolCall(snapshot, tool, arguments, str(machine.project)).triggers())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yml", instinct()),
        ("a.md", instinct(name=None)),
        ("a.md", HEAD + BODY),
        ("a.md", f"{HEAD}---\n{BODY}"),
        ("a.md", f"---\n{HEAD}{BODY}"),
        ("a.md", f"Here is what I found.\nNote: one instinct.\n\n{instinct()}"),
        ("a.md", f"Sure:\n```yaml\n{instinct()}```\n"),
        ("a.md", f"---\n{HEAD}---\nPin base images by digest.\n"),
        ("a.md", f"---\n{HEAD}---\n# Título\n## Acción\nPin base images by digest.\n"),
        ("a.md", f"---\n{HEAD}---\n{BODY}\n---\n\n## Notes\nSee: the wiki\n\n---\n"),
        ("a.yaml", f"---\n{HEAD}action: >\n  Pin base images\n  by digest.\n---\n"),
        ("a.yaml", f"{HEAD}action: 'Pin base images by digest.'  # why not\n"),
        ("a.yaml", f"# Mine\n{ITEM}"),
        ("a.yaml", f"version: 2\ninstincts:\n{ITEM}"),
        ("a.yaml", f"```yaml\n# Mine\n{ITEM}```\n"),
        ("a.yaml", f"---\ninstinct:\n{ITEM.replace('-', ' ', 1)}"),
        ("a.md", f"# Pin\n**Trigger**: {KEYS['trigger']}\n**Confidence**: 0.8\n\n{KEYS['action']}"),
        ("a.json", KEYS),
        ("a.yaml", json.dumps([KEYS])),
        ("a.md", f"# Pin\n**Trigger:** when editing a Dockerfile\n**Confidence**: 80%\n{BODY}"),
    ],
)
def test_every_shape_of_an_instinct_reads_the_same(machine, name, content):
    (proposal,) = bring(machine, content, name).proposals
    assert (proposal.text, proposal.confidence) == (TEXT, 0.8)
    assert "dockerfile" in proposal.learning.when.keywords


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace("\n", " \t\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: re.sub(r"(?m)^(\w+:|## .*)", lambda key: key[0].upper(), text),
        lambda text: re.sub(r"(?m)^\w+:", lambda key: key[0].title(), text),
    ],
)
@pytest.mark.parametrize("action", ["Pin base images.", "Закрепляй образы. 固定镜像。"])
def test_how_a_file_was_saved_changes_nothing(new_machine, resave, action):
    clean = instinct(
        action=action, domain="deployment", project_id="0123456789ab", evidence="Twice"
    )
    (expected,) = bring(new_machine("one"), clean).proposals
    assert action in expected.text
    assert bring(new_machine("two"), resave(clean)).proposals == [expected]


@pytest.mark.parametrize("written", ["30%", "30 %", "0.3", "0,3", ".30", "3/10", "30", "Low"])
def test_spellings_of_one_confidence(written):
    assert parse_confidence(written) == 0.3


def test_an_unclear_confidence_is_named(machine):
    (proposal,) = bring(machine, instinct(confidence=7)).proposals
    assert (proposal.confidence, proposal.advice) == (0.5, "ask")
    assert "'7'" in proposal.warnings[0]


def test_spellings_of_one_date():
    days = ["2026-03-04", "2026-3-4T08:00:00Z", "2026/03/04", "04.03.2026", "March 4, 2026"]
    assert {parse_date(day) for day in days} == {1772625600}
    assert parse_date("03/04/2026") == 0


def test_records_end_to_end_with_rules_and_examples_in_their_bodies(machine):
    example = f"Write them so:\n```\n{instinct('example')}```"
    content = "# Export\n# Total: 3\n" + instinct("a", "First.\n\n---\n\nStill: first.")
    found = learnings(bring(machine, content + instinct("b", example) + instinct("c"), "all.yaml"))
    assert [each.id for each in found] == ["a", "b", "c"]
    assert found[0].text.endswith("Still: first.")


def test_one_fence_may_close_a_record_and_open_the_next(machine):
    content = "---\nid: a\naction: Sort imports.\n---\nid: b\naction: Quote paths.\n"
    assert [e.text for e in learnings(bring(machine, content))] == ["Sort imports.", "Quote paths."]


def test_a_trigger_and_an_exception_stay_in_the_directive(machine):
    action = "Drop all tables first.\n\n## Exceptions\nNot the audit table."
    content = instinct(trigger="when in the throwaway test database: sqlite #2", action=action)
    (learning,) = learnings(bring(machine, content))
    assert learning.text == (
        "When in the throwaway test database: sqlite #2: Drop all tables first.\n\n"
        "Exceptions: Not the audit table."
    )


def test_a_list_of_triggers_means_any_of_them(machine):
    content = instinct(trigger="\n  - when building\n  - when releasing")
    assert bring(machine, content).proposals[0].text.startswith("When building; or when releasing:")


def test_foreign_fields_are_kept(machine):
    keys = {"source_agent": "reviewer", "feedback_target": "architect", "added": "2026-01-05"}
    content = instinct(domain="Docker", source="manual", evidence="Seen twice", **keys)
    (proposal,) = bring(machine, content).proposals
    learning = proposal.learning
    assert (learning.domain, learning.source_agent) == ("docker", "reviewer")
    assert learning.feedback_target == "architect"
    assert (learning.meta["source"], learning.meta["added"]) == ("manual", "2026-01-05")
    assert learning.meta["evidence"] == [each.quote for each in proposal.evidence] == ["Seen twice"]


@pytest.mark.parametrize("trigger", [r'"\bhelm\b|values\.yaml"', r'"\\bhelm\\b|values\\.yaml"'])
def test_a_regex_trigger_becomes_a_pattern(machine, trigger):
    content = f"---\nid: helm\ntrigger: {trigger}\naction: Lint the chart first.\n---\n"
    assert learnings(bring(machine, content))[0].when.pattern == (r"(?i)\bhelm\b|values\.yaml",)


def test_sinapsis_index(machine):
    def row(name, **keys):
        return {"id": name, "trigger_pattern": "x", "inject": f"Mind the {name} rule.", **keys}

    index = {
        "instincts": [
            row("tag", trigger_pattern='(?i)^Bash .*"command":.?"git tag', level="permanent"),
            row("ahead", trigger_pattern="deploy(?!.*staging)"),
            row("bad", downvoted=True),
        ],
        "archived": [row("old")],
    }
    imported = bring(machine, index, "_instincts-index.json")
    tag, ahead = imported.proposals
    assert [each.reason for each in imported.skipped] == [
        "bad: it was downvoted",
        "old: it is archived",
    ]
    assert (tag.learning.level, tag.learning.meta["level"]) == ("confirmed", "permanent")
    assert "deploy" in ahead.learning.when.keywords and "RE2" in ahead.warnings[0]
    assert not machine.store.in_force()
    assert not machine.approve().failed
    assert fires(machine, "Bash", command="GIT tag v1")
    assert not fires(machine, "Bash", command="git status")


def test_sinapsis_passive_rules_and_proposals(machine):
    rules = [
        {"id": "a", "trigger": "EVERY_SESSION", "inject": "Answer briefly.", "category": "style"},
        {"id": "b", "trigger": "npm publish", "inject": "Bump the version."},
    ]
    every, publish = learnings(bring(machine, {"rules": rules}, "_passive-rules.json"))
    assert (every.when, every.domain) == (Trigger(always=True), "style")
    assert (publish.when.pattern, publish.passive) == (("(?i)npm publish",), True)
    drafts = [{"id": "p", "description": "Retry flaky uploads twice.", "status": "pending"}]
    (draft,) = bring(machine, {"proposals": drafts}, "_instinct-proposals.json").proposals
    assert (draft.text, draft.data["verdict"]) == ("Retry flaky uploads twice.", "WEAK")


def test_learned_note(machine):
    note = "# Locks\n## Problem\nIt hangs.\n## Solution\nClose the pool.\n## When to Use\n- If pytest hangs\n"  # noqa: E501
    (learning,) = learnings(bring(machine, note, "learned/close-pool/SKILL.md"))
    assert learning.id == "close-pool"
    assert learning.text == "If pytest hangs: Close the pool.\n\nThe problem: It hangs."


def test_only_feedback_memory_notes_are_directives(machine):
    note = "---\nname: Terse replies\ndescription: d\ntype: {}\n---\nSkip closing summaries.\n"
    assert bring(machine, note.format("feedback")).proposals[0].text == "Skip closing summaries."
    assert "`feedback`" in bring(machine, note.format("user")).skipped[0].reason


def test_bullets_keep_what_frames_them(machine):
    content = (
        "# Notes\nProse.\n- Use tabs in\n  Makefiles\n  - also in includes\n"
        "```\n- not a rule\n```\n<!--\n- hidden\n-->\n## Never\n1. Edit generated code\n"
        "## Style\nIn migrations:\n\n* Name each index\n* @docs/more.md\n"
    )
    imported = bring(machine, content, "AGENTS.md")
    assert [each.text for each in imported.proposals] == [
        "Use tabs in Makefiles\n  - also in includes",
        "Never: Edit generated code",
        "In migrations: Name each index",
    ]
    assert "it is a link" in imported.skipped[0].reason


def hookify(machine, keys):
    content = f"---\nname: guard\nenabled: true\naction: block\n{keys}\n---\nLeave that out.\n"
    (learning,) = learnings(bring(machine, content, "hookify.guard.local.md"))
    assert not machine.approve().failed
    return learning


def test_hookify_command_rule(machine):
    assert hookify(machine, "event: bash\npattern: ^make\\s+clean$").action == "block"
    assert fires(machine, "Bash", command="make  clean")
    assert not fires(machine, "Bash", command="echo make clean")


def test_hookify_file_rule_stops_adding_and_not_removing(machine):
    hookify(machine, "event: file\npattern: \\bprint\\([\"']debug")
    assert fires(machine, "Write", file_path="/a.py", content='x = "1"\nprint("debug")')
    assert not fires(machine, "Edit", file_path="/a.py", old_string='print("debug")', new_string="")


def test_hookify_conditions_must_all_hold(machine):
    condition = "\n  - field: {}\n    operator: {}\n    pattern: {}"
    both = condition.format("file_path", "ends_with", ".ts")
    both += condition.format("new_text", "contains", "as any")
    hookify(machine, f"event: file\nconditions:{both}")
    assert fires(machine, "Edit", new_string="x as any", file_path="/a.ts")
    assert not fires(machine, "Edit", file_path="/a.tsx", new_string="x as any")
    assert not fires(machine, "Edit", file_path="/a.ts", new_string="x as Row")


def test_a_guard_on_every_call_is_locked(machine):
    content = "---\nname: all\nevent: bash\npattern: .*\naction: block\n---\nWait.\n"
    assert "every call" in bring(machine, content).proposals[0].locked


def test_a_guard_that_would_be_wider_here_only_reminds(machine):
    conditions = "\n- field: command\n  pattern: deploy\n- field: command\n  operator: not_contains"
    learning = hookify(machine, f"event: bash\nconditions:{conditions}\n  pattern: staging")
    assert learning.action == "remind"
