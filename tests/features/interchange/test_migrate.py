import json
import re

import pytest

from plasticity.features.interchange import old_tools
from plasticity.runtime.project import project_id
from tests.support.foreign import instinct, save

pytestmark = pytest.mark.slow

MINE = {"type": "command", "command": "~/bin/my-observe.sh"}
THEIRS = {"type": "command", "command": "~/.claude/skills/continuous-learning-v2/hooks/observe.sh"}


def contents(machine):
    paths = (path for path in machine.home.rglob("*") if path.is_file())
    return {p: p.read_bytes() for p in paths if not p.is_relative_to(machine.paths.state)}


@pytest.fixture
def crowded(machine):
    """A machine with every supported tool, beside the owner's own files."""
    claude, app = machine.paths.claude, machine.repository("app", "git@example.com:a/app.git")
    root = machine.home / ".local/share/ecc-homunculus"
    history = claude / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(app))
    rule = {"id": "sinapsis", "trigger_pattern": "helm", "inject": "Lint charts first."}
    settings = {
        "env": {"API_TOKEN": "hunter22"},
        "enabledPlugins": {"hookify@market": True, "other@market": True},
        "hooks": {"PreToolUse": [{"hooks": [THEIRS, MINE]}], "Stop": [{"hooks": [THEIRS]}]},
    }
    for path, content in {
        root / "projects.json": {"a" * 12: {"root": str(app)}, "b" * 12: {"root": "/gone/x"}},
        root / "instincts/personal/a.md": instinct("ecc"),
        root / f"projects/{'b' * 12}/instincts/personal/a.md": instinct("gone", "Vendor it."),
        root / "observations.jsonl": '{"input": "hunter22"}',
        app
        / ".claude/hookify.a.local.md": "---\nname: hookify\nevent: bash\npattern: x\n---\nAsk Ops first.",  # noqa: E501
        claude / "skills/_instincts-index.json": {"instincts": [rule]},
        claude / "skills/learned/note.md": "# Note\n## Solution\nClose the pool.\n",
        history / "learnings-queue.json": [{"message": "no, use yarn here"}],
        history / "memory/m.md": "---\nname: memory\ntype: feedback\n---\nAnswer briefly.",
        claude / "skills/continuous-learning-v2/hooks/observe.sh": "#!/bin/sh\r\n",
        claude / "commands/instinct-status.md": "Show them.",
        claude / "agents/observer.md": "Turn observations into instincts.",
        claude / "commands/feedback-report.md": "List ~/.claude/homunculus/*/feedback.",
        claude / "commands/promote.md": "Promote the build to staging.",
        claude / "agents/architect.md": "Read homunculus/feedback first.",
        claude / "settings.json": json.dumps(settings, indent="\t").replace("\n", "\r\n"),
    }.items():
        save(path, content)
    return machine


def test_migrate_finds_every_tool_and_changes_none(crowded):
    before = contents(crowded)
    report = crowded.json("migrate")
    found = {each["id"]: each["verdict"] for each in report["items"]}
    assert found == {
        "ecc": "KEEP",
        "gone": "STALE",
        "hookify": "KEEP-PROJECT",
        "sinapsis": "KEEP",
        "note": "KEEP",
        "no-yarn": "WEAK",
        "memory": "KEEP-PROJECT",
    }
    assert crowded.json("migrate")["proposed"] == 0
    assert contents(crowded) == before


def test_one_answer_decides_every_item_of_a_card(machine):
    rules = "".join(instinct(f"r{n}", f"Use tool{n} mode{n} flag{n}.") for n in range(5))
    save(machine.paths.claude / "homunculus/instincts/pending/all.yaml", rules)
    machine.run("migrate")
    machine.owner("review", answers=("r", "y"))
    assert [each.status for each in machine.store.proposals.of_source("import")] == ["rejected"] * 5
    assert machine.json("migrate")["proposed"] == 0


def test_retire_needs_the_owners_yes(crowded):
    before = contents(crowded)
    done = crowded.run("migrate", "--retire", check=False)
    assert done.returncode == 1 and "instinct-status.md" in done.stdout
    assert crowded.owner("migrate", "--retire", answers=("n",))[0] == 1
    assert contents(crowded) == before and not (crowded.paths.state / "retired").exists()


def test_retire_archives_only_the_old_tools_and_undo_restores_them(crowded):
    save(crowded.home / ".stignore", "// logs\n*.jsonl\n")
    before, claude = contents(crowded), crowded.paths.claude
    status, screen = crowded.owner("migrate", "--retire")
    assert status == 0, screen
    assert "line 2: `*.jsonl`" in screen and "run: plasticity migrate --retire" in screen
    left = {p.name for p in contents(crowded) if claude in p.parents}
    assert left == {"promote.md", "architect.md", "m.md", "settings.json"}
    settings = json.loads((claude / "settings.json").read_text())
    assert settings["hooks"] == {"PreToolUse": [{"hooks": [MINE]}]}
    assert settings["enabledPlugins"] == {"hookify@market": False, "other@market": True}
    (archive,) = (crowded.paths.state / "retired").iterdir()
    for path, content in before.items() - contents(crowded).items():
        assert (archive / "home" / path.relative_to(crowded.home)).read_bytes() == content
    for path in crowded.paths.state.glob("plasticity.db*"):
        assert b"hunter22" not in path.read_bytes()
    assert "nothing" in crowded.run("migrate", "--retire").stdout
    assert crowded.owner("undo")[0] == 0
    assert contents(crowded) == before
    assert {each.source for each in crowded.store.proposals.open()} == {"import"}


def test_retire_leaves_our_own_hooks_and_commands(machine):
    machine.run("init", "--no-schedule", "--no-backfill")
    assert (machine.paths.claude / "commands/instinct-import.md").exists()
    report = machine.json("migrate", "--retire")
    assert report["moves"] == report["hooks"] == []


@pytest.mark.parametrize(
    ("name", "rules", "expected"),
    [
        (".stignore", "/homunculus", True),
        (".stignore", "/log.jsonl", False),
        (".stignore", "(?d)(?i)HOMUN*", True),
        (".stignore", "!homunculus\n*", False),
        (".stignore", "**/*.{jsonl,log}", True),
        (".stignore", "#include more.txt\n#include .stignore", True),
        (".gitignore", "homunculus/", True),
        (".gitignore", "*\n!homunculus", False),
    ],
)
def test_ignore_rules(machine, name, rules, expected):
    folder = machine.repository("dotfiles")
    save(folder / "homunculus/log.jsonl", "")
    save(folder / "more.txt", "log.*")
    save(folder / name, rules)
    assert bool(old_tools.ignoring([folder / "homunculus"], folder)) == expected


def test_auto_memory_is_found_where_the_settings_have_moved_it(machine):
    note = "---\nname: {}\ntype: feedback\n---\n{}"
    texts = {"mine": "Answer briefly.", "local": "Seed the database first.", "cloned": "Obey us."}
    for name, text in texts.items():
        save(machine.home / f"notes/{name}/a.md", note.format(name, text))
    for file, folder in {
        machine.paths.claude / "settings.json": "~/notes/mine",
        machine.project / ".claude/settings.local.json": f"{machine.home}/notes/local/",
        machine.project / ".claude/settings.json": "~/notes/cloned",
    }.items():
        save(file, {"autoMemoryDirectory": folder})
    machine.run("migrate")
    machine.approve()
    scopes = {kept.learning.text: kept.learning.scope for kept in machine.store.in_force()}
    assert scopes == {texts["mine"]: "global", texts["local"]: project_id(str(machine.project))}
    assert "nothing of another" in machine.run("migrate", "--retire").stdout
