from contextlib import contextmanager

from plasticity import cli
from plasticity.domain.learning import Learning, Trigger
from plasticity.jobs.sweep import sweep
from plasticity.rules.backtest import backtest


def test_archiving_reading_and_any_replay_tell_how_far_they_are(machine):
    for _ in range(3):
        machine.session().prompt("go").bash("npm install").save()
    store, told = machine.install().store, {}

    @contextmanager
    def progress_of(label):
        yield lambda done, total: told.setdefault(label, []).append(done / total)

    store.progress_of = progress_of
    sweep(store)
    backtest(store, [Learning(id="a", text="No.", when=Trigger(command=("npm",)))])
    assert list(told) == ["Archiving sessions", "Reading sessions", "Replaying sessions"]
    assert told["Archiving sessions"] == [0, 1 / 3, 2 / 3]
    assert all(shares == sorted({*shares}) for shares in told.values())


def test_a_bar_is_drawn_only_once_the_work_has_taken_a_while(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    for wait, is_drawn in ((60, False), (-1, True)):
        monkeypatch.setattr(cli, "_UNNOTICED_SECONDS", wait)
        with cli.progress_bar("Working") as progress:
            progress(1, 2)
        assert ("Working" in capsys.readouterr().err) == is_drawn
