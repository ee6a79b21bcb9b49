"""Finds constructs in a file's text, and tells its code from its comments and strings.

ast-grep is slow to load: prefilter first.
"""

from plasticity.runtime import regex
from plasticity.runtime.languages import PAGES, dialects
from plasticity.runtime.native import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from plasticity.runtime.languages import Language

    Span = tuple[int, int]

CODE, COMMENT, STRING = "code", "comment", "string"

_DOCSTRING = {
    "kind": "string",
    "inside": {"kind": "expression_statement", "not": {"has": {"nthChild": 2}}},
}
_RUST_TEST = {
    "kind": "mod_item, function_item",
    "follows": {
        "kind": "attribute_item",
        "regex": r"^#\[(cfg\((all\()?test\b|(\w+::)*(rs)?test\b)",
        "stopBy": {"not": {"kind": "attribute_item, line_comment"}},
    },
}
# On its own, `f(x)` is a conversion in Go and a declaration in C.
_CALL_CONTEXT = {"go": "func _() { %s }", "c": "void _() { %s; }", "cpp": "void _() { %s; }"}

# In these a name may be written with its package: `Paths.get` is `java.nio.file.Paths.get`.
_QUALIFIER = {"java": ".", "kotlin": ".", "csharp": ".", "scala": ".", "rust": "::"}


class Source:
    """Text in one language, parsed when first needed. Spans count characters of the whole file."""

    def __init__(self, text: str, name: str, jsx: bool = False, offset: int = 0) -> None:
        self.text, self.name, self.offset = text, name, offset
        self.language = dialects(name)[-1 if jsx else 0]
        self._root: Any = None
        self._zones: list[tuple[int, int, str]] | None = None

    @property
    def root(self) -> "Any":
        if self._root is None:
            self._root = _parse(self.text, self.language)
        return self._root

    def parts(self) -> "list[Source]":
        """Itself, and the scripts and styles that it holds."""
        parts = [self]
        for node in self.root.find_all(kind="raw_text") if self.name in PAGES else ():
            tag = node.parent().child(0).text().lower()
            if "json" in tag or "template" in tag:
                continue
            typed = any(lang in tag for lang in ('"ts', "'ts", "=ts", "typescript"))
            name = "css" if tag.startswith("<style") else "typescript" if typed else "javascript"
            parts.append(Source(node.text(), name, "tsx" in tag, node.range().start.index))
        return parts

    def find_code(self, rule: "str | dict[str, Any]") -> "list[Span]":
        """Where an ast-grep pattern or rule matches. One for another grammar matches nothing."""
        try:
            nodes = self.language.grammar and self.root.find_all(_config(rule, self.language))
        except RuntimeError:
            return []
        return [(self.offset + start, self.offset + end) for start, end in map(_span, nodes)]

    def find_text(self, pattern: str, within: "Sequence[str]") -> "list[Span]":
        """Where a regex matches, starting in one of the zones `within`.

        The other zones are blank to it, but a regex for code that has a quote mark can read on
        into a string, as one for an import must.
        """
        seen = (
            {*within, STRING} if CODE in within and ('"' in pattern or "'" in pattern) else within
        )
        zones = self.zones()
        pieces, marks, at = [], [], 0
        for start, end, zone in [*zones, (len(self.text), len(self.text), CODE)]:
            for piece, kind in ((self.text[at:start], CODE), (self.text[start:end], zone)):
                shown = kind in seen or (kind == CODE and STRING in seen)
                pieces.append(piece if shown else _blank(piece))
                marks.append(("y" if kind in within else "n") * len(piece))
            at = end
        view, wanted = "".join(pieces), "".join(marks)

        def starts_within(start: int, end: int) -> bool:
            start += max(
                min(len(view[start:end]) - len(view[start:end].lstrip()), end - start - 1), 0
            )
            opens = STRING in within and view[start : start + 1] in "\"'`"
            return "y" in wanted[start : start + 1 + opens]

        found = regex.spans(pattern, view, starts_within)
        return [(self.offset + start, self.offset + end) for start, end in found]

    def zones(self) -> "list[tuple[int, int, str]]":
        """Its comments and the insides of its strings, in order and apart."""
        if self._zones is None:
            self._zones, at = [], 0
            found = self._parsed_zones() if self.language.grammar else self._lexed_zones()
            for start, end, zone in sorted(found):
                if start >= at and end > start:
                    self._zones.append((start, at := end, zone))
        return self._zones

    def _parsed_zones(self) -> "list[tuple[int, int, str]]":
        comments, found = self.language.comments.split(", "), []
        rules: list[Any] = [{"kind": kind} for kind in comments]
        rules += [{"kind": kind} for kind in self.language.strings.split(", ") if kind]
        if self.name == "python":
            rules.append(_DOCSTRING)
            comments.append("string")
        if self.name in PAGES:
            rules.append({"kind": "raw_text"})  # Its parts answer for these.
        for node in self.root.find_all(any=rules):
            kind = node.kind()
            zone = COMMENT if kind in comments else "" if kind == "raw_text" else STRING
            found.append((*_span(node), zone))
        return found

    def _lexed_zones(self) -> "list[tuple[int, int, str]]":
        comments, found = self.language.comments, []
        for start, end in regex.spans(f"{comments}|{self.language.strings}", self.text):
            token = self.text[start:end]
            if token.lstrip()[0] not in "\"'`~":
                found.append((start, end, COMMENT))
            elif self.name == "markdown" and "\n" in token:  # The fence names the language.
                found.append((start + token.index("\n") + 1, end, STRING))
            else:
                found.append((start + 1, end - 1, STRING))
        return found

    def inline_tests(self) -> "list[Span]":
        """Rust keeps its unit tests in the file that they test."""
        return self.find_code(_RUST_TEST) if self.name == "rust" and "test" in self.text else []

    def is_whole(self) -> bool:
        """Whether a piece of a file reads as code from end to end, and not as part of a comment."""
        text = self.text
        if text.count("*/") != text.count("/*") or text.count('"""') % 2 or text.count("`") % 2:
            return False
        if not self.language.grammar or self.language.grammar == "html":
            return False
        # An edit's ends often cut a block in two, which leaves only brackets unexplained.
        errors = self.root.find_all(kind="ERROR")
        return all(not node.text().strip("{}()[];, \t\n") for node in errors)


