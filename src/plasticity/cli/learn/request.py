"""One typed `/learn`."""

import msgspec

from plasticity.runtime.offers import Offers
from plasticity.store.store import Store

CHANNEL = "session"


class Request(msgspec.Struct, frozen=True):
    words: str
    session: str
    folder: str
    attended: bool
    """Whether the owner typed it. If not, nothing may be put in force."""

    def offers(self, store: Store) -> Offers:
        return Offers(str(store.paths.state), self.session)
