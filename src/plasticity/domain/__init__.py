"""Internal. Records, rules and settings, with no I/O. Here is what all of them share.

`PlasticityError` is a failure that the owner is told about in words. The id of a learning or a
proposal is also a file name on every platform.
"""

import hashlib
import re
import unicodedata
from collections.abc import Container

from plasticity.runtime.errors import PlasticityError as PlasticityError
from plasticity.runtime.words import CONTRAST, DONT, STOP

_VALID = re.compile(r"\w(?:[\w .+-]{0,98}[\w+-])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)
_NEGATION = re.compile(rf"\b(?:{DONT}|{CONTRAST})\b")


def sha256(content: str | bytes) -> str:
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()


def check_id(name: str) -> str:
    if not _VALID.fullmatch(name) or _WINDOWS_DEVICE.fullmatch(name):
        raise PlasticityError(
            f"{name[:60]!r} cannot be an id: use up to 100 letters, digits, dots and dashes."
        )
    return name


def slug(text: str) -> str:
    """A short id from the first significant words of `text`."""
    # Without its negation, an id would say the opposite of its learning.
    folded = _NEGATION.sub("not", unicodedata.normalize("NFKC", text).casefold())
    words = re.findall(r"[^\W_]+", folded)
    significant = [word for word in words if word not in STOP or word in ("never", "no", "not")]
    name = "-".join(list(dict.fromkeys(significant or words))[:4])[:36].strip("-")
    return name if name and not _WINDOWS_DEVICE.fullmatch(name) else f"rule-{sha256(text)[:6]}"


def unique(name: str, taken: Container[str]) -> str:
    """`name`, or with a suffix if it is taken. `taken` is in lower case, as file systems fold."""
    found, suffix = name, 1
    while found.lower() in taken:
        suffix += 1
        found = f"{name[:94]}-{suffix}"
    return found
