"""Take back the last decisions. Run it again to go further back."""

from plasticity.app.decisions import last_change, undo
from plasticity.cli import cards, consent, json_command, open_store, say
from plasticity.review.apply import decision_name
from plasticity.review.items import reversal


@json_command
def command(as_json: bool) -> None:
    consent.require_owner()
    store = open_store()
    entries = last_change(store)
    for entry in entries:
        say(f"Undo {decision_name(entry.proposal, entry.verdict)}", err=as_json, bold=True)
        if not entry.steps:
            say(f"    {entry.proposal.text}", err=as_json)
        cards.show_diff(reversal(entry), err=as_json)
    cards.finish(store, undo(store, entries, consent.confirm("Undo this?")), as_json)
