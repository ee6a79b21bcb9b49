"""Each check passes on a sound installation, and objects once its subject is broken."""

import json
import os
import sys
import time

import pytest
from msgspec.structs import replace

from plasticity.app.health import mend
from plasticity.domain.settings import ModelSettings
from plasticity.install import launcher, schedule
from plasticity.install.doctor.data import close_to_others
from plasticity.install.doctor.run import run_checks
from plasticity.jobs.sweep import sweep
from plasticity.runtime import context
from plasticity.store import DAY, MODEL_PROBLEM, logs
from plasticity.store.runs import Runs
from plasticity.store.spend import Spend
from tests.support.damage import damage_table
from tests.support.schedulers import fake

GIVEN = {"type": "hook_additional_context", "content": [context.HEADING]}


def checks(machine):
    found = run_checks(machine.store, machine.project)
    return {each.id: each for each in found}


def session(machine, main=True, subagent=True):
    """One that started after the approval, with or without a record of each delivery."""
    script = machine.session(at=time.time() + 5)
    for each, given in ((script, main), (script.subagent("Explore"), subagent)):
        if given:
            each.record("attachment", attachment=GIVEN)
        each.prompt("Go").say("Done.").save()
    return script


def settings(machine, change):
    path = machine.paths.claude / "settings.json"
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


def add_hook(machine, matcher, command):
    group = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
    settings(machine, lambda data: data["hooks"]["PreToolUse"].append(group))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


SILENT_START = "always = last_session = notices = team = upkeep = id"


def runtime(machine, name):
    return machine.paths.state / "runtime/plasticity/runtime" / name


def later(machine, days):
    machine.store.clock = lambda: time.time() + days * DAY


def slow_hook(machine):
    launcher.hook_script(machine.paths).write_text("case $(cat) in *SessionEnd*) sleep 60; esac")
    settings(machine, lambda data: data.update(hooks={"SessionEnd": data["hooks"]["SessionEnd"]}))
    edit(machine.paths.claude / "settings.json", '"timeout": 3', '"timeout": 0.1')


def old_snapshot(machine):
    before = machine.paths.snapshot.read_bytes()
    machine.learn("newer", "when: {phrase: newer}", "Mind the newer rule.")
    machine.paths.snapshot.write_bytes(before)


def over_budget(machine):
    approved = machine.store.learnings.get("voice")
    longer = replace(approved.learning, text="word " * 450)
    machine.store.learnings.put(replace(approved, learning=longer))


def failing_example(machine):
    approved = machine.store.learnings.get("plain")
    when = replace(approved.learning.when, check=({"kind": "reply", "has": ["x"], "kept": ["y"]},))
    machine.store.learnings.put(replace(approved, learning=replace(approved.learning, when=when)))


def unread_for_weeks(machine):
    session(machine)
    later(machine, 25)


def undelivered(machine, **given):
    for path in machine.paths.transcripts.rglob("*.jsonl"):
        path.unlink()
    session(machine, **given)


def hook_errors(machine):
    for _ in range(10):
        logs.add(machine.paths.logs / "hook.log", int(time.time()) - 1, "Stop", "KeyError", "x:1")


def project_settings(machine, data):
    (machine.project / ".claude").mkdir()
    (machine.project / ".claude/settings.local.json").write_text(json.dumps(data))


def plugin_hook(machine):
    path = machine.paths.claude / "plugins/cache/market/router/1.0/hooks/hooks.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [{"command": "route"}]}]}}))
    settings(machine, lambda data: data.update(enabledPlugins={"router@market": True}))


