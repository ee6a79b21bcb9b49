"""What `/learn` has in hand for one session: a small JSON file of each kind."""

from plasticity.runtime.ledger import safe_name
from plasticity.runtime.startup import append, dumps, loads, make_folder, read, system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
OFFER = "offer"  # What the owner was told that `/learn keep` would keep.
DRAFT = "draft"  # From `plasticity propose`. It becomes the offer when the hook shows it.
KEPT = "kept"  # The learnings that the next prompt delivers.
STOPPED = "stopped"  # The last call that was stopped, for `/learn why` and `/learn allow`.
RETRY = "retry"  # There if the next prompt is to say that this call may be made again.
SHOWN = "shown"  # The digest as the owner saw it.


class Offers:
    def __init__(self, state: str, session: str) -> None:
        self.folder = f"{state}/offers"
        self._stem = f"{self.folder}/{safe_name(session)}"

    def get(self, kind: str) -> "dict[str, Any]":
        text = read(f"{self._stem}.{kind}")
        found: dict[str, Any] = loads(text) if text.endswith("}") else {}
        return found if found.get("format") == FORMAT else {}

    def put(self, kind: str, fields: "dict[str, Any]") -> None:
        make_folder(self.folder)
        self.drop(kind)
        append(f"{self._stem}.{kind}", dumps({**fields, "format": FORMAT}))

    def drop(self, *kinds: str) -> None:
        for kind in kinds:
            try:
                system.unlink(f"{self._stem}.{kind}")
            except FileNotFoundError:
                pass
