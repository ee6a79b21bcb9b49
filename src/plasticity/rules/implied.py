"""The guard or finish check that a directive's words ask for, where they make it plain."""

import re

from msgspec.structs import replace

from plasticity.domain.learning import Finish, Learning, Prevents
from plasticity.rules import forbidden
from plasticity.runtime.wire.translated import EDIT_TOOLS
from plasticity.text.negation import NOT

_RUN = re.compile(
    r"\brun +(?:`(?P<quoted>[\w ./:=-]+)`|(?P<bare>[\w./:-]+(?: [\w./:=-]+){0,3}?))"
    r"(?= (?:before|after|when|whenever)\b|[.,]?$)",
    re.I,
)
_AFTER_EDITS = re.compile(
    r"\b(?:after|when|whenever) (?:you )?(?:(?:any|every) )?(?:edit|chang|modif|touch)\w*"
    rf"(?: to)? {forbidden.PATH}",
    re.I,
)
_BEFORE_STOPPING = re.compile(
    r"\bbefore (?:you(?:'re| are)? )?(?:stop\w*|finish\w*|(?:say\w* )?(?:\S+ ){0,2}done)\W*(?:,|$)",
    re.I,
)
_CONDITION = re.compile(rf"\b(?:after|when|whenever|if|unless|{NOT})\b", re.I)


def enforced(learning: Learning) -> Learning:
    """`learning`, with that trigger beside its own."""
    text, when = learning.text, learning.when
    if commands := forbidden.commands(text):
        prevents = Prevents(command=commands[0])
        return replace(
            learning,
            when=replace(when, command=commands, path=()),
            action="pause",
            prevents=prevents,
        )
    if path := forbidden.edits(text):
        when = replace(when, path=(path,), tools=EDIT_TOOLS)
        return replace(learning, when=when, action="pause")
    return replace(learning, when=replace(when, finish=_finish(text) or when.finish))


def _finish(text: str) -> Finish | None:
    run, edits = _RUN.search(text), _AFTER_EDITS.search(text)
    if not run or not (run["quoted"] or forbidden.is_command(run["bare"])):
        return None
    # A condition that is not understood would make the check wider than the words.
    if _CONDITION.search(_AFTER_EDITS.sub("", text)):
        return None
    if not _BEFORE_STOPPING.search(text) and (not edits or "before" in text.lower()):
        return None
    command = run["quoted"] or run["bare"]
    return Finish(edited=(edits["path"] if edits else "**",), run=command)
