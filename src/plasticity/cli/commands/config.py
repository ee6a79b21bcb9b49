"""Show the settings, or change one: `config learn.headless true`.

A change asks first, as settings decide what is delivered, kept and spent.
"""

import json
import tomllib

import click
import msgspec

from plasticity.cli import consent
from plasticity.cli.context import open_store
from plasticity.cli.output import emit, json_option, say
from plasticity.domain.errors import PlasticityError
from plasticity.domain.settings import ModelSettings, sections
from plasticity.install.repair import repair
from plasticity.store.spend import Spend
from plasticity.store.store import Store


@click.command()
@click.argument("name", required=False)
@click.argument("value", required=False)
@json_option
def command(name: str | None, value: str | None, as_json: bool) -> None:
    store = open_store()

    def settings() -> dict[str, object]:
        tables = {
            title: msgspec.structs.asdict(store.config[kind]) for title, kind in sections().items()
        }
        return {
            f"{title}.{key}": each for title, table in tables.items() for key, each in table.items()
        }

    name = name and name.lower()
    if name and name not in settings():
        raise PlasticityError(f"There is no setting {name!r}. See them with: plasticity config")
    if name and value is not None:
        parsed = _parsed(value, settings()[name])
        consent.confirm(f"Set {name} to {json.dumps(parsed)}?")
        section, _, key = name.partition(".")
        store.config.set(section, key, parsed)
        if section == "model" and key.endswith("_cap"):
            _renew_consent(store)
        repair(store)
    shown = {key: each for key, each in settings().items() if name in (None, key)}
    if as_json:
        emit(shown)
    else:
        say(
            "\n".join(
                f"{key} = {json.dumps(each, ensure_ascii=False)}" for key, each in shown.items()
            )
        )


def _renew_consent(store: Store) -> None:
    """Consent pins the caps, so a synced file cannot raise them. The owner's own change may."""
    spend, model = Spend(store.db), store.config[ModelSettings]
    if spend.consent(model):
        spend.agree(model)


def _parsed(value: str, current: object) -> object:
    """A list may be typed with commas alone, and text without quotes."""
    if isinstance(current, tuple) and not value.lstrip().startswith("["):
        return [part.strip() for part in value.split(",") if part.strip()]
    try:
        return value if isinstance(current, str) else tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return value
