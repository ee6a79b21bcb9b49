"""Notices a prompt that states a lasting rule, without the cost of a regex engine."""

_OPENINGS = ("never ", "always ", "don't ever ", "do not ever ", "from now on")
_FILLER = ("please", "no", "and", "also", "but", "ok", "okay", "so", "just", "remember", "ugh")
_SUBJECTS = ("you should ", "you must ", "we should ", "we must ")
_NOT_VERBS = ("mind", "seen", "heard", "been", "thought", "knew", "the", "a", "good", "happy")
_SECRET_NAMES = ("pass", "secret", "token", "credential", "key", "pin", "auth", "bearer")
_REACH = 1500
_LIMIT = 300


def stated_rule(prompt: str) -> str:
    """The first sentence such as "Never do X again", in the owner's words; else nothing."""
    text = prompt if len(prompt) <= 2 * _REACH else f"{prompt[:_REACH]}\n{prompt[-_REACH:]}"
    for line in "\n".join(text.split("```")[::2]).split("\n"):
        if line.startswith((">", "    ", "\t")):  # Pasted.
            continue
        for end in ".!?":
            line = line.replace(f"{end} ", f"{end}\n")
        for sentence in line.split("\n"):
            if (rule := _rule(sentence)) and not _may_hold_secret(rule):
                return rule
    return ""


def _rule(sentence: str) -> str:
    words = sentence.split()
    while words and words[0].lower().strip(",.:!-") in ("", *_FILLER):
        del words[0]
    if " ".join(words).lower().startswith(_SUBJECTS):
        del words[:2]
    rule = " ".join(words)
    if len(words) < 3 or len(rule) > _LIMIT or rule.endswith("?") or not rule.isprintable():
        return ""
    verb = words[1].lower().strip(",")
    describes = verb.endswith(("ed", "s")) and not verb.endswith(("ss", "eed", "cus", "bed"))
    opens = rule.lower().replace("’", "'").startswith(_OPENINGS)
    return rule[0].upper() + rule[1:] if opens and not describes and verb not in _NOT_VERBS else ""


def _may_hold_secret(rule: str) -> bool:
    """The scanner is too slow for the hook, so what is doubtful is neither offered nor stored."""
    named = any(name in rule.lower() for name in _SECRET_NAMES)
    if named and any(sign in rule for sign in ("=", ": ", "password ", "passphrase ", " is ")):
        return True
    return any(
        (len(word) >= (4 if named else 12) and any(map(str.isdigit, word)))
        or len(word) > 30
        or "@" in word[1:]
        for word in rule.split()
    )
