"""The digest page: decisions are staged as they are made, then applied together."""

from typing import Literal

import msgspec
from flask import Blueprint, abort

from plasticity.app.decisions import budget_after, decide, stage, take_back
from plasticity.app.queue import update_queue
from plasticity.domain import PlasticityError
from plasticity.domain.proposal import Decision, Proposal, Verdict
from plasticity.review import decisions
from plasticity.review.items import present
from plasticity.store import Store
from plasticity.web import fields
from plasticity.web.entries import digest_values, entries, preview_edit
from plasticity.web.visit import keep_receipt, open_store, owner_channel, page, render, sent, site

blueprint = Blueprint("digest", __name__)


class Shown(msgspec.Struct, kw_only=True):
    proposal: str
    hash: str
    choice: str = ""

    def decided(self, verdict: Verdict) -> Decision:
        return Decision(proposal=self.proposal, verdict=verdict, hash=self.hash, choice=self.choice)


class MarkedProposal(Shown, kw_only=True):
    verdict: Literal["approve", "reject", "defer", ""]
    """Empty takes a saved decision back."""


class MarkedProposals(msgspec.Struct):
    decisions: list[MarkedProposal]
    group: bool = False


class ProposalEdit(Shown, kw_only=True):
    source: str
    replay: bool = False


class TypedFields(msgspec.Struct):
    source: str
    values: dict[str, str] = {}


@blueprint.get("/")
def show() -> str:
    return page("digest", **digest_values(open_store()))


@blueprint.post("/decisions")
def save() -> dict[str, object]:
    store, marks, refused = open_store(), sent(MarkedProposals), {}
    with store.db.transaction():
        staged = {saved.proposal: saved for saved in store.proposals.staged()}
        for mark in marks.decisions:
            try:
                proposal = _current(store, mark)
                why = decisions.kept_from_group(proposal, mark.verdict, staged.get(proposal.id))
                if marks.group and (why or proposal.locked):
                    raise PlasticityError(f"It {why or 'is locked'}. Decide on it by itself.")
            except PlasticityError as error:
                refused[mark.proposal] = str(error)
                continue
            if mark.verdict:
                stage(store, [mark.decided(mark.verdict)])
            else:
                store.proposals.unstage(proposal.key)
    return {"refused": refused, "budget": budget_after(store, store.proposals.staged())}


@blueprint.post("/edits/check")
def check_edit() -> dict[str, object]:
    store, edit = open_store(), sent(ProposalEdit)
    return preview_edit(
        store,
        lambda: decisions.edited(store, _current(store, edit), edit.source, edit.choice),
        edit.replay,
    )


@blueprint.post("/edits/fields")
def edit_fields() -> dict[str, str]:
    """For every page's editor: its fields, and the front matter that they make."""
    typed, names = sent(TypedFields), open_store().sessions.project_names()
    fieldsets = fields.fieldsets(typed.source, typed.values, names)
    html = render("fields.html", fieldsets=fieldsets)
    return {"html": html, "head": fields.head(typed.source, typed.values)}


@blueprint.post("/edits")
def save_edit() -> dict[str, object]:
    store, edit = open_store(), sent(ProposalEdit)
    proposal = decisions.save_edit(store, edit.decided("approve"), edit.source)
    (entry,) = entries(store, present(store, [proposal]))
    return {
        "html": render("entry.html", entry=entry, projects=store.sessions.project_names()),
        "budget": budget_after(store, store.proposals.staged()),
    }


@blueprint.post("/apply")
def apply() -> dict[str, str]:
    """Applies what the browser showed, and not what else may have been staged meanwhile."""
    channel, store, made = owner_channel(), open_store(), sent(list[Decision])
    with store.lock():
        update_queue(store)
        return keep_receipt(decide(store, made, channel))


@blueprint.post("/undo/<number>")
def undo(number: str) -> dict[str, str]:
    channel, store = owner_channel(), open_store()
    with store.lock():
        receipt = site().receipts.get(number)
        if receipt is None or not receipt.can_undo:
            abort(409, "There is nothing to undo.")
        return keep_receipt(take_back(store, receipt, channel))


def _current(store: Store, shown: Shown) -> Proposal:
    proposal = store.proposals.find(shown.proposal)
    if proposal is None:
        raise PlasticityError("It has been decided elsewhere, or withdrawn. Reload the page.")
    if not proposal.has_hash(shown.hash):
        raise PlasticityError("It changed after it was shown. Reload the page to see it again.")
    decisions.chosen(proposal, shown.choice)
    return proposal
