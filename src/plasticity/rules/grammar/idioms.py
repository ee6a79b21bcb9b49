"""Common rules that are said in a way of their own, from `[idioms]` in the vocabulary."""

import re
from collections.abc import Iterator

from plasticity.rules.compilation import Draft
from plasticity.rules.grammar.reading import Reading, Sentence
from plasticity.rules.grammar.vocabulary import has, phrase, vocabulary

_SLOT = re.compile(r"\$(\w+)")


def idioms(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    """Each is looked for in all of the rule, as it may run over two sentences."""
    if sentence is not reading.sentences[0]:
        return
    whole = "; ".join(each.text for each in reading.sentences)
    for idiom in vocabulary().idioms.values():
        found = next(filter(None, (phrase(said).search(whole) for said in idiom.said)), None)
        if not found or has("%permission", whole):
            continue
        before = whole[: found.start()].rpartition(";")[2]
        if has("%never|%excuses", before):
            continue
        reading.require_plain(f"{before} {whole[found.end() :].partition(';')[0]}")
        for check in idiom.checks:
            yield {key: _filled(reading, value, found) for key, value in check.items()}


def _filled(reading: Reading, value: object, found: re.Match[str]) -> object:
    """`$name` stands for each command, file or branch in the group of that name."""
    if not isinstance(value, list):
        return value
    filled = []
    for item in value:
        if slot := _SLOT.search(item):
            named = reading.mentions.values(found[slot[1]], "CWPBT")
            filled += [item.replace(slot[0], one) for one in named]
        else:
            filled.append(item)
    return filled
