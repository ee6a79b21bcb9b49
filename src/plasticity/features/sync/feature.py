"""Where sync joins the core."""

from plasticity.features import Feature
from plasticity.features.sync.doctor import checks
from plasticity.features.sync.job import sync
from plasticity.features.sync.membership import Membership
from plasticity.features.sync.proposals import propose_offers
from plasticity.features.sync.spokes import Spokes

FEATURE = Feature(
    order=1,  # Last, so that it sends what the others have just changed.
    after_sweep=sync,
    after_model=sync,
    proposes_elsewhere=lambda store: Membership(store.db).role == "spoke",
    checks={"sync": lambda store, _: checks(store)},
    feed_queue=propose_offers,
    fired_elsewhere=lambda store: Spokes(store.db).fired(),
)
