"""The words in which learnings reach the model."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from plasticity.runtime.rules import Compiled

MARK = "[plasticity]"  # Starts all that we inject, so that a sweep never learns from it.
HEADING = f"{MARK} Rules the user approved:"
BLOCKED = f"{MARK} Blocked by a rule the user approved. Do not work around it:"
PAUSED = (
    f"{MARK} Paused by a rule the user approved. Follow it, or if it does not apply here, "
    "make the same call again:"
)
ASKING = f"{MARK} An approved rule asks before this call:"
NOBODY_TO_ASK = (
    "The user cannot be asked from here, so the call did not run. Tell them what you wanted to do, "
    "for them to do it. Do not work around it."
)
ALLOWED = f"{MARK} The user lets the call that was last stopped through, once. Make it unchanged."
KNOWN_ERROR = f"{MARK} This error is known. The fix that the user approved:"
UNFINISHED = f"{MARK} Before you stop, a rule that the user approved is still to be met:"
CHANGED = (
    f"{MARK} That command ran, and what it changed breaks a rule the user approved. "
    "Put it right now, or tell the user why not:"
)
ALWAYS_LIMIT = 2000
_DETAIL_LIMIT = 300


def line(learning: str, text: str) -> str:
    """The id lets a transcript prove which learning was delivered."""
    return f"- {text} [{learning}]"


def render(rules: "Sequence[Compiled]", heading: str = HEADING) -> str:
    return "\n".join([heading, *[line(r["id"], r["text"]) for r in rules]]) if rules else ""


def stop(
    rules: "Sequence[Compiled]", heading: str, details: "Mapping[str, tuple[str, str]]"
) -> str:
    """Each rule, then its place and what to do instead, which `details` has by the rule's id."""
    lines = [heading] if rules else []
    for rule in rules:
        lines.append(line(rule["id"], rule["text"]))
        for label, detail in zip(("Where", "Instead"), details.get(rule["id"], ()), strict=False):
            if detail := one_line(detail):
                # The full stop keeps quoted code that ends in `[name]` from passing for an id.
                lines.append(f"  {label}: {detail.removesuffix('.')}.")
    return "\n".join(lines)


def one_line(text: str) -> str:
    """Text from a file or a command, in a form that cannot pass for a line of ours."""
    flat = " ".join(text[: 4 * _DETAIL_LIMIT].replace(MARK, "").split())
    shown = "".join([character for character in flat if character.isprintable()])
    return shown if len(shown) <= _DETAIL_LIMIT else f"{shown[: _DETAIL_LIMIT - 1]}…"


def always(rules: "Sequence[Compiled]") -> str:
    """The always-on block has no ids, which would take a third of it. Its own words tell a rule."""
    return "\n".join([HEADING, *[f"- {rule['text']}" for rule in rules]]) if rules else ""
