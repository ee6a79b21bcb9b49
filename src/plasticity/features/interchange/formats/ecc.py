"""Writes the instinct format that ECC reads: flat `key: value` lines, with no escapes."""

import re

from msgspec.structs import replace

from plasticity.domain import describe
from plasticity.domain.learning import Approved, Learning
from plasticity.runtime.rules import GLOBAL

HEADER = "# Instincts exported by Plasticity (format 1)\n"


def render(approved: Approved, project_name: str) -> str:
    learning = approved.learning
    trigger, action = _parts(learning)
    in_project = learning.scope != GLOBAL
    fields = {
        "id": learning.id,
        "trigger": '"{}"'.format(trigger.replace('"', "'")),
        "confidence": f"{approved.confidence:g}",
        "domain": learning.domain or "general",
        "source": "plasticity",
        "scope": "project" if in_project else GLOBAL,
        "project_id": learning.scope if in_project else "",
        "project_name": project_name if in_project else "",
        "source_agent": learning.source_agent,
        "feedback_target": learning.feedback_target,
    }
    head = "".join(f"{key}: {' '.join(value.split())}\n" for key, value in fields.items() if value)
    # To ECC a rule would open another record, and a heading would end the action.
    action = re.sub(r"(?m)^#{1,2} ", "### ", re.sub(r"(?m)^[ \t]*---[ \t]*$", "***", action))
    title = learning.id.replace("-", " ").capitalize()
    return f"\n---\n{head}---\n\n# {title}\n\n## Action\n\n{action}\n"


def moments(learning: Learning) -> str:
    """Its trigger in prose, for a reader that has no triggers."""
    return describe.trigger(replace(learning, action="remind")).partition(" ")[2]


def limits(learning: Learning) -> str:
    return describe.scope(replace(learning, scope=GLOBAL), {}).partition(", ")[2]


def _parts(learning: Learning) -> tuple[str, str]:
    """A prose trigger that opens the text goes back to being the trigger."""
    only = limits(learning) and f", {limits(learning)}"
    opening = re.match(r"(When\b[^\n]{1,500}?):\s(.+)", learning.text, re.S)
    if opening and not learning.when.on_tools:
        return f"w{opening[1][1:]}{only}", opening[2]
    return moments(learning) + only, learning.text
