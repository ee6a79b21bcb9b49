"""Rules that carry a number or a text of their own: a length, a file's header, a comment above."""

import re
from collections.abc import Iterator

from plasticity.rules.code.catalogue import Construct, entry

Found = Iterator[tuple[int, int, Construct]]

_AT_MOST = (
    r"(?:max(?:imum)?|limit\w*|under|below|within|at most|up to|exceed\w*|longer than|more than|over"
    r"|past|beyond|wrap\w*|cap\w*|length|width|fewer than|less than|<=?|≤)"
)
_COLUMNS = re.compile(
    r"\b(\d{2,3})[ -]?(?:char(?:acter)?s?|col(?:umn)?s?)\b|line[ -](?:length|width)\D{0,20}(\d{2,3})\b",
    re.I,
)
_LINES = re.compile(r"\b(\d{2,4})[ -](?:lines?(?: of code)?|LOC)\b", re.I)
_FUNCTIONS = [
    {"kind": kind}
    for kind in (
        "function_definition",
        "function_declaration",
        "function_item",
        "method_definition",
        "method_declaration",
        "method",
    )
]
_HEADER = re.compile(
    r"\b(?:start|begin|open)s?\b[^.]*\bwith\b|\bat the (?:very )?top\b|\bfirst lines?\b|\bheader\b"
    r"|\b(?:after|below|under) (?:the|its) (?:shebang|opening)",
    re.I,
)
_EVERY_FILE = re.compile(
    r"\b(?:every|each|all|new|any)\b[^.]{0,40}\b(?:files?|scripts?|modules?|headers?)\b"
    r"|\b(?:files|scripts|modules|headers) (?:\w+ ){0,4}(?:start|begin|open|must|needs?)\b",
    re.I,
)
_NOT = re.compile(r"\b(?:no|not|never|don't|avoid|omit|without)\b", re.I)
_COMMENT_MARK = r"^(?://+|#(?= )|/\*+|--|<!--)\s*|\s*(?:\*/|-->)$"


def duties_in(text: str, spans: list[tuple[int, int]]) -> Found:
    """Each with the part of the text that states it."""
    for sentence in re.finditer(r"\S.*?(?:[.;!](?=\s)|$)", _hidden(text, spans)):
        start, end = sentence.span()
        own = [(a, b) for a, b in spans if start <= a < end]
        yield from _lengths(sentence[0], start)
        if not _NOT.search(sentence[0].split(",")[0]):
            yield from _header(sentence[0], start, text, own)


def _hidden(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + "_" * (end - start) + text[end:]
    return text


def _lengths(sentence: str, at: int) -> Found:
    if not re.search(_AT_MOST, sentence, re.I) or re.search(
        r"commit|subject|title|PRs?\b|repl|respon|diff", sentence
    ):
        return
    if (match := _COLUMNS.search(sentence)) and re.search(r"\blines?\b|wrap|col", sentence, re.I):
        most = int(match[1] or match[2])
        line = {
            "text": f"^.{{{most}}}.",
            "broken": "x" * (most + 1),
            "kept": "x" * most,
            "in": "any",
        }
        yield at + match.start(), at + match.end(), entry(**line)
    elif match := _LINES.search(sentence):
        most, place = int(match[1]), (at + match.start(), at + match.end())
        if re.search(r"\b(?:function|method)s?\b", sentence, re.I):
            body = "x();\n" * most
            samples = {
                "python": "def f():\n" + body.replace("x", "  x"),
                "js php": f"function f() {{\n{body}}}",
                "go swift": f"func f() {{\n{body}}}",
                "rust": f"fn f() {{\n{body}}}",
                "java csharp": f"class A {{ void f() {{\n{body}}} }}",
                "cpp c": f"void f() {{\n{body}}}",
                "ruby": f"def f\n{body}end",
            }
            for language, sample in samples.items():
                yield (
                    *place,
                    entry(language=language, code=_FUNCTIONS, max_lines=most, broken=sample),
                )
        elif re.search(r"\b(?:file|module|component)s?\b", sentence, re.I):
            yield *place, entry(max_lines=most, broken="\n" * (most + 1), kept="x\n")


def _header(sentence: str, at: int, text: str, spans: list[tuple[int, int]]) -> Found:
    if not _HEADER.search(sentence) or not _EVERY_FILE.search(sentence):
        return
    if re.search(r"\bnames?\b|\bnamed\b", sentence, re.I):
        return
    lines = [
        (start, end) for start, end in spans if re.search(r"""[ :"'(]|^#|^SPDX""", text[start:end])
    ]
    if lines:
        start, end = lines[0]
        line = text[start:end]
        words = re.sub(_COMMENT_MARK, "", line).strip()
        sample = re.sub(r"<[\w ]+>|\.\.\.|…|YYYY", "2000", words)
        pattern = ".*".join(
            map(re.escape, re.split(r"<[\w ]+>|\.\.\.|…|YYYY|\b20\d\d\b", words.rstrip(";")))
        )
        pattern = re.sub("[\"']", "[\"']", pattern).replace(r"\ ", r"\s*")
        sample = f"# {sample}" if words != line else sample
        if re.search(r"\b(?:two|2)[ -](?:\w+ )?lines?\b", sentence):
            pattern, sample = rf"{pattern}.*\n.*{pattern}", f"{sample}\n{sample}"
        yield start, end, entry(header=pattern, broken="x = 1\n", kept=f"{sample}\n")
    elif notice := re.search(r"\b(?:licen[cs]e|copyright|SPDX)\b", sentence, re.I):
        pattern = "SPDX-" if "SPDX" in sentence else "(?i)licen[cs]e|copyright"
        made = entry(header=pattern, broken="x = 1\n", kept="# SPDX-License-Identifier: MIT\n")
        yield at + notice.start(), at + notice.end(), made
