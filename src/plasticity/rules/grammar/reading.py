"""A rule as sentences and clauses, each with its sense, and without the reasons given for it."""

import re
from functools import cached_property
from typing import Literal, NamedTuple

from plasticity.rules.compilation import NotUnderstood
from plasticity.rules.grammar.mentions import TOKEN, Mentions
from plasticity.rules.grammar.vocabulary import has, is_a, phrase
from plasticity.rules.repository import Repository

Sense = Literal["ban", "allow", "other"]

_SIGNS = {"’": "'", "‘": "'", "“": '"', "”": '"', "→": ", ", "->": ", ", "≤": "at most ", "✅": ""}
_CROSS = re.compile(r"[❌🚫⛔✗]\ufe0f?\s*")
_END = re.compile(r"(?<=[\w),])[.!]+(?: |$)|[;!] ?| -{1,2} | ?[—–] ?|, so (?!that)")
_SYSTEMS = {"mac": "macos", "osx": "macos", "linux": "linux", "windows": "windows"}
_SYSTEM = (
    r"(when |if )?(you are |running |working )?on (an? )?(?P<os>mac(?: ?os)?|osx|linux|windows)"
)
_BAN = r"%never|%keep_off|^(no|not|nothing|neither)|(:|,) no|%forbidden|%frozen"
_CONTRAST = r"instead of|rather than|in place of|as opposed to"
_TURN = (
    r"(,|,? and|,? but|:) (?=(%agent )?%never|not? |nor )| (?=%s|not [CWFP]#|never [CWFP]#)|"
    r",? but (?![PCF]#)"
).replace("%s", _CONTRAST)

_AFTER_A_BAN = (
    r"(?<=\w)(,|:| and) (?=%order(?!,| or )|%next_order|A# (the |only |specific )?files|"
    r"%subject|[A-Z]# (is|are|(?!unless)\w+s) )"
)

_SPLICED = r", (it|they|you|we|the \w+( \w+)?) (will|would|is|are|does|lose|get|\w+s) .*"


class Clause(NamedTuple):
    sense: Sense
    text: str
    lead: str
    """The part of its sentence that comes before it."""


class Sentence:
    def __init__(self, words: str, mentions: Mentions) -> None:
        self.words = words
        """Only what was written out is a token here."""
        self._mentions = mentions

    @cached_property
    def text(self) -> str:
        """Activities, tasks and kinds of file are tokens too."""
        return self._mentions.tag_names(self.words)

    @cached_property
    def clauses(self) -> list[Clause]:
        return clauses_of(self.text)

    @property
    def waives(self) -> bool:
        """Whether it opens by lifting a rule. A frame would find that rule in its words."""
        return has("%waives", self.words.partition(",")[0])


