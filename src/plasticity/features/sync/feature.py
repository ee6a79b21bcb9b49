"""Where sync joins the core. A machine that does not sync never loads the signing library."""

from plasticity.domain import PlasticityError
from plasticity.domain.health import Check
from plasticity.features import Feature
from plasticity.features.sync.bundle import propose_offers
from plasticity.features.sync.records import Membership, Spokes, SyncReport
from plasticity.store import Store


def sync(store: Store) -> SyncReport:
    """Exchange once. A missing folder is reported and not raised, so it cannot fail a sweep."""
    membership, report = Membership(store.db), SyncReport()
    with store.lock("jobs"):
        if membership.role:
            from plasticity.features.sync.exchange import exchange

            try:
                exchange(store, report)
            except (PlasticityError, OSError) as error:
                report.error = str(error)
            membership.record_problems([*report.problems, *filter(None, [report.error])])
            report.role, report.generation = membership.role, membership.bundle.generation
    return report


def checks(store: Store) -> list[Check]:
    if not Membership(store.db).role:
        return [Check("sync", "skip", "This machine is neither a hub nor a spoke.")]
    from plasticity.features.sync.status import fleet_checks

    return fleet_checks(store)


FEATURE = Feature(
    order=1,  # Last, so that it sends what the others have just changed.
    after_sweep=sync,
    after_model=sync,
    proposes_elsewhere=lambda store: Membership(store.db).role == "spoke",
    checks={"sync": lambda store, _: checks(store)},
    before_files=propose_offers,
    fired_elsewhere=lambda store: Spokes(store.db).fired(),
)
