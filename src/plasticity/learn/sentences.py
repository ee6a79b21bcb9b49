"""The owner's sentences: how to split them, spot a correction, and restate one as a directive."""

import re
from enum import IntEnum
from functools import lru_cache

from plasticity.text.screened import Screened

_FENCED = re.compile(r"```.*?(?:```|\Z)|<(\w[\w-]*)>.*?</\1>", re.S)
# Both start with a character and not an assertion, so that `re` can skip ahead to it.
_QUOTED_LINE = re.compile(r"\n(?:[ \t]*[>$│|⎿]| {4}|\t).*")
_SENTENCE_END = re.compile(r"\s(?:(?<=[.!?]\s)(?<!\be\.g\.\s)(?<!\bi\.e\.\s)\s*|(?<=\n)\n*)")
_FILLER = re.compile(
    r"(?:(?:no+|nope|nah|ok(?:ay)?|yes|yeah|yep|hm+|ugh|wait|actually|also|and|but|so|oh|alright|again|"
    r"please|pls|just|now|then|btw|hey|well|great|thanks|good|stop)\b(?:[,.!:;]+ *| +- +)|"
    r"(?:also|and|but|so|please|pls|just|actually|ok(?:ay)?) +|[-*•] +|\d+[.)] +|"
    r"(?:from now on|going forward|in (?:the )?future|next time)[,:]? +|"
    r"(?:remember|note)(?: also)?(?: that| to|[,:])? +|don'?t forget to +|"
    r"(?:add|put|note|write)(?: this| an? \w+)? (?:to|in) @?(?:claude|agents)\.md"
    r"(?: to +(?!\w+ (?:it|this|that)\b)|(?:,? \w+|:)? +(?=we |never |always ))|"
    r"you (?:forgot|keep forgetting|were supposed) to +|(?:as a rule|in general|by the way),? +|"
    r"(?:i told you|i said|i've told you)(?: before| already)?(?: to|[,:])? +|"
    r"(?:can|could|would) (?:you|we) +(?:please +)?|let'?s +|"
    r"(?:you|we) (?:should|must|need to|have to) +|"
    r"i(?:'d| would) rather (?:you|we) +|"
    r"(?:that|this|it)(?:'s| is) (?:too|not|wrong)\b[\w ]{0,20}, +|"
    r"i(?:'d| would)? (?:like|want|need|prefer) (?:you|us) to +)",
    re.I,
)
_COURTESY = Screened(r",? (?:please|pls|thanks)\W*$", re.I)
_ASKS_NOT_TO = Screened(r"\b(?:we|you|let'?s|please|should|must) not ", re.I)
_HEREAFTER = "from now on|(?:going|moving) forward"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff\ufe0f"
_REWORDED: tuple[tuple[re.Pattern[str] | Screened, str], ...] = (
    (re.compile(r"^i (?:don'?t|do not) want (?:you |us )?to ", re.I), "don't "),
    (re.compile(r"^(?:you|we) should(?:n'?t| not) (?!be |have )", re.I), "don't "),
    (Screened(rf",? (?:(?:as |like )?i (?:said|told you)|{_HEREAFTER})\W*$", re.I), ""),
    (re.compile(r"(?<!\S)(?:_([a-z]+)_|\*([a-z]+)\*|\*\*([a-z]+)\*\*)(?!\S)", re.I), r"\1\2\3"),
    (re.compile(r"^be using ", re.I), "use "),
    (re.compile(r"^we (?=(?:always|never) )", re.I), ""),
    (re.compile(r"^(?:make|be) sure (?:to|you) ", re.I), ""),
    (re.compile(rf" *(?:[{_EMOJI}]+|[:;]-?[()D|](?!\S))"), ""),
    (re.compile(r"^i(?:'d| would)? prefer (?!to |that |if |it )", re.I), "prefer "),
)
_ANY_REWORDED = Screened("|".join(words.pattern for words, _ in _REWORDED), re.I)
_CLIPPED = Screened(r"\b(?<![`-])(?:([Dd]o|[Dd]id|[Dd]oes|is|are|[Ss]hould|[Cc]a)nt|u)\b(?= )")
_EDGE = 700


