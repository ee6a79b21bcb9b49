"""On the hub, proposes the changes that the owner approved on a spoke."""

from plasticity.domain import confidence
from plasticity.domain.errors import PlasticityError
from plasticity.domain.ids import sha256
from plasticity.domain.proposal import Kind, LearningChange, Proposal
from plasticity.features.sync.records import Offer
from plasticity.features.sync.tables import Membership, Spokes
from plasticity.safety import untrusted
from plasticity.store import changes, files, learning_file
from plasticity.store.store import Store

SOURCE = "spoke"


def propose_offers(store: Store) -> None:
    """An offer that a spoke has taken back, as by `undo`, leaves the queue."""
    spokes = Spokes(store.db).all() if Membership(store.db).role == "hub" else []
    made = (
        _proposal(store, offer, spoke.name) for spoke in spokes for offer in spoke.status.offers
    )
    proposals = [proposal for proposal in made if proposal]
    with store.db.transaction():
        store.proposals.withdraw(SOURCE, keep={proposal.key for proposal in proposals})
        store.proposals.offer(proposals)


def is_accepted(store: Store, offer: Offer) -> bool:
    known = store.proposals.by_key(_key(offer))
    return known is not None and known.status == "applied"


def _key(offer: Offer) -> str:
    return f"{SOURCE}:{offer.id}"


def _proposal(store: Store, offer: Offer, machine: str) -> Proposal | None:
    known = store.proposals.by_key(_key(offer))
    if known and known.status in ("applied", "rejected"):
        return None
    current = store.learnings.find(offer.name) if offer.replaces else None
    content = files.read_bytes(store.paths.learning(offer.name))
    kind: Kind
    if offer.source is None:
        if current is None:
            return None
        kind, change, text = "retire", changes.retiring(current), current.learning.text
    elif content == offer.source.encode():
        return None  # A synced folder has brought the file, which is its own proposal.
    else:
        try:
            learning = learning_file.parse(offer.name, offer.source)
        except PlasticityError:  # It was valid when it arrived, under an earlier release.
            return None
        before = sha256(current.source) if current else None
        kind, text = "edit" if current else "add", learning.text
        change = LearningChange(id=offer.name, before=before, after=offer.source, learning=learning)
    locked = "" if kind == "retire" else untrusted.harm(text)
    return Proposal(
        id=offer.name,
        key=_key(offer),
        kind=kind,
        source=SOURCE,
        text=text,
        changes=(change,),
        learnings=(offer.name,) if current else (),
        theme="From your other machines",
        advice="ask" if locked or kind == "retire" else "approve",
        reason=f"It was {'removed' if kind == 'retire' else 'approved'} on {machine}. "
        "Approving this does the same on every machine.",
        confidence=confidence.OWNER_WROTE,
        locked=locked,
    )
