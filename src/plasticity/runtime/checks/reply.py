"""The `reply` check: what the agent's final message must say, or must not."""

from plasticity.runtime.action import AFTER, ANY, CHANGE, REPLY, STOP
from plasticity.runtime.checks import FLAG, GLOB, REGEX, Field, edits, either
from plasticity.runtime.evaluate import KEPT, NO_CHANCE
from plasticity.runtime.prose import own_words, unstyled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from plasticity.runtime.checks import Check, Parts, Watches
    from plasticity.runtime.evaluate import Case

FIELDS = {
    "has": Field("Regexes that every final message must match.", REGEX),
    "lacks": Field("Regexes that the agent's own words must not match.", REGEX),
    "about": Field("Only for a message that matches one of these regexes.", REGEX),
    "edited": Field("Only after a turn that changed these files; * is all.", GLOB),
    "ignore_case": Field("Whether capital and small letters are the same.", FLAG),
    "in_code": Field("Whether `lacks` also looks in code and quotes.", FLAG),
}


def watches(check: "Check") -> "Watches":
    return {STOP: (ANY,), **({AFTER: (CHANGE,)} if "edited" in check else {})}


def compile(check: "Check") -> "Parts":
    yield STOP, REPLY, [], {**check, "words": _words_of(check)}
    if "edited" in check:
        yield from edits.parts(check["edited"], {"files": edits.scope(check)})


def _words_of(check: "Check") -> "list[str]":
    """A message that has none of these keeps the check. Empty if there are no such words."""
    from plasticity.runtime.literals import needs_of

    found: list[str] = []
    for pattern in check["lacks"] if check.keys().isdisjoint(("has", "about")) else ():
        # Punctuation can come about where a quote or a block is taken out.
        plain = [need for need in needs_of(pattern) if "".join(need).replace(" ", "").isalnum()]
        if not plain:
            return []
        found += plain[0]
    return found


def judge(check: "Check", case: "Case") -> str:
    if "edited" in check or "files" in check:
        from plasticity.runtime.checks import runs

        if case.moment != STOP:
            return runs.note(check, case)
        if not runs.Standing(case).changed_this_turn:
            return NO_CHANCE
    if check.get("words"):
        if "folded" not in case.cache:
            case.cache["folded"] = case.action.text.replace("*", "").replace("_", "").casefold()
        if not any(map(case.cache["folded"].__contains__, check["words"])):
            return KEPT
    from plasticity.runtime.regex import search

    if "reply" not in case.cache:
        whole, own = case.action.text.strip(), own_words(case.action.text)
        # A rule may be about the styling, or about a phrase that has some inside it.
        case.cache["reply"] = {whole, unstyled(whole)}, {own, unstyled(own)}
    whole, own = case.cache["reply"]
    flags = "(?i)" if check.get("ignore_case") else ""

    def found(pattern: str, texts: "set[str]") -> bool:
        return any(search(flags + pattern, text) for text in texts)

    if "about" in check and not any(found(pattern, whole) for pattern in check["about"]):
        return NO_CHANCE
    searched = whole if check.get("in_code") else own
    if said := [pattern for pattern in check.get("lacks", ()) if found(pattern, searched)]:
        return case.broken("your last message", f"Say it again without {either(said)}")
    if unsaid := [pattern for pattern in check.get("has", ()) if not found(pattern, whole)]:
        return case.broken("your last message", f"Say it again so that it matches `{unsaid[0]}`")
    return KEPT


def problem(check: "Check") -> str:
    return "" if {"has", "lacks"} & check.keys() else "a `reply` check needs `has` or `lacks`"


def describe(check: "Check") -> str:
    ways = [f"matches {either(check['lacks'])}"] if "lacks" in check else []
    ways += [f"does not match {either(check['has'])}"] if "has" in check else []
    about = f" is about {either(check['about'])} and" if "about" in check else ""
    after = f", after a change to {edits.described(check)}" if "edited" in check else ""
    return f"when its final message{about} {', or '.join(ways)}{after}"


def passes(check: "Check") -> str:
    quoted = "lacks" in check and not check.get("in_code")
    return "the same words in code or in a quote" if quoted else "whatever you yourself write"


def misses(check: "Check") -> str:
    return "what the agent says between tool calls, and you see a message before it is put right"


def example(check: "Check", text: str) -> "dict[str, Any]":
    return {"steps": [{"say": text}]}
