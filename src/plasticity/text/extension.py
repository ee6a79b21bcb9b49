"""An extension: a skill, command or agent, which the client loads from a Markdown file."""

import json
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Literal, TypeVar

from plasticity.text import front_matter

Form = Literal["skill", "command", "agent"]
P = TypeVar("P", bound=PurePath)

NAME_LIMIT = 64
DESCRIPTION_LIMIT = 1024
ARGUMENTS = "$ARGUMENTS"
"""In a command's file, stands for what the owner types after its name."""

_PLACEHOLDER = re.compile(r"(?<!\\)\$(?=\d|ARGUMENTS)")
_CODE_OR_IMPORT = re.compile(
    r"(?s)(`{3,}).*?\1|(`+)[^`\n]+\2|(?P<stray>`+)|(?P<path>(?<![^\W_])@[^\s`]*[^\s`.,;:!?)*_])"
)
_OPENING = re.compile(r"(?:\s*# [^\n]*\n)?")
_FENCE_OR_HEADING = re.compile(r"^(?:```.*?^```|(#{1,2} [^\r\n]*))", re.S | re.M)


def path_of(root: P, form: Form, name: str) -> P:
    return root / "skills" / name / "SKILL.md" if form == "skill" else root / f"{form}s/{name}.md"


def valid_name(text: str) -> str:
    """Lower-case letters, digits and single hyphens; nothing if `text` has none."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[: NAME_LIMIT - 4].strip("-")


def render(form: Form, name: str, description: str, body: str) -> str:
    # A JSON string is a YAML string, so no description can add a key.
    line = " ".join(description.split())[:DESCRIPTION_LIMIT]
    fields = [] if form == "command" else [f"name: {name}"]
    fields.append(f"description: {json.dumps(line.replace('---', '-'), ensure_ascii=False)}")
    if form == "command":
        fields.append('argument-hint: "[what to work on]"')
    return "\n".join(["---", *fields, "---", "", body.strip(), ""])


def check(path: PurePath, source: str) -> None:
    """Raise if the client could not offer this file."""
    fields, body = front_matter.split(source)
    for key in ("description", "name") if path.parent.name == "agents" else ("description",):
        if not isinstance(fields, dict) or not fields.get(key):
            raise front_matter.FrontMatterError(1, f"the front matter needs a `{key}`")
    if not body:
        raise front_matter.FrontMatterError(source.count("\n") + 1, "there is no text")


def literal(text: str) -> str:
    """For a skill or command, in which the client would put arguments in place of `$1`."""
    return _PLACEHOLDER.sub(r"\\$", without_imports(text))


def without_imports(text: str) -> str:
    """A host loads the file that `@path` names, unless that is set as code."""

    def as_code(found: re.Match[str]) -> str:
        if found["stray"]:  # It would pair with one of ours.
            return found[0].replace("`", "\\`")
        return f"`{found[0]}`" if found["path"] else found[0]

    return _CODE_OR_IMPORT.sub(as_code, text)


def bullet(text: str, mark: str = "-") -> str:
    return f"{mark} " + re.sub(r"\n(?=.)", "\n" + " " * (len(mark) + 1), text.strip())


def with_section(source: str, heading: str, notes: Sequence[str], first: bool = False) -> str:
    """`source` with `notes` as bullets under `heading`. Every byte that it had stays."""
    newline = "\r\n" if "\r\n" in source else "\n"
    added = "".join(f"{bullet(literal(note))}\n" for note in notes)
    headings = [found for found in _FENCE_OR_HEADING.finditer(source) if found[1]]
    titles = [found[1].strip().casefold() for found in headings]
    if (title := f"## {heading}").casefold() in titles:
        later = headings[titles.index(title.casefold()) + 1 :]
        end = len(source[: later[0].start() if later else None].rstrip())
        at = source.find("\n", end) + 1 or len(source)
    else:
        at, added = _top(source) if first else len(source), f"\n{title}\n\n{added}"
        added += "\n" if source[at:] and not source[at:].startswith(newline) else ""
    unfinished = "\n" if at and source[at - 1] != "\n" else ""
    return source[:at] + (unfinished + added).replace("\n", newline) + source[at:]


def _top(source: str) -> int:
    """Where the text starts, below the front matter and any title."""
    fields = front_matter.find(source)
    opening = _OPENING.match(source, fields.body_start if fields else 0)
    return opening.end() if opening else 0
