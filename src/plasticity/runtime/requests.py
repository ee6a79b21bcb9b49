"""Reads what a prompt asks for, and what a reply offers to do. The grammar is English.

A stop that rests on a misread prompt is worse than a missed one, so doubt counts as asking.
"""

from plasticity.runtime.prose import unstyled, without_blocks
from plasticity.runtime.words import STOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence


def _words(text: str) -> "frozenset[str]":
    return frozenset(text.split())


CHANGING = _words("fix update edit change modify correct reword adjust tweak bump raise set")
DELETING = _words(
    "delete remove rm drop erase purge prune wipe nuke trash discard rid clean cleanup clear "
    "kill ditch scrap"
)
LOOKING = _words(
    "read look tell show explain see list review find describe open inspect check compare print "
    "summarize summarise leave keep ignore"
)
_DOING = _words(
    "make create open do cut raise submit run rerun start file put send use try add launch draft "
    "apply execute perform"
)
_NOT = _words(
    "not never no dont without avoid stop hold wait skip cant cannot wont shouldnt mustnt nothing"
)
_BREAKS = _words(", : and but then so just instead & + -")
_FILLERS = _words(
    "please pls just also now ok okay first finally simply again only always go ahead git force "
    "yes yeah sure all both actually completely entirely fully quickly directly manually maybe"
)
_BEFORE_VERB = _words("you u lets can may should could must and then we us")
_BEFORE_TO = _words(
    "you free ok okay ready good time sure forget remember need needs want fine safe like "
    "permission allowed ahead have clear approved"
)
_QUESTIONS = _words("what whats which why how who where did does is are was were has should")
_POLITE = ("can you", "could you", "would you", "will you", "can we", "why not", "how about")
_STATES = _words(
    "is are was were has isnt doesnt didnt seems looks fails failed broke breaks keeps times"
)
_WISHES = _words("should must need needs want like")
_OBJECTS = _words("it this that these those them what whatever everything all the my your a an")
_COMPOUNDS = _words("message messages history hash log notification notifications hook hooks")
_NEW = _words("a one own new fresh separate single")
_PLACES = _words("in from of for on to at inside with about")
_YES = (
    "yes", "y", "yep", "yeah", "yup", "ya", "sure", "go ahead", "go for it", "do it", "do that",
    "do so", "do both", "please do", "proceed", "approved", "confirmed", "absolutely", "of course",
    "ship it", "ja", "oui", "si", "sí", "sim",
)  # fmt: skip
_WEAK_YES = _words("ok okay k fine good great perfect lgtm please go continue both alright 👍")
_OFFERS = ("want me", "like me", "let me know", "say the word", "i can", "if you", "tell me")
_GO_ON = ("proceed", "go ahead", "continue", "ok", "okay", "do it", "do that", "do so", "confirm")
_LASTING = (
    "as you go", "from now on", "after each", "after every", "each step", "whenever", "always",
    "this session", "rest of", "without asking", "along the way", "going forward",
)  # fmt: skip
_EDGE = 4000  # Of a long prompt, the middle is pasted material.
CLOSING = 8  # The sentences at the end of a reply that can offer something.
_ONLY_LETTERS = bytes(code if 97 <= code <= 122 else 32 for code in range(256))
_FORMS: "dict[str, frozenset[str]]" = {}
_SPACED = {
    **dict.fromkeys('`"“”()[]<>', " "),
    "'": "",
    ",": " , ",
    "—": " - ",
    ";": "\n",
    "!": "\n",
}


