"""What must be done before or beside something else: `order`, `finish` and `paired`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from plasticity.rules.compilation import Draft
from plasticity.rules.grammar.mentions import ACTIVITY, FLAG, PATH, QUOTE, TASK, WORD, Mention
from plasticity.rules.grammar.reading import Reading, Rest, Sentence, listed
from plasticity.rules.grammar.vocabulary import has, is_a, phrase, vocabulary

_PATHS = listed("P")
_CHANGING = r"%changing(?:(?:,|,? or|,? and) %changing)*"
_SOME = r"(?:(?:%quality|an?|one of|every|each|your|some|%contents|new|to|in|under|of) )*"
_CODE = r"(?:code|sources?|source (?:code|files?))"
_YOU = r"(?:(?:you|we|are|have|any|every|each|a) )*"
# Each finds the change that brings a duty about. `what` is all that it says of the files.
_CHANGES = (
    (
        rf"(?:%whenever )?{_SOME}%changes (?:to|in|under|inside|of|touching|affecting|"
        rf"that (?:touch|affect|change|modify)~) (?P<what>{_SOME}(?:{_PATHS}|{_CODE}))"
    ),
    rf"(?:%whenever |^){_YOU}{_CHANGING} (?P<what>{_SOME}(?:{_PATHS}|{_CODE}))(?: %changes)?",
    (
        rf"(?:%whenever )?{_SOME}(?P<what>{_PATHS}|{_CODE}) (?:%changes|changed|"
        rf"(?:is|are|was|were|gets?|has been|have been) {_CHANGING})"
    ),
    (
        rf"(?:%whenever |^){_YOU}(?:{_CHANGING} )?{_SOME}(?:%changes|editing|files?|"
        rf"(?<=editing )\w*$)(?: that changes? (?:any )?files)?(?P<what>)(?=,|$|"
        rf" (?:run|you|always|and|must|ends?|needs?|requires?|is|make))"
    ),
)
_ADDITION = (
    rf"(?:%whenever )?{_YOU}(?:(?:add|create|introduce)~ (?:an? |any )?(?:new )?|new )"
    rf"(?:(?P<noun>(?:[a-z-]+ ){{1,3}}?)(?:in|to|under|inside) )?(?:the )?(?P<what>{_PATHS})"
)
_EVENT = (
    rf"(?:(?:%agent|can|may|do|the|any|every|each|an?|your|%run|%use|git) "
    rf")*(?P<event>{listed('ACW')})(?: (?:it|them|anything|changes|code))?"
)
_GATES = (
    rf"%before {_EVENT}",
    (
        rf"(?:%never|no|nothing|not)(?: \w+){{0,3}}? {_EVENT}(?: \w+){{0,3}}? (?:until|unless|"
        rf"without|before|(?:if|while|when|with)(?=.*(?:fail~|red)))"
    ),
    (
        rf"(?:only )?{_EVENT}(?: \w+){{0,3}}? only(?: \w+)? (?:after|when|if|once|on|"
        rf"with(?= an? (?:green|passing|clean)))"
    ),
    rf"only {_EVENT} (?:after|when|if|once|on)",
    (
        rf"(?:every|each|any|an?) {_EVENT} (?:needs|requires|must pass|has to pass|"
        rf"(?:is|must be) preceded by)"
    ),
    rf"(?:if|when) (?:you are )?(?:about to|ready to|going to) {_EVENT}",
    rf"(?:first,? (?:and )?then|, then|and only then) {_EVENT}$",
)
_DOCS = ["*.md", "*.mdx", "*.rst", "/docs/"]
_OUTCOME = (
    r"(and |then )?(fix|resolve|address|make sure|ensure|get|confirm)~ [^,]*|"
    r"if (it|they|either|any\w*)( \w+)? fails?[^,]*"
)


class Change(NamedTuple):
    files: list[str]
    """Empty for any file."""
    exempt: list[str]


def _take_change(reading: Reading, rest: Rest) -> Change | None:
    for source in _CHANGES:
        if found := phrase(source).search(rest.text):
            after = rest.text[found.end() :]
            rest.text = f"{rest.text[: found.start()]} , {after}"
            files = reading.mentions.of(found["what"], PATH)
            exempt = [glob for place in files for glob in place.exempt]
            if has(_CODE, found[0]) or (files and has("source", found[0])):
                exempt += _DOCS
            if has(r"^ (that|which|with|in a way)", after):
                raise reading.unclear(after.split(",")[0])
            return Change(reading.mentions.values(found["what"], PATH), exempt)
    return None


def _required(reading: Reading, text: str) -> list[str]:
    """The commands that it asks for. One that is written out stands for the task that it does."""
    text = phrase(r"(?:, )?(not|never|instead of|rather than) [CW]#").sub("", text)
    text = phrase(r"T#((?: \w+){0,3},? (?:with|via|using|such as|by running)|:)(?= [CWP]#)").sub(
        "", text
    )
    if either := phrase(r"[CW]#,? or (run )?[CW]#").search(text):
        raise reading.unclear(either[0])
    scripts = phrase(r"%run (the )?P#|P# (must )?%passes").finditer(text)
    run = [
        *reading.mentions.values(text, "CW"),
        *(
            found.said
            for script in scripts
            for found in reading.mentions.of(script[0], PATH)
            if _runnable(found)
        ),
    ]
    named = [
        command
        for command in run
        if command not in ("git", "npm", "pnpm", "yarn", "uv", "docker", "cargo")
    ]
    return named or reading.mentions.values(text, TASK)


def _runnable(found: Mention) -> bool:
    return (
        not found.name and not found.is_folder and is_a(r"[\w./-]*(/[\w-]+|\.(sh|py))", found.said)
    )


def _asks_to_run(text: str) -> bool:
    """A command that is only spoken of, as in "the hook runs it", is no duty."""
    if has(
        r"(hooks?|ci|husky|it|which|that) (\w+ )?(runs|will run)|automatically|(is|are) run by",
        text,
    ):
        return False
    return has(
        r"%run|%use|%passes|%must|with|via|needs?|requires?|by|means|T#|(^|[,:] ?)[CW]#", text
    )


def _scope(change: Change | None, run: list[str], text: str) -> Draft:
    """Tests and builds say nothing about prose, unless the rule covers every change."""
    if change and (change.files or change.exempt):
        return {"edited": change.files, "except": change.exempt}
    everything = has("any|every|all|each|even|nothing", text)
    on_code = all(
        re.search(r"test|build|type|tsc|mypy|clippy|vet|spec", command) for command in run
    )
    return {"except": _DOCS} if on_code and not everything else {}


def order(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    mentions = reading.mentions
    if has("%permission", sentence.text):
        return
    for source in _GATES:
        if not (gate := phrase(source).search(sentence.text)):
            continue
        rest = Rest(sentence.text.replace(gate[0], " , "))
        if source == _GATES[0] and has("^%never", rest.text):
            continue
        events = mentions.of(gate["event"], "ACW")
        also_finish = rest.take(r"(?<=, )(or|and) %done")
        rest.take(_OUTCOME if _required(reading, phrase(_OUTCOME).sub("", rest.text)) else "$^")
        change = _take_change(reading, rest)
        run = _required(reading, rest.text) or _listed_next(reading, sentence)
        if not run or not (
            _asks_to_run(rest.text) or source != _GATES[0] or has("[CW]#", rest.text)
        ):
            return
        if has(r"(hooks?|ci|husky) (\w+ )?runs|automatically", rest.text):
            return
        reading.require_plain(rest.text)
        before = [_event(found, value) for found in events for value in found.values]
        if has(r"^ ?(to|on|into) B#", sentence.text[gate.end() :]) or set(before) & set(run):
            raise reading.unclear(sentence.text[gate.start() :])
        scope = _scope(change, run, sentence.text)
        yield {"kind": "order", "run": run, "before": before, **scope}
        if also_finish:
            yield {"kind": "finish", "run": run, **scope}
        return


def _event(found: Mention, command: str) -> str:
    return "gh pr merge" if found.kind == ACTIVITY and found.name == "merge" else command


def _listed_next(reading: Reading, sentence: Sentence) -> list[str]:
    """The commands of a next sentence that does nothing but name them."""
    following = reading.sentences[reading.sentences.index(sentence) + 1 :][:1]
    rest = Rest(following[0].text if following else "")
    run = _required(reading, rest.text)
    rest.take("[CWT]#|%run|%use|%passes|%must|first|that|means")
    return [] if rest.unexplained() else run


def reading_first(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    """ "Read the guide before you change the schema"."""
    mentions, text = reading.mentions, sentence.text
    read = phrase(rf"(read|consult|review|check|study|open)~ (through |the )*({_PATHS})").search(
        text
    )
    gate = phrase(r"%before|first,? (and )?then|until|without").search(text)
    if (
        not read
        or not gate
        or any(found.name or found.is_folder for found in mentions.of(read[0], PATH))
    ):
        return
    rest = Rest(text.replace(read[0], " , "))
    first = mentions.values(read[0], PATH)
    edit = rest.take(rf"({_CHANGING}|%changes) {_SOME}{_PATHS}")
    run = phrase(rf"%before {_EVENT}").search(rest.text)
    reading.require_plain(rest.text)
    if edit:
        yield {
            "kind": "order",
            "read": first,
            "before_edit": mentions.values(edit, PATH),
            "except": first,
        }
    elif run:
        yield {"kind": "order", "read": first, "before": mentions.values(run["event"], "ACW")}
    elif has(rf"%before {_YOU}{_CHANGING} (any )?(changes|code|anything|files?)(,|$)", text):
        yield {"kind": "order", "read": first, "before_edit": ["**"], "except": first}


def finish(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    rest, mentions = Rest(sentence.text), reading.mentions
    if has("%permission", rest.text) or any(has(gate, rest.text) for gate in _GATES):
        return
    stopping = rest.take("%finishing")
    if has("%never|%excuses|%before", rest.text.split(", not ")[0]):
        return
    started = phrase(r"^%whenever [^,]*?(?P<after>[CW]#|A#)[^,]*,").search(rest.text)
    if started and (stopping or has("%run|%must", rest.text[started.end() :])):
        rest.text = rest.text[started.end() :]
        if not has(r"^%whenever (you |have )*(%run|%use|[CWA]#)", started[0]) or has(
            "fail~|errors?", started[0]
        ):
            raise reading.unclear(started[0])
        scope: Draft = {
            "after": mentions.values(started[0], "CW") or mentions.values(started[0], "A")
        }
        change = None
    else:
        change, scope = _take_change(reading, rest), {}
        if not stopping and not (
            change and has("%whenever|%must|needs?|requires?|means|followed", sentence.text)
        ):
            return
    rest.take(_OUTCOME if _required(reading, phrase(_OUTCOME).sub("", rest.text)) else "$^")
    run = _required(reading, rest.text) or (_listed_next(reading, sentence) if stopping else [])
    if not run or not _asks_to_run(rest.text) or has("F#", rest.text):
        return
    reading.require_plain(rest.text)
    if other := phrase(r"%whenever %changing \w+( \w+)?|after \w+( \w+)?").search(rest.text):
        raise reading.unclear(other[0])
    passed = has("%passes", reading.words)
    yield {
        "kind": "finish",
        "run": run,
        "passed": passed,
        **(scope or _scope(change, run, sentence.text)),
    }


def paired(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    mentions, rest = reading.mentions, Rest(sentence.text)
    rest.take(rf"%finishing|%before {_EVENT}|(in|within|as part of) the same (\w+)")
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
    if not found or has("^(add|create) ", found[0]):
        return None
    what, noun = found["what"] or found["later_what"], found["noun"] or found["later_noun"] or ""
    places = reading.mentions.of(what, PATH)
    rest.text = f"{rest.text[: found.start()]} , {rest.text[found.end() :]}"
    files = reading.mentions.values(what, PATH)
    if all(place.is_folder or "*" in place.values[0] for place in places):
        return {"created": files}
    for mark in vocabulary().marks.values():
        if mark.of == "code" and has(mark.said.replace(", ", "|"), noun):
            return {"edited": files, "adds": [mark.regex], "sample": mark.sample}
    return {"edited": files, "grows": True}


def _take_edit(reading: Reading, rest: Rest) -> Draft | None:
    named = phrase(
        rf"(?:%whenever |^){_YOU}{_CHANGING} (?:\w+ )?(?P<name>[QW]#)(?: \w+)? in (?P<file>P#)"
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
    if imperative and has("%whenever", rest.text):
        rest.text = f"also {rest.text}"  # Its first verb is the duty, and not the change.
    elif imperative and not has("without|also|too|as well", rest.text):
        return None
    change = _take_change(reading, rest)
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
