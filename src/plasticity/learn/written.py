"""Reads a learning's file as someone has just written it, by whatever way it came."""

import re
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from plasticity.domain import PlasticityError
from plasticity.domain.learning import Learning
from plasticity.learn.projects import named
from plasticity.runtime.rules import GLOBAL
from plasticity.safety.redact import redact
from plasticity.store import Store, learning_file
from plasticity.text import front_matter

_SCOPE = re.compile(r"""(?im)^(scope[ \t]*:[ \t]*)(["']?)([^"'#\r\n]*[^"'#\s])\2""")
_SECRET = "seems to hold a secret. Take it out, or name the variable that holds it."


class Written(NamedTuple):
    source: str
    learning: Learning


def read(store: Store, name: str, source: str, may_mask: bool = True) -> Written:
    """A project's name becomes its id, and a secret is masked. Raises if that cannot be done.

    A file on disk is refused instead of masked, as undo would keep a copy of it.
    """
    head = front_matter.find(source)
    if head:
        fields = _SCOPE.sub(lambda found: _with_id(store, found), head.text, count=1)
        start, text = source[: head.start] + fields, source[head.end :]
        source = start + (redact(text, sure=True) if may_mask else text)
    learning = learning_file.parse(name, source)
    refuse_secret(learning)
    return Written(source, learning)


def refuse_secret(learning: Learning) -> None:
    """A check or a pattern may well describe secrets, so those are not looked at."""
    if redact(learning.text, sure=True) != learning.text:
        raise PlasticityError(f"The learning's text {_SECRET}")
    rest = replace(learning, text="", when=replace(learning.when, check=(), pattern=()))
    fields = msgspec.to_builtins(rest)
    for key, value in (fields.pop("meta", {}) | fields.pop("when") | fields).items():
        line = f"{key}: {' '.join(value) if isinstance(value, tuple) else value}"
        if redact(line, sure=True) != line:
            raise PlasticityError(f"The learning's `{key}` {_SECRET}")


def _with_id(store: Store, found: re.Match[str]) -> str:
    is_id = re.fullmatch(rf"(?i){GLOBAL}|[0-9a-f]{{12}}", found[3])
    project = None if is_id else named(store, found[3])
    return f'{found[1]}"{project.id}"' if project else found[0]
