"""The hub's and a spoke's side of an exchange. Each step can be repeated after a crash."""

from plasticity.domain.session import Project
from plasticity.features.sync import roles
from plasticity.features.sync.adoption import Adoption, receive
from plasticity.features.sync.bundle import propose_offers, publish_bundle
from plasticity.features.sync.folder import Key, SharedFolder
from plasticity.features.sync.ingest import Ingest
from plasticity.features.sync.outbox import send
from plasticity.features.sync.records import Bundle, Membership, SyncReport
from plasticity.features.sync.status import announce
from plasticity.review.apply import FROM_HUB, apply_preapproved, writing
from plasticity.review.queue import reconcile
from plasticity.store import Store

_SET_ASIDE = "sync-rename"  # Not `FROM_HUB`, as such a learning is still the owner's own.


def exchange(store: Store, report: SyncReport) -> None:
    membership = Membership(store.db)
    folder = SharedFolder(membership.folder)
    folder.require()
    key = Key.of(store.paths.state)
    folder.tidy(key.id)
    with writing(store):
        reconcile(store)  # A deleted file is a retirement.
    # The hub can move, so one exchange may take both sides.
    if membership.role == "hub":
        _as_hub(store, folder, key, report)
    if membership.role == "spoke":
        _as_spoke(store, folder, key, report)


def _as_hub(store: Store, folder: SharedFolder, key: Key, report: SyncReport) -> None:
    Ingest(store, folder, key, report).run()
    for feature in store.features():
        feature.reindex(store)
    with writing(store):
        propose_offers(store)
        bundle = publish_bundle(store, folder, key)
    if bundle.successor:
        roles.follow(store, bundle.successor)
    else:
        announce(store, folder, key, bundle.generation)


def _as_spoke(store: Store, folder: SharedFolder, key: Key, report: SyncReport) -> None:
    bundle = receive(store, folder, key, report)
    if key.id in bundle.removed:
        roles.leave(store)
        report.problems.append(f"The hub, {bundle.name}, has removed this machine.")
        store.notify("sync", f"{bundle.name} removed this machine, so it no longer syncs.")
        return
    _adopt(store, bundle, report)
    if bundle.successor == key.id:
        folder.delete(folder.outbox(key.id))
        roles.succeed(store, key, bundle)
        store.notify("sync", f"this machine is now the hub, in place of {bundle.name}.")
        _as_hub(store, folder, key, report)
        return
    offers, problems = Adoption(store, bundle).offers()
    report.problems += problems
    announce(store, folder, key, bundle.generation, offers)
    send(store, folder, key, report)


def _adopt(store: Store, bundle: Bundle, report: SyncReport) -> None:
    why = f"from your hub, {bundle.name}"
    with writing(store):
        plan = Adoption(store, bundle).plan()
        failed = []
        if plan.set_aside:
            failed = apply_preapproved(store, plan.set_aside, _SET_ASIDE, why).failed
            plan = Adoption(store, bundle).plan()
        outcome = apply_preapproved(store, list(plan.proposals.values()), FROM_HUB, why)
        applied = {proposal.key for proposal in outcome.applied}
        undone = {item for item, p in plan.proposals.items() if p.key not in applied}
        with store.db.transaction():
            for name in plan.withdrawn:
                store.learnings.remove(name)
            for name, title in bundle.projects.items():
                store.sessions.add_project(Project(id=name, name=title))
            Membership(store.db).record_items(
                {item: content for item, content in plan.taken.items() if item not in undone}
            )
    report.applied += [f"{proposal.kind} {proposal.id}" for proposal in outcome.applied]
    report.problems += plan.problems
    for name, reason in failed + outcome.failed:
        report.problems.append(f"{name} was not taken from the hub: {reason}")
