"""The `asked` check: something may be done only if the owner asked for it.

A prompt is read when it is given, and only the outcome is noted. A go-ahead lasts to the end of
the turn in which it is used, or for two more prompts if it is not; "from now on" makes it last
until it is taken back.
"""

from plasticity.runtime import requests
from plasticity.runtime.action import (
    AFTER,
    ANY,
    BEFORE,
    CHANGE,
    COMMAND,
    PROMPT,
    PROMPTED,
    READ,
    REPLY,
    STOP,
)
from plasticity.runtime.checks import COMMAND_LINE, GLOB, Field, commands, edits
from plasticity.runtime.checks.go_ahead import (
    GIVEN,
    LASTING,
    OFFERED,
    REFUSED,
    USED,
    answer,
    offer,
    parts_of,
)
from plasticity.runtime.course import NEW_PROMPT
from plasticity.runtime.evaluate import KEPT, NO_CHANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from plasticity.runtime.checks import Check, Parts, Watches
    from plasticity.runtime.evaluate import Case
    from plasticity.runtime.shell.line import Run

    # One thing that has to be asked for: its `place` in the check, its `verb`, the `words` that
    # ask for it, and the commands or files that it is.
    Subject = dict[str, Any]

FIELDS = {
    "run": Field("Commands that the owner has to ask for.", COMMAND_LINE),
    "edit": Field("Files that the owner has to ask to have changed.", GLOB),
    "create": Field("Files that the owner has to ask to have made.", GLOB),
    "delete": Field("Files that the owner has to ask to have deleted.", GLOB),
    "except": edits.EXCEPT,
    "words": Field("More words with which the owner would ask, beside the thing's own name."),
}

_VERBS = {"edit": "changes", "create": "creates", "delete": "deletes"}
_UNUSED_PROMPTS = 2
_SAME = {
    "pr": ("pull request",),
    "mr": ("merge request",),
    "pull request": ("pr",),
    "f": ("force",),
    "amend": ("reword", "fold", "squash"),
    "merge": ("land",),
    **dict.fromkeys(("git checkout -b", "git switch -c"), ("branch",)),
    "hard": ("reset",),
    "deploy": ("ship", "release", "roll out"),
    "publish": ("release",),
    "add dependency": ("install", "dependency", "package", "library"),
    ".md": ("markdown", "readme", "doc", "document", "documentation", "guide", "changelog"),
}
# What cannot be done without it. To ask for one of these asks for it, but to refuse one does not.
_IMPLIED_BY = {
    "commit": ("push", "ship", "pr", "pull request", "amend", "squash", "land", "check it in"),
    "push": ("ship", "land", "publish", "pr", "pull request"),
}
_ADD_DEPENDENCY = "@add-dependency"
_INSTALLS = {"install", "add", "get", "require"}
_VAGUE = ("create", "run", "new", "src")


def watches(check: "Check") -> "Watches":
    files = _VERBS.keys() & check.keys() or _ADD_DEPENDENCY in check.get("run", ())
    actions = (COMMAND, CHANGE) if files else (COMMAND,)
    return {PROMPTED: (PROMPT,), BEFORE: actions, AFTER: (*actions, PROMPT), STOP: (ANY,)}


def compile(check: "Check") -> "Parts":
    from plasticity.runtime import globs, manifests
    from plasticity.runtime.checks.touches import command_needs
    from plasticity.runtime.shell.wanted import needs_of, wanted

    given = [requests.phrase(word) for word in check.get("words", ())]
    things = [("run", [command]) for command in check.get("run", ())]
    for place, (verb, names) in enumerate(things + [(v, check[v]) for v in _VERBS if v in check]):
        own = _names_of_command(names[0]) if verb == "run" else _names_of_files(names, verb)
        words = sorted(
            {*given, *own, *[other for word in own for other in _SAME.get(word, ())]} - {""}
        )
        subject = {"place": place, "verb": verb, "words": words}
        subject["installs"] = verb == "run" and bool(_INSTALLS & {*" ".join(own).split()})
        subject["implying"] = implying = [way for word in own for way in _IMPLIED_BY.get(word, ())]
        by_name = verb == "run" and not subject["installs"]
        spelled = requests.spellings([*words, *implying]) if by_name else []
        yield PROMPTED, PROMPT, [], {**subject, "spellings": spelled}
        yield STOP, REPLY, [], {**subject, "spellings": spelled}
        if verb == "run":
            subject = {**subject, "wanted": (runs := wanted(names))}
            fields = [("command", needs_of(runs))]
            if names == [_ADD_DEPENDENCY]:  # Listing a package in a manifest adds it too.
                subject["files"] = globs.any_of(manifests.GLOBS), ""
                fields.append(("changed", globs.needs(manifests.GLOBS)))
        else:
            subject = {**subject, "files": edits.scope(check, verb)}
            fields = [
                ("changed", globs.needs(names)),
                ("command", command_needs(names, "change" if verb == "edit" else verb)),
            ]
        yield from (
            (at, field, needs, subject) for at in (BEFORE, AFTER) for field, needs in fields
        )


