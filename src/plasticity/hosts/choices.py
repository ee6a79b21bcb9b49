"""Where the owner chose otherwise than the agent proposed, as its tool calls record that."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from plasticity.domain.events import Call

_PLAN_TOOL, _QUESTION_TOOL = "ExitPlanMode", "AskUserQuestion"
_RECOMMENDED = re.compile(r"\s*[(\[]recommended[)\]]", re.I)


class PassedOver(NamedTuple):
    subject: str
    question: str
    recommended: str
    chosen: str


def is_plan(call: Call | None) -> bool:
    """Whether it puts a plan to the owner."""
    return call is not None and call.tool == _PLAN_TOOL


def plan_title(call: Call) -> str:
    return str(call.input.get("plan") or "").strip().partition("\n")[0].strip("# \r")


def passed_over(call: Call) -> Iterator[PassedOver]:
    """Each question that was answered with something other than its recommended option."""
    questions = call.input.get("questions") if call.tool == _QUESTION_TOOL else None
    for asked in questions if isinstance(questions, list) and not call.is_error else ():
        options = asked.get("options") if isinstance(asked, dict) else None
        if not isinstance(options, list):
            continue
        labels = [str(option.get("label", "")) for option in options if isinstance(option, dict)]
        advised = [_RECOMMENDED.sub("", label) for label in labels if _RECOMMENDED.search(label)]
        question = str(asked.get("question", ""))
        answer = re.search(
            rf'"{re.escape(question)}"="(.+?)"(?=, "|\. |\.?$| \w+ \w+:)', call.output, re.S
        )
        if not advised or not answer or _RECOMMENDED.search(chosen := answer[1]):
            continue
        if chosen in labels or not ("?" in chosen or chosen in advised):  # A question is no choice.
            yield PassedOver(str(asked.get("header") or question), question, advised[0], chosen)
