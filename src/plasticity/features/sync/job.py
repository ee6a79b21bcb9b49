"""One exchange with the other machines."""

from plasticity.domain.errors import PlasticityError
from plasticity.features.sync.membership import Membership
from plasticity.features.sync.report import Report
from plasticity.store.store import Store


def sync(store: Store) -> Report:
    """A folder that is away is reported and not raised, so that it cannot fail a sweep."""
    membership, report = Membership(store.db), Report()
    with store.lock("jobs"):
        if membership.role:
            from plasticity.features.sync.exchange import Exchange  # It loads the signing library.

            try:
                Exchange(store, report).run()
            except (PlasticityError, OSError) as error:
                report.error = str(error)
            membership.record_problems([*report.problems, *filter(None, [report.error])])
            report.role, report.generation = membership.role, membership.bundle.generation
    return report
