import shutil
from contextlib import nullcontext

import pytest

from plasticity.domain import check
from plasticity.domain.learning import Finish, Learning, Only, Trigger
from plasticity.jobs import forget
from plasticity.jobs.sweep import sweep
from plasticity.review.digest import build_digest
from plasticity.rules.backtest import backtest
from plasticity.rules.replay import Replay

UNKNOWN = "error: unknown command builder"
GUARD = Trigger(command=("wrap builder",))


def counts(store, when=GUARD, **fields):
    (found,) = backtest(store, [Learning(id="rule", text="No.", when=when, **fields)])
    return found.fired_in_sessions, found.sessions, found.failed_calls, found.successful_calls


def history(machine):
    first = machine.session().prompt("Go").fail("wrap builder a", UNKNOWN).bash("builder a").save()
    first.subagent("Explore").bash("sudo wrap builder b | tail", UNKNOWN).save()
    machine.session().prompt("Tidy the changelog").bash("wrap builder c").edit("src/a.py").save()
    machine.session().prompt("Go").bash("echo 'wrap builder'").save()
    return first


def test_each_kind_of_trigger_is_replayed_and_a_fork_counts_once(machine, store):
    first = history(machine)
    shutil.copy(first.path, first.path.with_name("zz-fork.jsonl"))
    sweep(store)
    assert counts(store) == (2, 4, 2, 1)
    assert counts(store, only=Only(agent=("explore",))) == (1, 4, 1, 0)
    assert counts(store, scope="0123456789ab") == (0, 4, 0, 0)
    assert counts(store, Trigger(error=("unknown command",))) == (1, 4, 2, 0)
    assert counts(store, Trigger(path=("*.py",))) == (1, 4, 0, 1)
    assert counts(store, Trigger(phrase=("the changelog",))) == (1, 4, 0, 0)
    assert counts(store, Trigger(finish=Finish(edited=("src/**",), run="pytest"))) == (1, 4, 0, 0)
    assert counts(store, Trigger(always=True)) == (4, 4, 0, 0)


def test_an_interrupted_command_takes_no_earlier_reply_back(machine, store):
    session = machine.session().prompt("Go").say("Absolutely right.")
    session.prompt("<command-name>/review</command-name>").prompt("[Request interrupted by user]")
    session.save()
    sweep(store)
    banned = Trigger(check=(check.read({"kind": "reply", "lacks": "Absolutely"}),))
    assert counts(store, banned)[:2] == (1, 1)


def test_only_what_is_new_is_read_and_once_for_all_triggers(machine, store, monkeypatch):
    first, read, over = history(machine), [], Replay.over
    monkeypatch.setattr(Replay, "over", lambda *args: read.append(args[1]) or over(*args))
    sweep(store)
    both = [Learning(id="r", text="No.", when=w) for w in (GUARD, Trigger(path=("*.py",)))]
    assert backtest(store, both) == backtest(store, both)
    assert len(read) == 3
    first.bash("wrap builder d").save()
    assert counts(store) == (2, 3, 2, 2)
    assert [files[0] for files in read[3:]] == [first.path]


def test_it_reads_the_archive_and_drops_what_is_gone_or_forgotten(machine, store):
    first = history(machine.install())
    sweep(store)
    shutil.rmtree(machine.paths.transcripts)
    assert counts(store) == (2, 3, 2, 1)
    forget.forget(store, forget.resolve(store, first.session))
    assert counts(store) == (1, 2, 0, 1)
    shutil.rmtree(machine.paths.state / "archive")
    assert counts(store) == (0, 0, 0, 0)


def test_examples_are_redacted(machine, store):
    machine.session().bash("wrap builder --password=hunter2hunter2").save()
    sweep(store)
    (found,) = backtest(store, [Learning(id="rule", text="No.", when=GUARD)])
    assert [each.text for each in found.examples] == ["wrap builder --password=[redacted]"]


def test_a_guard_is_recommended_until_it_would_mostly_have_stopped_successes(machine, store):
    def advice():
        sweep(store)
        items = (item for card in build_digest(store).cards for item in card.items)
        return next(i.proposal.advice for i in items if i.proposal.learning.action == "pause")

    for _ in range(3):
        machine.session().fail("wrap builder all", UNKNOWN).bash("builder all").save()
    assert advice() == "approve"
    working = machine.session()
    for _ in range(4):
        working.bash("wrap builder all")
    working.save()
    assert advice() == "reject"


@pytest.mark.slow
def test_add_shows_it_before_asking_and_the_command_reports_it(machine, store):
    history(machine)
    sweep(store)
    _, screen = machine.owner("add", "Run it directly.", "--command", "wrap builder", "--id", "w")
    shown = screen.partition("[y/N]")[0]
    assert "would have fired in 2 of 3 sessions: 2 calls that failed, 1 that succeeded" in shown
    assert "succeeded: wrap builder c" in shown
    assert machine.json("backtest", "w")["failed_calls"] == 2
    assert "no learning or proposal" in machine.run("backtest", "x", check=False).stderr


def long_history(machine, store, count=140):
    """More sessions than a glance reads. Only the first and the last run the command."""
    for number in range(count):
        session = machine.session(at=store.now() - 3600 * (count - number)).prompt("Go")
        session.bash(f"wrap builder {number}" if number in (0, count - 1) else "ls").save()
    sweep(store)


def test_a_glance_reads_the_latest_sessions_and_leaves_the_full_backtest_whole(machine, store):
    long_history(machine, store)
    rule = [Learning(id="rule", text="No.", when=GUARD)]
    (glance,) = backtest(store, rule, glance=True)
    assert glance.unread > 0 and glance.sessions + glance.unread == 140
    assert f"1 of the latest {glance.sessions} sessions" in glance.sentence
    assert [each.text for each in glance.examples] == ["wrap builder 139"]
    assert counts(store) == (2, 140, 0, 2)
    assert backtest(store, rule, glance=True) == backtest(store, rule)


def test_a_glance_is_not_used_up_by_transcripts_that_are_gone(machine, store, monkeypatch):
    long_history(machine, store, 5)
    monkeypatch.setattr("plasticity.rules.backtest._GLANCE_BYTES", 1)
    newest = store.sessions.transcripts()[-1].path
    for file in (newest, *store.paths.state.rglob(f"{newest.name}*")):
        file.unlink()
    labels = []
    store.progress_of = lambda label: labels.append(label) or nullcontext(lambda *_: None)
    (found,) = backtest(store, [Learning(id="rule", text="No.", when=GUARD)], glance=True)
    assert (found.sessions, found.unread, labels) == (1, 3, ["Replaying sessions"])


def test_a_glance_at_a_project_is_not_used_up_by_other_projects(machine, store):
    other = machine.repository("other")
    machine.session(other, at=store.now() - 10**6).prompt("Go").bash("wrap builder x").save()
    long_history(machine, store)
    scope = next(p.id for p in store.sessions.projects() if p.name == "other")
    (found,) = backtest(store, [Learning(id="r", text="No.", when=GUARD, scope=scope)], glance=True)
    assert (found.fired_in_sessions, found.unread) == (1, 0)


@pytest.mark.slow
def test_add_says_that_it_only_glanced_and_propose_as_json_reads_all(machine, store):
    long_history(machine, store)
    _, screen = machine.owner("add", "No wrapping.", "--command", "wrap builder")
    assert "the latest" in screen and "plasticity backtest no-wrapping" in screen
    found = machine.json("propose", "Not that.", "--command", "wrap")["backtest"]
    assert (found["sessions"], found["unread"]) == (140, 0)
