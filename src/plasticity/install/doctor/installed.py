"""Checks that what `init` installed is still there, and is what this version would install."""

import os

from plasticity.domain.health import FIX, Installation
from plasticity.install.doctor.finding import Finding, listed
from plasticity.store import backups
from plasticity.store.meta import INSTALLED
from plasticity.store.runs import SESSION_START, Runs
from plasticity.store.store import Store


def hooks(store: Store, installed: Installation) -> Finding:
    if backups.database_was_lost(store):
        return Finding("fail", backups.LOST, backups.AFTER_LOSS)
    if not store.db.get(INSTALLED):
        return Finding("fail", "Plasticity is not installed on this machine.", "plasticity init")
    if differences := installed.hook_differences():
        return Finding("fail", f"In settings.json, {listed(differences)}", FIX)
    events = {each.event for each in installed.handlers() if each.ours}
    return Finding("pass", f"Registered for {len(events)} events.")


def interpreter(store: Store, installed: Installation) -> Finding:
    python = installed.interpreter()
    if not python:
        return Finding("fail", "The launcher is missing, so the hooks do nothing.", FIX)
    if not os.access(python, os.X_OK):
        return Finding("fail", f"The hooks' interpreter {python} is gone.", FIX)
    return Finding("pass", python)


def launcher(store: Store, installed: Installation) -> Finding:
    if differences := installed.launcher_differences():
        return Finding("fail", listed(differences), FIX)
    return Finding("pass", "The launcher and the hook's code match this version.")


def commands(store: Store, installed: Installation) -> Finding:
    if differences := installed.command_differences():
        return Finding("fail", listed(differences), FIX)
    return Finding("pass", "The slash commands and skills match this version.")


def schedule(store: Store, installed: Installation) -> Finding:
    scheduler = Runs(store).scheduler
    if not scheduler:
        return Finding("skip", "Background jobs are off.")
    if differences := installed.schedule_differences():
        return Finding("fail", listed(differences), FIX)
    if scheduler == SESSION_START:
        return Finding("pass", "There is no scheduler, so a session start runs what is overdue.")
    return Finding("pass", f"The jobs are installed in {scheduler}.")
