"""Confidences, dates and flags, in the spellings that people use."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from plasticity.domain import confidence as scale

_WORDS = {
    **dict.fromkeys(("very low", "low", "tentative", "weak"), scale.TENTATIVE),
    **dict.fromkeys(("medium", "moderate"), scale.MODERATE),
    **dict.fromkeys(("high", "strong"), scale.STRONG),
    **dict.fromkeys(("very high", "near certain", "certain"), scale.NEAR_CERTAIN),
}
_NUMBER = re.compile(r"(\d{1,3}(?:[.,]\d+)?|[.,]\d+) ?(%|/ ?10{1,2})?(?: .*)?")
_DATE_SPELLINGS = (
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d %b %Y",
    "%B %d %Y",
    "%b %d %Y",
)


def text(value: object) -> str:
    """Any value as text. A list becomes one line for each item."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(text, value)))
    if isinstance(value, dict):
        return ", ".join(f"{key}: {text(item)}" for key, item in value.items())
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).encode(errors="replace").decode().strip()


def confidence(written: str) -> float | None:
    """From 0 to 1, or None if it is not clear."""
    written = " ".join(written.lower().split())
    found = _NUMBER.fullmatch(written)
    if not found:
        return _WORDS.get(re.sub(r"[_-]", " ", written))
    number, unit = float(found[1].replace(",", ".")), found[2] or ""
    if unit:
        number /= 100 if unit == "%" else int(unit[1:])
    elif number > 10:  # A bare 7 may be 7% or 7 of 10, and is left unread.
        number /= 100
    return round(number, 4) if number <= 1 else None


def moment(written: str) -> int:
    """Seconds since 1970, or 0 if it is not clear, as with 01/02/2026."""
    if re.fullmatch(r"\d{10}(?:\d{3})?", written):
        return int(written[:10])
    found = re.match(r"\d{4}-\d{1,2}-\d{1,2}", written)
    day = found[0] if found else written.replace(",", "")
    for spelling in ("%Y-%m-%d", *_DATE_SPELLINGS):
        with suppress(ValueError):
            noon = datetime.strptime(day, spelling).replace(hour=12, tzinfo=UTC)
            return max(int(noon.timestamp()), 0)
    return 0


def is_true(value: object) -> bool:
    return text(value).lower() in ("true", "yes", "on", "1")


def is_false(value: object) -> bool:
    return text(value).lower() in ("false", "no", "off", "0")
