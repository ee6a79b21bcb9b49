"""Judges whether a sentence can stand as a rule: by its mood, and by what it points at."""

import re
from typing import Literal

from plasticity.runtime.stated import is_verb, starts_order
from plasticity.runtime.words import split, terms
from plasticity.text.screened import Screened

Form = Literal["remark", "feedback", "directive", "rule"]
"""`rule`: the owner said that it lasts. `directive`: it is about a kind of thing, and may last.
`feedback`: an order that stands alone, but may be about one task. `remark`: anything else."""

_LASTS = Screened(
    r"(?:^|[,;:-] |\b(?:and|but|please|pls|also|just|so|we|you|should|must|to) )(?:always|never) |"
    # A time says how long an order holds only where it frames that order.
    r"(?:^|[,;:-] |\b(?:and|but|please|also|so) )"
    r"(?:in (?:the )?future|next time)\b(?! (?:it|the) )|"
    r"\b(?:from now on|(?:going|moving) forward|as a (?:general )?rule|"
    r"(?:every|each|any) ?time (?:you|we)|whenever (?:you|we|possible)|wher(?:ever|e) "
    r"(?:possible|(?:we|you) can(?! \w+ (?:the|an?|it|my|your) ))|"
    r"i(?:'ve| have)? (?:already )?told you|(?:don'?t|do not) ever|"
    r"(?:our|by) (?:convention|policy)|remember[:,]|"
    r"(?:claude|agents)\.md,? (?:that|to always|to never)|"
    r"(?:any|ever) ?(?:more|again)\W*$)",
    re.I,
)
_EMPHATIC = Screened(
    r"\b(?:always|never|ever|from now on|(?:going|moving) forward|in (?:the )?future|next time|"
    r"told you|as a (?:general )?rule|convention|policy|remember)\b",
    re.I,
)
_LATER = Screened(r"\b(?:in (?:the )?future|next time)\W*$", re.I)
_SUBORDINATE = re.compile(
    r"\b(?:if|so|because|since|in case|that|which|why|how|might|may|will)\b", re.I
)
# "Don't touch anything" names nothing, so it only holds the agent back for this turn.
_HOLDS_BACK = re.compile(
    r"(?:do|change|fix|touch|edit|modify|make|write|implement) "
    r"(?:anything|a thing|any (?:changes|code))(?:\W*$|,| (?:but|just|and) )"
)
_OPENING_CLAUSE = re.compile(
    r"(?:in|for|on|with|when(?:ever)?|before|after|if|(?:every|each|any) ?time)\b"
    r"[^,]{2,80}, (?:please )?",
    re.I,
)
_BAN = re.compile(r"(?:we |i )?(?:never|don'?t|do not)(?: ever)? (\w.*)|avoid |stop \w+ing\b", re.I)
_DUTY = re.compile(r"(?:we |i )?(?:always|only) (\w.*)", re.I)
# "We don't use mocks" is a convention. With one of these it reports on the code.
_REPORTS = re.compile(r"we (?:don'?t|do not) (?:actually|really|even|currently)[^,;]*$", re.I)
_CHOICE = re.compile(
    r"(?:we )?(?:use|prefer|stick (?:to|with)|follow|keep(?! going| in mind))\b", re.I
)
_CONTRAST = re.compile(r"\b(?:instead of|rather than|over)\b|, not\b", re.I)
_NORM = re.compile(
    r"(?!(?:i|you|it|the|this|that|they|there|what|why|how|so|maybe)\b)(?:[\w`./-]+ ){0,3}"
    r"[\w`./-]+s`? (?:should|must|belong|go (?:in|under)|live (?:in|under))\b"
    r"|(?:this|our) (?:repo|project|codebase|team) (?:uses|requires)\b",
    re.I,
)
# "No emojis in commits" forbids, and "no errors in the console" reports. A ban names something
# that the agent writes, or a place where it writes.
_SYMPTOMS = (
    "error|change|issue|problem|result|warning|log|update|difference|failure|matche|crashe|"
    "exception|bug|conflict|finding|hit|occurrence|reference|usage"
)
_WRITTEN = (
    "emoji|comment|docstring|semicolon|mock|stub|abbreviation|dashe|export|global|enum|fallback|"
    "hack|workaround|shortcut|placeholder|todo|dependencie|framework|librarie|ternarie|cast|"
    "one-liner|magic number|inline style|apologie|force.?pushe"
)
_WRITINGS = (
    r"code|codebase|commits|messages|tests|components|names|docs|documentation|replies|responses|"
    r"answers|titles|descriptions|prs|scripts|functions|migrations|this (?:repo\w*|project)"
)
_NONE_OF = re.compile(
    rf"no (?:more )?(?!(?:\w+ )?(?:{_SYMPTOMS})s?\b)(?:[\w-]+ )?"
    rf"(?:(?:{_WRITTEN})s\b(?: (?:in|on|for|inside)\b.*)?"
    rf"|[\w.`()-]+ (?:in|inside) (?:[\w-]+ ){{0,2}}(?:{_WRITINGS}))\.$",
    re.I,
)
_SUBJECT = re.compile(
    r"(?:i|it|its|we|you|he|she|they|the|an?|this|that|there|these|those|my|our|your|what|why|how|"
    r"where|when|which|who|is|are|do(?! not)|does|did|if|maybe|not?|only|all|so|same|more|less)"
    r"\b|[\W\d]",
    re.I,
)
_ADVERB = re.compile(r"\w{2,}(?<!p)(?<!^re)ly,?|(?:however|otherwise|anyway),?", re.I)
# An order with one of these only steers the conversation.
_STEERS = frozenset(
    "worry bother care mind know think understand remember need want like see do forget".split()  # noqa: SIM905
)
_POINTS = re.compile(
    r"\b(?:those|these|it|them|they|there|yet|for now|right now|now|this time|today|still|"
    r"anything else|above|below|line \d+|(?:option|step|approach|phase) \w|both|either|"
    r"this(?! (?:repo|repository|project|codebase|machine))|"
    r"(?:do|use|like|for|in|of|with|to|on|about|add|keep|put|make|run|change|need|want) that|"
    r"before\W*$|that(?= one|'s|\W*$)|one(?=\W*$)|instead\W*$|"
    r"the (?:same|other|first|second|last|next|previous|old|new)|"
    r"be (?:different|better|fine|ok\w*)(?=\W*$))\b|(?<!\S)@\S|https?:|#\d|:\.?$",
    re.I,
)
# "The modal" is one task's. Every task has "the tests".
_THE_TASKS = re.compile(
    r"\b(?:the|that|my) (?!(?:\w+ )?(?:tests?|test suite|linter|formatter|code|codebase|repo\w*|"
    r"project|build|docs|documentation|changelog|readme|logger|library|main|server|end|user|"
    r"imperative|terminal|shell|cli)\b)\w|\bhere\b|[\"“]|\b(?-i:[a-z]+[A-Z]\w+|[A-Z][a-z]+[A-Z]\w+)",
    re.I,
)
# "Always show the banner" specifies the product, and not the agent's work.
_SPECIFIES = re.compile(
    r"(?:\w+ )?(?:show|display|hide|render|redirect|scroll) the (?!diff|plan|output|command)"
    r"|.{0,60} (?:should|must) (?:always |never )?be able\b",
    re.I,
)
# So does "If the list is empty, don't print it", but not "If you are unsure, don't guess".
_PROGRAM_STATE = re.compile(r"(?:if|when) (?!you|i |we |\w+ing\b|in doubt|unsure|possible)", re.I)
# And so does a choice of a colour or a number, or what users should see.
_LOOKS = re.compile(
    r"\b(?:red|green|blue|yellow|orange|purple|gr[ae]y|\d{3,}|\d+px|visually)\b|"
    r"\b(?:don'?t|do not) (?:show|display|hide)\b(?! me)|"
    r"\bshould (?:be (?:able|shown|visible|displayed)|see|appear|show|display|look|open)\b",
    re.I,
)
# A reminder of a step that every task comes to.
_REMINDER = re.compile(
    r"\b(?:remember|make sure|be sure|don'?t forget) to .*\b(?:when(?:ever)? you \w+|"
    r"before (?:you |each |every )?(?:commit|push|finish|merg|open))",
    re.I,
)
_REASON = re.compile(
    r"[,;]? (?:because|since|as it|so that|-|—) |[,;] (?:it|they|that)\b|\. ", re.I
)
_ASKED_FOR = re.compile(
    r"(?:^|, |\b(?:and|then) )"
    r"(?:commit|push|pull|merge|rebase|deploy|release|publish|delete|send|post|open)\b",
    re.I,
)
_SHIPS = re.compile(
    r"(?:^|[,.;] |\b(?:and|then|always|automatically) )(?:commit|push|deploy|publish|release|merge|"
    r"(?:open|create|raise) an? (?:draft )?(?:pr|pull request))"
    r"(?=\W*$|,| (?:and|then|after|once|when|without|automatically|it|them|each|every|to |"
    r"(?:the|your|all) (?:changes|work|branch|pr|pull request|fix))\b)",
    re.I,
)
_ON_REQUEST = re.compile(
    r"\b(?:when(?:ever)?|if|once|after|unless|until) (?:\w+ ){0,2}(?:asked|asks?|told|approv\w+)\b|"
    r"^(?:never|do not|don't)\b|\bonly\b",
    re.I,
)
_LONGEST = {"rule": 45, "directive": 16}  # Words. A longer sentence specifies a feature.


