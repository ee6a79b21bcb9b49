"""The bullet rules of a CLAUDE.md or AGENTS.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from plasticity.domain.confidence import OWNER_WROTE
from plasticity.domain.learning import Trigger
from plasticity.features.interchange import managed_block
from plasticity.features.interchange.foreign import Entry, Foreign, Unusable
from plasticity.features.interchange.formats import markdown, patterns

FORMAT = "instructions"
FILE_NAME = re.compile(r"(?i)(?:claude|agents)(?:\.\w+)?\.md")

_NOT_RULES = re.compile(r"<!--(?:(?!<!--).)*?-->|\A---\n\w+:.*?\n---\n", re.S)
_REFERENCE = re.compile(r"@\S+|\[[^\]]*\]\([^)]*\)|<?https?://\S+")
_FORBIDDING = re.compile(r"(?i)(?:things to |what )?(?:never|do not|don['’]?t|avoid|not to do)")


@dataclass
class _Bullet:
    indent: int
    lines: list[str]
    heading: str
    lead_in: str


def read(text: str) -> Iterator[Entry]:
    if managed_block.holds(text):
        yield Unusable("the managed block", "it was exported from learnings")
    for bullet in _bullets(_NOT_RULES.sub("", managed_block.without(text))):
        rule = re.sub(r"^\[[ xX]\] +", "", "\n".join(bullet.lines)).strip()
        if _REFERENCE.fullmatch(rule):
            yield Unusable(rule, "it is a link, and not a rule")
            continue
        # "Push to main" under the heading "Never" must not lose that word.
        heading = bullet.heading
        framing = patterns.opens_prose(heading) or _FORBIDDING.match(heading)
        frames = [heading if framing else "", bullet.lead_in]
        yield Foreign(
            format=FORMAT,
            directive=": ".join(filter(None, [*frames, rule])),
            when=Trigger(always=True),
            hints=heading,
            confidence=OWNER_WROTE,
        )


def _bullets(text: str) -> list[_Bullet]:
    found: list[_Bullet] = []
    current, heading, lead_in, gap = None, "", "", False
    for line, in_code in markdown.marked(text.expandtabs(4).split("\n")):
        item = None if in_code else markdown.BULLET.fullmatch(line)
        indent = len(line) - len(line.lstrip())
        title = None if in_code else markdown.HEADING.fullmatch(line)
        if not line:
            pass
        elif title:
            current, heading, lead_in = None, title[2].strip("#*: "), ""
        elif re.fullmatch(r"(?:[-*_] ?){3,}", line):
            current, lead_in = None, ""
        elif item and (current is None or indent <= current.indent + 1):
            current = _Bullet(indent, [item[2]], heading, lead_in)
            found.append(current)
        elif current and (item or in_code) and indent > current.indent:
            current.lines.append(line[current.indent :])
        elif current and not in_code and (indent > current.indent or not gap):
            current.lines[-1] += f" {line.strip()}"
        else:
            introduces = not in_code and line.rstrip("*").endswith(":") and len(line) <= 120
            current, lead_in = None, line.strip("*: ") if introduces else ""
        gap = not line
    return found