class PromptSentence:
    def __init__(self, text: str) -> None:
        self.text, self.is_question = text, text.endswith("?")
        self._words: list[str] = []

    @property
    def words(self) -> "list[str]":
        """Split when first needed, as most sentences are about nothing that is checked."""
        if not self._words:
            self._words = [w.strip(".?") or w for w in self.text.replace(": ", " : ").split()]
        return self._words

    def says(self, phrases: "Sequence[str]") -> bool:
        joined = f" {' '.join(self.words)} "
        return any(f" {phrase} " in joined for phrase in filter(joined.__contains__, phrases))

    def places(self, phrases: "Sequence[str]") -> "Iterator[int]":
        """Where one of the phrases starts, in any of its forms."""
        for phrase in phrases:
            if (stem := _stem_of(phrase)) not in self.text:
                continue
            first, *rest = phrase.split()
            for at, word in enumerate(self.words):
                if stem in word and _is_form(word, first):
                    following = self.words[at + 1 : at + 1 + len(rest)]
                    if len(following) == len(rest) and all(map(_is_form, following, rest)):
                        yield at

    @property
    def lasts(self) -> bool:
        """Whether it is about more than this once."""
        return self.says(_LASTING)

    @property
    def is_foreign(self) -> bool:
        return not any(len(word) > 2 and word in STOP for word in self.words) and (
            not "".join(self.words).isascii()
        )

    def clause(self, at: int) -> "list[str]":
        """The words that lead up to this place in its clause, less those that say nothing."""
        start = at
        while start and self.words[start - 1] not in _BREAKS:
            start -= 1
        return [word for word in self.words[start:at] if word not in _FILLERS]

    def only_wonders(self, at: int) -> bool:
        """Whether this place is in a question that asks for no action."""
        start = " ".join(self.clause(at + 1)[:2])
        opening = (self.clause(at + 1) or [""])[0]
        return opening in _QUESTIONS and not self.says(_POLITE) and start != "why dont"

    def rules_out(self, at: int) -> bool:
        """As in "don't commit", "don't commit, push or merge", "I'll commit" and "commit later"."""
        lead, after = self.clause(at), self.words[at + 1 : at + 4]
        if {"or", "nor"} & {*after[:2]} and not lead and at:
            lead = self.clause(at - 1)
        if {"forget", "hesitate", "why"} & {*lead} or lead[:3] == ["no", "need", "ask"]:
            return False
        mine = lead[-1:] == ["ill"] or lead[-2:] in (["i", "will"], ["let", "me"])
        return bool(_NOT & {*lead[-6:]} or mine or {"later", "myself"} & {*after})

    def is_order(self, at: int) -> bool:
        """Whether the word at this place is a verb that tells the agent what to do."""
        lead, word = self.clause(at), self.words[at]
        after = [*self.words[at + 1 : at + 3], ""]
        if after[0] not in _OBJECTS | _BREAKS and (after[0] in _COMPOUNDS or _STATES & {*after}):
            return False
        if word.endswith("ed"):  # "Get it committed."
            return bool(lead and ({"get", "have"} | _WISHES) & {*lead} and lead[-1] != "i")
        if word.endswith("ing"):
            return lead[-1:] in (["keep"], ["start"], ["by"], ["try"], ["mind"], ["about"])
        if lead[-1:] == ["to"]:
            return bool(_BEFORE_TO & {*lead[-2:]})
        if {"before", "until"} & {*lead[-2:]}:
            return False
        # A clause such as "when it is green commit" often lacks its comma.
        timed = lead[:1] in (["when"], ["once"], ["after"], ["if"]) and lead[-1] not in _OBJECTS
        return (
            not lead
            or lead[-1] in _BEFORE_VERB | {"get"}
            or (timed and after[0] in {"", *_OBJECTS, *_BREAKS})
        )

    def is_ordered(self, at: int) -> bool:
        """Whether the word at this place is the thing to be done, as in "open a draft PR"."""
        lead = self.clause(at)
        compound = _COMPOUNDS & {*self.words[at + 1 : at + 2]}
        if _NEW & {*lead[-1:]} and not compound and not (LOOKING | _STATES) & {*lead}:
            return True  # "Save this as a commit."
        if lead[-1:] in (["with"], ["using"], ["via"]) or "into" in lead[-3:]:
            return not (LOOKING | _STATES) & {*lead}
        verbs = [n for n, word in enumerate(lead) if word in _DOING | {"need", "want"}]
        between = lead[verbs[-1] + 1 :] if verbs else ["to"]
        return len(between) < 5 and not (_PLACES | {"last", "sure"}) & {*between} and not compound

    def describes(self, at: int) -> bool:
        """Whether this place is in a clause that only says how things are."""
        words = {*self.clause(at), *self.words[at : at + 3]}
        return bool(_STATES & words) and not _WISHES & words

    def object_of(self, at: int) -> "list[str]":
        """The words after the verb at this place, up to where it says where or why."""
        words = self.words[at + 1 :]
        words = words[1:] if words[:1] == ["of"] else words
        return words[: next((n for n, word in enumerate(words) if word in _PLACES), len(words))]