class Reading:
    def __init__(self, text: str, repository: Repository, heading: str = "") -> None:
        self.original, self.repository = text, repository
        self.mentions = Mentions(repository)
        self.systems: list[str] = []
        """The operating systems that it is limited to."""
        self.words = self._tagged(text)
        """The whole rule, reasons included."""
        parts = _sentences(self.words)
        if parts and heading:
            for frame in reversed(heading.split(": ")):
                parts[0] = _under(
                    self._tagged(re.sub(r"(?i)\bgit (?=commit)", "", frame)).strip(" :#."), parts[0]
                )
        kept = filter(None, (_without_reasons(self._without_system(part)) for part in parts))
        self.sentences = [Sentence(words, self.mentions) for words in kept]

    def _tagged(self, text: str) -> str:
        for sign, plain in _SIGNS.items():
            text = text.replace(sign, plain)
        text = re.sub(r"^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ x]\] )?", "", text, flags=re.M)
        text = re.sub(r"\[([^\]\n]+)\]\([^)\s]+\)", r"\1", text)
        text = re.sub(r"(?<=with )([\U0001F300-\U0001FAFF])", r"`\1`", text)
        words = self.mentions.tag_literals(re.sub(r"(?<=[ (])~(?=\d)", "about ", text))
        words = _CROSS.sub(lambda x: "" if has(_BAN, words[x.end() :]) else "never ", words)
        words = re.sub(r"[^\w\s,.:;!?()'#+/—–<=-]", "", words).strip()
        words = phrase(r"(do not|never) (forget|fail|neglect)( to)?").sub("always", words)
        return phrase(r"%label ?[:!]+ ?").sub("", words)

    def _without_system(self, sentence: str) -> str:
        found = phrase(rf"^{_SYSTEM}[,:]?").search(sentence)
        if not found and has("^%never", sentence):
            found = phrase(rf"{_SYSTEM}(?=$|,)").search(sentence)
        if not found:
            return sentence
        self.systems += [name for word, name in _SYSTEMS.items() if found["os"].startswith(word)]
        return (sentence[: found.start()] + sentence[found.end() :]).strip()

    def unclear(self, words: str) -> NotUnderstood:
        said = " ".join(self.mentions.spelled(words).strip(" ,:").split()[:8])
        return NotUnderstood(f'"{said}" limits it in a way that no check can tell')

    def require_plain(self, rest: str) -> None:
        """Give up if what a frame has left of a sentence holds a condition."""
        if hedge := phrase("%hedge").search(rest):
            raise NotUnderstood(f'"{hedge[0]}" leaves room for judgement')
        if condition := phrase("%condition").search(rest):
            raise self.unclear(rest[condition.start() :].split(",")[0])


class Rest:
    """A text that a frame takes the phrases that it knows out of."""

    def __init__(self, text: str) -> None:
        self.text = text

    def take(self, source: str) -> str:
        """Remove each match, and return them all."""
        pattern = phrase(source)
        taken = " ".join(found[0] for found in pattern.finditer(self.text))
        self.text = " ".join(pattern.sub(" ", self.text).split())
        return taken

    def unexplained(self) -> str:
        """From the first word that is not mere filler."""
        filler = phrase("%filler").sub(lambda found: " " * len(found[0]), self.text)
        words = list(re.finditer(r"\w+", filler))
        return self.text[words[0].start() : words[-1].end()] if words else ""


def listed(kinds: str) -> str:
    """The pattern for one or more tokens of these kinds, in a list."""
    return (
        rf"[{kinds}]#(?:(?:,|,? and|,? n?or|,? then|,? and then| \+) "
        rf"(?:the |any |an? )?[{kinds}]#)*"
    )


def clauses_of(sentence: str) -> list[Clause]:
    """Split where the sense turns, as in "use this, not that" and "never that, use this"."""
    found: list[Clause] = []
    lead = ""
    for part in _split(_TURN, sentence):
        banned = has(rf"{_BAN}|^({_CONTRAST}|nor)", part)
        if found and found[-1].sense == "ban" and has(f"^({_CONTRAST})", part):
            banned = False  # "Never this instead of that" asks for that.
        pieces = [part]
        if banned and (ban := phrase(rf"{_BAN}|{_CONTRAST}|nor").search(part)):
            # A comma after the ban's object starts its alternative, or a reason.
            turn = phrase(_AFTER_A_BAN)
            if cut := turn.search(part, ban.end()):
                pieces = [part[: cut.start()], part[cut.end() :]]
        for number, piece in enumerate(pieces):
            excuses = has("%excuses", piece)
            sense: Sense = "ban" if banned and not number else "other"
            found.append(Clause("allow" if excuses else sense, piece, lead))
            lead = f"{lead} {piece},".strip()
    return found


def _split(source: str, text: str) -> list[str]:
    parts, at = [], 0
    for cut in phrase(source).finditer(text):
        before = text[at : cut.start()]
        # What only sets the scene, such as "in CI,", belongs to the clause that follows it.
        scene = is_a(r"(in|on|for|under|inside|when|while|if|during|before|after) [^,]*", before)
        if before and (not scene or has(r"(?<!you )(is|are|use|run)", before)):
            parts.append(before)
            at = cut.end()
    return [part.strip(" ,") for part in (*parts, text[at:]) if part.strip(" ,")]


