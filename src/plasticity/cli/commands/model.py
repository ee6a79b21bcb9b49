"""Show the model and its spend, or turn it `on` (asks) or `off`."""

import click

from plasticity.app.status import model_status
from plasticity.cli import consent, model_consent
from plasticity.cli.commands.status import show_model
from plasticity.cli.context import open_store
from plasticity.cli.output import emit, json_option, say
from plasticity.domain.errors import PlasticityError
from plasticity.domain.settings import ModelSettings
from plasticity.hosts import DEFAULT
from plasticity.store.extractions import Extractions
from plasticity.store.spend import Spend


@click.command()
@click.argument("switch", type=click.Choice(["on", "off"], case_sensitive=False), required=False)
@json_option
def command(switch: str | None, as_json: bool) -> None:
    store = open_store()
    settings = store.config[ModelSettings]
    if switch == "off":
        Spend(store.db).withdraw()
    elif switch == "on":
        if settings.backend.lower() == "none":
            raise PlasticityError(
                f"Choose a backend first: plasticity config model.backend {DEFAULT.name}"
            )
        consent.require_owner()
        say(model_consent.terms(settings, model_consent.estimate(store)), err=as_json)
        consent.confirm("Learn with this model?")
        Spend(store.db).agree(settings)
        Extractions(store.db).try_again()
    (emit if as_json else show_model)(model_status(store))
