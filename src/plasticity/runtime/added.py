"""What a change adds to a file: the matches in its new text that its old text does not explain."""

from plasticity.runtime import regex
from plasticity.runtime.languages import languages_of
from plasticity.runtime.syntax import CODE, COMMENT, STRING, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Test = dict[str, Any]  # A content check without its examples.

_LINE_LIMIT = 2_000  # Of a minified line, only so much around a match is looked at.
_PAIRED_LIMIT = 300  # Past this many edited matches, they are only counted.
_LEADS = ("//", "#", "/*", "*", "--", "<!--", "@", "[", "{/*", ";")


class Match:
    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, self.start, self.end = text, start, end
        self.line_start = text.rfind("\n", 0, start) + 1
        line_end = text.find("\n", start, start + _LINE_LIMIT)
        self.line = text[
            max(self.line_start, start - _LINE_LIMIT) : (
                line_end if line_end >= 0 else start + _LINE_LIMIT
            )
        ]

    @property
    def number(self) -> int:
        return self.text.count("\n", 0, self.start) + 1

    def is_in(self, spans: "list[tuple[int, int]]") -> bool:
        return any(start <= self.start < end for start, end in spans)

    def lines(self) -> str:
        """Every line that it touches."""
        end = self.text.find("\n", max(self.end - 1, self.start))
        return self.text[self.line_start : end if end >= 0 else None]

    def above(self) -> str:
        """The comments and annotations that stand directly over its line."""
        found: list[str] = []
        for line in reversed(self.text[: self.line_start].rsplit("\n", 60)[:-1]):
            if line.lstrip().startswith(_LEADS) or line.rstrip().endswith("*/"):
                found.insert(0, line)
            elif found or not line.rstrip().endswith(("=", "(", ",")):  # Its statement's start.
                break
        return "\n".join(found)


class Version:
    """A file's text before or after a change. Several checks share its parse."""

    def __init__(self, path: str, text: str) -> None:
        self.text = text
        self.languages = languages_of(path, text)
        self.source = None
        if self.languages:
            self.source = Source(text, self.languages[0], path.lower().endswith(".tsx"))
        self._parts: list[Source] = []

    def matches(self, test: "Test", start: int, end: int) -> "list[Match]":
        """Those that touch the text from `start` to `end`, and that nothing excuses."""
        found = [
            Match(self.text, first, last)
            for first, last in sorted(set(self._spans(test, start, end)))
            if first <= end and last >= start
        ]
        if found and "tests" in test and self.source and not test.get("is_test"):
            inline, only = self.source.inline_tests(), test["tests"] == "only"
            found = [m for m in found if m.is_in(inline) == only]
        for key in ("inside", "outside") if found else ():
            if key in test:
                around = [span for rule in test[key] for span in self._nodes(rule)]
                found = [m for m in found if m.is_in(around) == (key == "inside")]
        if limit := test.get("max_lines"):
            found = [match for match in found if match.lines().count("\n") >= limit]
        for pattern in test.get("unless", ()):
            found = [match for match in found if not regex.spans(pattern, match.lines())]
        if pattern := test.get("above"):
            found = [match for match in found if not regex.spans(pattern, match.above())]
        return found

    @property
    def parts(self) -> "list[Source]":
        if self.source and not self._parts:
            self._parts = self.source.parts()
        return self._parts

    def _nodes(self, rule: "Any") -> "list[tuple[int, int]]":
        return [span for part in self.parts for span in part.find_code(rule)]

    def _spans(self, test: "Test", start: int, end: int) -> "list[tuple[int, int]]":
        within, wanted = test.get("in", [CODE]), set(test.get("language", ()))
        whole = not wanted or not wanted.isdisjoint(self.languages)
        found, patterns = [], []
        for pattern in test.get("text", ()):
            if whole and ("any" in within or {CODE, COMMENT, STRING} <= set(within)):
                found += regex.spans(pattern, self.text)
            elif regex.search(f"(?m){pattern}", self.text) or CODE not in within:
                patterns.append(pattern)
        if patterns or "code" in test:
            zones = (CODE, COMMENT, STRING) if "any" in within else within
            for part in self.parts:
                near = part.offset <= end and part.offset + len(part.text) >= start
                if near and (whole or part.name in wanted):
                    for pattern in patterns:
                        found += part.find_text(pattern, zones)
                    for rule in test.get("code", ()):
                        found += part.find_code(rule)
        return found


def added(test: "Test", old: Version, new: Version, old_may_match: bool) -> "list[Match]":
    """The matches in `new` that were not in `old`, as they were or on a line since edited."""
    start, old_end, new_end = _changed(old.text, new.text)
    if new_end < start or not (found := new.matches(test, start, new_end)):
        return []
    if "code" in test:  # A node may be pushed out of the changed text, as by an edit at its end.
        start = min(start, found[0].start)
    left: dict[str, list[Match]] = {}
    for match in old.matches(test, start, max(old_end, start)) if old_may_match else ():
        left.setdefault("".join(match.line.split()), []).append(match)
    fresh = []
    for match in found:
        if same := left.get("".join(match.line.split())):
            same.pop()
        else:
            fresh.append(match)
    gone = [match for same in left.values() for match in same]
    if len(gone) > _PAIRED_LIMIT:
        return fresh[len(gone) :]
    unexplained = []
    for match in fresh:
        if earlier := next((other for other in gone if _is_edit_of(match, other)), None):
            gone.remove(earlier)
        else:
            unexplained.append(match)
    return unexplained


def _changed(old: str, new: str) -> "tuple[int, int, int]":
    """Where the lines that differ start, and where they end in each text."""
    before, after = old.split("\n"), new.split("\n")
    most, head, tail = min(len(before), len(after)), 0, 0
    while head < most and before[head] == after[head]:
        head += 1
    while tail < most - head and before[-1 - tail] == after[-1 - tail]:
        tail += 1
    start = sum(map(len, after[:head])) + head
    rest = sum(map(len, after[len(after) - tail :])) + tail
    return start, len(old) - rest, len(new) - rest


def _is_edit_of(match: Match, other: Match) -> bool:
    """Whether the two are in the same place, or their lines share half of their words."""
    if match.line_start == other.line_start:
        return True
    words, others = _words(match.line), _words(other.line)
    return 2 * len(words & others) >= min(len(words), len(others))


def _words(line: str) -> "set[str]":
    return set("".join([letter if letter.isalnum() else " " for letter in line]).split())
