"""Linear-time matching, with RE2. Loading it is slow: prefilter first."""

from plasticity.runtime.native import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_re2 = load("re2", "_re2")
_ANYWHERE = _re2.RE2.Anchor.UNANCHORED
_compiled: "dict[str, Any]" = {}
_matchers: "dict[str, Any]" = {}  # Each call into RE2 costs as much as a short search.


def search(pattern: str, text: str) -> bool:
    """A pattern that does not compile matches nothing."""
    if pattern not in _matchers:
        _matchers[pattern] = _compile(pattern).ok() and _compile(pattern).Match
    data, match = text.encode("utf-8", "replace"), _matchers[pattern]
    return bool(match and match(_ANYWHERE, data, 0, len(data))[0][0] >= 0)


def spans(
    pattern: str, text: str, accept: "Callable[[int, int], bool] | None" = None
) -> "list[tuple[int, int]]":
    """Where it matches, in characters, with `^` and `$` at each line.

    RE2 has no lookaround. So if the pattern has named groups, only what one of them holds is a
    match, and `def print|(?P<at>print)` passes over a definition. After a match that `accept`
    refuses, the search goes on from its second character.
    """
    data, compiled = _bytes(text), _compile(f"(?m){pattern}")
    found: list[tuple[int, int]] = []
    at = counted = characters = 0
    while at <= len(data) and compiled.ok():
        whole, *groups = compiled.Match(_ANYWHERE, data, at, len(data))
        if whole[0] < 0:
            break
        at = max(whole[1], whole[0] + 1)
        for start, end in [group for group in groups or [whole] if group[0] >= counted][:1]:
            characters += len(data[counted:start].decode("utf-8", "ignore"))
            counted, span = start, (characters, characters + len(data[start:end].decode()))
            if accept is None or accept(*span):
                found.append(span)
            at = max(end, start + 1) if found[-1:] == [span] else start + 1
        while data[at : at + 1] and data[at] & 0xC0 == 0x80:  # Not inside a character.
            at += 1
    return found


def problem(pattern: str) -> str:
    """Why the pattern does not compile, or nothing."""
    return str(_compile(pattern).error().decode(errors="replace"))


class WordFinder:
    """Looks for words in one pass, however many they are."""

    def __init__(self, words: "Iterable[str]") -> None:
        self._words, self._finder = [*{*words}], _re2.Set(_ANYWHERE, _options(literal=True))
        for word in self._words:
            self._finder.Add(_bytes(word))
        self._compiled = self._finder.Compile()

    def find(self, text: str) -> "set[str]":
        """Those that `text` holds."""
        if not self._compiled:
            return {word for word in self._words if word in text}
        return {*map(self._words.__getitem__, self._finder.Match(_bytes(text)))}


def _compile(pattern: str) -> "Any":
    if pattern not in _compiled:
        _compiled[pattern] = _re2.RE2(_bytes(pattern), _options(literal=False))
    return _compiled[pattern]


def _options(literal: bool) -> "Any":
    options = _re2.RE2.Options()
    options.log_errors, options.never_capture, options.literal = False, True, literal
    return options


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "replace")
