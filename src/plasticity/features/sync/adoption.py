"""A spoke accepts its hub's newest valid bundle, and compares it with what is in force here.

Only an item that the hub has changed since it was last taken calls for a change here. So a file
that a synced folder has already brought, changed or removed is never put back as it was.
"""

from dataclasses import dataclass, field

from plasticity.domain import PlasticityError, confidence, sha256, unique
from plasticity.domain.learning import Approved
from plasticity.domain.proposal import Change, FileChange, Kind, LearningChange, Proposal
from plasticity.features.sync import roles
from plasticity.features.sync.bundle import item_path, learning_in, learning_item
from plasticity.features.sync.folder import Key, Refused, SharedFolder, Waiting, unseal
from plasticity.features.sync.records import Bundle, Membership, Offer, SyncReport
from plasticity.review.apply import FROM_HUB
from plasticity.safety.redact import redact
from plasticity.store import Store, changes, files, learning_file

_OFFER_LIMIT = 2000


def receive(store: Store, folder: SharedFolder, key: Key, report: SyncReport) -> Bundle:
    """The last good bundle, which is the one from before if the folder has none better."""
    membership = Membership(store.db)
    held = membership.bundle
    while held.successor != key.id:
        if held.successor and held.successor != membership.hub:
            roles.follow(store, held.successor)
        path = folder.bundle(membership.hub)
        try:
            bundle = unseal(folder.read(path), membership.hub, Bundle)
            if bundle.generation < held.generation:
                # The successor may have been the hub before, and still show its last bundle.
                raise (Waiting if held.successor else Refused)(
                    f"its generation {bundle.generation} is older"
                )
        except Waiting as reason:
            report.waiting.append(f"{path}: {reason}.")
            break
        except Refused as reason:
            report.problems.append(
                f"The bundle {path} was refused: {reason}. Generation {held.generation} stays in "
                "force. The hub writes it again at its next: plasticity sync"
            )
            break
        if bundle.generation == held.generation:
            break
        membership.keep(held := bundle)
    return held


@dataclass
class AdoptionPlan:
    proposals: dict[str, Proposal] = field(default_factory=dict)
    """By item."""
    taken: dict[str, str | None] = field(default_factory=dict)
    """What each item will be, once its proposal, if it needs one, is applied."""
    withdrawn: list[str] = field(default_factory=list)
    """Retired learnings whose files hold an edit. They lose only their approval."""
    set_aside: list[Proposal] = field(default_factory=list)
    """The owner's own learnings under new ids, as the hub has taken theirs."""
    problems: list[str] = field(default_factory=list)


