"""A year of daily use under a scripted clock, with nobody running anything by hand."""

import os
import random
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from unittest import mock

from plasticity.install import schedule
from plasticity.jobs import weekly as jobs
from plasticity.jobs.archive import archive
from plasticity.review.digest import build_digest
from plasticity.store import DAY
from plasticity.store.archive import Copies
from plasticity.store.lean_log import LeanLog

START = datetime(2026, 1, 5)
ASLEEP = range(40, 54)
# Longer than Claude Code keeps a transcript, and than the archive keeps a processed one.
SWEEP_BROKEN = range(70, 135)


@dataclass
class Year:
    written: int = 0
    """Tool calls."""
    counted: int = 0
    live_bytes: int = 0
    """Of all the transcripts that were written."""
    archive: list[int] = field(default_factory=list)
    """Bytes at the end of each day."""
    state: list[int] = field(default_factory=list)
    cards: list[int] = field(default_factory=list)
    """Of each week's digest."""
    waiting: int = 0
    problems: list[str] = field(default_factory=list)


def live_through(machine, sessions, calls, doctor=lambda store: []):
    """`sessions` a day of `calls` each. Some are resumed, and the owner never reviews."""
    store, year, dice, recent = machine.install().store, Year(), random.Random(1), []
    projects = [machine.repository(f"project-{n}", f"git.example/app-{n}") for n in range(24)]
    store.clock = START.timestamp
    schedule.install(store)
    for day in range(365):
        today = START + timedelta(days=day)
        if day not in ASLEEP:
            store.clock = today.replace(hour=10).timestamp
            _clean_up(machine)
            scripts = [machine.session(dice.choice(projects), store.now()) for _ in range(sessions)]
            recent = [*recent, scripts[-1]][-11:] if day % 5 else recent
            if day % 5 == 0 and recent and recent[0].path.exists():
                scripts[0], scripts[0].at = recent[0], store.now()
            for script in scripts:
                _work(machine, script, calls, dice, year)
            archive(store, {script.session for script in scripts})  # As at each session's end.
            store.clock = today.replace(hour=17).timestamp
            _tick(store, doctor, day in SWEEP_BROKEN, year)
        year.archive.append(Copies(store).size())
        year.state.append(sum(p.stat().st_size for p in store.paths.state.rglob("*")))
    year.counted = LeanLog(store.db).calls()
    return year


def _work(machine, script, calls, dice, year):
    def word():
        return "".join(dice.choices("bdfgklmnprstvz", k=3)) + dice.choice(("ara", "ino", "ule"))

    before = script.path.stat().st_size if script.path.exists() else 0
    script.prompt("Carry on")
    for _ in range(calls):
        script.bash(f"make {word()}", " ".join(word() for _ in range(100)))
    if dice.random() < 0.15:
        script.prompt(f"Never use {word()} for {word()} in this repo.").say("Understood.")
    os.utime(script.save().path, (script.at, script.at))
    ledger = machine.paths.state / "sessions" / f"{script.session}.log"
    ledger.parent.mkdir(exist_ok=True)
    ledger.touch()
    os.utime(ledger, (script.at, script.at))
    year.written += calls
    year.live_bytes += script.path.stat().st_size - before


def _clean_up(machine):
    """What Claude Code does as it starts."""
    for path in machine.paths.transcripts.rglob("*.jsonl"):
        if path.stat().st_mtime < machine.store.now() - 30 * DAY:
            path.unlink()


def _tick(store, doctor, broken, year):
    fault = mock.patch("plasticity.jobs.sweep.read_new", side_effect=OSError("scripted fault"))
    with fault if broken else nullcontext():
        ran = jobs.upkeep(store, doctor)
    year.problems += [each for each in ran.values() if each and "scripted fault" not in each]
    if "weekly" in ran:
        digest = build_digest(store)
        year.cards.append(len(digest.cards))
        year.waiting = digest.waiting
