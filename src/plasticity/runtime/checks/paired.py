"""The `paired` check: a change to some files needs a change to others, before the agent stops."""

from plasticity.runtime.action import AFTER, ANY, CHANGE, CREATE, DELETE, EDIT, STOP
from plasticity.runtime.checks import FLAG, GLOB, REGEX, Field, edits, either
from plasticity.runtime.course import TURN_OVER
from plasticity.runtime.evaluate import KEPT, NO_CHANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from plasticity.runtime.checks import Check, Parts, Watches
    from plasticity.runtime.evaluate import Case

FIELDS = {
    "edited": Field("The files whose change needs another.", GLOB),
    "created": Field("The same, but only when such a file is new.", GLOB),
    "except": edits.EXCEPT,
    "adds": Field("Only if a new or changed line matches one of these regexes.", REGEX),
    "ignore": Field("Regexes for lines whose change does not count, such as imports.", REGEX),
    "grows": Field("Only if the file ends up with more lines that count.", FLAG),
    "needs": Field(
        "The files that must all change too. `{dir}` and `{name}` are the first file's.", GLOB
    ),
    "needs_line": Field("Regexes, one of which a new or changed line of those must match.", REGEX),
    "new": Field("Whether each of `needs` must be a new file.", FLAG),
}

# A note on an edit ends with what it needs, and with what it gives: a sign, the place in `needs`,
# and a digest of what the placeholders stand for.
_NEEDS, _GIVES = "<", ">"
_FOLDER, _NAME = "{dir}", "{name}"


def watches(check: "Check") -> "Watches":
    return {AFTER: (CHANGE,), STOP: (ANY,)}


def compile(check: "Check") -> "Parts":
    from plasticity.runtime import globs

    needed = [glob.replace(_FOLDER, "**").replace(_NAME, "*") for glob in check["needs"]]
    scopes = {field: edits.scope(check, field) for field in ("edited", "created") if field in check}
    test = {**check, "scopes": scopes, "patterns": [globs.any_of([glob]) for glob in needed]}
    yield from edits.parts([*check.get("edited", ()), *check.get("created", ()), *needed], test)
    yield STOP, "notes", [], check


def judge(check: "Check", case: "Case") -> str:
    if case.moment == STOP:
        return _at_stop(check, case)
    change, marks = case.action, []
    if change.failed:
        return NO_CHANCE
    path, needs = case.relative(change.path), list(enumerate(check["needs"]))
    given = [(n, glob) for n, glob in needs if case.matches(check["patterns"][n], change.path)]
    causes = [f for f, scope in check["scopes"].items() if edits.counts(scope, change.path, case)]
    is_stale = check.get("new") and change.effect in (EDIT, DELETE)
    if given and not is_stale and _lines_count({"adds": check.get("needs_line")}, case):
        marks += [f"{_GIVES}{n}:{_key(glob, path, True)}" for n, glob in given]
    is_cause = "edited" in causes or (causes and change.effect == CREATE)
    # A test needs no test of its own.
    if is_cause and not any(_NAME in glob for _, glob in given) and _lines_count(check, case):
        marks += [f"{_NEEDS}{n}:{_key(glob, path, False)}" for n, glob in needs]
    if given or causes:  # Even with no marks, it may take an earlier edit back.
        case.note(" ".join([edits.event(case), *([] if change.undoes else marks)]))
    return NO_CHANCE


def _key(glob: str, path: str, is_needed: bool) -> str:
    """The same for a file and for the one that it needs."""
    folder, _, name = path.rpartition("/")
    name = name.partition(".")[0]
    if is_needed:
        before, _, after = glob.rpartition("/")[2].partition(_NAME)
        name = name.removeprefix(before).removesuffix(after.partition(".")[0])
        if below := glob.partition(f"{_FOLDER}/")[2].rpartition("/")[0]:
            folder = folder.removesuffix(below).rstrip("/")
    return edits.digest(f"{folder * (_FOLDER in glob)}/{name.lower() * (_NAME in glob)}")


