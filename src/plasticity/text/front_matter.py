"""The YAML front matter of a Markdown file."""

import re
from typing import Any, NamedTuple

from plasticity.runtime.errors import PlasticityError

SIZE_LIMIT = 64 * 1024
DEPTH_LIMIT = 20

_FENCED = re.compile(r"\ufeff?\s*---[ \t]*\r?\n(.*?)^---[ \t]*\r?$\n?", re.S | re.M)
_LOOSELY_FENCED = re.compile(r"\ufeff?\s*---[^\S\n]*\n(.*?)^[^\S\n]*---[^\S\n]*$\n?", re.S | re.M)
_PLAIN = re.compile(r"[^\W\d_][\w ./*=+@-]*(?<! )")
_NOT_TEXT = ("true", "false", "null", "yes", "no", "on", "off", "y", "n")


class FrontMatterError(PlasticityError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")
        self.line = line


class FrontMatter(NamedTuple):
    """Where the front matter is in a file's text."""

    text: str
    """What is between the two `---` lines."""
    start: int
    end: int
    body_start: int
    first_line: int


def find(source: str, indented: bool = False) -> FrontMatter | None:
    """Locate it without parsing it. With `indented`, the closing `---` may be indented too."""
    found = (_LOOSELY_FENCED if indented else _FENCED).match(source)
    if not found:
        return None
    start, end = found.span(1)
    return FrontMatter(found[1], start, end, found.end(), source.count("\n", 0, start) + 1)


def split(source: str) -> tuple[Any, str]:
    """The parsed fields, and the body."""
    if len(source) > SIZE_LIMIT:
        raise FrontMatterError(1, "the file is larger than the limit of 64 KiB")
    source = re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))
    found = find(source)
    if not found:
        raise FrontMatterError(1, "the file must start with front matter between two `---` lines")
    body = "\n".join(line.rstrip() for line in source[found.body_start :].split("\n")).strip()
    return load(found.text, found.first_line), body


def load(text: str, first_line: int = 1) -> Any:
    """YAML in which every scalar stays the text that was typed.

    So a project id keeps its leading zeros, and the keyword `no` stays a word. Building from
    parser events lets aliases and deep nesting be refused before they cost anything.
    """
    from ruamel.yaml import YAML, events  # Slow to import, and most commands read no YAML.
    from ruamel.yaml.error import YAMLError

    stack: list[list[Any]] = [[]]
    try:
        for event in YAML(typ="base", pure=True).parse(text):
            line = first_line + event.start_mark.line
            if isinstance(event, events.AliasEvent):
                raise FrontMatterError(line, "YAML aliases are not allowed; put `*` in quotes")
            if isinstance(event, events.ScalarEvent):
                stack[-1].append(event.value)
            elif isinstance(event, events.CollectionStartEvent):
                stack.append([])
                if len(stack) > DEPTH_LIMIT + 1:
                    raise FrontMatterError(line, f"nested deeper than {DEPTH_LIMIT} levels")
            elif isinstance(event, events.CollectionEndEvent):
                items = stack.pop()
                is_mapping = isinstance(event, events.MappingEndEvent)
                stack[-1].append(_pairs(items, line) if is_mapping else items)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        line = first_line + (mark.line if mark else 0)
        raise FrontMatterError(line, f"invalid YAML: {problem}") from None
    return stack[0][0] if stack[0] else {}


def dump(fields: dict[str, Any], indent: str = "") -> str:
    """YAML that `load`, and any other reader, takes back as the same values.

    The library's emitter needs over a millisecond a file, which is most of a large digest's time.
    """
    return "".join(
        f"{indent}{_inline(key)}:{_block(value, indent)}" for key, value in fields.items()
    )


def _block(value: object, indent: str) -> str:
    """What follows a key's colon. A list stays on its line unless it holds mappings."""
    if isinstance(value, dict) and value:
        return f"\n{dump(value, indent + '  ')}"
    if not isinstance(value, (list, tuple)) or not any(isinstance(item, dict) for item in value):
        return f" {_inline(value)}\n"
    lines = (
        dump(item, indent + "    ").lstrip(" ")
        if isinstance(item, dict) and item
        else f"{_inline(item)}\n"
        for item in value
    )
    return "\n" + "".join(f"{indent}  - {line}" for line in lines)


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(k)}: {_inline(v)}" for k, v in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_inline, value))}]"
    if not isinstance(value, str):
        return str(value).lower()
    if _PLAIN.fullmatch(value) and value.isprintable() and value.lower() not in _NOT_TEXT:
        return value
    if value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    escaped = (c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08x}" for c in value)
    return '"' + "".join(escaped).replace("\\U0000000a", "\\n") + '"'


def _pairs(items: list[Any], line: int) -> dict[str, Any]:
    pairs: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, str):
            raise FrontMatterError(line, "a key must be plain text; put `{` and `[` in quotes")
        if key in pairs:
            raise FrontMatterError(line, f"`{key}` is given twice above this line")
        pairs[key] = value
    return pairs
