"""Shows in the terminal how the instruction files are kept."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from plasticity.app.home import current_folder
from plasticity.cli import clean, day, say
from plasticity.domain.describe import count
from plasticity.rules.instructions.report import Report, Row

_EXAMPLES = 3
_LEADING = 3
_REMINDERS = 30


def show_report(report: Report, reminders: bool = True, in_full: bool = False) -> None:
    """A long list of reminders would push what is broken off the screen, so it needs `in_full`."""
    if not report.book.files:
        say("No instruction file applies here. Name one: plasticity rules FILE")
        return
    _wrapped(report.headline, bold=True)
    _wrapped(report.coverage)
    _section("Broken", report.broken, "red")
    _section("Not broken" if report.sessions else "With a check", report.unbroken, "green")
    if report.flaws:
        say("\nLines to mend", bold=True, fg="yellow")
    for flaw in report.flaws:
        _wrapped(f"{flaw.place} {flaw.problem}", "  ", "    ", lines=3)
    if reminders:
        _reminders(report.reminders, in_full)
    if report.descriptions:
        say()
        _wrapped(f"Passed over: {count(report.descriptions, 'description')}.", dim=True)


def show_most_broken(report: Report | None, err: bool = False) -> None:
    """What `tour` and `init` lead with. Nothing, if no rule was broken."""
    if not report or not report.broken:
        return
    _wrapped(f"Your most broken rules, over {report.covered}", err=err, bold=True, fg="red")
    for row in report.broken[:_LEADING]:
        _row(row, examples=1, err=err)
    command = "plasticity rules" + " --everywhere" * report.everywhere
    is_here = report.everywhere or Path(current_folder()).is_relative_to(report.book.root)
    where = "" if is_here else f"In {report.book.from_home(report.book.root)}, "
    say(err=err)
    _wrapped(f"{where}`{command}` shows them all; add --propose to enforce them.", err=err)
    say(err=err)


def _section(title: str, rows: Sequence[Row], colour: str) -> None:
    if rows:
        say(f"\n{title}", bold=True, fg=colour)
    for row in rows:
        _row(row, _EXAMPLES)


def _row(row: Row, examples: int, err: bool = False) -> None:
    say(err=err)
    written = f", written {day(row.written)}" if row.written else ""
    _wrapped(f"{row.place}  {row.rule.status}{written}", "  ", err=err, dim=True)
    _wrapped(row.sentence, "  ", lines=4, err=err, bold=True)
    if row.history.sessions or row.written:
        _wrapped(row.record, "    ", err=err)
    if row.rule.approved:
        _wrapped(f"Enforced on {day(row.rule.approved.approved_at)}. {row.effect}", "    ", err=err)
    for example in row.latest(examples):
        _wrapped(f"{day(example.at)}  {example.text}", "      ", lines=1, err=err, dim=True)


def _reminders(rows: Sequence[Row], in_full: bool) -> None:
    if rows:
        say(f"\nReminders: {len(rows):,} with no check (--json says why)", bold=True)
    if len(rows) > _REMINDERS and not in_full:
        say("  To list them, name the file:", dim=True)
        for file, number in Counter(row.file for row in rows).items():
            say(f"  {number:>4,}  plasticity rules {file}")
        return
    for (file, heading), own in groupby(rows, key=lambda row: (row.file, row.heading)):
        _wrapped(f"{file}  {heading}".strip(), "  ", lines=1, dim=True)
        for row in own:
            _wrapped(row.words, f"  {row.rule.passage.line:>4}  ", lines=1)


def _wrapped(text: str, indent: str = "", hanging: str = "", lines: int = 9, **style: Any) -> None:
    width = max(min(shutil.get_terminal_size((80, 0)).columns or 80, 100), 40)
    line = " ".join(clean(text).split("\n"))
    if lines == 1:
        room = width - len(indent)
        say(indent + (line if len(line) <= room else f"{line[: room - 1]}…"), **style)
        return
    wrapper = textwrap.TextWrapper(width, indent, hanging or indent, max_lines=lines)
    wrapper.placeholder, wrapper.break_on_hyphens = " …", False
    say(wrapper.fill(line), **style)
