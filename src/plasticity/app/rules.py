"""How the instruction files here are kept, and the step that enforces them."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from plasticity.app.home import current_folder
from plasticity.domain.proposal import Proposal
from plasticity.domain.session import Project
from plasticity.learn import instructions
from plasticity.learn.budgeted import budgeted_model
from plasticity.rules.drafting import draft
from plasticity.rules.instructions.report import Report
from plasticity.runtime.checkouts import root_of
from plasticity.store import Store

_PROJECTS_TRIED = 5


def rules_report(
    store: Store,
    files: Sequence[Path] = (),
    everywhere: bool = False,
    folder: str = "",
) -> Report:
    """A named file that is in a checkout is about that one, wherever the command is run."""
    holder = root_of(files[0].absolute().parent.as_posix()) if files else ""
    if holder == store.paths.user.as_posix():  # A home folder that is kept in git.
        holder = ""
    book = instructions.rulebook(store, folder or holder or current_folder(), files)
    return Report(book, everywhere)


def draft_checks(report: Report) -> str:
    """Have the model read the rules that are not yet enforced, if it is on. Returns any problem."""
    book = report.book
    if not (model := budgeted_model(book.store)):
        return ""
    rules = [rule.wording for rule in book.rules if not rule.approved]
    with book.store.lock("model"):
        return draft(book.store, model, rules, book.repository)


def projects(store: Store) -> list[Project]:
    """Those with sessions and a folder on this machine, the busiest first."""
    sessions = Counter(session.project for session in store.sessions.all())
    known = (p for p in store.sessions.projects() if sessions[p.id] and os.path.isdir(p.folder))
    return sorted(known, key=lambda project: -sessions[project.id])


def nearest_report(store: Store) -> Report:
    """For the project here or, from a folder that is in none, for the busiest one."""
    busiest = [] if root_of(current_folder()) else projects(store)
    return rules_report(store, folder=busiest[0].folder if busiest else "")


def most_broken(store: Store) -> Report | None:
    """For a first look, which may be taken in any folder: here, or else in the busiest projects."""
    folders = [current_folder(), *(project.folder for project in projects(store)[:_PROJECTS_TRIED])]
    reports = [rules_report(store, folder=folder) for folder in dict.fromkeys(folders)]
    reports.append(Report(instructions.owners_rulebook(store), everywhere=True))
    return next((report for report in reports if report.sessions and report.broken), None)


def enforce(report: Report) -> list[Proposal]:
    """Queue the check of each rule that has one, and is not yet in force."""
    with report.book.store.lock():
        rows = [row for row in report.rows if row.rule.status == "checkable"]
        return instructions.propose(report, rows)
