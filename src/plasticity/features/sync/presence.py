"""This machine's status file."""

from collections.abc import Sequence

from msgspec.structs import replace

from plasticity.features.sync.folder import SharedFolder
from plasticity.features.sync.records import Offer, Status
from plasticity.features.sync.signing import Key
from plasticity.runtime.startup import OS
from plasticity.store.meta import MetaKey
from plasticity.store.runs import Runs
from plasticity.store.store import DAY, Store

_HEARTBEAT = 15 * 60
_SERIAL = MetaKey("sync-serial", 0)


def announce(
    store: Store, folder: SharedFolder, key: Key, generation: int, offers: Sequence[Offer] = ()
) -> None:
    path, now = folder.status(key.id), store.now()
    last = folder.find(path, key.id, Status) or Status(name="")
    serial = store.db.get(_SERIAL)
    checks = {each.id: str(each.status) for each in Runs(store).last_checks()}
    # Days and not times, so that a firing seldom changes the file.
    fired = {name: each.last // DAY for name, each in store.firings.totals().items()}
    status = Status(
        name=store.machine,
        serial=serial,
        at=last.at,
        os=OS,
        generation=generation,
        checks=checks,
        fired=fired,
        offers=tuple(offers),
    )
    if status == last and 0 <= now - last.at < _HEARTBEAT:
        return
    # From the clock where it can be, so that it still rises after a database is restored.
    serial = max(serial + 1, last.serial + 1, now)
    store.db.set(_SERIAL, serial)
    folder.write(path, key.seal(replace(status, serial=serial, at=now)))
