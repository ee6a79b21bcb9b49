"""From a rule in plain words to its checks, with no model."""

from msgspec.structs import replace

from plasticity.domain.learning import Learning
from plasticity.rules import implied
from plasticity.rules.compilation import Compilation
from plasticity.rules.repository import Repository


def compile_rule(text: str, repository: Repository | None = None, heading: str = "") -> Compilation:
    """`heading` is the heading or lead-in that the rule stands under, such as "Never:"."""
    return Compilation(reason="it needs judgement")


def applied(learning: Learning, compilation: Compilation) -> Learning:
    """`learning`, with the compilation's checks beside its own triggers."""
    if compilation.checks:
        return replace(learning, action=compilation.action)
    return implied.enforced(learning)


def compiled(
    learning: Learning, repository: Repository | None = None, heading: str = ""
) -> Learning:
    """`learning`, with whatever its own words ask for."""
    return applied(learning, compile_rule(learning.text, repository, heading))
