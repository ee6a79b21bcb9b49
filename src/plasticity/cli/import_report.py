"""Shows what an import or a migration found."""

from collections import Counter

from plasticity.cli.output import say, table
from plasticity.domain.describe import count
from plasticity.features.interchange.importing import Imported


def show(imported: Imported) -> None:
    for record in imported.skipped:
        if not record.repeat:
            verb = "Refused" if record.refused else "Skipped"
            say(f"{verb} {record.file}: {record.reason.rstrip('.')}.")
    if repeats := sum(record.repeat for record in imported.skipped):
        say(f"Skipped {count(repeats, 'record')} that you already have; --json names each.")
    proposals = imported.proposals
    say(f"Found {count(imported.found, 'record')} and proposed {len(proposals):,}.", bold=True)
    if not proposals:
        return
    say(
        ", ".join(f"{verdict} {number:,}" for verdict, number in imported.verdicts().items()) + "\n"
    )
    cards = Counter(proposal.theme for proposal in proposals)
    table(("ITEMS", "CARD"), ((number, title) for title, number in sorted(cards.items())))
    say()
    for note in imported.notes:
        say(note, fg="yellow")
    for warning, number in Counter(w for p in proposals for w in p.warnings).items():
        say(f"{count(number, 'item')}: {warning}", fg="yellow")
    for proposal in proposals:
        if proposal.locked:
            say(f"Locked {proposal.id}: {proposal.locked}.", fg="red")
    say("Nothing is in force until you approve it: plasticity review")
