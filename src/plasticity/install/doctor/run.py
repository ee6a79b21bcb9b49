"""Runs every check. One that cannot run fails, and does not stop the others."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from plasticity import features
from plasticity.domain import PlasticityError
from plasticity.domain.describe import listed
from plasticity.domain.health import FIX, Check, Diagnosis
from plasticity.domain.paths import Paths
from plasticity.hosts import connected
from plasticity.install import launcher, schedule
from plasticity.install.doctor import canary, data, delivery, jobs
from plasticity.install.doctor.checks import checks_hold
from plasticity.learn.exclusions import idle_exclusions
from plasticity.runtime.state import AFTER_LOSS, LOST
from plasticity.store import INSTALLED, Store, backups, database
from plasticity.store.config import Config
from plasticity.store.runs import SESSION_START, Runs


def hooks(store: Store, project: Path | None) -> Diagnosis:
    if backups.database_was_lost(store):
        return Diagnosis("fail", LOST, AFTER_LOSS)
    if not store.db.get(INSTALLED):
        return Diagnosis("fail", "Plasticity is not installed on this machine.", "plasticity init")
    problems, counts = [], []
    for host in connected(store.paths):
        if differences := host.connection.hook_differences(store):
            problems.append(
                f"In {host.title}'s {host.settings_file(store.paths).name}, {listed(differences)}"
            )
        events = {hook.event for hook in host.connection.handlers(store, project) if hook.ours}
        counts.append(f"{len(events)} events in {host.title}")
    if problems:
        return Diagnosis("fail", " ".join(problems), FIX)
    return Diagnosis("pass", f"Registered for {', '.join(counts)}.")


def commands(store: Store) -> Diagnosis:
    connections = [host.connection for host in connected(store.paths)]
    stale = [line for connection in connections for line in connection.command_differences(store)]
    return _matches("The slash commands and skills", stale)


def interpreter(store: Store) -> Diagnosis:
    python = launcher.interpreter(store.paths)
    if not python:
        return Diagnosis("fail", "The launcher is missing, so the hooks do nothing.", FIX)
    if not os.access(python, os.X_OK):
        return Diagnosis("fail", f"The hooks' interpreter {python} is gone.", FIX)
    return Diagnosis("pass", python)


def _matches(parts: str, differences: list[str]) -> Diagnosis:
    if differences:
        return Diagnosis("fail", listed(differences), FIX)
    return Diagnosis("pass", f"{parts} match this version.")


def scheduled_jobs(store: Store) -> Diagnosis:
    scheduler = Runs(store).scheduler
    if not scheduler:
        return Diagnosis("skip", "Background jobs are off.")
    if differences := schedule.differences(store):
        return Diagnosis("fail", listed(differences), FIX)
    if scheduler == SESSION_START:
        return Diagnosis("pass", "There is no scheduler, so a session start runs what is overdue.")
    return Diagnosis("pass", f"The jobs are installed in {scheduler}.")


_NEED_INIT = ("interpreter", "launcher", "canary", "commands", "snapshot", "delivery", "subagents")


def run_checks(store: Store, project: Path | None) -> list[Check]:
    """It repairs nothing, and saves what it found for `Runs.last_checks`."""
    paths = store.paths
    probes: dict[str, Callable[[], Diagnosis]] = {
        "config": partial(_settings, store),
        "database": partial(data.database, store),
        "hooks": partial(hooks, store, project),
        "interpreter": partial(interpreter, store),
        "launcher": lambda: _matches(
            "The launcher and the hook's code", launcher.differences(paths)
        ),
        "canary": partial(canary.canary, store, project),
        "commands": partial(commands, store),
        "schedule": partial(scheduled_jobs, store),
        "snapshot": partial(data.snapshot, store),
        "learning-files": partial(data.learning_files, store),
        "always-on": partial(data.always_on, store),
        "checks": partial(checks_hold, store),
        "delivery": partial(delivery.reached, store, subagents=False),
        "subagents": partial(delivery.reached, store, subagents=True),
        "last-sweep": partial(jobs.last_run, "sweep", store),
        "last-rotation": partial(jobs.last_run, "rotate", store),
        "last-weekly": partial(jobs.last_run, "weekly", store),
        "backlog": partial(jobs.backlog, store),
        "archive": partial(jobs.archive, store),
        "spend": partial(jobs.spend, store),
        "model": partial(jobs.model, store),
        "hook-errors": partial(jobs.hook_errors, store),
        "repairs": partial(jobs.repairs, store),
        "backups": partial(data.backups, store),
        "file-modes": partial(data.modes, store),
    }
    for host in connected(paths):
        probes |= host.checks(store, project)
    if not store.db.get(INSTALLED):
        probes |= dict.fromkeys(_NEED_INIT, lambda: Diagnosis("skip", "Not installed."))
    checks = [Check(name, *_attempt(probe, paths)) for name, probe in probes.items()]
    for feature in features.installed():
        for name, run in feature.checks.items():
            try:
                checks += run(store, project)
            except Exception as error:
                checks.append(Check(name, *_failure(error, paths)))
    if checks[1].status == "pass":  # A corrupt database is never written to.
        with suppress(sqlite3.Error):
            Runs(store).save_checks(checks)
    if all(check.status != "fail" for check in checks):
        store.retract("doctor")
        store.retract("upkeep")
    return checks


def without_store(paths: Paths, error: Exception) -> list[Check]:
    """What can be said when `error` kept the store from opening."""
    config = Check("config", *_config(paths))
    if config.status == "fail":
        return [config, Check("database", "skip", "Nothing else is checked until that is fixed.")]
    return [config, Check("database", *_failure(error, paths))]


def _settings(store: Store) -> Diagnosis:
    found = _config(store.paths)
    if found.status == "pass" and (idle := idle_exclusions(store)):
        return Diagnosis("warn", " ".join(idle), f"edit {store.paths.config}")
    return found


def _config(paths: Paths) -> Diagnosis:
    try:
        Config(paths.config)
    except (PlasticityError, OSError) as error:
        return Diagnosis("fail", str(error), f"edit {paths.config}")
    return Diagnosis("pass", str(paths.config) if paths.config.exists() else "The defaults.")


def _attempt(probe: Callable[[], Diagnosis], paths: Paths) -> Diagnosis:
    try:
        return probe()
    except Exception as error:  # The doctor is what the owner runs when anything may be broken.
        return _failure(error, paths)


def _failure(error: Exception, paths: Paths) -> Diagnosis:
    again = "once that is put right: plasticity doctor --fix"
    if isinstance(error, sqlite3.Error):
        fix = data.RESTORE if database.is_corruption(error) else again
        return Diagnosis("fail", database.explain(error, paths.database), fix)
    if isinstance(error, (PlasticityError, OSError)):
        return Diagnosis("fail", str(error), again)
    return Diagnosis("fail", f"The check itself failed: {error!r}", again)
