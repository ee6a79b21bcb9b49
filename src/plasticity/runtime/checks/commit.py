"""The `commit` check: the message of a commit or a pull request, and the files in a commit."""

from plasticity.runtime.action import BEFORE, COMMAND
from plasticity.runtime.checks import GLOB, NUMBER, REGEX, Field, either
from plasticity.runtime.evaluate import CANNOT_TELL, KEPT, NO_CHANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from plasticity.runtime.checks import Check, Parts, Watches
    from plasticity.runtime.evaluate import Case
    from plasticity.runtime.shell.line import Line, Run
    from plasticity.runtime.shell.wanted import Wanted

FIELDS = {
    "of": Field("Whose message: a commit's, unless given.", choices="commit pr issue"),
    "subject": Field("Regexes that the first line, or the title, must match.", REGEX, also="title"),
    "subject_lacks": Field("Regexes that the first line must not match.", REGEX),
    "max_subject": Field("The most characters in the first line.", NUMBER),
    "max_line": Field("The most characters in a later line, unless it holds a link.", NUMBER),
    "has": Field("Regexes that the whole message must match; ^ and $ hold on each line.", REGEX),
    "lacks": Field("Regexes that the whole message must not match.", REGEX),
    "files": Field("Files that must never be committed.", GLOB),
    "except": Field("With files: those that may be.", GLOB),
}

_COMMANDS = {
    "commit": ("git commit",),
    "pr": ("gh pr create", "gh pr edit", "glab mr create", "glab mr update"),
    "issue": ("gh issue create", "gh issue edit", "glab issue create"),
}
_NOUNS = {"commit": "a commit", "pr": "a pull request", "issue": "an issue"}
_FAULTS = {
    "subject": "a first line that does not match {}",
    "subject_lacks": "a first line that matches {}",
    "max_subject": "a first line of over {} characters",
    "max_line": "a later line of over {} characters",
    "has": "a message that does not match {}",
    "lacks": "a message that matches {}",
}
_GITS_OWN = ("fixup! ", "squash! ", "amend! ", 'Revert "', "Merge branch ", "Merge remote-")
_UNKNOWN = "\0"
_SHOWN = 120


def watches(check: "Check") -> "Watches":
    return {BEFORE: (COMMAND,)}


def compile(check: "Check") -> "Parts":
    from plasticity.runtime import globs
    from plasticity.runtime.shell.wanted import needs_of, wanted

    if rules := {field: check[field] for field in _FAULTS if field in check}:
        commands = wanted([text for of in check.get("of", ["commit"]) for text in _COMMANDS[of]])
        yield BEFORE, "command", needs_of(commands), (commands, rules)
    if "files" in check:
        commands = wanted(["git add", "git commit"])
        rules = {field: globs.any_of(check.get(field, ())) for field in ("files", "except")}
        yield BEFORE, "command", needs_of(commands), (commands, rules)


def judge(test: "tuple[Wanted, dict[str, Any]]", case: "Case") -> str:
    from plasticity.runtime.shell.line import judge_runs

    commands, rules = test
    judge_one = _judge_files if "files" in rules else _judge_message
    return judge_runs(commands, case, lambda run, line: judge_one(rules, run, line, case))


def _judge_message(rules: "dict[str, Any]", run: "Run", line: "Line", case: "Case") -> str:
    from plasticity.runtime.shell.git import message_of

    rows = message_of(run, line, case)
    subject, known = rows[0], [row for row in rows if _UNKNOWN not in row]
    begun = [row.partition(_UNKNOWN)[0] + "…" * (_UNKNOWN in row) for row in rows]
    verdict = KEPT
    for field, value in rules.items():
        if "subject" in field and subject.startswith(_GITS_OWN):
            continue
        unknown = _UNKNOWN in subject if "subject" in field else len(known) < len(rows)
        if unknown and "subject" in field:
            verdict = CANNOT_TELL
        elif not (fault := _fault(field, value, subject, begun if field == "lacks" else known)):
            verdict = CANNOT_TELL if unknown and field != "has" else verdict
        elif unknown and field == "has":
            verdict = CANNOT_TELL
        else:
            return case.broken(fault[0][:_SHOWN], fault[1])
    return verdict


