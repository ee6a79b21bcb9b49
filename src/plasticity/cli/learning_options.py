"""The flags that describe a new learning."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

import click
from msgspec.structs import replace

from plasticity.cli.context import resolve_scope
from plasticity.domain.ids import check_id, slug
from plasticity.domain.learning import Enforcement, Finish, Learning, Level, Only, Prevents, Trigger
from plasticity.learn.owner import default_trigger
from plasticity.store.store import Store
from plasticity.text import topics

Command = TypeVar("Command", bound=Callable[..., None])

_TRIGGERS = {
    "phrase": "Fire on a prompt that holds exactly these words.",
    "command": "Fire on this shell command, such as 'git push --force'.",
    "path": "Fire on a tool call that touches this file glob.",
    "pattern": "Fire on a regex over the tool's name and input.",
    "error": "Fire after a call fails with this text.",
}
_OPTIONS = [
    click.argument("text", nargs=-1, required=True),
    click.option("--always", is_flag=True, help="Deliver it in every session and subagent."),
    click.option(
        "--keywords",
        "--keyword",
        multiple=True,
        help="Fire on prompts about these, comma-separated.",
    ),
    *(click.option(f"--{name}", multiple=True, help=text) for name, text in _TRIGGERS.items()),
    click.option(
        "--edited", multiple=True, help="With --run: check on stopping after edits to this glob."
    ),
    click.option("--run", default="", help="With --edited: the command that must have run since."),
    click.option(
        "--action",
        type=click.Choice(get_args(Enforcement), case_sensitive=False),
        default="remind",
        help="What a tool trigger does.",
    ),
    click.option(
        "--scope", default="global", help="global, project (this one), or a project's id or name."
    ),
    click.option(
        "--level",
        type=click.Choice(get_args(Level), case_sensitive=False),
        default="confirmed",
        help="Its authority.",
    ),
    click.option("--domain", default="", help="Its subject, such as git or testing."),
    click.option("--os", multiple=True, help="Only on macos, linux or windows."),
    click.option("--machine", multiple=True, help="Only on this machine."),
    click.option(
        "--agent", multiple=True, help="Only for this agent type; `main` is the main thread."
    ),
    click.option(
        "--passive", is_flag=True, help="Exempt it from the limit of one reminder a domain."
    ),
    click.option(
        "--prevents-error", default="", help="The error to count when measuring its effect."
    ),
    click.option("--prevents-command", default="", help="The command to count instead."),
    click.option("--prevents-correction", default="", help="The correction to count instead."),
    click.option("--id", default="", help="Its id, which is also its file's name."),
]


def learning_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def learning_from(store: Store, given: dict[str, Any]) -> Learning:
    text = " ".join(given["text"]).encode(errors="replace").decode().strip()
    if bool(given["edited"]) != bool(given["run"]):
        raise click.UsageError("--edited and --run go together.")
    learning = Learning(
        id=check_id(given["id"] or slug(text)),
        text=text,
        when=Trigger(
            always=given["always"],
            keywords=tuple(
                w.strip() for each in given["keywords"] for w in each.split(",") if w.strip()
            ),
            finish=Finish(edited=given["edited"], run=given["run"]) if given["run"] else None,
            **{name: given[name] for name in _TRIGGERS},
        ),
        scope=resolve_scope(store, given["scope"]),
        domain=given["domain"] or topics.domain_of(text),
        only=Only(**{name: given[name] for name in Only.__struct_fields__}),
        prevents=Prevents(**{key: given[f"prevents_{key}"] for key in Prevents.__struct_fields__}),
        **{name: given[name] for name in ("action", "level", "passive")},
    )
    if learning.when == Trigger():
        return replace(learning, when=default_trigger(store, learning))
    return learning
