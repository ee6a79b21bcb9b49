"""Finds the change, or the command, that brings a duty about."""

from typing import NamedTuple

from plasticity.rules.grammar.mentions import PATH
from plasticity.rules.grammar.reading import Reading, Rest, listed
from plasticity.rules.grammar.vocabulary import has, phrase

PATHS = listed("P")
CHANGING = r"%changing(?:(?:,|,? or|,? and) %changing)*"
SOME = (
    r"(?:(?:%quality|an?|one of|every|each|your|some|"
    r"%contents|new|to|in|under|of) )*"
)
_CODE = r"(?:code|sources?|source (?:code|files?))"
YOU = r"(?:(?:you|we|are|have|any|every|each|a) )*"
# Each finds the change that brings a duty about. `what` is all that it says of the files.
_CHANGES = (
    rf"for (?P<what>{PATHS}) %changes",
    (
        rf"(?:%whenever |for )?{SOME}%changes (?:to|in|under|inside|of|touching|affecting|"
        rf"that (?:touch|affect|change|modify)~) (?P<what>{SOME}(?:{PATHS}|{_CODE}))"
    ),
    rf"(?:%whenever |^){YOU}{CHANGING} (?P<what>{SOME}(?:{PATHS}|{_CODE}))(?: %changes)?",
    (
        rf"(?:%whenever )?{SOME}(?P<what>{PATHS}|{_CODE}) (?:%changes|changed|"
        rf"(?:is|are|was|were|gets?|has been|have been) {CHANGING})"
    ),
    (
        rf"(?:%whenever |^){YOU}(?:{CHANGING} )?{SOME}(?:%changes|editing|files?|"
        rf"(?<=editing )\w*$)(?: that changes? (?:any )?files)?(?P<what>)(?=,|$|"
        rf" (?:run|you|always|and|must|ends?|needs?|requires?|is|make))"
    ),
)
EVENT = (
    rf"(?:(?:%agent|can|may|do|the|any|every|each|an?|your|%run|%use|git) "
    rf")*(?P<event>{listed('ACW')})(?: (?:it|them|anything|changes|code))?"
)
DOCS = ["*.md", "*.mdx", "*.rst", "/docs/"]


class Change(NamedTuple):
    files: list[str]
    """Empty for any file."""
    exempt: list[str]


def take_change(reading: Reading, rest: Rest) -> Change | None:
    for source in _CHANGES:
        if found := phrase(source).search(rest.text):
            after = rest.text[found.end() :]
            rest.text = f"{rest.text[: found.start()]} , {after}"
            files = reading.mentions.of(found["what"], PATH)
            exempt = [glob for place in files for glob in place.exempt]
            if has(_CODE, found[0]) or (files and has("source", found[0])):
                exempt += DOCS
            # "The dependencies in this file" are only a part of it.
            if part := phrase(
                "(?!code|source|file|anything|everything)%contents (in|of) P#"
            ).search(found[0]):
                raise reading.unclear(part[0])
            if has(r"^ (that|which|with|in a way)", after):
                raise reading.unclear(after.split(",")[0])
            return Change(reading.mentions.values(found["what"], PATH), exempt)
    return None