def form_of(sentence: str, text: str) -> Form:
    """`sentence` is as it was typed, and `text` is the same as a directive."""
    if text.endswith("?") or not terms(text) or _REPORTS.match(text):
        return "remark"
    said, lasts = _REASON.split(text)[0], is_said_to_last(sentence)
    opening = _OPENING_CLAUSE.match(said)
    order, words = said[opening.end() if opening else 0 :], len(said.split())
    rest = next(
        (split(found[1] or "") for rule in (_BAN, _DUTY) if (found := rule.match(order))), []
    )
    if rest and (not starts_order(rest) or (rest[0] in _STEERS and not lasts)):
        return "remark"
    if not lasts and (ban := _BAN.match(order)) and _HOLDS_BACK.match(ban[1] or ""):
        return "remark"
    general = _BAN.match(order) or _NORM.match(order) or _NONE_OF.match(order)
    ordered = general or _DUTY.match(order) or _CHOICE.match(order) or is_order(order)
    if not ordered or points_outside(said):
        return "remark"
    if lasts and words <= _LONGEST["rule"]:
        return "feedback" if _SPECIFIES.match(order) else "rule"
    if len(terms(text)) < 2 and not general and not _CHOICE.match(order):
        return "remark"
    if words <= _LONGEST["directive"] and _REMINDER.search(sentence):
        return "directive"
    if words > _LONGEST["directive"] or _THE_TASKS.search(order.partition(", ")[0]):
        return "feedback"
    if _PROGRAM_STATE.match(said) or _LOOKS.search(said):
        return "feedback"
    chooses = _CHOICE.match(order) and (_CONTRAST.search(order) or order[:6].lower() == "prefer")
    return "directive" if general or chooses else "feedback"