# fmt: off
MENDABLE = [
    ("hooks", "fail", lambda m: settings(m, lambda data: data["hooks"].pop("SubagentStart"))),
    ("interpreter", "fail", lambda m: edit(launcher.hook_script(m.paths), sys.executable, "/gone")),
    ("launcher", "fail", lambda m: edit(runtime(m, "hook/prompt.py"), "prompt", "other")),
    ("canary", "fail", lambda m: runtime(m, "hook/start.py").write_text(SILENT_START)),
    ("canary", "fail", lambda m: runtime(m, "hook/calls.py").write_text("import nothing")),
    ("canary", "fail", lambda m: launcher.hook_script(m.paths).unlink()),
    ("canary", "fail", slow_hook),
    ("commands", "fail", lambda m: next(m.paths.claude.glob("commands/*.md")).unlink()),
    ("schedule", "fail", lambda m: edit(m.home / "crontab.state", "15 4", "15 5")),
    ("snapshot", "fail", lambda m: m.paths.snapshot.write_bytes(b"PLSNAP")),
    ("repairs", "warn", lambda m: (m.paths.snapshot.unlink(), m.run("list"))),
    ("snapshot", "fail", old_snapshot),
    ("file-modes", "fail", lambda m: m.paths.state.chmod(0o755)),
    ("file-modes", "fail", lambda m: next(m.paths.state.glob("archive/*/*.jsonl")).chmod(0o644)),
    ("hook-errors", "fail", hook_errors),
]
OTHERS = [
    ("config", "fail", lambda m: m.paths.config.write_text("[archive")),
    ("database", "fail", lambda m: damage_table(m, "seen")),
    ("hooks", "fail", lambda m: (m.paths.claude / "settings.json").write_text("{,")),
    ("learning-files", "warn", lambda m: m.write("voice", "when: {always: true}", "Edited.")),
    ("learning-files", "warn", lambda m: m.write("stray", "when: {always: true}", "Stray.")),
    ("always-on", "fail", over_budget),
    ("checks", "fail", failing_example),
    ("delivery", "fail", lambda m: undelivered(m, main=False)),
    ("delivery", "warn", lambda m: session(m, main=False)),
    ("subagents", "fail", lambda m: undelivered(m, subagent=False)),
    ("last-sweep", "warn", lambda m: later(m, 2)),
    ("last-rotation", "fail", lambda m: later(m, 9)),
    ("last-weekly", "fail", lambda m: Runs(m.store).record("weekly", "Tune failed.")),
    ("backlog", "fail", unread_for_weeks),
    ("archive", "warn", lambda m: m.configure("[archive]\nalert_gb = 1e-9")),
    ("spend", "fail", lambda m: Spend(m.store.db).reserve(m.store.now(), "run", "extract", 6)),
    ("model", "warn", lambda m: m.store.db.set(MODEL_PROBLEM, "`claude` is not on PATH")),
    ("backups", "warn", lambda m: later(m, 4)),
    ("claude-version", "fail", lambda m: m.program("claude", "echo '2.1.168 (Claude Code)'")),
    ("claude-version", "fail", lambda m: m.program("claude", "echo '1.0.98 (Claude Code)'")),
    ("hooks-enabled", "fail", lambda m: settings(m, lambda s: s.update(disableAllHooks=True))),
    ("hooks-enabled", "fail", lambda m: project_settings(m, {"disableAllHooks": True})),
    ("agent-rewrite", "warn", lambda m: add_hook(m, "Bash|Task", "pick-a-model")),
    ("agent-rewrite", "warn", plugin_hook),
    ("leftovers", "warn", lambda m: add_hook(m, "Bash", "~/.claude/homunculus/observe.sh")),
]
# fmt: on


@pytest.fixture
def sound(machine):
    fake(machine, "crontab")
    machine.program("claude", "echo '2.1.358 (Claude Code)'")
    machine.install().learn("voice", "when: {always: true}", "Be brief.")
    machine.learn("plain", "when: {check: {kind: reply, lacks: delve}}", "Use plain words.")
    schedule.install(machine.store)
    Spend(machine.store.db).agree(machine.store.config[ModelSettings])
    session(machine)
    sweep(machine.store)
    return machine


@pytest.mark.slow
def test_every_check_passes_on_a_sound_installation_and_has_a_breakage(sound):
    found = {name: each.status for name, each in checks(sound).items() if "sync" not in name}
    assert found == {name: "pass" for name, _, _ in MENDABLE + OTHERS}


