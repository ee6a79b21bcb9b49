"""A spoke's outbox: new batches go in, and acknowledged ones come out."""

import os
import time

from plasticity.features.sync.folder import SharedFolder
from plasticity.features.sync.membership import Membership
from plasticity.features.sync.outbox import Outbox
from plasticity.features.sync.records import Acknowledgment
from plasticity.features.sync.report import Report
from plasticity.features.sync.signing import Key
from plasticity.store.store import Store


def send(store: Store, folder: SharedFolder, key: Key, report: Report) -> None:
    """The database decides what the outbox holds, so any crash or damage is put right here."""
    outbox, hub = Outbox(store.db), Membership(store.db).hub
    answer = folder.find(folder.acknowledgment(hub, key.id), hub, Acknowledgment)
    if answer and answer.spoke == key.id:
        report.acknowledged = outbox.release(answer.batches)
        for name in set(answer.batches).intersection(folder.batches(key.id)):
            folder.delete(folder.batch(key.id, name))
    while outbox.has_unsent():
        # Random, as a counter would repeat after the database is restored from a backup.
        name = time.strftime(f"%Y%m%d-%H%M%S-{os.urandom(6).hex()}.json", time.gmtime(store.now()))
        with store.db.transaction():
            outbox.hold(name, key.seal(outbox.take(name)))
        report.sent += 1
    for name, content in outbox.held().items():
        folder.write(folder.batch(key.id, name), content)