def may_last(text: str) -> bool:
    """Whether an order that recurs could be a rule, and not a task or a go-ahead that recurs."""
    return not _THE_TASKS.search(text) and not needs_go_ahead(text)


def needs_go_ahead(text: str) -> bool:
    """Whether it orders something that the agent should do only when it is asked."""
    return bool(_ASKED_FOR.search(text))


def acts_unasked(text: str) -> bool:
    """Whether, as a standing rule, it would let the agent ship work with no go-ahead."""
    return bool(_SHIPS.search(text)) and not _ON_REQUEST.search(text)


def is_said_to_last(words: str) -> bool:
    """Whether the owner's own words say "always", "from now on" or the like."""
    return bool(_LASTS.search(words) or (_LATER.search(words) and not _SUBORDINATE.search(words)))


def is_emphatic(words: str) -> bool:
    """Whether they say that it lasts in a way that cannot be meant for one task."""
    return bool(_EMPHATIC.search(words))


def is_order(text: str) -> bool:
    """Whether it opens with a verb, as an imperative does."""
    first, *rest = text.split()[:3] or [""]
    states = any(word.lower() in ("is", "are", "was", "should", "must", "will") for word in rest)
    if _ADVERB.fullmatch(first):
        return not first.endswith(",") and is_order(text.partition(" ")[2][:80])
    return not _SUBJECT.match(text) and (is_verb(first) or first.lower() == "get") and not states


def points_outside(text: str) -> bool:
    """A pronoun needs nothing outside if the sentence has already named something."""
    found = _POINTS.search(re.sub(r"`[^`]*`", "code", text))
    if found and found[0].lower() in ("it", "them", "they"):
        return len(terms(text[: found.start()])) < 3
    return bool(found)