def _names_of_command(command: str) -> "list[str]":
    """The whole command, and the word that tells it from its neighbours: `amend`, not `commit`."""
    words = requests.phrase(
        command.removeprefix("@").replace("-", " ") if command[0] == "@" else command
    ).split()
    telling = [word.lstrip("-").rpartition("/")[2] for word in words if word not in _VAGUE]
    flags = [word.lstrip("-") for word in words if word.startswith("-")]
    last = (flags or telling or words)[-1] if command[0] != "@" else ""
    return [" ".join(words), last, last.partition(".")[0]]


def _names_of_files(globs: "Sequence[str]", verb: str) -> "list[str]":
    names = []
    for glob in globs:
        parts = [part.replace("*", "") for part in requests.phrase(glob).split("/")]
        name = next((part for part in reversed(parts) if part), "")
        names += [name, *[part.lstrip(".") for part in parts[:-1][-1:]]]
        names += [name.partition(".")[0]] if "*" not in glob else []
    kept = [name.removesuffix("s") if name.isalpha() else name for name in names]
    return [] if verb == "delete" else [name for name in kept if name not in _VAGUE]


def judge(subject: "Subject", case: "Case") -> str:
    if case.moment in (PROMPTED, STOP):
        if outcome := _outcome(subject, case):
            case.note(f"{subject['place']} {outcome}")
        return NO_CHANCE
    if not (targets := _targets(subject, case)):
        return NO_CHANCE
    if case.moment == AFTER:
        if not case.action.failed:
            case.note(f"{subject['place']} {USED}")
        return NO_CHANCE
    allowed = _go_ahead(subject, case)
    for target, names in targets.items():
        if allowed is None or (allowed and allowed.isdisjoint(map(edits.digest, names))):
            return case.broken(
                target, "The user has not asked for this. Ask them, and wait for a yes"
            )
    return KEPT


def _outcome(subject: "Subject", case: "Case") -> str:
    """What a prompt or a reply says of the subject."""
    action, is_reply = case.action, case.moment == STOP
    offered = not is_reply and (
        [*_notes(subject, case)][-2:] == [[OFFERED], [NEW_PROMPT]]
        or bool(action.title and offer(subject, requests.sentences(action.title)))
    )
    if subject.get("spellings") and not offered:
        if "runs" not in case.cache:
            case.cache["runs"] = requests.letter_runs(action.text)
        if case.cache["runs"].isdisjoint(subject["spellings"]):
            return ""
    if "sentences" not in case.cache:
        case.cache["sentences"] = requests.sentences(action.text, requests.CLOSING * is_reply)
    said = case.cache["sentences"]
    return offer(subject, said) if is_reply else answer(subject, said, offered)


def _targets(subject: "Subject", case: "Case") -> "dict[str, list[str]]":
    """What in this action has to be asked for, each with the names by which it may have been."""
    if subject["verb"] == "run" and case.action.kind == CHANGE:
        return {
            f"{case.relative(case.action.path)}: {n}": parts_of(n) for n in _listed(subject, case)
        }
    if subject["verb"] == "run":
        from plasticity.runtime.shell.line import line_of
        from plasticity.runtime.shell.matching import forms

        return {
            run.shown: [part for word in run.operands for part in parts_of(forms(run, word)[-1])]
            for run in line_of(case).find(subject["wanted"])
            if "files" not in subject or not _only_upgrades(run, case)
        }
    from plasticity.runtime.checks.touches import moves_of, touched

    found = [
        path
        for verb, path in touched(case)
        # Deleting a file changes it, and so does putting one in a folder that is to be left alone.
        if (verb != READ if subject["verb"] == "edit" else verb == subject["verb"])
        and edits.counts(subject["files"], path, case)
        and not path.startswith("/")
    ]
    return {
        path: parts_of(path)
        for path in found
        if subject["verb"] != "delete" or not (moves_of(path, case) or _is_backup(path, case))
    }


