"""The learnings page: find, edit and retire what is in force."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlencode

import msgspec
from flask import Blueprint, request

from plasticity.domain import describe
from plasticity.domain.errors import PlasticityError
from plasticity.domain.ids import sha256
from plasticity.domain.learning import Approved
from plasticity.domain.proposal import Proposal
from plasticity.features.impact.verdicts import impact
from plasticity.learn import owner
from plasticity.review.apply import apply
from plasticity.review.checks import Checker
from plasticity.store import files
from plasticity.store.firings import Fired
from plasticity.store.store import Store
from plasticity.web import editing, receipts
from plasticity.web.visit import open_store, page, sent, site

blueprint = Blueprint("learnings", __name__)

_PAGE = 40


@dataclass(frozen=True)
class Row:
    approved: Approved
    trigger: str
    scope: str
    fired: Fired

    @property
    def hash(self) -> str:
        return sha256(self.approved.source)

    @property
    def source(self) -> editing.Parts:
        return editing.parts(self.approved.source)

    def says(self, query: str) -> bool:
        learning = self.approved.learning
        words = f"{learning.id} {learning.text} {learning.domain} {self.trigger} {self.scope}"
        return all(word in words.casefold() for word in query.casefold().split())


_ORDERS: dict[str, Callable[[Row], int]] = {
    "Newest": lambda row: -row.approved.approved_at,
    "Most fired": lambda row: -row.fired.times,
    "Least fired": lambda row: row.fired.times,
    "Last fired": lambda row: -row.fired.last,
}


class Change(msgspec.Struct):
    id: str
    hash: str
    source: str = ""


@blueprint.get("/learnings")
def show() -> str:
    store = open_store()
    names, fired = store.sessions.project_names(), store.firings.totals()
    rows = [
        Row(
            each,
            describe.trigger(each.learning),
            describe.scope(each.learning, names),
            fired.get(each.learning.id, Fired()),
        )
        for each in store.in_force()
    ]
    filters = ("scope", "domain", "level")
    asked = {key: request.args.get(key, "") for key in ("q", "order", *filters)}
    found = [
        row
        for row in sorted(rows, key=_ORDERS.get(asked["order"], _ORDERS["Newest"]))
        if row.says(asked["q"])
        and all(asked[key] in ("", getattr(row.approved.learning, key)) for key in filters)
    ]
    start = max(request.args.get("start", 0, type=int), 0)
    return page(
        "learnings",
        rows=found[start : start + _PAGE],
        impacts={each.id: each for each in impact(store)},
        found=len(found),
        total=len(rows),
        asked=asked,
        options={
            key: sorted({getattr(row.approved.learning, key) for row in rows} - {""})
            for key in filters
        },
        orders=list(_ORDERS),
        projects=names | {"global": "Global"},
        earlier=start and urlencode({**asked, "start": max(start - _PAGE, 0)}),
        later=start + _PAGE < len(found) and urlencode({**asked, "start": start + _PAGE}),
    )


@blueprint.post("/learnings/check")
def check() -> dict[str, object]:
    store, change = open_store(), sent(Change)
    return editing.verdict(store, lambda: _edit(store, change))


@blueprint.post("/learnings/edit")
def edit() -> dict[str, str]:
    return _apply(_edit)


@blueprint.post("/learnings/retire")
def retire() -> dict[str, str]:
    return _apply(lambda store, change: owner.retire(store, _as_shown(store, change)))


def _apply(propose: Callable[[Store, Change], Proposal]) -> dict[str, str]:
    site().access.require_owner()
    store, change = open_store(), sent(Change)
    with store.lock():
        outcome = apply(store, [propose(store, change)], receipts.CHANNEL)
        return {"receipt": receipts.issue(store, site().receipts, outcome).number}


def _edit(store: Store, change: Change) -> Proposal:
    proposal = owner.edit(store, _as_shown(store, change), change.source)
    Checker(store).check(proposal)
    return proposal


def _as_shown(store: Store, change: Change) -> str:
    current = store.learnings.get(change.id)
    name = current.learning.id
    if sha256(current.source) != change.hash:
        raise PlasticityError(f"{name} changed after it was shown. Reload the page.")
    if files.read_bytes(store.paths.learning(name)) != current.source.encode():
        raise PlasticityError(
            f"The file of {name} was edited by hand, and that edit would be lost. Approve it in "
            f"the digest first, or run: plasticity edit {name}"
        )
    return name
