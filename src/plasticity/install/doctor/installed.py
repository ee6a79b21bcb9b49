"""Checks that what `init` installed is still there, and is what this version would install."""

import os

from plasticity.domain.describe import listed
from plasticity.domain.health import FIX, Diagnosis, Installation
from plasticity.hosts import DEFAULT
from plasticity.store import backups
from plasticity.store.meta import INSTALLED
from plasticity.store.runs import SESSION_START, Runs
from plasticity.store.store import Store


def hooks(store: Store, installed: Installation) -> Diagnosis:
    if backups.database_was_lost(store):
        return Diagnosis("fail", backups.LOST, backups.AFTER_LOSS)
    if not store.db.get(INSTALLED):
        return Diagnosis("fail", "Plasticity is not installed on this machine.", "plasticity init")
    if differences := installed.hook_differences():
        file = DEFAULT.settings_file(store.paths)
        return Diagnosis("fail", f"In {file.name}, {listed(differences)}", FIX)
    events = {hook.event for hook in installed.handlers() if hook.ours}
    return Diagnosis("pass", f"Registered for {len(events)} events.")


def interpreter(store: Store, installed: Installation) -> Diagnosis:
    python = installed.interpreter()
    if not python:
        return Diagnosis("fail", "The launcher is missing, so the hooks do nothing.", FIX)
    if not os.access(python, os.X_OK):
        return Diagnosis("fail", f"The hooks' interpreter {python} is gone.", FIX)
    return Diagnosis("pass", python)


def launcher(store: Store, installed: Installation) -> Diagnosis:
    if differences := installed.launcher_differences():
        return Diagnosis("fail", listed(differences), FIX)
    return Diagnosis("pass", "The launcher and the hook's code match this version.")


def commands(store: Store, installed: Installation) -> Diagnosis:
    if differences := installed.command_differences():
        return Diagnosis("fail", listed(differences), FIX)
    return Diagnosis("pass", "The slash commands and skills match this version.")


def schedule(store: Store, installed: Installation) -> Diagnosis:
    scheduler = Runs(store).scheduler
    if not scheduler:
        return Diagnosis("skip", "Background jobs are off.")
    if differences := installed.schedule_differences():
        return Diagnosis("fail", listed(differences), FIX)
    if scheduler == SESSION_START:
        return Diagnosis("pass", "There is no scheduler, so a session start runs what is overdue.")
    return Diagnosis("pass", f"The jobs are installed in {scheduler}.")
