"""Splits the owner's turns into sentences, and restates one as a directive."""

import re

_FENCED = re.compile(r"```.*?(?:```|\Z)|<(\w[\w-]*)>.*?</\1>", re.S)
# Both start with a character and not an assertion, so that `re` can skip ahead to it.
_QUOTED_LINE = re.compile(r"\n(?:[ \t]*[>$│|⎿]| {4}|\t).*")
_SENTENCE_END = re.compile(r"\s(?:(?<=[.!?]\s)(?<!\be\.g\.\s)(?<!\bi\.e\.\s)\s*|(?<=\n)\n*)")
_FILLER = re.compile(
    r"(?:(?:no+|nope|ok(?:ay)?|yes|yeah|yep|hm+|ugh|wait|actually|also|and|but|so|oh|alright|again|"
    r"please|pls|just|now|then|btw|hey|well|great|thanks|good|stop)\b(?:[,.!:;]+ *| +- +)|"
    r"(?:also|and|but|so|please|pls|just|actually|ok(?:ay)?) +|[-*•] +|\d+[.)] +|"
    r"(?:from now on|going forward|in (?:the )?future|next time)[,:]? +|"
    r"(?:remember|note)(?: also)?(?: that| to|[,:])? +|don'?t forget to +|"
    r"you (?:forgot|keep forgetting|were supposed) to +|(?:as a rule|in general|by the way),? +|"
    r"(?:i told you|i said|i've told you)(?: before| already)?(?: to|[,:])? +|"
    r"(?:can|could|would) (?:you|we) +(?:please +)?|let'?s +|"
    r"(?:you|we) (?:should|must|need to|have to) +|"
    r"i(?:'d| would) rather (?:you|we) +|"
    r"(?:that|this|it)(?:'s| is) (?:too|not|wrong)\b[\w ]{0,20}, +|"
    r"i(?:'d| would)? (?:like|want|need|prefer) (?:you|us) to +)",
    re.I,
)
_ASKS_NOT_TO = re.compile(r"\b(?:we|you|let'?s|please|should|must) not ", re.I)
_REWORDED = (
    (re.compile(r"^i (?:don'?t|do not) want (?:you |us )?to ", re.I), "don't "),
    (re.compile(r"^(?:you|we) should(?:n'?t| not) (?!be |have )", re.I), "don't "),
    (re.compile(r"(?:^|(?<= ))i(?:'d| would)? (?:like|want|prefer) to see ", re.I), "use "),
    (re.compile(r"^i(?:'d| would)? prefer (?!to |that |if |it )", re.I), "prefer "),
)
_EDGE = 700


def without_pastes(text: str) -> str:
    """What the owner wrote, without what they pasted."""
    if len(text) > 20 * _EDGE:
        text = f"{text[: 10 * _EDGE]}\n{text[-10 * _EDGE :]}"
    return _QUOTED_LINE.sub("\n", "\n" + _FENCED.sub("\n", text)).replace("’", "'").strip()


def split(text: str) -> list[str]:
    """The sentences of a turn. Of a long one, only those at its start and end."""
    text = without_pastes(text)
    if len(text) > 2 * _EDGE:
        parts = _SENTENCE_END.split(text[:_EDGE])[:-1] + _SENTENCE_END.split(text[-_EDGE:])[1:]
    else:
        parts = _SENTENCE_END.split(text)
    return [part.strip() for part in parts if part.strip()]


def as_directive(sentence: str) -> str:
    """`ok, can you use a switch here?` as `Use a switch here.`"""
    text, asked = sentence, False
    while (found := _FILLER.match(text)) and found.end() < len(text):
        asked = asked or bool(re.match(r"can|could|would", found[0], re.I))
        text = text[found.end() :]
    text = re.sub(r",? (?:please|pls|thanks)\W*$", "", text, flags=re.I)
    if _ASKS_NOT_TO.search(sentence):
        text = re.sub(r"^not (?=\w+ )", "don't ", text)
    for words, plain in _REWORDED:
        text = words.sub(plain, text)
    text = text.rstrip(" .!?:,;" if asked or "?" not in text else " ")
    # A lower-case name, such as `pnpm`, keeps its spelling.
    first = text[:1].upper() if re.match(r"[a-z']+ ", text) else text[:1]
    return f"{first}{text[1:]}{'' if text.endswith('?') else '.'}"
