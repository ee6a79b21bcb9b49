"""Apply decisions from an offline digest, or those that are staged.

FILE is what the page of `plasticity digest --html` exports.
"""

from pathlib import Path

import click

from plasticity.app.decisions import approved_items, decide
from plasticity.cli import cards, consent, emit, json_command, notice, open_store, say
from plasticity.domain import PlasticityError
from plasticity.domain.describe import count
from plasticity.review import decision_file
from plasticity.review.apply import Outcome
from plasticity.review.decisions import chosen
from plasticity.store import Store


@json_command
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
def command(file: Path | None, as_json: bool) -> None:
    store, owner_present = open_store(), consent.owner_present()
    if file is None:
        staging = decision_file.already_staged(store)
    else:
        with file.open("rb") as stream:
            content = stream.read(decision_file.SIZE_LIMIT + 1)
        # The owner may yet say no, and then nothing of the file is kept.
        read = decision_file.check_file if owner_present else decision_file.stage_file
        staging = read(store, content)
    refused = {"stale": staging.stale, "invalid": staging.invalid}
    for label, problems in refused.items():
        for name, reason in problems:
            notice(f"{label.capitalize()}: {name}: {reason}")

    outcome = Outcome()
    if staging.staged and owner_present:
        _show(store, staging, as_json)
        channel = consent.confirm(f"\nApply {count(len(staging.staged), 'decision')}?")
        if file is not None:
            decision_file.stage_file(store, content)
        outcome = decide(store, staging.staged, channel)
    if as_json:
        lists = {k: [{"id": name, "reason": why} for name, why in v] for k, v in refused.items()}
        staged = [decision.proposal for decision in staging.staged]
        emit({**outcome.summary(), "staged": staged, **lists})
    else:
        cards.finish(store, outcome)

    if not staging.staged:
        raise PlasticityError("There is no decision to apply. Make some with: plasticity review")
    if not owner_present:
        raise PlasticityError(
            f"Staged {count(len(staging.staged), 'decision')} and applied none: only the owner can "
            f"confirm. Run `plasticity apply` in a terminal outside your coding agent, or type "
            "/learn apply in a session."
        )
    if outcome.failed or staging.stale or staging.invalid:
        raise click.exceptions.Exit(1)


def _show(store: Store, staging: decision_file.Staging, err: bool) -> None:
    if items := approved_items(store, staging.staged, staging.edits):
        say("Approve:", err=err, bold=True)
    for item in items:
        cards.show_item(item, err=err)
    for decision in staging.staged:
        if decision.verdict != "approve":
            proposal = chosen(store.proposals.get(decision.proposal), decision.choice)
            say(f"\n{decision.verdict.capitalize()} {proposal.id}: {proposal.text}", err=err)
