"""Show which learnings a prompt would be given, and why."""

import click

from plasticity.app.home import current_folder
from plasticity.cli import emit, json_command, open_store, say
from plasticity.cli.commands.semantic import prepare_if_due
from plasticity.review.why import why
from plasticity.runtime.rules import MAIN


@json_command
@click.argument("prompt", nargs=-1, required=True)
@click.option("--agent", default=MAIN, help="Ask as this type of subagent.")
def command(prompt: tuple[str, ...], agent: str, as_json: bool) -> None:
    store = open_store()
    prepare_if_due(store)
    reasons = why(store, " ".join(prompt), current_folder(), agent)
    if as_json:
        emit({name: [e._asdict() for e in found] for name, found in reasons._asdict().items()})
        return
    for reason in (*reasons.matches, *reasons.lessons):
        say(f"{reason.id} scores {reason.score}, on {reason.because}", bold=True)
        say(f"  {reason.text}")
    if not any(reasons):
        say("Nothing would fire on this prompt, beyond the always-on block.")
