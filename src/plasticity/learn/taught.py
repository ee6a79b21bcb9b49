"""Proposals from the middle of a session: the owner's own words, and the agent's drafts."""

from msgspec.structs import replace

from plasticity.domain import confidence
from plasticity.domain.errors import PlasticityError
from plasticity.domain.ids import sha256, slug
from plasticity.domain.learning import TEXT_LIMIT, Learning, Prevents, Trigger
from plasticity.domain.proposal import Proposal
from plasticity.learn import owner
from plasticity.learn.projects import project_of
from plasticity.rules import implied
from plasticity.runtime.rules import GLOBAL
from plasticity.safety import untrusted
from plasticity.safety.redact import redact
from plasticity.store.store import Store
from plasticity.text import topics

SOURCE = "session"


def from_words(store: Store, text: str, folder: str, scope: str = "") -> Learning:
    """Chooses the trigger, and the scope unless it is given as `global` or `project`."""
    if len(text) > TEXT_LIMIT:
        raise PlasticityError(f"That is {len(text):,} characters; the limit is {TEXT_LIMIT:,}.")
    text, project = redact(text), project_of(folder)
    if scope == "project" and project.id == GLOBAL:
        raise PlasticityError("This folder is not in a git repository, so it has no project.")
    everywhere = scope == GLOBAL if scope else topics.holds_everywhere(text)
    if not everywhere:
        store.sessions.add_project(project)
    learning = Learning(
        id=slug(text),
        text=text,
        when=Trigger(),
        scope=GLOBAL if everywhere else project.id,
        domain=topics.domain_of(text),
        prevents=Prevents(correction=text),
    )
    return implied.enforced(replace(learning, when=owner.default_trigger(store, learning)))


def queue(store: Store, learning: Learning, reason: str) -> Proposal:
    """Queue what nobody has approved, and whose author may not be the owner."""
    if refusal := untrusted.refusal(learning.text):
        raise PlasticityError(f"Nothing was proposed: {refusal}.")
    proposal = owner.add(store, replace(learning, text=redact(learning.text)))
    assert proposal.learning
    trigger = repr((learning.when, learning.only, learning.prevents, learning.domain))
    if redact(trigger) != trigger:
        raise PlasticityError("Nothing was proposed: its trigger seems to hold a secret.")
    return store.proposals.offer(
        [
            replace(
                proposal,
                key=f"{SOURCE}:{sha256(repr(learning))[:16]}",
                source=SOURCE,
                theme="Drafted in your sessions",
                advice="ask",
                reason=reason,
                confidence=confidence.MODERATE,
                locked=untrusted.harm(learning.text),
            )
        ],
        again=True,
    )[0]
