"""The shell command or the edit that a directive forbids, if its words make that plain."""

import re

from plasticity.text.negation import PROHIBITION

_PROGRAMS = (
    "git|gh|npm|npx|pnpm|yarn|bun|pip3?|uv|poetry|conda|python3?|pytest|cargo|docker|kubectl|helm|"
    "terraform|brew|apt(?:-get)?|rm|sudo|chmod|curl|wget|grep|sed|psql|rg|fd|podman|deno|mise|"
    "tox|ruff|mypy|eslint|prettier|biome|tsc|jest|vitest|rspec|gradle|mvn|dotnet|"
    # These are everyday words too.
    "(?:go|make|just)(?= (?:test|lint|build|check|vet|fmt))"
)
PATH = (
    r"(?:(?:the |any )?(?:files?|anything|code) (?:in|under) )?(?:the )?"
    r"`?(?P<path>(?=[\w-]*(?:[/*]|\.\w))[\w.*/-]*[\w*/])`?(?: (?:folder|directory|files?))?"
)
_REFUSAL = rf"\b{PROHIBITION}(?: ever)?(?: (?:run|use|call|running|using))?"
_CONTRAST = r"(?:\b(?:instead of|rather than)|, not)"
# What follows must end the thought: "never use git in tests" forbids less than `git`.
_END = r"(?= again\b| here\b| in this (?:repo|project)|\s*(?:[.,;:!](?:\s|$)|$)| - | —)"
_LINKS = "in|on|for|to|with|without|when|if|unless|before|after|and|or|again|here|from|at|as|of"
_NAMED = re.compile(
    rf"(?:{_REFUSAL}|{_CONTRAST}) +(?:`(?P<quoted>[^`\n]+)`|"
    rf"(?P<bare>(?-i:{_PROGRAMS})(?: (?!(?:{_LINKS})\b)[a-z-]+){{0,2}}(?: --?[\w-]+)*)){_END}",
    re.I,
)
_RUN = re.compile(r"\brun(?:ning)? +`", re.I)
_KNOWN = re.compile(rf"(?:{_PROGRAMS})(?: |$)")
_PLAIN = re.compile(r"[\w./-]+(?: [\w./:=@~-]+)*")
_FORCE_PUSH = re.compile(rf"{_REFUSAL} +force[- ]push(?:ing)?{_END}", re.I)
_EDIT = re.compile(
    rf"{_REFUSAL} +(?:edit|modify|chang|touch)(?:e|ing)? +{PATH}"
    rf"(?: by hand| manually| directly)?{_END}",
    re.I,
)


def is_command(words: str) -> bool:
    """Whether they start with a well-known program."""
    return bool(_KNOWN.match(words))


def edits(text: str) -> str:
    """A glob, or nothing."""
    found = _EDIT.search(text)
    return found["path"] if found else ""


def commands(text: str) -> tuple[str, ...]:
    found = ["git push --force", "git push -f"] if _FORCE_PUSH.search(text) else []
    for named in _NAMED.finditer(text):
        command = (named["quoted"] or named["bare"]).strip()
        # Backticks hold names from code as often as commands.
        if _PLAIN.fullmatch(command) and (is_command(command) or _RUN.search(named[0])):
            found.append(command)
    return tuple(dict.fromkeys(found))
