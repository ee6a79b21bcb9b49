"""The title, sections and labelled lines of a Markdown body."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
BULLET = re.compile(r"(\s*)(?:[-*+•]|\d{1,3}[.)])[ \t]+(.*)")
_LABEL = re.compile(r"(?:[-*] +)?\*\*([\w ]{1,30})(?::\*\*|\*\* ?:) *(.*)")
_FENCE = re.compile(r"\s*(?:```|~~~)(?!.*```)")
_RULE = re.compile(r"[-*_]{3,}")


@dataclass
class Body:
    title: str = ""
    lead: str = ""
    """What stands before the first section."""
    sections: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    """Lines of the lead such as `**Trigger:** when ...`."""


def key_name(written: str) -> str:
    """`Project-ID`, `projectId` and `PROJECT_ID` are all `project_id`."""
    name = re.sub(r"[\s-]+", "_", written.strip())
    if re.fullmatch(r"[a-z]{2,}(?:[A-Z][a-z]+)+", name):
        name = re.sub(r"(?=[A-Z])", "_", name)
    return name.lower()


def marked(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is part of a code block. A fence that never closes is text."""
    fences = [number for number, line in enumerate(lines) if _FENCE.match(line)]
    blocks = zip(fences[::2], fences[1::2], strict=False)
    code = {number for start, end in blocks for number in range(start, end + 1)}
    return ((line, number in code) for number, line in enumerate(lines))


def body(text: str) -> Body:
    result, parts, depth = Body(), {"": list[str]()}, 6
    current = parts[""]
    for line, in_code in marked(text.split("\n")):
        heading = None if in_code else HEADING.fullmatch(line)
        name = key_name(heading[2].strip("#*: ")) if heading else ""
        opens = name in ("action", "trigger", "evidence")
        if heading and not opens and len(parts) == 1 and not result.title and len(heading[1]) == 1:
            result.title = heading[2]
        elif heading and (opens or len(heading[1]) <= depth):
            current, depth = parts.setdefault(name, []), max(len(heading[1]), 2)
        elif not in_code and _FENCE.match(line):
            continue  # The end of a code block that was wrapped around the whole file.
        else:
            current.append(line)
    lead: list[str] = []
    label = ""
    for line in parts.pop(""):
        if found := _LABEL.fullmatch(line):
            label = key_name(found[1])
            result.labels[label] = found[2]
        elif label and line and not _RULE.fullmatch(line):
            result.labels[label] = f"{result.labels[label]}\n{line}".strip()
        else:
            label = ""
            lead.append(line)
    result.lead = _trimmed(lead)
    result.sections = {name: _trimmed(lines) for name, lines in parts.items()}
    return result


def items(text: str) -> list[str]:
    """The lines of a list, without their bullets."""
    lines = (found[2] if (found := BULLET.fullmatch(line)) else line for line in text.split("\n"))
    return [line.strip() for line in lines if line.strip() and not _RULE.fullmatch(line)]


def _trimmed(lines: list[str]) -> str:
    while lines and (not lines[-1] or _RULE.fullmatch(lines[-1])):
        lines.pop()
    return "\n".join(lines).strip()
