"""Find duplicates, contradictions, stale learnings and faulty triggers.

Each finding is a proposal to merge, mend or archive. It ends with a health score.

It also ages confidence: after 90 days without evidence, a learning that is not permanent loses 0.02
a month, down to 0.3.
"""

import click

from plasticity.cli import emit, json_option, notice, open_store, queued, say
from plasticity.features.hygiene.dream import examine
from plasticity.features.hygiene.triggers import invalid_patterns


@click.command()
@click.option("--health", "only_health", is_flag=True, help="Show only the score and its parts.")
@queued.model_option
@json_option
def command(only_health: bool, backend: str | None, as_json: bool) -> None:
    store = open_store()
    result = queued.run(store, examine, "none" if only_health else backend)
    for name, problem in invalid_patterns(store):
        notice(f"The trigger of {name} is invalid, so it cannot be approved: {problem}")
    if not only_health:
        queued.report(result.proposals, as_json, "Nothing to merge, mend or archive.")
    if only_health and as_json:
        emit(result.health)
        return
    say(f"\nHealth: {result.health.score} of 100", err=as_json, bold=True)
    for part in result.health.parts:
        say(f"  {part.name:15}{part.score:4}  (weight {part.weight})  {part.detail}", err=as_json)
