"""What one request works with: the running site, a store of its own, and its JSON."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from flask import abort, current_app, g, request

from plasticity.install.repair import repair
from plasticity.store.paths import Paths
from plasticity.store.store import Store
from plasticity.web.access import Access
from plasticity.web.rendering import render

if TYPE_CHECKING:
    from plasticity.web.receipts import Receipt

T = TypeVar("T")


@dataclass(frozen=True)
class Site:
    paths: Paths
    access: Access
    receipts: "dict[str, Receipt]" = field(default_factory=dict)


def site() -> Site:
    running: Site = current_app.extensions["site"]
    return running


def open_store() -> Store:
    """Opened anew for each request, as a store belongs to one thread and the files may change."""
    if "store" not in g:
        g.store = Store(site().paths)
        repair(g.store)
    store: Store = g.store
    return store


def close_store(_: BaseException | None) -> None:
    if "store" in g:
        g.store.close()


def sent(kind: type[T]) -> T:
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        abort(400, f"The request was not understood: {error}")


def page(name: str, **values: Any) -> str:
    """A whole page, with the receipt that its address names, if any."""
    number = request.args.get("receipt", "")
    shared = {"access": site().access, "receipt": site().receipts.get(number)}
    return render(f"{name}.html", page=name, **shared, **values)