def _sentences(words: str) -> list[str]:
    words = re.sub(r" ?\(([^()]*)\)", _aside, words)
    # "Touched a proto? Run the generator" is one sentence with a condition.
    words = re.sub(r"(^|(?<=[.;!] ))([^.;!?]+)\? (?=\w)", r"if \2, ", words)
    # A colon between two whole clauses ends a sentence.
    words = phrase(r"(?<=\w)((?: \w+){3}): (?=[^.;]*\b(?:is|are|%never)\b)").sub(r"\1; ", words)
    return [part.strip(" ,.?") for part in _END.split(words) if part.strip(" ,.?")]


def _aside(found: re.Match[str]) -> str:
    """What stands in brackets names examples, limits the rule, or only explains it."""
    inside = found[1].strip(" .")
    rest = Rest(inside)
    if rest.take("[A-Z]#") and not rest.unexplained():
        named = inside.removeprefix("such as ")
        return f" such as {named}" if has("such as|etc", inside) else f" namely {named}"
    if is_a(r"\d+\+? ?(s|secs?|seconds?|mins?|minutes?|hours?|[mg]b)", inside):
        return ""
    if has(r"^(%except|%permission|%condition|only|not|never|no|max|at most|under|\d+)", inside):
        return f", {inside},"
    if has(r"%excuses|^(use|run)", inside):
        end = re.search(r"[.;!]( |$)|$", found.string[found.end() :])
        return f"; {inside};" if end and not end.start() else f", {inside},"
    return ""


def _without_reasons(sentence: str) -> str:
    if opening := phrase(r"^(because|since|as|to (avoid|prevent|keep|save)) [^,]*,").search(
        sentence
    ):
        sentence = sentence[opening.end() :]
    sentence = phrase(r",? (not )?even (if|though|when) [^,]*").sub("", sentence)
    # A comma can stand for "because": "pass this flag, the build breaks without it".
    spliced = phrase(_SPLICED).search(sentence)
    if (
        spliced
        and TOKEN.search(head := sentence[: spliced.start()])
        and has("^(%must|%never)", head)
    ):
        sentence = sentence if has("%permission|%excuses|unless|except", spliced[0]) else head
    for reason in phrase("%reason").finditer(sentence):
        rest = sentence[reason.end() :]
        # "Run it to catch typos before you commit" goes on after its reason.
        more = phrase(r"%before|%permission|unless|except|after|, (%never|%must)").search(rest)
        if reason.start() and not (reason[0] == "since" and TOKEN.search(rest[:12])):
            sentence = f"{sentence[: reason.start()]}{rest[more.start() :] if more else ''}"
            break
    return " ".join(sentence.replace(",,", ",").split()).strip(" ,:")


def _under(heading: str, sentence: str) -> str:
    """The sentence with the sense, the time or the condition that its heading gives it."""
    if has(r"%permission|^ask first|requires? approval", heading):
        banned = sentence if has(_BAN, sentence) else f"never {sentence}"
        return sentence if has("%permission", sentence) else f"{banned} unless asked"
    mixed = has(r"do's|dos|always|do (and|or)|allowed (and|or)", heading)
    if has(r"%never|%forbidden|do nots?|don'?ts|not to do|anti-?patterns", heading) and not mixed:
        if skipped := phrase(r"^skip~ (?=.*%before)").search(sentence):
            return f"always run {sentence[skipped.end() :]}"
        if has(rf"{_BAN}|%must|instead", sentence):
            return sentence
        verb = phrase(r"(%never) (?P<verb>%edit|%read|%delete|%run|commit)").search(heading)
        return f"never {verb['verb']} {sentence}" if verb else f"never {sentence}"
    timed = has(r"^(%before|%whenever|while|during)|%finishing|^(in|for) (ci|production)", heading)
    topic = has(
        r"commit (messages?|format|conventions?|rules)|branch nam\w+|(pr|pull request) titles?",
        heading,
    )
    if timed and not has(r"%before|%finishing|^%never (%use )?F#", sentence):
        return f"{heading}, {sentence}"
    return f"{heading}: {sentence}" if topic else sentence