class Cue(IntEnum):
    NONE = 0
    PUSHBACK = 1  # Something is wrong.
    PREFERENCE = 2  # How it should be done.
    RULE = 3  # How it should always be done.


_START = r"(?:^|(?<=[,;:-] )|(?<=[,(])|(?:and|but|please|pls|also|just|so|we|you|should|must) +)"
_RULE = (
    rf"{_START}(?:always|never)(?! mind) +\w",
    r"from now on\b|going forward\b|in (?:the )?future\b|next time\b|as a (?:general )?rule\b",
    rf"{_START}(?:remember|don'?t forget)\b(?! (?:when|what|how|if|where)\b)",
    r"(?:(?:every|each|any) ?time|whenever) (?:you|we)\b|i(?:'ve| have)? (?:already )?told you\b",
    r"where(?:ver)? (?:possible|we can|you can)\b|whenever possible\b",
    r"(?:claude|agents)\.md,? to (?:always|never)\b",
    r"how many times\b|(?:don'?t|do not) ever\b|our (?:convention|standard|policy|style)s?\b",
)
_PREFERENCE = (
    # What not to do.
    rf"{_START}(?:don'?t|do not|avoid|stop \w+ing|no need (?:to|for)|no more)"
    r"(?! (?:know|think|see|understand|have|get|worry|care|remember|mind|seem)\b) +\w",
    r"(?:i|we) (?:don'?t|do not|never) (?:want|like|need|use)\b|i (?:hate|dislike)\b",
    r"(?:let'?s|(?:can|could) (?:we|you)(?: please)?) (?:not|avoid|stop)\b",
    r"should(?:n'?t| not| only)\b|must(?:n'?t| not| be)\b",
    r"^no (?!problem|worries|thanks|idea|i |it |that )"
    r"(?:\S+ )?(?:\S+ in\b|\w+s(?: on\b| please|\W*$))",
    # One thing and not another.
    r"instead\b|rather than\b|i(?:'d| would)? (?:\w+ )?(?:prefer|rather)\b|^prefer\b",
    rf"not\b[^.]{{1,50}}, but\b|{_START}(?:use|keep|put|write|run)\b[^.]{{1,60}}(?:, not\b|our\b)",
    r"^(?:(?:no|please|just|also|and)\W+)*(?:use|only|keep(?! going)|stick (?:to|with)|follow)\b",
    r"(?:can|could|should)(?:n'?t)? (?:we|you) (?:just |please )?(?:re)?use\b",
    # How things are done here.
    r"(?:we|you) (?:only |usually |normally |already )?use\b|keep in mind\b|in general\b",
    r"(?:this|our) (?:repo|project|codebase|team) (?:uses|does|requires)\b|by convention\b",
    r"you (?:must|(?:need|have) to)\b|without asking\b|^(?:\w+ ){0,2}\w+s (?:should|must)\b",
    r"you (?:forgot|keep forgetting|were supposed) to\b|\w+s (?:belong|go|live) (?:in|under)\b",
    r"make sure (?:to|you(?! have))\b|before (?:you )?(?:commit|push|finish|stop|open|say)\w*",
)
_PUSHBACK = (
    r"^(?:no+|nope|nah|wait|stop(?! (?:the|my|all|any) )|hold on|hm+|ugh|but|actually|not|wrong)\b"
    r"(?! (?:problem|worries|sure))",
    r"why (?:are|did|do|would|were|have|is|was)(?:n'?t)? (?:you|we|it|this|that|there)\b",
    r"you(?:'ve| have)? "
    r"(?:forgot|missed|broke|didn'?t|did not|haven'?t|removed|ignored|keep|still)\b",
    r"(?:that|this|it|you)(?:'s|'re| is| are| was| looks| seems) "
    r"(?:not|wrong|incorrect|too)\b",
    r"i (?:meant|said|asked|didn'?t (?:ask|say|mean)|don'?t (?:think|see))\b|are you sure\b",
    r"(?:doesn'?t|didn'?t|does not|did not|isn'?t|not) (?:seem to )?work",
    r"(?:revert|undo) (?:that|this|it)\b|should(?: be| have|'ve)\b|unnecessary\b|not needed\b",
)
# Each cue starts a word, in lower-case text.
_CUES = {
    cue: Screened(rf"\b(?<!')(?=[a-z])(?:{'|'.join(rules)})")
    for cue, rules in ((Cue.RULE, _RULE), (Cue.PREFERENCE, _PREFERENCE), (Cue.PUSHBACK, _PUSHBACK))
}
_ANY_CUE = Screened("|".join(rule.pattern for rule in _CUES.values()))
# Owners word a correction in any number of ways, but the agent takes one in very few.
_CONCESSION = Screened(
    r"\byou(?:'re| are) (?:\w+ )?(?:right|correct)\b|\b(?:good|fair) (?:point|catch|call)\b|"
    r"\bapolog|\bmy (?:mistake|bad)\b|\bi should(?:n't| not)? have\b|^(?:sorry|understood|noted)\b"
)