def _lines_count(check: "Check", case: "Case") -> bool:
    if not any(map(check.get, ("adds", "ignore", "grows"))):
        return True
    from plasticity.runtime.regex import search

    before, after = edits.texts(case.action)
    if before is None or after is None:
        fragments = case.action.fragments
        before, after = ("\n".join([pair[side] for pair in fragments]) for side in (0, 1))

    def only_in(text: str, other: str) -> int:
        """How many lines that count are in the one and not in the other."""
        lines = set(text.splitlines()).difference(other.splitlines())
        return sum(
            not any(search(pattern, line) for pattern in check.get("ignore", ()))
            and any(search(pattern, line) for pattern in check.get("adds", [r"\S"]))
            for line in lines
        )

    added, removed = only_in(after, before), only_in(before, after)
    if check.get("grows"):
        return added > removed
    return bool(added or (removed and "adds" not in check))


def _at_stop(check: "Check", case: "Case") -> str:
    """A needed change may come a turn early, as a test does. It then serves once."""
    files, given = edits.Edits(), set[str]()
    marks: dict[str, set[str]] = {}
    for text, answerable in case.noted:
        words = text.split()
        if words[0] == TURN_OVER:
            needed = _marked(_NEEDS, files, marks)
            given |= _marked(_GIVES, files, marks)
            if not (check.get("new") and "edited" in check):  # One changeset covers follow-ups.
                given -= needed
            files, marks = edits.Edits(), {}
        elif words[0] in (edits.EDIT, edits.RESTORE):
            files.take(words)
            own = [mark for mark in words[4:] if answerable or mark[0] == _GIVES]
            marks.setdefault(words[1], set()).update(own)
    needed = _marked(_NEEDS, files, marks)
    missing = {int(m.partition(":")[0]) for m in needed - given - _marked(_GIVES, files, marks)}
    if missing:
        names = " and ".join([f"`{check['needs'][place]}`" for place in sorted(missing)])
        verb = "add" if check.get("new") else "change"
        return case.broken("", f"Also {verb} {names}{_in_a_line(check)}")
    return KEPT if needed else NO_CHANCE


def _marked(sign: str, files: edits.Edits, marks: "dict[str, set[str]]") -> "set[str]":
    return {mark[1:] for name, _ in files.state for mark in marks[name] if mark[0] == sign}


def problem(check: "Check") -> str:
    if "needs" not in check or not {"edited", "created"} & check.keys():
        return "a `paired` check needs `edited` or `created`, and `needs`"
    for glob in check["needs"]:
        if _NAME in glob.rpartition("/")[0] or _FOLDER in glob[1:]:
            return f"in `{glob}`, `{_FOLDER}` can only come first and `{_NAME}` only in the name"
    return ""


def describe(check: "Check") -> str:
    verbs = {"edited": "a change to", "created": "a new file in"}
    causes = [f"{verb} {edits.described(check, f)}" for f, verb in verbs.items() if f in check]
    adding = f" that adds a line with {either(check['adds'])}" if "adds" in check else ""
    needs = " and ".join([f"`{glob}`" for glob in check["needs"]])
    other = "a new file in" if check.get("new") else "a change to"
    needs += _in_a_line(check)
    return f"on stopping after {' or '.join(causes)}{adding}, without {other} {needs}"


def _in_a_line(check: "Check") -> str:
    return f" in a line with {either(check['needs_line'])}" if "needs_line" in check else ""


def passes(check: "Check") -> str:
    ignored = f", and lines with {either(check['ignore'])}" if "ignore" in check else ""
    return f"the changes in either order, a change that was taken back{ignored}"


def misses(check: "Check") -> str:
    return "whether the second change is the right one"


def example(check: "Check", text: str) -> "dict[str, Any]":
    """The text names the files that the agent writes, with spaces between them."""
    return {"steps": [{"write": path, "content": "new"} for path in text.split()]}
