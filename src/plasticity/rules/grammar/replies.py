"""What the agent's final message must say, or must not: `reply`."""

import re
from collections.abc import Iterator

from plasticity.rules.compilation import Draft
from plasticity.rules.grammar.reading import Clause, Reading, Rest, Sentence
from plasticity.rules.grammar.texts import marks_in, template, whole_word, worded
from plasticity.rules.grammar.vocabulary import has, phrase


def replies(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    whole = " ".join(each.words for each in reading.sentences)
    if has(
        (
            "%message|%pull_request|comments?|(files|scripts|modules)(?= (\\w+ )?(start|begin|"
            "open))|docs|documentation|strings?|ui|logs?|"
            "errors? messages?|api|http|json|endpoints?"
        ),
        whole,
    ) and not has("your (replies|messages|responses)|to me|tell me", whole):
        return
    for clause in worded(reading, sentence):
        speaks = has("%reply", whole) or has(
            "say~|^(%never|%must) (start|begin|open)~ with", sentence.words
        )
        for draft in _reply(reading, clause, speaks):
            rest = Rest(f"{clause.lead} {clause.text}")
            rest.take(r"(when|whenever) (you )?(%reply|finish~|are done)(?! about)")
            reading.require_plain(rest.text)
            yield {"kind": "reply", **draft}


def _reply(reading: Reading, clause: Clause, speaks: bool) -> Iterator[Draft]:
    text, banned = clause.text, clause.sense == "ban"
    for mark in marks_in(clause, "reply") if banned else ():
        if speaks or mark.alone:
            yield {"lacks": [mark.regex], "sample": (mark.sample, "It is done.")}
    said = [found.said.strip(" .!,…") or found.said for found in reading.mentions.of(text, "QW")]
    if not speaks or clause.sense == "allow":
        return
    starts, ends = (
        has("(start|begin|open|lead|prefix)~|openers?", text),
        has("(end|close|finish)~|sign~ off", text),
    )
    if spelling := phrase(r"^(not|never) (?P<wrong>[a-z-]+)$").search(text):
        # The tagged text has lost the capitals that tell two spellings apart.
        written = re.findall(rf"\b{spelling['wrong']}\b", reading.original, re.I)
        if len(set(written)) == 2:
            yield {"lacks": [rf"\b{written[-1]}\b"], "sample": (written[-1], written[0])}
    elif banned and said:
        regexes = [
            whole_word(re.escape(phrase_).replace("'", "['’]").replace("\\ ", " "), phrase_)
            for phrase_ in said
        ]
        others = [
            found.said
            for found in reading.mentions.of(reading.words, "QW")
            if found.said.strip(" .!,…") not in said
        ]
        same_letters = {word.lower() for word in others} & {word.lower() for word in said}
        lacks = [rf"^\W*{regex}" if starts else regex for regex in regexes]
        yield {
            "lacks": lacks,
            "ignore_case": not same_letters,
            "sample": (f"{said[0]}.", "It works."),
        }
    elif not banned and (
        named := re.search(
            r"\b(?i:call me|address me as|refer to me as) \W?([A-Z][\w.]*(?: [A-Z]\w+)?)",
            reading.original,
        )
    ):
        if has("(call|address|refer to) me", text) and has("every|each|always|all", text):
            name = named[1].rstrip(".")
            yield {
                "has": [rf"\b{re.escape(name)}\b"],
                "ignore_case": True,
                "sample": ("Done.", f"Done, {name}."),
            }
    elif (
        not banned
        and len(said) == 1
        and has("every|each|always|all|must", text)
        and (starts or ends or has("include~|contain~", text))
    ):
        regex, sample = template(said[0])
        yield {"has": [rf"^\W*{regex}" if starts else regex], "sample": ("It works.", sample)}
