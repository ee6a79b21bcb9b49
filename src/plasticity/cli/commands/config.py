"""Show the settings, or change one: `config learn.headless true`.

A change asks first, as settings decide what is delivered, kept and spent.
"""

import json
import tomllib
from difflib import get_close_matches

import click

from plasticity.app.home import change_setting, settings
from plasticity.cli import answer, consent, json_command, notice, open_store
from plasticity.domain import PlasticityError


@json_command
@click.argument("name", required=False)
@click.argument("value", required=False)
def command(name: str | None, value: str | None, as_json: bool) -> None:
    store = open_store()
    name = name and name.lower()
    if name and name not in settings(store):
        close = "".join(f" Did you mean {n}?" for n in get_close_matches(name, settings(store), 1))
        raise PlasticityError(
            f"There is no setting {name!r}.{close} See them with: plasticity config"
        )
    if name and value is not None:
        parsed = _parsed(value, settings(store)[name])
        change_setting(store, name, parsed, consent.confirm(f"Set {name} to {json.dumps(parsed)}?"))
    if name == "learn.exclude":
        from plasticity.learn.exclusions import idle_exclusions

        notice(*idle_exclusions(store))
    shown = {key: current for key, current in settings(store).items() if name in (None, key)}
    lines = (f"{key} = {json.dumps(held, ensure_ascii=False)}" for key, held in shown.items())
    answer(as_json, shown, *lines)


def _parsed(value: str, current: object) -> object:
    """A list may be typed with commas alone, and text without quotes."""
    if isinstance(current, tuple) and not value.lstrip().startswith("["):
        return [part.strip() for part in value.split(",") if part.strip()]
    try:
        return value if isinstance(current, str) else tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return value
