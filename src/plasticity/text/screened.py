"""Large patterns that seldom match, for which `re` is slow both to compile and to search."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

from plasticity.runtime import regex

_PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?<?[=!]|[()]", re.S)
_PLAIN = bytes([*range(32, 127), *b"\n\t"])
_DISPUTED = re.compile(r"[\w\s\0-\x7f\ud800-\udfff]")
_FLAGS = {re.I.value: "i", re.S.value: "s", re.X.value: "x"}  # RE2 refuses the last.


class Screened:
    """Acts as `re.compile(pattern, flags)`, which is only done for a text that RE2 lets through."""

    def __init__(self, pattern: str, flags: int = 0) -> None:
        self.pattern, self._flags = pattern, int(flags)

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._exact.search(text, start) if self.may_match(text) else None

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return self._exact.fullmatch(text) if self.may_match(text) else None

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._exact.finditer(text) if self.may_match(text) else iter(())

    def split(self, text: str, most: int = 0) -> list[str]:
        return self._exact.split(text, most) if self.may_match(text) else [text]

    def sub(self, new: str | Callable[[re.Match[str]], str], text: str, count: int = 0) -> str:
        return self._exact.sub(new, text, count) if self.may_match(text) else text

    def may_match(self, text: str) -> bool:
        screen = self._screen
        return not (screen and _is_plain(text)) or regex.search(screen, text)

    @cached_property
    def _exact(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)

    @cached_property
    def _screen(self) -> str:
        """For RE2, matching no less. Empty if it would misread the pattern, or refuses it."""
        flags = "".join(letter for flag, letter in _FLAGS.items() if self._flags & flag)
        screen = f"(?m{flags}){_without_lookaround(self.pattern)}"
        return "" if "{," in screen or regex.problem(screen) else screen


@lru_cache(maxsize=8)  # One text meets several patterns in turn.
def _is_plain(text: str) -> bool:
    """Whether the two engines agree on its letters and spaces, as they do on dashes and emoji."""
    rest = text.encode(errors="surrogatepass").translate(None, _PLAIN)
    return not rest or not _DISPUTED.search(rest.decode(errors="surrogatepass"))


def _without_lookaround(pattern: str) -> str:
    """RE2 has none, and they only narrow."""
    kept, start, depth = [], 0, 0
    for piece in _PIECE.finditer(pattern):
        if not depth and piece[0].startswith("(?"):
            kept.append(pattern[start : piece.start()])
            depth = 1
        elif depth:
            depth += piece[0].startswith("(") - (piece[0] == ")")
            start = piece.end()
    return "(?:)".join([*kept, pattern[start:]])