class Adoption:
    def __init__(self, store: Store, bundle: Bundle) -> None:
        self._store = store
        self._bundle = bundle
        self._taken = Membership(store.db).items()
        self._approved = {approved.learning.id: approved for approved in store.learnings.all()}
        self._plan = AdoptionPlan()

    def plan(self) -> AdoptionPlan:
        bundle = self._bundle
        wanted: dict[str, str | None] = {**dict.fromkeys(bundle.retired), **bundle.items}
        for name, approved in self._approved.items():
            if self._is_own(approved) and _offer_id(approved) in bundle.accepted:
                wanted.setdefault(learning_item(name), None)  # The hub gave it another id.
        # Retirements first, as they make room in the always-on block.
        for item, content in sorted(wanted.items(), key=lambda pair: pair[1] is not None):
            try:
                if name := learning_in(item):
                    self._learning(item, name, content)
                elif self._is_new(item, content):
                    self._file(item, content)
            except (PlasticityError, OSError) as error:
                self._plan.problems.append(f"{item} was not taken from the hub: {error}.")
        return self._plan

    def offers(self) -> tuple[list[Offer], list[str]]:
        """What the owner has changed here, and why any of it must stay here."""
        offers, problems = [], []
        for name, approved in sorted(self._approved.items()):
            if not self._is_own(approved) or approved.learning.team_file:
                continue
            if redact(approved.source) != approved.source:
                problems.append(f"{name} may hold a secret, so it stays on this machine.")
                continue
            known = self._taken.get(learning_item(name)) is not None
            offers.append(Offer(_offer_id(approved), name, approved.source, replaces=known))
        for item, content in self._taken.items():
            name = learning_in(item)
            if name and content and name not in self._approved and item in self._bundle.items:
                offers.append(Offer(sha256(f"retire\n{name}\n{content}")[:24], name, None, True))
        return offers[:_OFFER_LIMIT], problems

    def _is_own(self, approved: Approved) -> bool:
        taken = self._taken.get(learning_item(approved.learning.id))
        return approved.channel != FROM_HUB and approved.source != taken

    def _is_new(self, item: str, content: str | None) -> bool:
        return item not in self._taken or self._taken[item] != content

    def _learning(self, item: str, name: str, source: str | None) -> None:
        plan, approved = self._plan, self._approved.get(name)
        current = approved.source if approved else None
        is_new = self._is_new(item, source)
        if current == source:
            plan.taken |= {item: source} if is_new else {}
            return
        on_disk = self._read(item)
        own = bool(approved and self._is_own(approved))
        accepted = approved and own and _offer_id(approved) in self._bundle.accepted
        arrived = source is not None and on_disk == source and not own
        if not (is_new or accepted or arrived or (approved and approved.channel == FROM_HUB)):
            return
        if approved and own and not accepted:
            if source is None:  # The hub retired its version, and the owner's own goes on.
                plan.taken[item] = None
                return
            if on_disk == current:
                plan.set_aside.append(self._renaming(approved))
                return
        if on_disk not in (None, current, source):
            if source is not None:
                raise PlasticityError(
                    "its file here holds other text. Approve that, or delete the file"
                )
            plan.withdrawn.append(name)
        else:
            learning = None if source is None else learning_file.parse(name, source)
            before = None if on_disk is None else sha256(on_disk)
            kind: Kind = "retire" if source is None else "edit" if approved else "add"
            change = LearningChange(name, before, source, learning)
            plan.proposals[item] = self._proposal(name, kind, change)
        plan.taken[item] = source

    def _file(self, item: str, content: str | None) -> None:
        on_disk = self._read(item)
        if on_disk not in (None, content, self._taken.get(item)):
            if content is not None:
                raise PlasticityError(
                    "the file here holds other text. Move it away to take the hub's"
                )
        elif on_disk != content:
            path = str(item_path(self._store.paths, item))
            change = FileChange(path, None if on_disk is None else sha256(on_disk), content)
            self._plan.proposals[item] = self._proposal(
                item, "retire" if content is None else "grow", change
            )
        self._plan.taken[item] = content

    def _read(self, item: str) -> str | None:
        content = files.read_bytes(item_path(self._store.paths, item))
        return None if content is None else content.decode(errors="replace")

    def _renaming(self, approved: Approved) -> Proposal:
        names = {path.stem.lower() for path in self._store.paths.learnings.glob("*.md")}
        names |= {learning_in(item).lower() for item in self._bundle.items}
        learning = changes.renamed(approved.learning, unique(approved.learning.id, names))
        return self._proposal(
            learning.id, "edit", changes.retiring(approved), changes.adding(learning)
        )

    def _proposal(self, name: str, kind: Kind, *made: Change) -> Proposal:
        return Proposal(
            id=name,
            key=f"{FROM_HUB}:{name}",
            kind=kind,
            source=FROM_HUB,
            text=f"From the hub, {self._bundle.name}.",
            changes=made,
            confidence=confidence.clamp(self._bundle.confidence.get(name, confidence.OWNER_WROTE)),
        )


def _offer_id(approved: Approved) -> str:
    """With the time, so that the same words are offered afresh if they are learned again."""
    return sha256(f"{approved.learning.id}\n{approved.approved_at}\n{approved.source}")[:24]
