"""How each machine stands, for `sync status` and the doctor. It changes nothing."""

from dataclasses import dataclass, field

from plasticity.features.sync.folder import SharedFolder
from plasticity.features.sync.membership import Membership
from plasticity.features.sync.outbox import Outbox
from plasticity.features.sync.records import Bundle, Status
from plasticity.features.sync.signing import Key, fingerprint
from plasticity.features.sync.spokes import Spokes
from plasticity.store.store import Store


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
    known = {each.id: each for each in Spokes(store.db).all() if membership.role == "hub"}
    problems, machines = membership.problems, []
    present = [each.id for each in known.values() if not each.removed]
    for name in dict.fromkeys([hub, own, *present, *folder.machines()]):
        spoke, removed = known.get(name), name in bundle.removed
        status = folder.find(folder.status(name), name, Status) or Status(name=name[:8])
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
        if removed:
            machine.leftovers.append(f"machines/{name}")
            leftovers.append(f"machines/{name}")
        machines.append(machine)
        rival = None if name == hub or removed else folder.find(folder.bundle(name), name, Bundle)
        if rival and not rival.successor and rival.generation > bundle.generation:
            problems.append(
                f"{machine.name} also acts as a hub. If it has taken over, run: plasticity sync "
                f"join {folder.root}"
            )
    root = str(folder.root)
    return Overview(
        membership.role, root, fingerprint(hub), bundle.generation, machines, leftovers, problems
    )
