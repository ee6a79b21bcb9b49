"""Notices a prompt that states a lasting rule, without the cost of a regex engine."""

_OPENINGS = ("never ", "always ", "don't ever ", "do not ever ", "from now on")
_FILLER = ("please", "no", "and", "also", "but", "ok", "okay", "so", "just", "remember", "ugh")
_SUBJECTS = ("you should ", "you must ", "we should ", "we must ")
# What follows "always" or "never" in a report: a past form, a verb of noticing, or no verb at all.
_NOT_ORDER_TEXT = """
mind had has seen saw heard been was were thought knew known got gotten did done went gone came ran
made said told took taken gave given found felt meant understood wrote written broke broken sent
built kept left lost get see seem the a an good happy empty null true false zero on in at there this
that it when after before so too very quite really almost have having end receive reach hear notice
experience encounter happen appear crash hang freeze slow fast blank wrong fine stuck late off one
"""
_NOT_ORDERS = frozenset(_NOT_ORDER_TEXT.split())
_ORDERS_AFTER_ALL = (
    *("get approval", "get permission", "get confirmation", "get my", "have me", "have tests"),
    *("end files", "end each", "end every", "end with", "end your", "freeze dep"),
)
_SECRET_NAMES = ("pass", "secret", "token", "credential", "key", "pin", "auth", "bearer")
_EMPHASIS = ("always", "ever", "again", "please", "the", "a", "an")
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
    opens = rule.lower().replace("’", "'").startswith(_OPENINGS)
    recalls = words[-1].lower().strip(".!") == "before"  # "Never run into this before."
    orders = opens and starts_order(words[2:] if words[1].lower() == "ever" else words[1:])
    return rule[0].upper() + rule[1:] if orders and not recalls else ""


def starts_order(words: "list[str]") -> bool:
    """Whether the words that follow "always" or "never" order something, and report nothing."""
    opening = " ".join(words[:2]).lower()
    return bool(words) and (is_verb(words[0]) or opening.startswith(_ORDERS_AFTER_ALL))


def is_verb(word: str) -> bool:
    """Whether it can be the plain form of a verb, with which an order starts."""
    word = word.lower().strip(",.")
    inflected = word.endswith(("ed", "s")) and not word.endswith(("ss", "eed", "cus", "bed", "ias"))
    ongoing = word.endswith("ing") and word not in ("bring", "ping", "string")
    return not inflected and not ongoing and word not in _NOT_ORDERS


def plain_words(rule: str) -> "list[str]":
    """Its words, less those in which two tellings of one rule differ."""
    text = f" {rule.lower()} ".replace("’", "'").replace("`", "")
    for ban in (" do not ", " don't ", " dont "):
        text = text.replace(ban, " never ")
    words = [word.strip("*\"'").rstrip(".,!;") or word for word in text.split()]
    return [word for word in words if word not in _EMPHASIS]


def says(kept: str, stated: str) -> bool:
    """Whether a rule in force says this, perhaps with a reason or an alternative after it."""
    whole, said = plain_words(kept), plain_words(stated)
    rest = whole[len(said) :]
    ended = not rest or rest[0] in ("not", "because", "instead", "since", "use", "it")
    return ended and whole[: len(said)] == said


def masked(command: str) -> str:
    """With `…` for each word that may be a secret, as the scanner is too slow for the hook."""
    words = command.split()
    shown = []
    for before, word in zip(["", *words], words, strict=False):
        named = any(name in f"{before} {word}".lower() for name in _SECRET_NAMES)
        pieces = word.replace("/", " ").replace("-", " ").replace(".", " ").split()
        coded = any(len(piece) >= 16 and not piece.replace("_", "").isalpha() for piece in pieces)
        login = "@" in word and ":" in word.partition("@")[0]
        flagged = before in ("-p", "-u", "--user") or (word.startswith("-p") and len(word) > 5)
        shown.append("…" if named or coded or login or flagged else word)
    return " ".join(shown)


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