def problem(rule: "str | dict[str, Any]", names: "Sequence[str]") -> str:
    """Why ast-grep refuses the rule in every one of these languages, or nothing."""
    reason = "none of its languages has a grammar, so use `text`"
    for language in [found for name in names for found in dialects(name) if found.grammar]:
        try:
            _parse("", language).find(_config(rule, language))
        except Exception as error:  # It raises the base class for an unknown key.
            causes = str(error).partition("Stack backtrace")[0].strip()
            reason = causes.rpartition("\n")[2].strip().lstrip("0123456789: ")
        else:
            return ""
    return reason


def _parse(text: str, language: "Language") -> "Any":
    # A lone surrogate cannot be passed on, and its stand-in is also one character.
    text = text.encode("utf-8", "replace").decode()
    return load("ast_grep_py", "ast_grep_py").SgRoot(text, language.grammar).root()


def _config(rule: "str | dict[str, Any]", language: "Language") -> "dict[str, Any]":
    if not isinstance(rule, str):
        return rule if "rule" in rule else {"rule": rule}
    callee = rule.partition("(")[0].replace("::", "").replace("->", "").replace(".", "")
    is_call = rule.endswith(")") and callee.replace("$", "").isidentifier()
    forms: list[Any] = [rule]
    owner, mark, _ = rule.partition(_QUALIFIER.get(language.grammar, "\0"))
    if is_call and mark and owner.isidentifier() and (mark == "::" or owner[0].isupper()):
        forms.append(f"$_{mark}{rule}")
    if is_call and (context := _CALL_CONTEXT.get(language.grammar)):
        forms = [{"context": context % form, "selector": "call_expression"} for form in forms]
    return {"rule": {"any": [{"pattern": form} for form in forms]}}


def _span(node: "Any") -> "Span":
    place = node.range()
    return place.start.index, place.end.index


def _blank(text: str) -> str:
    return "\n".join([" " * len(line) for line in text.split("\n")])
