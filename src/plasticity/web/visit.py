"""What one request works with: the running site, a store of its own, and its JSON."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec
from flask import abort, current_app, g, request

from plasticity.app import home
from plasticity.app.decisions import Receipt, receipt_for
from plasticity.app.owner import Channel
from plasticity.review.apply import Outcome
from plasticity.store.meta import INSTALLED
from plasticity.store.paths import Paths
from plasticity.store.store import Store
from plasticity.web.access import Access
from plasticity.web.rendering import render

T = TypeVar("T")


@dataclass(frozen=True)
class Site:
    paths: Paths
    access: Access
    receipts: dict[str, Receipt] = field(default_factory=dict)


def site() -> Site:
    running: Site = current_app.extensions["site"]
    return running


def open_store() -> Store:
    """Opened anew for each request, as a store belongs to one thread and the files may change."""
    if "store" not in g:
        g.store = home.open_store(site().paths)
        home.follow_upgrade(g.store)
    store: Store = g.store
    return store


def close_store(_: BaseException | None) -> None:
    if "store" in g:
        g.store.close()


def owner_channel() -> Channel:
    """Refuses the request unless the owner started the page."""
    site().access.channel.require_owner()
    return site().access.channel


def keep_receipt(outcome: Outcome) -> dict[str, str]:
    """Keep what has just changed, so that its summary survives a reload and can be undone."""
    number = str(len(site().receipts) + 1)
    site().receipts[number] = receipt_for(open_store(), outcome)
    return {"receipt": number}


def sent(kind: type[T]) -> T:
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        abort(400, f"The request was not understood: {error}")


def page(name: str, **values: Any) -> str:
    """A whole page, with the receipt that its address names, if any."""
    number = request.args.get("receipt", "")
    values |= {"receipt": site().receipts.get(number), "receipt_number": number}
    values |= {"access": site().access, "installed": open_store().db.get(INSTALLED)}
    return render(f"{name}.html", page=name, menu=current_app.blueprints, **values)
