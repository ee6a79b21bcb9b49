"""Make a project's learning global, or propose those that several projects share.

With an ID it asks at a terminal. Anywhere else, and with --json, it queues the change.
"""

import click

from plasticity.cli import consent, json_command, open_store, queued
from plasticity.domain.settings import PromoteSettings
from plasticity.features.hygiene.promote import promote, promote_one


@json_command
@click.argument("name", metavar="[ID]", required=False)
@click.option("--permanent", is_flag=True, help="Also make it win ties and never go stale.")
@click.option("--keep-scope", is_flag=True, help="With --permanent, leave it in its project.")
@queued.model_option
def command(
    name: str | None, permanent: bool, keep_scope: bool, backend: str | None, as_json: bool
) -> None:
    if (permanent and not name) or (keep_scope and not permanent):
        raise click.UsageError("--permanent needs an ID, and --keep-scope needs --permanent.")
    store = open_store()
    if name is None:
        settings = store.config[PromoteSettings]
        nothing = (
            f"Nothing to promote. It takes one learning in {settings.min_projects} projects, "
            f"with a mean confidence of {settings.min_confidence}."
        )
        queued.report(queued.run(store, promote, backend), as_json, nothing)
        return
    proposal = promote_one(store, name, not keep_scope, permanent)
    if consent.owner_present() and not as_json:
        consent.ask_and_apply(store, [proposal])
    else:
        queued.report(store.proposals.offer([proposal], again=True), as_json, "")
