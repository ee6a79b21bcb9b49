"""Finds the commands that other commands run: behind `sudo` or `env`, or inside `bash -c`."""

from plasticity.runtime.shell import Simple, commands_of

# Each wrapper, with those of its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir",
    "doas": "-u -C",
    "env": "-u -C -P --unset --chdir",
    "timeout": "-s -k --signal --kill-after",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "time": "-f -o --format --output",
    "xargs": "-a -d -E -I -J -L -n -P -s --max-args --max-procs --delimiter --arg-file",
    "watch": "-n --interval",
    "caffeinate": "-t -w",
    "exec": "-a",
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "noglob", "busybox"), ""),
}
_SHELLS = ("bash", "sh", "zsh", "dash", "ksh", "ash", "fish", "su")
_RUNNERS = ("npx", "bunx", "uvx", "pnpx", "pnpm", "yarn")
_LIMIT = 5000


class TooComplex(Exception):
    """The line holds more commands than can be examined in good time."""


def program(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


def everything_run(line: str, runners: bool = False) -> "list[Simple]":
    """Each command, and each that it starts. With `runners`, `uv run pytest` starts `pytest`."""
    found, budget = commands_of(line), 4 * len(line) + 10_000
    for command in found:  # It grows as it is read.
        if command.words:
            inner = _started_by(command) or (_run_by(command) if runners else [])
            found += inner
            budget -= sum([len(word) for each in inner for word in each.words])
        if len(found) > _LIMIT or budget < 0:
            raise TooComplex
    return [command for command in found if command.words]


def _started_by(command: Simple) -> "list[Simple]":
    name, words = program(command.words[0]), command.words[1:]
    if name == "eval":
        return commands_of(" ".join(words))
    if name in _SHELLS:
        return commands_of(_script(words, name == "su"))
    if name == "find":
        starts = [n + 1 for n, word in enumerate(words) if word in ("-exec", "-execdir", "-ok")]
        return [Simple(words[start:], [], []) for start in starts[:10]]
    if name not in _WRAPPERS or (name == "command" and words[:1] in (["-v"], ["-V"])):
        return []
    with_value, assignments, at = _WRAPPERS[name].split(), list(command.assignments), 0
    while at < len(words) and (words[at].startswith("-") or "=" in words[at]):
        word = words[at]
        if name == "env" and word in ("-S", "--split-string"):
            return commands_of(" ".join(words[at + 1 :]))
        if not word.startswith("-"):
            assignments.append(word)
        # The last letter of `-Eu` takes the value.
        clustered = word[1:].isalpha() and len(word) <= 4 and word[:2] not in with_value
        at += 2 if word in with_value or (clustered and f"-{word[-1]}" in with_value) else 1
    if name == "watch":
        return commands_of(" ".join(words[at:]))
    return [Simple(words[at + (name == "timeout") :], [], assignments)]


def _script(words: "list[str]", takes_user: bool) -> str:
    """What `-c` gives a shell to run."""
    wanted = False
    for before, word in zip(["", *words], words, strict=False):
        if word.startswith(("-", "+")):
            wanted = wanted or word == "--command" or (word[1:].isalpha() and "c" in word)
        elif before[:1] in ("-", "+") and before[1:2] != "-" and before[-1] in "oO":
            continue  # As in `-euo pipefail`.
        elif wanted or not takes_user:
            return word if wanted else ""
    return ""


def _run_by(command: Simple) -> "list[Simple]":
    words = command.words[1:]
    if words[:1] in (["run"], ["exec"], ["-m"]):
        del words[0]
    elif program(command.words[0]) not in _RUNNERS:
        return []
    # Options may come first, and which of them take a value is not known.
    starts = [0]
    for at, word in enumerate(words[:8]):
        if at in starts and word.startswith("-"):
            starts += [at + 1, at + 2]
    return [Simple(words[at:], [], command.assignments) for at in set(starts)]
