"""The messages that a command line gives to git, and the branches that it acts on and makes."""

from plasticity.runtime.shell.syntax import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from plasticity.runtime.evaluate import Case
    from plasticity.runtime.shell.line import Line, Run

EVERY_BRANCH = "*"

_NEW_BRANCH = ("-b", "-B", "--orphan", "--create", "--force-create")
_SWITCHES = ("git checkout", "git switch")
# With any other flag, `git branch NAME` lists, deletes or sets something.
_MAKES_BRANCH = ("--force", "--track", "--no-track", "--quiet", "--move", "--copy", "--")
_GIT_OWN = ("-C", "-c", "--no-pager")


def message_of(run: "Run", line: "Line", case: "Case") -> "list[str]":
    """The lines of a commit's message, or of a title and a body. Unknown ones hold UNKNOWN."""
    if run.name == "git":
        parts = run.values("--message") + [_file(f, run, line, case) for f in run.values("--file")]
        if not parts or run.has("--fixup", "--squash"):  # Git has the rest from elsewhere.
            parts.insert(0, UNKNOWN)
        trailers = [_trailer(text) for text in run.values("--trailer")]
        trailers += ["Signed-off-by: Name <name@example.com>"] * run.has("--signoff")
        parts.append("\n".join(trailers))
    else:
        files = [_file(name, run, line, case) for name in run.values("--body-file")]
        body = run.values("--body", "--description") + files
        parts = (run.values("--title") or [UNKNOWN])[-1:] + (body or [UNKNOWN])[-1:]
    text = "\n\n".join([part.strip("\r\n") for part in parts if part.strip()])
    return [row.rstrip() for row in text.strip().split("\n")]


def folder_of(run: "Run", case: "Case") -> str:
    return case.absolute(run.folder or ".", case.action.cwd)


def branches_of(run: "Run", line: "Line", case: "Case") -> "list[str | None]":
    """The branches that the command acts on. None is one that cannot be known."""
    named: list[str] = []
    if run.known(("git push",)):
        refs = run.after("git push")[1:]
        if run.has("--all", "--mirror"):
            return [EVERY_BRANCH]
        if run.has("--tags") and not refs:
            return []
        named = [ref.lstrip("+").rpartition(":")[2] for ref in refs if "refs/tags/" not in ref]
        if refs and not named:
            return []
    elif run.known(("git branch",)) and run.has("--delete", "--force"):
        named = run.after("git branch")[: None if run.has("--delete") else 1]
    elif run.known(("git rebase",)):
        named = run.after("git rebase")[1:2]
    elif run.known(_SWITCHES):
        return [branch] if (branch := _switched_to(run, case)) != "" else []
    found: list[str | None] = []
    for name in named or ["HEAD"]:
        if name in ("HEAD", "@") or "--show-current" in name or "--abbrev-ref HEAD" in name:
            found.append(_checked_out(run, line, case))
        else:
            found.append(None if UNKNOWN in name else name.removeprefix("refs/heads/"))
    return found


def new_branch(run: "Run") -> str:
    """The name of the branch that the command makes, or nothing."""
    name, key = "", run.known((*_SWITCHES, "git worktree add", "git branch", "git stash branch"))
    operands = run.after(key) if key else []
    if run.known(("gh issue develop",)):
        name = "".join(run.values("--name", "-n")[:1])
    elif key == "git branch":
        if operands and all(flag in (*_MAKES_BRANCH, *_GIT_OWN) for flag, _ in run.flags):
            name = operands[-1] if run.has("--move", "--copy") else operands[0]
    elif key == "git stash branch":
        name = "".join(operands[:1])
    elif key and run.has(*_NEW_BRANCH):
        name = run.values(*_NEW_BRANCH)[-1]
    elif key == "git worktree add" and len(operands) == 1 and not run.has("--detach"):
        name = operands[0].rstrip("/").rpartition("/")[2]
    # A copy of a remote's branch has the name that someone else gave it.
    return "" if f"origin/{name}" in operands or f"upstream/{name}" in operands else name


def _checked_out(run: "Run", line: "Line", case: "Case") -> "str | None":
    """The branch when `run` starts, after any switch earlier in the line."""
    folder = folder_of(run, case)
    if UNKNOWN in folder:
        return None
    root = case.facts.root(folder)
    for earlier in reversed(line.runs[: run.position]):
        if not earlier.acts_here or earlier.name not in ("git", "gh", "glab"):
            continue
        there = folder_of(earlier, case)
        if earlier.known(("git worktree add",)) and (given := earlier.after("git worktree add")):
            if f"{folder}/".startswith(case.absolute(given[0], there) + "/"):
                return _known(new_branch(earlier) or given[-1])
        elif earlier.known(("git clone", "git init")) and not case.facts.exists(f"{folder}/.git"):
            return None
        elif case.facts.root(there) == root and (branch := _switched_to(earlier, case)) != "":
            return branch
    return case.facts.branch(folder)


def _switched_to(run: "Run", case: "Case") -> "str | None":
    """Nothing if the command stays on the branch."""
    if run.known(("gh pr checkout", "glab mr checkout")):
        return None
    if run.known(("git branch",)) and run.has("--move") and len(run.after("git branch")) == 1:
        return _known(run.operands[-1])
    if not (key := run.known(_SWITCHES)):
        return ""
    if run.has(*_NEW_BRANCH):
        return _known(run.values(*_NEW_BRANCH)[-1])
    operands = run.after(key)
    if key == "git checkout" and (
        len(operands) != 1
        or run.has("--", "--patch", "--ours", "--theirs")
        or case.facts.exists(case.absolute(operands[0], folder_of(run, case)))
    ):
        return ""
    if not operands or operands[0] == "-" or run.has("--detach"):
        return None
    return _known(operands[0].partition("/")[2] if run.has("--track") else operands[0])


def _known(name: str) -> "str | None":
    return None if UNKNOWN in name else name


def _trailer(text: str) -> str:
    key = text.partition(":")[0].partition("=")[0]
    return f"{key.strip()}: {text[len(key) + 1 :].strip()}"


def _file(name: str, run: "Run", line: "Line", case: "Case") -> str:
    """The text of a message file, which the same line may have written."""
    if name in ("-", "/dev/stdin"):
        return run.command.stdin or UNKNOWN
    from plasticity.runtime.shell.files import READ, touches

    path = case.absolute(name, folder_of(run, case))
    text = case.facts.text(path)
    for touch in touches(line):
        earlier = touch.run.position < run.position and touch.verb != READ
        if earlier and case.absolute(touch.path, case.action.cwd) == path:
            text = (text or "") * touch.appends + (UNKNOWN if touch.text is None else touch.text)
    return UNKNOWN if text is None else text.removeprefix("\ufeff")
