"""Takes a finding that reviewers keep making to the agent that writes the code."""

import re
from pathlib import PurePosixPath

from plasticity.domain import slug
from plasticity.domain.check import Check
from plasticity.domain.learning import About, Learning, Trigger
from plasticity.features.feedback.patterns import Pattern
from plasticity.rules.compiler import compile_rule

# What a title says of a construct without narrowing it, as in "use of X" and "X left in".
_AROUND = re.compile(
    r"^(?:(?:unsafe |unnecessary )?(?:use|usage) of|using|leftover|stray)\s+"
    r"|\s+(?:left|used|found|remains?)(?: behind| in(?: the| production)?(?: code)?)?$",
    re.I,
)


def for_writers(pattern: Pattern) -> Learning:
    """A check where the finding names a construct, and else a reminder at the faulted files."""
    known, name = pattern.known, pattern.name
    rule = known.rule if known else f"Avoid {_AROUND.sub('', name)}."
    if checks := _content_checks(rule):
        when = Trigger(check=checks)
        text = f"{rule} Reviewers keep finding this."
    else:
        endings = {PurePosixPath(event.file).suffix.lower() for event in pattern.events}
        files = tuple(f"*{end}" for end in sorted(endings) if end[1:].isalnum())
        when = Trigger(about=About(files=files)) if files else Trigger(always=True)
        advice = known.check if known else "Check your change for it before you finish."
        text = f'Reviewers keep finding "{name}". {advice}'
    return Learning(
        id=f"write-{slug(name)}",
        text=text,
        when=when,
        action=when.usual_action,
        scope=pattern.scope,
        domain=pattern.domain or "code-quality",
    )


def _content_checks(rule: str) -> tuple[Check, ...]:
    """A finding is about code, so a command or a file in its title is not what it bans."""
    checks = tuple(compile_rule(rule).checks) if rule else ()
    return checks if all(check["kind"] == "content" for check in checks) else ()
