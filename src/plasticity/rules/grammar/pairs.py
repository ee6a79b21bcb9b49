"""A change that needs another: `paired`."""

import re
from collections.abc import Iterator

from plasticity.rules.compilation import Draft
from plasticity.rules.grammar.mentions import FLAG, PATH, QUOTE, WORD, Mention
from plasticity.rules.grammar.occasions import (
    CHANGING,
    EVENT,
    PATHS,
    YOU,
    take_change,
)
from plasticity.rules.grammar.reading import Reading, Rest, Sentence
from plasticity.rules.grammar.vocabulary import has, phrase, vocabulary

_ADDITION = (
    rf"(?:%whenever )?{YOU}(?:(?:add|create|introduce)~ (?:an? |any )?(?:new )?|new )"
    rf"(?:(?P<noun>(?:[a-z-]+ ){{1,3}}?)(?:in|to|under|inside) )?(?:the )?(?P<what>{PATHS})"
)


def paired(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    mentions, rest = reading.mentions, Rest(sentence.text)
    rest.take(rf"%finishing|%before {EVENT}|(in|within|as part of) the same (\w+)")
    if has("%permission|%excuses", rest.text) or not has("P#", rest.text):
        return
    negated = rest.take(r"^%never(?=.* without)")
    if (
        sentence.clauses[0].sense == "ban"
        and not negated
        and has("%never|%forbidden|^no", rest.text)
    ):
        return
    rest.text = phrase(r", (not|never|%never|instead of|rather than) .*").sub("", rest.text)
    draft = _take_addition(reading, rest) or _take_edit(reading, rest)
    if draft is None:
        yield from _in_step(reading, rest)
        return
    rest.text = phrase(r"(?:%run|generated \w+|from|see|like|following|per) (the )?P#").sub(
        "", rest.text
    )
    needed = mentions.of(rest.text, PATH)
    if (
        not needed
        or not has("%maintain", rest.text)
        or (has(r"%run|regenerate~|C#", rest.text) and needed[0].name != "changeset")
    ):
        return
    if any(not found.name for found in needed):  # "A test in `x/`" is `x/`.
        needed = [n for n in needed if not n.name or n.name in ("changelog", "readme", "changeset")]
    reading.require_plain(rest.text)
    if sample := next((n.said for n in needed if re.match(r"(?i)(foo|my|example)\b", n.said)), ""):
        raise reading.unclear(sample)
    if has("P#,? or (the |in )*P#", rest.text):
        raise reading.unclear("either file")
    needs = [_one_glob(found) for found in needed]
    draft["except"] = [
        *draft.get("except", ()),
        *(glob for found in needed for glob in found.values),
    ]
    if "edited" in draft and set(draft["edited"]) & set(draft["except"]):
        return
    yield {"kind": "paired", **draft, "needs": needs}


def _one_glob(found: Mention) -> str:
    """Any of its files will do."""
    if len(found.values) == 1:
        return found.values[0]
    inner = [f"{glob}**" if glob.endswith("/") else glob for glob in found.values]
    return f"**/{{{','.join(inner)}}}" if found.name else f"{{{','.join(inner)}}}"


def _take_addition(reading: Reading, rest: Rest) -> Draft | None:
    found = phrase(
        rf"^(?:every |each |any |all |an? )?{_ADDITION}|"
        rf"(?=%whenever){_ADDITION.replace('?P<', '?P<later_')}"
    ).search(rest.text)
    if not found or has("^(add|create) |or (modify|change|edit|update)~", found[0]):
        return None
    what, noun = found["what"] or found["later_what"], found["noun"] or found["later_noun"] or ""
    places = reading.mentions.of(what, PATH)
    rest.text = f"{rest.text[: found.start()]} , {rest.text[found.end() :]}"
    files = reading.mentions.values(what, PATH)
    if all(place.is_folder or "*" in place.values[0] for place in places):
        return {"created": files}
    for mark in vocabulary().marks.values():
        if mark.of == "code" and has(mark.said.replace(", ", "|"), noun):
            return {"edited": files, "adds": [mark.regex], "grows": True, "sample": mark.sample}
    return {"edited": files, "grows": True}


def _take_edit(reading: Reading, rest: Rest) -> Draft | None:
    named = phrase(
        rf"(?:%whenever |^){YOU}{CHANGING} (?:\w+ )?(?P<name>[QW]#)(?: \w+)? in (?P<file>P#)"
    ).search(rest.text)
    if named:
        name = reading.mentions.values(named["name"], QUOTE + WORD + FLAG)[0]
        rest.text = rest.text.replace(named[0], " , ")
        adds = re.escape(name.strip("*")).replace(r"\*", r"\w*")
        return {
            "edited": reading.mentions.values(named["file"], PATH),
            "adds": [adds],
            "sample": name.replace("*", "X"),
        }
    imperative = phrase(r"^(update|add|edit|change|bump|write|create) ").search(rest.text)
    if imperative and has("%whenever|for (any|every|each) %changes", rest.text):
        rest.text = f"also {rest.text}"  # Its first verb is the duty, and not the change.
    elif imperative and not has("without|also|too|as well", rest.text):
        return None
    change = take_change(reading, rest)
    return change and {"edited": change.files or ["**"], "except": change.exempt}


def _in_step(reading: Reading, rest: Rest) -> Iterator[Draft]:
    """ "Keep these two in sync"."""
    places = reading.mentions.of(rest.text, PATH)
    if len(places) != 2 or any(place.name for place in places) or not has("%together", rest.text):
        return
    if has("both", rest.text) and not has("%maintain", rest.text):
        return
    reading.require_plain(rest.text)
    one_way = has(r"in (sync|step) with|must match", rest.text)
    for needed, edited in [places, places[::-1]][: 1 if one_way else 2]:
        grows = has("new|add~", rest.text) and has("both", rest.text)
        yield {
            "kind": "paired",
            "edited": list(edited.values),
            "needs": [_one_glob(needed)],
            "grows": grows,
        }