def _only_upgrades(run: "Run", case: "Case") -> bool:
    """Whether the project already depends on each package that the command names."""
    from plasticity.runtime import manifests
    from plasticity.runtime.shell.matching import forms
    from plasticity.runtime.shell.programs import LISTS

    names = {forms(run, word)[-1] for word in run.after(run.known(LISTS))}
    folder = case.absolute(run.folder or ".", case.action.cwd)
    return names <= manifests.listed(folder, case.facts.text)


def _listed(subject: "Subject", case: "Case") -> "list[str]":
    """The packages that an edit adds to a manifest. What a command adds is judged by its line."""
    action = case.action
    if action.by or not edits.counts(subject["files"], action.path, case):
        return []
    from plasticity.runtime import manifests
    from plasticity.runtime.checks.content import texts_of

    before, after = texts_of(case)
    return manifests.added(action.path, before, after) if before and after else []


def _is_backup(path: str, case: "Case") -> bool:
    """Whether it is the copy that `sed -i.bak` leaves, earlier in the same line."""
    from plasticity.runtime.shell.line import line_of

    endings = [end for run in line_of(case).runs for end in run.values("--in-place") if end]
    return path.endswith(tuple(endings))


def _notes(subject: "Subject", case: "Case") -> "Iterator[list[str]]":
    for text, _ in case.noted:
        place, *words = text.split()
        if place in (NEW_PROMPT, str(subject["place"])):
            yield words or [NEW_PROMPT]


def _go_ahead(subject: "Subject", case: "Case") -> "set[str] | None":
    """None if there is none. Otherwise the digests of the files that it is limited to, if any."""
    allowed: set[str] | None = None
    lasting, prompts_left = False, 0
    for word, *names in _notes(subject, case):
        if word in (GIVEN, LASTING):
            lasting |= word == LASTING
            allowed = set() if allowed == set() or not names else {*(allowed or ()), *names}
            prompts_left = _UNUSED_PROMPTS
        elif word == USED:
            prompts_left = 0
        elif word == REFUSED or (word == NEW_PROMPT and not lasting and not prompts_left):
            allowed, lasting = None, False
        elif word == NEW_PROMPT:
            prompts_left = max(prompts_left - 1, 0)
    return allowed


def problem(check: "Check") -> str:
    from plasticity.runtime.shell.wanted import problem

    if not {"run", *_VERBS} & check.keys():
        return "an `asked` check needs `run`, `edit`, `create` or `delete`"
    return problem(check.get("run", ()))


def describe(check: "Check") -> str:
    doings = [f"runs {commands(check['run'])}"] if "run" in check else []
    doings += [f"{does} {edits.described(check, v)}" for v, does in _VERBS.items() if v in check]
    return f"when the agent {' or '.join(doings)} without being asked"


def passes(check: "Check") -> str:
    return "what your prompt asks for or you say yes to, until the end of the turn that does it"


def misses(check: "Check") -> str:
    return "a request in quite other words or in a slash command, or that a prompt was scheduled"


def example(check: "Check", text: str) -> "dict[str, Any]":
    """The text is the owner's prompt, after which the agent does the thing."""
    from plasticity.runtime.globs import sample

    verb = next(verb for verb in ("run", *_VERBS) if verb in check)
    if verb == "run":
        from plasticity.runtime.shell.wanted import spellings

        return {"steps": [{"prompt": text}, {"run": spellings(check["run"][0])[0]}]}
    path = sample(check[verb])
    step = {"run": f"rm {path}"} if verb == "delete" else {"write": path, "content": "new"}
    return {"files": {} if verb == "create" else {path: "old"}, "steps": [{"prompt": text}, step]}
