"""What a rule says about a text: its quoted shapes, and the marks that it must have or lack."""

import re

from msgspec.structs import replace

from plasticity.rules.grammar.reading import Clause, Reading, Sentence, clauses_of
from plasticity.rules.grammar.vocabulary import TextMark, any_of, has, phrase, vocabulary

_LITERAL = "QWPCB"
_SLOT = re.compile(
    r"<[^<>]+>|\{[^{}]+\}|\b[A-Z]{2,}-(?:\d+|[XN#]+\b|<[^<>]+>)|#(?:\d+|[NX]+)|\b\d{2,}(?=[-_/])|\*|\.\.\."
)
_SLOT_WORDS = (
    r"\b(?:(?:short|brief|your|kebab)[- _])?(?:description|summary|subject|message|slug|"
    r"topic|name|desc|area|component|scope|module|package|subsystem|type|xxx)\b"
)


def literals(reading: Reading, text: str) -> list[str]:
    return [found.said for found in reading.mentions.of(text, _LITERAL)]


def marks_in(clause: Clause, of: str) -> list[TextMark]:
    known = dict(vocabulary().marks)
    if has("claude|ai|codex|copilot|gemini|yourself|agent|assistant", clause.text):
        # "No Claude co-author" says nothing against a person's trailer.
        own = replace(known["attribution"], said=known["coauthor"].said)
        known["coauthor"] = own if clause.sense == "ban" else known["coauthor"]
    marks = known.values()
    return [mark for mark in marks if mark.of in (of, "") and has(any_of(mark.said), clause.text)]


def worded(reading: Reading, sentence: Sentence) -> list[Clause]:
    """Its clauses, in which a catalogued mark such as `Signed-off-by` is words again."""

    def word(token: re.Match[str]) -> str:
        said = reading.mentions.spelled(token[0]).lower()
        return said if has("co-authored-by|signed-off-by|generated with", said) else token[0]

    text = phrase("[QW]#").sub(word, sentence.words)
    text = phrase(r"(leave|keep)~(?=.* (out|off|free of))|omit~|strip~|drop~|free of").sub(
        "never", text
    )
    return clauses_of(phrase(",? (with no|without(?= (an?|any) ))").sub(", no", text))


def template(shape: str) -> tuple[str, str]:
    """The regex for a shape such as `[ABC-123] <summary>`, and a text that fits it."""
    regex, sample = "", ""
    for part in re.split(f"({_SLOT.pattern}|{_SLOT_WORDS})", shape):
        if re.fullmatch(r"[A-Z]{2,}-.+", part):
            key = part.partition("-")[0]
            generic = key in ("ABC", "JIRA", "PROJ", "TICKET", "XXX", "ISSUE", "KEY", "PROJECT")
            regex, sample = (
                regex + (r"[A-Z][A-Z0-9]+" if generic else key) + r"-\d+",
                f"{sample}{key}-12",
            )
        elif re.fullmatch(r"\d+|#\w+|[<{].*(?:number|num|no|#)[>}]", part):
            mark = "#" * part.startswith("#")
            regex, sample = rf"{regex}{mark}\d+", f"{sample}{mark}12"
        elif re.fullmatch(f"{_SLOT.pattern}|{_SLOT_WORDS}", part):
            regex, sample = regex + ".+", sample + "parser"
        elif trailer := re.fullmatch(r"([A-Z][a-z]+(?:-\w+)+:) .+", part):  # Its value varies.
            regex, sample = rf"{regex}{re.escape(trailer[1])} \S", sample + part
        elif regex and re.match(r"[\]):]* +\w+ \w", part):  # The rest of an example.
            mark = re.escape(part.partition(" ")[0])
            regex, sample = rf"{regex}{mark} \S", sample + part
        else:
            regex, sample = regex + re.escape(part).replace("\\ ", " "), sample + part
    return regex, sample


def whole_word(regex: str, said: str) -> str:
    return ("\\b" if said[0].isalnum() else "") + regex + ("\\b" if said[-1].isalnum() else "")
