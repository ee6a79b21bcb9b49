"""Find duplicates, contradictions, stale learnings and faulty triggers.

Each finding is a proposal to merge, mend or archive. It ends with a health score.
"""

import click

from plasticity.cli import queued
from plasticity.cli.context import open_store
from plasticity.cli.output import emit, json_option, notice, say
from plasticity.features.hygiene.dream import Health, examine
from plasticity.rules import patterns
from plasticity.store.store import Store


@click.command()
@click.option("--health", "only_health", is_flag=True, help="Show only the score and its parts.")
@queued.model_option
@json_option
def command(only_health: bool, backend: str | None, as_json: bool) -> None:
    store = open_store()
    dreamt = queued.run(store, examine, "none" if only_health else backend)
    _warn_of_invalid_patterns(store)
    if not only_health:
        queued.report(dreamt.proposals, as_json, "Nothing to merge, mend or archive.")
    if only_health and as_json:
        emit(dreamt.health)
    else:
        _show(dreamt.health, as_json)


def _warn_of_invalid_patterns(store: Store) -> None:
    """Approval refuses these, so they wait in the queue until their files are mended."""
    for proposal in store.proposals.open():
        for pattern in proposal.learning.when.pattern if proposal.learning else ():
            if problem := patterns.problem(pattern):
                notice(
                    f"The trigger of {proposal.id} is invalid, so it cannot be approved: {problem}"
                )


def _show(health: Health, err: bool) -> None:
    say(f"\nHealth: {health.score} of 100", err=err, bold=True)
    for part in health.parts:
        say(f"  {part.name:15}{part.score:4}  (weight {part.weight})  {part.detail}", err=err)