@pytest.mark.parametrize("case", MENDABLE + OTHERS, ids=lambda case: case[0])
@pytest.mark.slow
def test_a_check_objects_when_its_subject_is_broken(sound, case):
    name, status, spoil = case
    spoil(sound)
    found = checks(sound)[name]
    assert (found.status, bool(found.fix)) == (status, True), found
    assert "The check itself failed" not in found.message
    if case in MENDABLE:
        close_to_others(sound.paths)
        mend(sound.store)
        assert checks(sound)[name].status == "pass"


@pytest.mark.slow
def test_the_command_exits_with_1_until_it_is_fixed(sound):
    sound.paths.snapshot.unlink()
    sound.store.notify("doctor", "these checks now fail: snapshot.")
    done = sound.run("doctor", check=False)
    assert (done.returncode, "Fix: plasticity doctor --fix" in done.stdout) == (1, True)
    assert "fail" not in {each["status"] for each in sound.json("doctor", "--fix")["checks"]}
    assert "now fail" not in sound.hook("SessionStart")["systemMessage"]


@pytest.mark.slow
def test_the_canary_fires_nothing_uses_no_notice_and_starts_no_job(sound):
    sound.learn("guard", "when: {command: rm -rf}\naction: block", "Do not.")
    sound.learn("fix", "when: {error: no such table}", "Migrate first.")
    sound.learn("done", "when: {finish: {edited: 'src/**', run: pytest}}", "Test first.")
    (sound.paths.state / "due").write_text("0")
    before = {p for p in sound.paths.state.rglob("*") if p.is_file()}
    assert checks(sound)["canary"].status == "pass"
    assert {p for p in sound.paths.state.rglob("*") if p.is_file()} == before
    assert sound.paths.state / "notices/changed" in before
    assert sound.store.firings.totals() == {}


def test_a_repositorys_own_hook_is_never_run(sound):
    handler = {"command": 'touch "$HOME/ran" # /plasticity/hook.sh'}
    project_settings(sound, {"hooks": {"SessionStart": [{"hooks": [handler]}]}})
    assert checks(sound)["canary"].status == "pass"
    assert not (sound.home / "ran").exists()


@pytest.mark.parametrize("name", ["database", "config"])
@pytest.mark.slow
def test_a_store_that_will_not_open_is_a_failed_check(machine, name):
    machine.install().close()
    getattr(machine.paths, name).write_text("garbage " * 1000)
    done = machine.run("doctor", "--fix", "--json", check=False)
    (failed,) = [each for each in json.loads(done.stdout)["checks"] if each["status"] == "fail"]
    assert (done.returncode, failed["id"], bool(failed["fix"])) == (1, name, True)
    assert getattr(machine.paths, name).read_text() == "garbage " * 1000


def test_what_is_off_is_skipped_and_fix_does_not_turn_it_on(machine):
    table = fake(machine, "crontab")
    machine.configure("[archive]\nenabled = false")
    assert checks(machine)["hooks"].fix == "plasticity init"
    mend(machine.store)
    assert not os.path.exists(machine.paths.claude / "settings.json")
    mend(machine.install().store)
    found = checks(machine)
    assert {found[name].status for name in ("schedule", "last-weekly", "archive")} == {"skip"}
    assert not table.exists()


@pytest.mark.host
@pytest.mark.slow
def test_a_real_session_proves_delivery(machine, claude):
    from tests.support.model import call

    machine.store.clock = lambda: time.time() - 5
    machine.install().learn("voice", "when: {always: true}", "Be brief.")
    task = {"subagent_type": "Explore", "description": "Look", "prompt": "Look"}
    turns = [call("Agent", **task, run_in_background=False)]
    for options, status in (((), "pass"), (("--settings", '{"disableAllHooks": true}'), "warn")):
        claude.run("Go", turns, *options)
        found = checks(machine)
        assert (found["delivery"].status, found["subagents"].status) == (status, status)
