"""Turns the lists of `vocabulary.toml` into regular expressions."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from plasticity.text.screened import Screened

_ENTRY = re.compile(r"%([a-z_]+)")
_VERB = re.compile(r"(\((?:\?:)?[a-z |\[\]]+\)|(?:[a-z]|\[[a-z]+\])+)~")
_TOKEN = re.compile(r"([A-Z]|\[[A-Z-]+\])#")


class Activity(msgspec.Struct, frozen=True):
    said: str
    run: tuple[str, ...]
    words: tuple[str, ...]


class FileKind(msgspec.Struct, frozen=True, rename={"exempt": "except"}):
    said: str
    files: tuple[str, ...]
    exempt: tuple[str, ...] = ()
    generated: bool = False


class TextMark(msgspec.Struct, frozen=True):
    said: str
    regex: str
    sample: str
    of: Literal["commit", "reply", "code", ""] = ""
    only: Literal["lacks", ""] = ""
    alone: bool = False
    """Whether it can only mean a reply, so that the rule need not say so."""


class Idiom(msgspec.Struct, frozen=True):
    said: tuple[str, ...]
    checks: tuple[dict[str, Any], ...]


class Vocabulary(msgspec.Struct, frozen=True):
    words: dict[str, str]
    activities: dict[str, Activity]
    tasks: dict[str, str]
    things: dict[str, FileKind]
    marks: dict[str, TextMark]
    idioms: dict[str, Idiom]


@cache
def vocabulary() -> Vocabulary:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), Vocabulary)


def any_of(phrases: str) -> str:
    """One of a list's phrases. The longest pattern is tried first."""
    listed = re.split(r"(?<!\(\?<=),\s+", phrases)
    return f"(?:{'|'.join(sorted(listed, key=len, reverse=True))})"


@cache
def phrase(source: str) -> Screened:
    """A pattern in the vocabulary's notation, which matches whole words only."""
    return Screened(rf"(?:(?<![\w-])|(?!\w))(?:{_expanded(source)})(?:(?![\w-])|(?<!\w))")


def has(source: str, text: str) -> bool:
    return phrase(source).search(text) is not None


def is_a(source: str, text: str) -> bool:
    return phrase(source).fullmatch(text) is not None


@cache
def _expanded(source: str) -> str:
    source = _TOKEN.sub(r"\1\\d+", _VERB.sub(_verb_forms, source))
    return _ENTRY.sub(lambda name: _expanded(any_of(vocabulary().words[name[1]])), source)


def _verb_forms(verbs: re.Match[str]) -> str:
    forms = []
    for verb in verbs[1].strip("(?:)").split("|"):
        if verb.endswith("e"):
            forms.append(f"{verb[:-1]}(?:e[sd]?|ing)")
        elif verb.endswith("y") and verb[-2] not in "aeiou":
            forms.append(f"{verb[:-1]}(?:y|ie[sd]|ying)")
        else:
            forms.append(f"{verb}(?:e?s|{verb[-1]}?(?:ed|ing))?")
    return f"(?:{'|'.join(forms)})"
