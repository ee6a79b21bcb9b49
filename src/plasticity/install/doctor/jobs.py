"""Checks that the unattended work is being done, and stays within its bounds."""

import time

from plasticity.domain.describe import count
from plasticity.domain.health import FIX, Diagnosis
from plasticity.domain.settings import ArchiveSettings, ModelSettings
from plasticity.hosts import transcripts
from plasticity.install.repair import REPAIR_LOG
from plasticity.store import DAY, INSTALLED_AT, MODEL_PROBLEM, REPAIRED_AT, SWEPT_AT, Store, logs
from plasticity.store.archive import Copies, oversize
from plasticity.store.runs import Job, Runs

_LATE = DAY
_STOPPED = 7 * DAY
_AT_RISK_DAYS = 21  # Claude Code deletes a transcript after 30.
_NEARLY_SPENT = 0.9
_MANY_ERRORS = 10


def last_run(job: Job, store: Store) -> Diagnosis:
    runs, fix = Runs(store), f"plasticity {job}"
    last = runs.last(job)
    ran = f"Last run {_when(last.at)}." if last.at else "It has not run yet."
    if last.problem:
        return Diagnosis("fail", f"{ran} {last.problem}", fix)
    if not runs.scheduler:
        return Diagnosis("skip", f"Background jobs are off. {ran}")
    due = runs.due(job) or store.now()
    if (late := store.now() - due) > _LATE:
        return Diagnosis("fail" if late > _STOPPED else "warn", f"{ran} Due {_when(due)}.", fix)
    return Diagnosis("pass", ran)


def backlog(store: Store) -> Diagnosis:
    cursors = store.sessions.cursors()
    unread = [
        found
        for found in transcripts.history(store.paths)
        if cursors.get(found.path, ())[:2] != found[1:]
    ]
    if not unread:
        return Diagnosis("pass", "Every transcript has been read.")
    days = (store.now() - min(found.modified for found in unread) // 10**9) // DAY
    message = f"Unread: {count(len(unread), 'transcript')}"
    if days < 1:
        return Diagnosis("pass", f"{message}, from the last day.")
    message += f", the oldest from {count(days, 'day')} ago."
    # One that came before `init --no-backfill` was left unread on purpose.
    since = max((store.db.get(INSTALLED_AT) or store.now()), store.db.get(SWEPT_AT))
    neglected = days >= _AT_RISK_DAYS and store.now() - since > _STOPPED
    return Diagnosis("fail" if neglected else "warn", message, "plasticity sweep")


def archive(store: Store) -> Diagnosis:
    settings, size = store.config[ArchiveSettings], Copies(store).size()
    if alert := oversize(size, settings):
        return Diagnosis("warn", alert, "plasticity archive purge")
    if not settings.enabled:
        return Diagnosis("skip", "The archive is off.")
    return Diagnosis("pass", f"{size / 1e6:,.1f} MB; the alert is at {settings.alert_gb:g} GB.")


def spend(store: Store) -> Diagnosis:
    consent = store.spend.consent(store.config[ModelSettings])
    if consent is None:
        return Diagnosis("skip", "No model is in use.")
    spent = store.spend.week(store.now()).dollars
    message = f"${spent:.2f} of the ${consent.week_cap:g} cap in the last 7 days."
    if spent <= consent.week_cap * _NEARLY_SPENT:
        return Diagnosis("pass", message)
    return Diagnosis("fail" if spent > consent.week_cap else "warn", message, "plasticity model")


def model(store: Store) -> Diagnosis:
    if store.spend.consent(store.config[ModelSettings]) is None:
        return Diagnosis("skip", "No model is in use.")
    if problem := store.db.get(MODEL_PROBLEM):
        return Diagnosis("warn", f"Its last run stopped early. {problem}", "plasticity sweep")
    if given_up := store.extractions.given_up():
        problem = f"It failed too often on {count(given_up, 'session')}."
        return Diagnosis("warn", problem, "plasticity backfill --retry")
    return Diagnosis("pass", "No call has failed since its last good run.")


def hook_errors(store: Store) -> Diagnosis:
    path = store.paths.logs / "hook.log"
    # Those from before the last repair have been dealt with.
    since = max(store.now() - 7 * DAY, store.db.get(REPAIRED_AT) + 1)
    errors = logs.entries(path, since)
    if not errors:
        return Diagnosis("pass", "None in the last 7 days.")
    latest = " ".join(errors[-1].split("\t")[1:])
    message = f"{count(len(errors), 'error')} in {path}. The latest: {latest}."
    return Diagnosis("fail" if len(errors) >= _MANY_ERRORS else "warn", message, FIX)


def repairs(store: Store) -> Diagnosis:
    since = max(store.now() - 7 * DAY, store.db.get(REPAIRED_AT) + 1)
    made = [line.partition("\t") for line in logs.entries(store.paths.logs / REPAIR_LOG, since)]
    if not made:
        return Diagnosis("pass", "None was needed in the last 7 days.")
    return Diagnosis("warn", " ".join(f"{_when(int(at))}: {t}" for at, _, t in made[-3:]), FIX)


def _when(moment: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
