"""The flags that describe a new learning."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

import click
import msgspec
from msgspec.structs import replace

from plasticity.app.home import current_folder, resolve_scope
from plasticity.domain import PlasticityError, check, check_id, slug
from plasticity.domain.learning import About, Enforcement, Learning, Level, Only, Prevents, Trigger
from plasticity.learn.teaching import Taught, default_trigger, taught
from plasticity.runtime import checks, triggers
from plasticity.safety.redact import redact
from plasticity.store import Store
from plasticity.text import front_matter, topics

Command = TypeVar("Command", bound=Callable[..., None])

_TRIGGERS = [name for name in triggers.NAMES if name != "about"]
_OPTIONS = [
    click.argument("text", nargs=-1, required=True),
    click.option("--always", is_flag=True, help="Deliver it in every session and subagent."),
    click.option(
        "--keywords",
        "--keyword",
        multiple=True,
        help="Fire on prompts about these, comma-separated.",
    ),
    click.option(
        "--phrase", multiple=True, help="Fire on a prompt that holds exactly these words."
    ),
    *(
        click.option(
            f"--{key}", multiple=field.many, default=() if field.many else "", help=field.help
        )
        for name in _TRIGGERS
        for key, field in checks.trigger(name).FIELDS.items()
    ),
    *(
        click.option(f"--about-{key}", multiple=True, help=field.help)
        for key, field in checks.trigger("about").FIELDS.items()
    ),
    click.option(
        "--check",
        multiple=True,
        help="A check as in a file, such as 'kind: command, run: npm'. The kinds are "
        f"{', '.join(checks.KINDS)}; give only a kind to see its fields.",
    ),
    click.option(
        "--action",
        type=click.Choice(get_args(Enforcement), case_sensitive=False),
        help="What a tool trigger or a check does. By default one reminds, and the other pauses.",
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
    click.option("--host", multiple=True, help="Only in claude, codex or gemini."),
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


def _trigger(given: dict[str, Any]) -> Trigger:
    words = [word.strip() for listed in given["keywords"] for word in listed.split(",")]
    when = {
        "always": given["always"],
        "keywords": [*filter(None, words)],
        "phrase": given["phrase"],
    }
    for name in _TRIGGERS:
        fields = {key: given[key] for key in checks.trigger(name).FIELDS}
        if all(fields.values()):
            when[name] = fields[name] if checks.is_list(name) else fields
        elif any(fields.values()):
            raise click.UsageError(f"{' and '.join(f'--{key}' for key in fields)} go together.")
    about = {key: given[f"about_{key}"] for key in About.__struct_fields__}
    when["about"] = about if any(about.values()) else None
    when["check"] = [found for text in given["check"] for found in _checks(text)]
    return msgspec.convert(when, Trigger)


def _checks(text: str) -> tuple[check.Check, ...]:
    """One line needs no braces around it."""
    if (name := text.strip().lower().removeprefix("kind:").strip()) in checks.KINDS:
        fields = [f"  {key}: {field.help}" for key, field in checks.kind(name).FIELDS.items()]
        raise click.UsageError("\n".join([f"A `{name}` check has these fields:", *fields]))
    bare = "\n" not in text.strip() and not text.lstrip().startswith(("{", "[", "- "))
    try:
        return check.read_all(front_matter.load(f"{{{text}}}" if bare else text))
    except PlasticityError as error:
        raise click.BadParameter(str(error), param_hint="--check") from None


def learning_from(store: Store, given: dict[str, Any]) -> Taught:
    """With no trigger given, its words choose one."""
    text = " ".join(given["text"]).encode(errors="replace").decode().strip()
    text = redact(text, sure=True)  # Before a trigger is made of its words.
    when = _trigger(given)
    learning = Learning(
        id=check_id(given["id"] or slug(redact(text))),
        text=text,
        when=when,
        action=given["action"] or when.usual_action,
        scope=resolve_scope(store, given["scope"]),
        domain=given["domain"] or topics.domain_of(text),
        only=Only(**{name: given[name] for name in Only.__struct_fields__}),
        prevents=Prevents(**{key: given[f"prevents_{key}"] for key in Prevents.__struct_fields__}),
        **{name: given[name] for name in ("level", "passive")},
    )
    if when != Trigger():
        return Taught(learning)
    if given["action"] == "remind":
        return Taught(replace(learning, when=default_trigger(store, learning)))
    learning, reason = taught(store, learning, current_folder())
    if given["action"] and reason:
        raise PlasticityError(
            f"It cannot {given['action']} anything, because {reason}. Give it --command, --path "
            "or --check."
        )
    return Taught(replace(learning, action=given["action"] or learning.action), reason)
