"""A hub and its spokes, set up in this process."""

from plasticity.features.sync import roles
from plasticity.features.sync.feature import sync
from plasticity.jobs.sweep import read_new
from plasticity.review.queue import refresh

RULE = "Never edit generated migrations by hand."


def start(hub, folder):
    roles.become_hub(hub.store, folder)
    sync(hub.store)


def join(spoke, folder):
    roles.join(spoke.store, folder, roles.hub_to_join(spoke.store, folder))
    sync(spoke.store)


def settle(*machines, rounds=3):
    for _ in range(rounds):
        reports = [sync(each.store) for each in machines]
    assert not any(each.error for each in reports), reports
    return reports


def read(machine):
    """The sweep without its exchange."""
    read_new(machine.store, machine.paths.transcripts, None, lambda done, total: None)


def correct(machine, words=RULE):
    script = machine.session().prompt("Add a column.").bash("ls").say("Done.").prompt(words).save()
    read(machine)
    return script


def in_force(machine):
    return {each.learning.id: each.learning.text for each in machine.store.in_force()}


def queue(machine):
    return refresh(machine.store).proposals
