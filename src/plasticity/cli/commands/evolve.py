"""Propose skills, commands and agents from related learnings.

Each cluster becomes one proposal. `plasticity review` then lets you pick its form: Skill,
Command, Agent, passive Rule, Enrich a skill, Promote to global, or X to skip.
"""

from functools import partial

import click

from plasticity.app.home import resolve_scope
from plasticity.cli import emit, json_command, notice, open_store, queued, say
from plasticity.domain.settings import GrowSettings
from plasticity.features.skills.clusters import add_idea
from plasticity.features.skills.grow import FORMS, GrowOptions, grow
from plasticity.runtime.rules import GLOBAL


@json_command
@click.option("--idea", metavar="TEXT", help="Only queue an idea for the next run.")
@click.option(
    "--as",
    "form",
    type=click.Choice(FORMS, case_sensitive=False),
    help="The form that a plain approval takes.",
)
@click.option("--into", metavar="SKILL", default="", help="The skill to enrich.")
@click.option(
    "--scope",
    type=click.Choice(["user", "project"], case_sensitive=False),
    help="Where files go. By default a project's learnings stay in it, and an idea is the user's.",
)
@queued.model_option
def command(
    idea: str | None,
    form: str | None,
    into: str,
    scope: str | None,
    backend: str | None,
    as_json: bool,
) -> None:
    store = open_store()
    if idea is not None:
        add_idea(store, idea, resolve_scope(store, "project") if scope == "project" else GLOBAL)
        say("Queued for the next run of: plasticity evolve", err=as_json)
        if as_json:
            emit([])
        return
    options = GrowOptions(form or ("enrich" if into else ""), into, scope == "user")
    proposals = queued.run(store, partial(grow, options=options), backend)
    if other := [p.id for p in proposals if options.form not in ("", *p.choices)]:
        why = f": there is no skill {into!r} in their scope" if into else ""
        notice(f"The form `{options.form}` does not fit {', '.join(other)}{why}.")
    settings = store.config[GrowSettings]
    queued.report(
        proposals,
        as_json,
        f"Nothing to grow. It takes {settings.min_learnings} related, approved learnings in one "
        f"domain, with a mean confidence of {settings.min_confidence}.",
    )
