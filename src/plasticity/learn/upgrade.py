"""Offers a check to each learning that was approved before there were checks."""

from msgspec.structs import replace

from plasticity.domain import check
from plasticity.domain.learning import Approved, Learning
from plasticity.domain.proposal import Proposal
from plasticity.rules import examples, scenario
from plasticity.rules.compiler import compile_rule
from plasticity.rules.repository import Repository
from plasticity.store import Store, changes
from plasticity.store.database import MetaKey

SOURCE = "upgrade"
UNCHECKED = MetaKey[list[str]]("unchecked", [], list[str])


def offer_checks(store: Store) -> None:
    """A learning stays on the list only while its proposal waits, so none is compiled for long."""
    if not (names := store.db.get(UNCHECKED)):
        return
    projects = store.sessions.projects()
    repositories = {p.id: Repository.at(p.folder) for p in projects if p.folder}
    found = (store.learnings.find(name) for name in names)
    # An edit would end a running trial.
    known = [approved for approved in found if approved and not approved.trial]
    made = (_proposal(approved, repositories.get(approved.learning.scope)) for approved in known)
    proposals = list(filter(None, made))
    with store.db.transaction():
        store.proposals.withdraw(SOURCE, keep={proposal.key for proposal in proposals})
        waiting = {name for p in store.proposals.offer(proposals) for name in p.learnings}
        on_trial = {a.learning.id for a in store.learnings.all() if a.trial}
        store.db.set(UNCHECKED, [name for name in names if name in waiting | on_trial])


def with_check(learning: Learning, repository: Repository | None = None) -> Learning | None:
    """The learning held by the check that its words ask for. It stops all that it did before."""
    made, when = compile_rule(learning.text, repository), learning.when
    if when.check or not made.checks or any(map(examples.failures, made.checks)):
        return None
    checks = check.read_all(list(made.checks))
    if learning.action == "remind":  # Its reminders on calls must not become stops.
        when = replace(when, command=(), path=(), pattern=())
    else:
        index = examples.index_of(*checks)
        stopped = {line: scenario.play(index, {"steps": [{"run": line}]}) for line in when.command}
        when = replace(when, command=tuple(c for c in stopped if stopped[c].stopped_at != 0))
    if any(found["kind"] == "finish" for found in checks):
        when = replace(when, finish=None)
    return replace(
        learning,
        when=replace(when, check=checks),
        action=made.action if learning.action == "remind" else learning.action,
        only=replace(learning.only, os=learning.only.os or made.only.os),
    )


def _proposal(approved: Approved, repository: Repository | None) -> Proposal | None:
    learning = approved.learning
    # A team's file and the hub's are changed where they come from.
    if "team" in learning.meta or approved.channel == "sync" or learning.level == "draft":
        return None
    if not (checked := with_check(learning, repository)):
        return None
    reminds = learning.action == "remind" and not learning.when.finish
    return Proposal(
        id=f"check-{learning.id}"[:100],
        key=f"{SOURCE}:{learning.id}",
        kind="edit",
        source=SOURCE,
        text=learning.text,
        changes=(changes.replacing(approved, checked),),
        learnings=(learning.id,),
        theme="Rules that a check can hold",
        reason="Today it only reminds. With this check, breaking it is stopped."
        if reminds
        else "This check holds it more exactly than its trigger does.",
        confidence=approved.confidence,
        sessions=approved.sessions,
    )