def _fault(field: str, value: "Any", subject: str, rows: "list[str]") -> "tuple[str, str] | None":
    """The line that is wrong, and what to do about it."""
    if field == "max_subject":
        advice = f"That is {len(subject)} characters. Shorten it to {value} or fewer."
        return (subject, advice) if len(subject) > value else None
    if field == "max_line":
        long = [row for row in rows[1:] if len(row) > value and not _cannot_wrap(row)]
        return (long[0], f"Wrap the message at {value} characters.") if long else None
    from plasticity.runtime.regex import search

    text = subject if "subject" in field else "\n".join(rows)
    for pattern in value:
        found = search(f"(?m){pattern}", text)
        if field in ("subject", "has") and not found:
            part = "first line" if field == "subject" else "message"
            return subject.partition(_UNKNOWN)[0], f"Make the {part} match `{pattern}`."
        if field.endswith("lacks") and found:
            row = next((row for row in rows if search(pattern, row)), rows[0])
            return row, "Reword the message, and run the command again."
    return None


def _cannot_wrap(row: str) -> bool:
    return "://" in row or " " not in row.strip() or row.partition(": ")[0].lower().endswith("-by")


def _judge_files(rules: "dict[str, Any]", run: "Run", line: "Line", case: "Case") -> str:
    """Naming such a file to `git add` is stopped at once. Adding everything, only at the commit."""
    from plasticity.runtime.shell.staging import committed_by, named_by

    def banned(files: "list[str]") -> "list[str]":
        top = case.facts.root(folder) or case.absolute(".")
        return [
            file
            for file in files
            if case.matches(rules["files"], path := case.absolute(file, top))
            and not case.matches(rules["except"], path)
            and (run.known(("git commit",)) or _is_file(path, case))
        ]

    from plasticity.runtime.shell.git import folder_of

    folder = folder_of(run, case)
    files = committed_by(run, line, case) if run.known(("git commit",)) else named_by(run, case)
    if files is None:
        return CANNOT_TELL
    if found := banned(files):
        advice = "Stage only the other files; `git restore --staged FILE` takes one out."
        return case.broken(", ".join(found[:3]), advice)
    return KEPT if run.known(("git commit",)) else NO_CHANCE


def _is_file(path: str, case: "Case") -> bool:
    """Adding a file that is gone stages its removal, and a folder may hold exempt files."""
    return case.facts.exists(path) is not False and not case.facts.is_folder(path)


def problem(check: "Check") -> str:
    if not check.keys() & {*_FAULTS, "files"}:
        return f"It needs one of {either([*_FAULTS, 'files'])}."
    return "`except` goes with `files`." if "except" in check and "files" not in check else ""


def describe(check: "Check") -> str:
    faults = [
        form.format(value if isinstance(value := check[field], int) else either(value))
        for field, form in _FAULTS.items()
        if field in check
    ]
    nouns = " or ".join([_NOUNS[of] for of in check.get("of", ["commit"])])
    acts = [f"gives {nouns} {', or '.join(faults)}"] if faults else []
    acts += [f"commits {either(check['files'])}"] if "files" in check else []
    return f"when the agent {', or '.join(acts)}"


def passes(check: "Check") -> str:
    found = [either(check["except"])] if "except" in check else []
    found += ["a commit that removes such a file"] * ("files" in check)
    found += ["an amend that keeps its message"] * bool(check.keys() & _FAULTS)
    return ", ".join([*found, "searching the log"])


def misses(check: "Check") -> str:
    return "a message that a script or a git hook writes, or a commit made by a script"


def example(check: "Check", text: str) -> "dict[str, Any]":
    """A message, or for a check on files alone a path. A whole command is taken as it is."""
    from shlex import quote

    of = check.get("of", ["commit"])[0]
    if text.startswith(("git ", "gh ", "glab ")):
        return {"steps": [{"run": text}]}
    if not check.keys() & _FAULTS:
        return {
            "steps": [{"write": text, "content": "a"}, {"run": "git add -A && git commit -m a"}]
        }
    title, _, body = text.partition("\n")
    given = f"-m {quote(text)}" if of == "commit" else f"-t {quote(title)} -b {quote(body)}"
    return {"steps": [{"run": f"{_COMMANDS[of][0]} {given}"}]}
