"""The words in which learnings reach the model."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from plasticity.runtime.rules import Compiled

MARK = "[plasticity]"  # Starts all that we inject, so that a sweep never learns from it.
HEADING = f"{MARK} Rules the user approved:"
BLOCKED = f"{MARK} Blocked by a rule the user approved. Do not work around it:"
PAUSED = (
    f"{MARK} Paused by a rule the user approved. Follow it, or if it does not apply here, "
    "make the same call again:"
)
ASKING = f"{MARK} An approved rule asks before this call:"
KNOWN_ERROR = f"{MARK} This error is known. The fix that the user approved:"
UNFINISHED = f"{MARK} Before you stop, a check that the user approved is still to be run:"
ALWAYS_LIMIT = 2000


def line(learning: str, text: str) -> str:
    """The id lets a transcript prove which learning was delivered."""
    return f"- {text} [{learning}]"


def render(rules: "Sequence[Compiled]", heading: str = HEADING) -> str:
    return "\n".join([heading, *[line(r["id"], r["text"]) for r in rules]]) if rules else ""
