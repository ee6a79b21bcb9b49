"""List the packs of agent roles, domains and thresholds, or choose those to use.

The default pack is always in use. Your own go in `packs/NAME.toml`, beside `config.toml`. A pack
shapes what is proposed, and delivers nothing by itself.
"""

import click
import msgspec

from plasticity.cli.context import open_store
from plasticity.cli.output import emit, json_option, table
from plasticity.domain.errors import PlasticityError
from plasticity.domain.settings.growing import Feedback
from plasticity.features.feedback import packs


@click.command()
@click.option("--use", multiple=True, metavar="NAME", help="Start using this pack.")
@click.option("--drop", multiple=True, metavar="NAME", help="Stop using this pack.")
@json_option
def command(use: tuple[str, ...], drop: tuple[str, ...], as_json: bool) -> None:
    store = open_store()
    paths = packs.available(store)
    if unknown := [name for name in use if name.lower() not in paths]:
        raise PlasticityError(f"There is no pack {unknown[0]!r}; there are {', '.join(paths)}.")
    found = {name: packs.read(path) for name, path in paths.items()}
    wanted = dict.fromkeys(name.lower() for name in (*use, *store.config[Feedback].packs))
    names = [name for name in wanted if name not in map(str.lower, drop)]
    if use or drop:
        store.config.set("feedback", "packs", names)
    used = {name: name in (packs.DEFAULT, *names) for name in found}
    if as_json:
        emit(
            [
                {
                    "name": name,
                    "in_use": used[name],
                    "path": paths[name],
                    **msgspec.to_builtins(pack),
                }
                for name, pack in found.items()
            ]
        )
    else:
        rows = ((name, "yes" if used[name] else "no", p.description) for name, p in found.items())
        table(("PACK", "IN USE", "FOR"), rows)
