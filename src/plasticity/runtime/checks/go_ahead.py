"""What a prompt or a reply says of one thing that an `asked` check guards."""

from plasticity.runtime import requests
from plasticity.runtime.checks import edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from plasticity.runtime.checks.asked import Subject
    from plasticity.runtime.requests import PromptSentence

# The check's notes. After GIVEN or LASTING come digests of the only things meant, if any are named.
GIVEN, LASTING, REFUSED, OFFERED, USED = "given", "lasting", "refused", "offered", "used"
_IMPLIED = "implied"  # As good as given, unless the same prompt refuses it.
_ADOPTING = ("add", "use", "try", "switch", "migrate", "move", "bump", "upgrade", "update", "pull")
_NAMED_WORDS = 8
# With these as its object, "remove" is about what is in a file.
_CONTENTS = ("line", "import", "comment", "function", "method", "variable", "call", "field", "flag")
_PRONOUNS = {"it", "that", "this", "them", "one"}
_FILLING = {"the", "file", "files", "and", ",", "please", "old", "now"}


def offer(subject: "Subject", reply: "Sequence[PromptSentence]") -> str:
    words = [*subject["words"], *(requests.DELETING if subject["verb"] == "delete" else ())]
    words += _ADOPTING[:3] * subject["installs"]
    if not (words := requests.held(_whole(reply), words)):
        return ""
    asking = requests.offered(reply)
    if subject["verb"] in ("edit", "create") and asking:  # "It is too old. May I change it?"
        asking = reply[-requests.CLOSING :]
    return OFFERED if any(True for each in asking for _ in each.places(words)) else ""


def answer(subject: "Subject", prompt: "Sequence[PromptSentence]", offered: bool) -> str:
    """What the prompt says of the subject. Its last word on it stands."""
    outcome = GIVEN if offered and requests.agrees(prompt) else ""
    read = {"run": _on_running, "delete": _on_deleting}.get(subject["verb"], _on_writing)
    if subject["verb"] == "run" and not subject["installs"]:
        said = _whole(prompt)
        held = {key: requests.held(said, subject[key]) for key in ("words", "implying")}
        if not any(held.values()):
            return outcome
        subject = subject | held
    for number, sentence in enumerate(prompt):
        for found in read(subject, sentence, prompt[number + 1 : number + 2]):
            if found == _IMPLIED:
                found = outcome or GIVEN
            both = found.startswith(f"{GIVEN} ") and outcome.startswith(f"{GIVEN} ")
            outcome = outcome + found.removeprefix(GIVEN) if both else found
            if sentence.lasts:
                outcome = outcome.replace(GIVEN, LASTING)
    return outcome


def _whole(said: "Sequence[PromptSentence]") -> str:
    return " ".join([sentence.text for sentence in said])


def _stances(sentence: "PromptSentence", words: "Sequence[str]") -> "Iterator[tuple[int, str]]":
    """Each place at which the sentence orders one of the words, or rules it out."""
    for at in sorted(set(sentence.places(words))):
        if sentence.only_wonders(at):
            continue
        if sentence.rules_out(at):
            # "Don't mention it in the commit message" takes no go-ahead back.
            if not {"the", "that", "this", "my", "your"} & {*sentence.clause(at)[-2:]}:
                yield at, REFUSED
        elif sentence.is_order(at) or sentence.is_ordered(at) or sentence.is_foreign:
            yield at, GIVEN


def _on_running(subject: "Subject", sentence: "PromptSentence", _: object) -> "list[str]":
    found = [stance for _, stance in _stances(sentence, subject["words"])]
    if not found and any(s == GIVEN for _, s in _stances(sentence, subject["implying"])):
        return [_IMPLIED]
    if not found and subject["installs"]:  # "Use zod" asks for that package, and for no other.
        for at, stance in _stances(sentence, _ADOPTING):
            if stance == GIVEN and (words := sentence.words[at + 1 : at + 1 + _NAMED_WORDS]):
                names = [edits.digest(part) for word in words for part in parts_of(word)]
                found.append(" ".join([GIVEN, *names]))
    # "Commit this, but don't commit the lock file" still asks for a commit.
    return [GIVEN] if GIVEN in found else found


def _on_deleting(subject: "Subject", sentence: "PromptSentence", _: object) -> "Iterator[str]":
    for at, stance in _stances(sentence, [*subject["words"], *requests.DELETING]):
        what = sentence.object_of(at)
        names = [word.rstrip("/").rpartition("/")[2] for word in what if requests.is_file(word)]
        if stance == REFUSED:
            yield stance
        elif names and len(names) == len([word for word in what if word not in _FILLING]):
            yield " ".join([GIVEN, *map(edits.digest, names)])
        elif names or not any(word.removesuffix("s") in _CONTENTS for word in what[:4]):
            yield GIVEN


def _on_writing(
    subject: "Subject", sentence: "PromptSentence", following: "Sequence[PromptSentence]"
) -> "Iterator[str]":
    """Any verb may ask for a change, so what is listed is those that do not."""
    others = requests.LOOKING | (requests.CHANGING if subject["verb"] == "create" else set())
    mentions = set(sentence.places(subject["words"]))
    for at, word in enumerate(sentence.words):
        if at not in mentions and not requests.is_file(word):
            continue
        name = "" if at in mentions else f" {edits.digest(word.rstrip('/').rpartition('/')[2])}"
        lead = sentence.clause(at)
        if sentence.rules_out(at) or "alone" in sentence.words[at:]:
            yield from [] if name else [REFUSED]
            continue
        idle = sentence.only_wonders(at) or sentence.describes(at) or others & {*lead[:3]}
        if not idle or (subject["verb"] == "edit" and _change_it([sentence, *following])):
            yield GIVEN + name


def _change_it(sentences: "Sequence[PromptSentence]") -> bool:
    """Whether "bump it", or the like, follows a remark on the file."""
    return any(
        stance == GIVEN and _PRONOUNS & {*sentence.words[at + 1 : at + 2]}
        for sentence in sentences
        for at, stance in _stances(sentence, [*requests.CHANGING])
    )


def parts_of(name: str) -> "list[str]":
    return name.lower().partition("@v")[0].removesuffix("@latest").split("/")