def sentences(text: str, last: int = 0) -> "list[PromptSentence]":
    """All of them, or only the `last` few."""
    plain = _spaced(unstyled(without_blocks(_edges(text))))
    lines = plain.replace(". ", "\n").replace("? ", "?\n").split("\n")
    return [*map(PromptSentence, [*filter(None, map(str.strip, lines))][-last:])]


def _edges(text: str) -> str:
    return f"{text[:_EDGE]}\n{text[-_EDGE:]}" if len(text) > 2 * _EDGE else text


def letter_runs(text: str) -> "set[bytes]":
    """A quick look at a text, to compare with `spellings` before its sentences are read."""
    data = unstyled(_edges(text)).lower().encode("ascii", "replace")
    return set(data.translate(_ONLY_LETTERS, b"'").split())


def spellings(phrases: "Sequence[str]") -> "list[bytes]":
    """A text that has a place for a phrase has one of these runs. Empty if that cannot be said."""
    firsts = [phrase.partition(" ")[0] for phrase in phrases]
    if not all(first.isascii() and first.isalpha() for first in firsts):
        return []
    return [form.encode() for first in firsts for form in _forms_of(first)]


def held(text: str, phrases: "Sequence[str]") -> "list[str]":
    """The phrases for which the text's sentences may have a place."""
    return [phrase for phrase in phrases if _stem_of(phrase) in text]


def _stem_of(phrase: str) -> str:
    return phrase.partition(" ")[0].removesuffix("e")


def phrase(text: str) -> str:
    """A check's word, in the form in which sentences hold it."""
    return " ".join(_spaced(text).split())


def _spaced(text: str) -> str:
    text = text.lower()
    for mark, plain in _SPACED.items():  # `translate` is several times slower.
        text = text.replace(mark, plain)
    return text


def is_file(word: str) -> bool:
    stem, dot, ending = word.rpartition(".")
    return "/" in word or bool(dot and ending[:1].isalpha() and (stem or len(ending) > 2))


def agrees(prompt: "Sequence[PromptSentence]") -> bool:
    """Whether the prompt opens with a yes. "OK" is one only if little else follows."""
    words: list[str] = []
    for sentence in prompt[:3]:
        if len(words) < 5:
            words += [word for word in sentence.words if word not in _BREAKS]
    if _NOT & {*words[:3]}:
        return False
    start = f" {' '.join(words[:5])} "
    short = len(words) <= 4 and _WEAK_YES & {*words} and not prompt[0].is_question
    return bool(short) or any(f" {yes} " in start for yes in filter(start.__contains__, _YES))


def offered(reply: "Sequence[PromptSentence]") -> "Sequence[PromptSentence]":
    """The sentences that a yes would be an answer to."""
    end = reply[-CLOSING:]
    asking = [each for each in end if each.is_question or each.says(_OFFERS)]
    return end if any(each.says(_GO_ON) for each in asking) else asking


def _is_form(word: str, base: str) -> bool:
    if not base.isascii():  # Not every script puts spaces between its words.
        return base in word
    if base.startswith("."):
        return word.endswith(base)
    parts = [word]
    if "-" in word or "/" in word:
        parts += [word.strip("-/"), *word.split("/"), *word.partition("-")[::2]]
    return not _forms_of(base).isdisjoint(parts)


def _forms_of(base: str) -> "frozenset[str]":
    if base not in _FORMS:
        stem, endings = base.removesuffix("e"), ("ed", "ing", "s", "es")
        doubled = (f"{base[-1]}ed", f"{base[-1]}ing")
        _FORMS[base] = frozenset([base, f"{base}s", *[stem + end for end in endings + doubled]])
    return _FORMS[base]
