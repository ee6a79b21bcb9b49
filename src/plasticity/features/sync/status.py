"""How each machine stands: this one's status file, `sync status`, and the doctor's checks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from plasticity.domain import PlasticityError
from plasticity.domain.describe import count, listed
from plasticity.domain.health import Check
from plasticity.features.sync.folder import Key, SharedFolder, fingerprint
from plasticity.features.sync.outbox import Outbox
from plasticity.features.sync.records import Bundle, MachineStatus, Membership, Offer, Spokes
from plasticity.runtime.startup import OS
from plasticity.store import DAY, Store
from plasticity.store.database import MetaKey
from plasticity.store.runs import Runs

_HEARTBEAT = 15 * 60
_SERIAL = MetaKey("sync-serial", 0)
_RECENT_DAYS = 7


def announce(
    store: Store, folder: SharedFolder, key: Key, generation: int, offers: Sequence[Offer] = ()
) -> None:
    """Write this machine's status file, if it has changed or is a while old."""
    path, now = folder.status(key.id), store.now()
    last = folder.find(path, key.id, MachineStatus) or MachineStatus(name="")
    serial = store.db.get(_SERIAL)
    checks = {check.id: str(check.status) for check in Runs(store).last_checks()}
    # Days and not times, so that a firing seldom changes the file.
    fired = {name: firing.last // DAY for name, firing in store.firings.totals().items()}
    status = MachineStatus(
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


@dataclass
class Machine:
    id: str
    name: str
    role: str
    """`hub`, `spoke` or `removed`."""
    here: bool
    os: str
    last_contact: int
    generation: int
    backlog: int
    """Batches in its outbox that it has not seen acknowledged."""
    leftovers: list[str]
    unwell: dict[str, str]
    """The checks of its doctor that warn or fail."""
    violations: int = 0
    violation: str = ""
    """The latest, and its time."""
    violated: int = 0


@dataclass
class Overview:
    role: str = ""
    folder: str = ""
    fingerprint: str = ""
    """The hub's."""
    generation: int = 0
    machines: list[Machine] = field(default_factory=list)
    leftovers: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def overview(store: Store) -> Overview:
    membership = Membership(store.db)
    if not membership.role:
        return Overview()
    folder, bundle, hub = SharedFolder(membership.folder), membership.bundle, membership.hub
    folder.require()
    own, leftovers = Key.of(store.paths.state).id, list(folder.leftovers())
    known = {spoke.id: spoke for spoke in Spokes(store.db).all() if membership.role == "hub"}
    problems, machines = membership.problems, []
    present = [spoke.id for spoke in known.values() if not spoke.removed]
    for name in dict.fromkeys([hub, own, *present, *folder.machines()]):
        spoke, removed = known.get(name), name in bundle.removed
        status = folder.find(folder.status(name), name, MachineStatus) or MachineStatus(name[:8])
        if spoke and spoke.status.serial >= status.serial:
            status = spoke.status
        machine = Machine(
            id=name,
            name=spoke.name if spoke else status.name,
            role="hub" if name == hub else "removed" if removed else "spoke",
            here=name == own,
            os=status.os,
            last_contact=min(status.at, store.now()),
            generation=bundle.generation if name == own else status.generation,
            backlog=Outbox(store.db).count() if name == own else len(folder.batches(name)),
            leftovers=[path for path in leftovers if path.startswith(f"machines/{name}/")],
            unwell={check: s for check, s in status.checks.items() if s in ("warn", "fail")},
            violations=spoke.violations if spoke else 0,
            violation=spoke.violation if spoke else "",
            violated=spoke.violated if spoke else 0,
        )
        machines.append(machine)
        if removed:
            machine.leftovers.append(f"machines/{name}")
            leftovers.append(f"machines/{name}")
        other_hub = name != hub and not removed and folder.find(folder.bundle(name), name, Bundle)
        if other_hub and not other_hub.successor and other_hub.generation > bundle.generation:
            problems.append(
                f"{machine.name} also acts as a hub. If it has taken over, run: plasticity sync "
                f"join {folder.root}"
            )
    root = str(folder.root)
    return Overview(
        membership.role, root, fingerprint(hub), bundle.generation, machines, leftovers, problems
    )


def fleet_checks(store: Store) -> list[Check]:
    """One for this machine's exchange, one for leftovers, and one for each other machine."""
    try:
        state = overview(store)
    except PlasticityError as error:
        return [Check("sync", "fail", str(error), "plasticity sync")]
    backlog = next(machine.backlog for machine in state.machines if machine.here)
    where = f"The {state.role} of {state.folder}: generation {state.generation}, backlog {backlog}."
    found = [Check("sync", "pass", where), Check("sync-leftovers", "pass", "No conflict copies.")]
    if state.problems:
        found[0] = Check("sync", "warn", f"{where} {listed(state.problems)}", "plasticity sync")
    if state.leftovers:
        message = f"Conflict copies or other leftovers are ignored: {listed(state.leftovers)}"
        found[1] = Check("sync-leftovers", "warn", message, f"delete them from {state.folder}")
    others = (m for m in state.machines if not m.here and m.role != "removed")
    # A spoke depends only on its hub.
    return found + [_machine_check(m, store.now()) for m in others if "hub" in (state.role, m.role)]


def _machine_check(machine: Machine, now: int) -> Check:
    days = (now - machine.last_contact) // DAY
    when = f"{count(days, 'day')} ago" if days else "today"
    name = f"sync-{machine.id[:8]}"
    facts = (
        f"{machine.name} ({machine.role}): last contact {when if machine.last_contact else 'never'}"
        f", generation {machine.generation}, backlog {machine.backlog}."
    )
    failing = [c for c, status in machine.unwell.items() if status == "fail"]
    if days >= _RECENT_DAYS:
        return Check(name, "warn", facts, f"on {machine.name}: plasticity sync")
    if failing:
        message = f"{facts} Its doctor fails: {listed(failing)}"
        return Check(name, "warn", message, f"on {machine.name}: plasticity doctor")
    if machine.violations and now - machine.violated < _RECENT_DAYS * DAY:
        message = f"{facts} {count(machine.violations, 'violation')}, last {machine.violation}"
        return Check(
            name, "warn", message, f"if it is not yours: plasticity sync remove {machine.name}"
        )
    return Check(name, "pass", facts)