@lru_cache(maxsize=128)  # Each detector in turn asks about the same turns.
def without_pastes(text: str) -> str:
    """What the owner wrote, without what they pasted."""
    if len(text) > 20 * _EDGE:
        text = f"{text[: 10 * _EDGE]}\n{text[-10 * _EDGE :]}"
    text = "\n".join(text.splitlines())
    text = _FENCED.sub("\n", text) if "```" in text or "</" in text else text
    return _QUOTED_LINE.sub("\n", f"\n{text}").replace("’", "'").strip()


def split(text: str) -> list[str]:
    """The sentences of a turn. Of a long one, only those at its start and end."""
    text = without_pastes(text)
    if len(text) > 2 * _EDGE:
        parts = _SENTENCE_END.split(text[:_EDGE])[:-1] + _SENTENCE_END.split(text[-_EDGE:])[1:]
    else:
        parts = _SENTENCE_END.split(text)
    return [part.strip() for part in parts if part.strip()]


@lru_cache(maxsize=512)
def as_directive(sentence: str) -> str:
    """`ok, can you use a switch here?` as `Use a switch here.`"""
    text, asked = _spelled_out(sentence), False
    while (found := _FILLER.match(text)) and found.end() < len(text):
        asked = asked or bool(re.match(r"can|could|would", found[0], re.I))
        text = text[found.end() :]
    text = _COURTESY.sub("", text)
    if _ASKS_NOT_TO.search(sentence):
        text = re.sub(r"^not (?:to )?(?=\w+ )", "don't ", text)
    for words, plain in _REWORDED if _ANY_REWORDED.may_match(text) else ():
        text = words.sub(plain, text)
    text = text.rstrip(" .!?:,;" if asked or "?" not in text else " ")
    # A lower-case name, such as `pnpm`, keeps its spelling.
    first = text[:1].upper() if re.match(r"[a-z']+ ", text) else text[:1]
    return f"{first}{text[1:]}{'' if text.endswith('?') else '.'}"


def _spelled_out(sentence: str) -> str:
    """Without shouting, and with the letters that quick typing leaves out."""
    text = sentence.lower() if sentence.isupper() and " " in sentence else sentence
    return _CLIPPED.sub(lambda found: f"{found[1]}n't" if found[1] else "you", text)


def cue_of(sentence: str) -> Cue:
    if not _ANY_CUE.may_match(words := sentence.lower()):
        return Cue.NONE
    return next((cue for cue, rule in _CUES.items() if rule.search(words)), Cue.NONE)


def concedes(answer: str) -> bool:
    """Whether the agent's reply opens by accepting a correction."""
    return bool(_CONCESSION.search(answer[:120].lower().replace("’", "'")))
