"""Propose edits to skills, commands and agents from what went wrong in them.

It also reports grown files that were never used, and offers to archive the old ones.
"""

from plasticity.cli import day, json_command, open_store, queued, say
from plasticity.features.skills.tune import tune, unused


@json_command
@queued.model_option
def command(backend: str | None, as_json: bool) -> None:
    store = open_store()
    proposals = queued.run(store, tune, backend)
    for skill, at in unused(store).items():
        say(f"Never used: the {skill.form} {skill.name}, grown {day(at)}.", err=as_json)
    queued.report(proposals, as_json, "No swept session calls for an edit.")
