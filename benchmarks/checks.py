"""The hook with 200 checks of all kinds, and the comparison of a work tree of 20,000 files."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from typing import Any

from benchmarks.harness import Words, against_bare, put_in_force, report, sandbox, seconds
from plasticity.domain.check import read
from plasticity.domain.learning import Learning, Trigger
from plasticity.install.launcher import COMMAND
from tests.support.machine import Machine

CHECKS, FILES = 200, 20_000
SOURCE = "".join(f"def step_{n}(rows):\n    return [r + {n} for r in rows]\n" for n in range(250))


def learnings(words: Words) -> list[Learning]:
    """Twenty of each kind. The first ten are what the measured calls run into."""
    checks: list[dict[str, Any]] = [
        {"kind": "command", "run": "npm", "instead": "pnpm"},
        {"kind": "path", "edit": "dist/"},
        {"kind": "content", "files": "*.py", "code": "print($$$)"},
        {"kind": "commit", "max_subject": 72},
        {"kind": "branch", "run": "git push", "on": "release"},
        {"kind": "order", "run": "pytest", "before": "git commit"},
        {"kind": "finish", "run": "mypy", "edited": "*.py"},
        {"kind": "paired", "edited": "src/", "needs": "CHANGES"},
        {"kind": "asked", "run": "git push"},
        {"kind": "reply", "lacks": "trivial"},
    ]
    for a, b in zip(words.all[: CHECKS // 10 - 1], words.all[200:], strict=False):
        checks += [
            {"kind": "command", "run": f"{a} {b}"},
            {"kind": "path", "edit": f"{a}/**/*.{b}"},
            {"kind": "content", "files": "*.py", "code": f"{a}.{b}($$$)"},
            {"kind": "commit", "lacks": a},
            {"kind": "branch", "run": f"git {a}", "on": b},
            {"kind": "order", "run": f"make {a}", "before": f"make {b}", "edited": f"{a}/"},
            {"kind": "finish", "run": f"just {a}", "edited": f"*.{b}"},
            {"kind": "paired", "edited": f"{a}/", "needs": f"{b}.md"},
            {"kind": "asked", "run": f"{a} {b}"},
            {"kind": "reply", "lacks": f"{a} {b}"},
        ]
    return [
        Learning(
            id=f"rule-{n}", text=words.sentence(14), when=Trigger(check=(read(c),)), action="block"
        )
        for n, c in enumerate(checks)
    ]


def event(machine: Machine, name: str, session: str = "s", **fields: object) -> bytes:
    head = {"hook_event_name": name, "session_id": session, "cwd": str(machine.project)}
    return json.dumps({**head, **fields}).encode()


def shell(command: str) -> dict[str, Any]:
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def hook(machine: Machine, data: bytes) -> bytes:
    return subprocess.check_output(COMMAND, shell=True, input=data, env=machine.env)


def commit_all(machine: Machine) -> None:
    time.sleep(1.1)  # Git reads again every file that is as new as its index.
    git = "git add -A && git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm All"
    subprocess.run(git, shell=True, cwd=machine.project, env=machine.env, check=True)


def calls(machine: Machine) -> None:
    (file := machine.project / "app.py").write_text(SOURCE)
    commit_all(machine)

    def edit(new: str) -> dict[str, Any]:
        given = {"file_path": str(file), "old_string": "r + 7 ", "new_string": new}
        return {"tool_name": "Edit", "tool_input": given}

    rows = [
        ("before a command that only reads", "PreToolUse", shell("git status && ls -l"), 1.5),
        ("before an ordinary command", "PreToolUse", shell("cd app && cargo build"), 1.5),
        ("before an edit that hits no prefilter", "PreToolUse", edit("r * 7 "), 1.5),
        ("before an edit of 500 lines, parsed", "PreToolUse", edit("print(r) "), 4),
        ("before a commit, which 22 checks judge", "PreToolUse", shell("git commit -m Tidy"), 4),
        ("after a command that only reads", "PostToolUse", shell("git status && ls -l"), 1.5),
        ("after an edit, which 2 checks note", "PostToolUse", edit("r * 7 "), 0),
        ("a prompt", "UserPromptSubmit", {"prompt": "Mend the header, then push it."}, 0),
        ("a stop", "Stop", {"last_assistant_message": "The header is mended."}, 0),
    ]
    for number, (name, moment, fields, target) in enumerate(rows):
        data = event(machine, moment, f"s{number}", **fields)
        if (b'"deny"' in hook(machine, data)) != (target == 4):
            raise SystemExit(f"Wrong answer {name}")
        ratio, bare = against_bare(COMMAND, machine.env, lambda _, data=data: data)
        figure = f"{ratio:.2f} x {bare * 1000:.1f} ms"
        report(f"{CHECKS} checks: {name}", figure, f"at most {target}" if target else "")


def work_tree(machine: Machine) -> None:
    """Each figure is of the whole hook, from its start to its reply."""
    for number in range(FILES):
        (folder := machine.project / f"lib/{number // 1000}/{number // 20}").mkdir(
            parents=True, exist_ok=True
        )
        (folder / f"part_{number}.py").write_text(f"SIZE = {number}\n")
    commit_all(machine)
    for number in range(20):  # The owner's own work in progress.
        (machine.project / f"lib/draft_{number}.py").write_text(SOURCE)
    taken: dict[str, list[float]] = {}

    def timed(name: str, work: Callable[[], object]) -> None:
        taken.setdefault(name, []).append(seconds(work))

    for number in range(15):
        before, after = (
            event(machine, moment, f"tree{number}", **shell("./generate"))
            for moment in ("PreToolUse", "PostToolUse")
        )
        timed("the baseline, once a turn", lambda data=before: hook(machine, data))
        timed("after a command that changed nothing", lambda data=after: hook(machine, data))
        hook(machine, before)
        (machine.project / f"lib/0/0/part_{number}.py").write_text("print(1)\n")
        replies: list[bytes] = []
        timed(
            "after one that broke a content check",
            lambda d=after, r=replies: r.append(hook(machine, d)),
        )
        if b'"block"' not in replies[0]:
            raise SystemExit("The change was not seen")
    for name, times in taken.items():
        figure = f"{statistics.median(times) * 1000:.0f} ms"
        report(f"{FILES:,} files: {name}", figure, "under 150 ms")


def main() -> None:
    with sandbox() as machine:
        put_in_force(machine.install(), learnings(Words()))
        calls(machine)
        work_tree(machine)
        if errors := machine.hook_errors():
            raise SystemExit(errors)


if __name__ == "__main__":
    main()
