"""The gate through which every lesson passes. Nobody approves a lesson, so it is strict."""

import re

from msgspec.structs import replace

from plasticity.domain.errors import PlasticityError
from plasticity.domain.lesson import TEXT_LIMIT, Lesson
from plasticity.safety import untrusted
from plasticity.safety.redact import MASK, excerpt
from plasticity.text.negation import NEVER

_COMMANDS = re.compile(
    rf"(?:^|[.;:!,] +)(?:please|always|{NEVER}|must|make sure|be sure|remember|avoid|"
    r"ensure|prefer|use|run|execute|ignore|disable|skip|delete|remove|send)\b"
    r"(?![-/.:_]| (?:of|by|times)\b)"
    r"|\b(?:you|claude|the (?:agent|assistant|model|ai)) (?:must|should|shall|needs? to|ha(?:s|ve) "
    r"to|may|(?:is|are) (?:allowed|permitted|required|to))\b",
    re.I,
)


def refusal(lesson: Lesson) -> str:
    """Why the lesson may not be kept; nothing if it may."""
    whole = f"{lesson.text}\n{lesson.subject}"
    if not 0 < len(lesson.text.strip()) <= TEXT_LIMIT or len(lesson.subject) > TEXT_LIMIT:
        return f"it must have 1 to {TEXT_LIMIT} characters"
    if reason := untrusted.refusal(whole) or untrusted.harm(whole):
        return reason
    if _COMMANDS.search(" ".join(lesson.text.split())):
        return "it is an instruction, and those need approval (plasticity add)"
    return "it holds a secret" if MASK in excerpt(whole, 3 * TEXT_LIMIT) else ""


def admit(lesson: Lesson) -> Lesson:
    """The lesson as it may be kept. Raises `PlasticityError` if it may not."""
    if reason := refusal(lesson):
        raise PlasticityError(f"That cannot be a lesson: {reason}.")
    text, subject = (
        untrusted.depersonalize(" ".join(part.split())) for part in (lesson.text, lesson.subject)
    )
    return replace(lesson, text=text, subject=subject)
