"""The `command` trigger: whether a command line runs the command that a learning names."""

from plasticity.runtime.action import BEFORE, COMMAND
from plasticity.runtime.checks import Field, either
from plasticity.runtime.evaluate import BROKEN, NO_CHANCE
from plasticity.runtime.shell import Simple, commands_of, word_runs
from plasticity.runtime.wrappers import TooComplex, everything_run, program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from plasticity.runtime.checks import Needs, Parts, Watches
    from plasticity.runtime.evaluate import Case

    # The program, its subcommands, its other operands, its flags and its assignments.
    Spec = tuple[str, list[str], list[str], list[str], list[str]]

FIELDS = {"command": Field("Fire on this shell command, such as 'git push --force'.")}

PARSE_LIMIT = 100_000
_SUBCOMMANDS = 2
_RUN_LIMIT = 200
_UNQUOTED = str.maketrans("", "", "\"'\\")
# Elsewhere, any word after a flag may be its value.
_GIT_VALUES = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_TEXT_VALUES = ("-m", "-am", "--message", "--grep", "--title", "--body")
_NO_CLUSTERS = ("find", "go", "java", "terraform", "openssl", "ffmpeg", "xcodebuild")


def watches(value: object) -> "Watches":
    return {BEFORE: (COMMAND,)}


def compile(value: "Sequence[str]") -> "Parts":
    for text in value:
        if specs := [spec_of(command) for command in commands_of(text) if command.words]:
            words = [w for name, sub, operands, _, _ in specs for w in (name, *sub, *operands)]
            flags = [flag for spec in specs for flag in spec[3]]
            words += [flag.partition("=")[0] if flag[1] == "-" else "-" for flag in flags]
            plain = {word.translate(_UNQUOTED).casefold() for word in words} - {""}
            needs: Needs = [(word,) for word in sorted(plain, key=lambda w: (-len(w), w))]
            yield BEFORE, "command", needs, specs


def judge(specs: "Sequence[Spec]", case: "Case") -> str:
    return BROKEN if line_of(case).runs(specs) else NO_CHANCE


def line_of(case: "Case", runners: bool = False) -> "CommandLine":
    key, action = f"line:{runners}", case.action
    if key not in case.cache:
        case.cache[key] = CommandLine(action.text, action.shell == "powershell", runners)
    line: CommandLine = case.cache[key]
    return line


def problem(value: "Sequence[str]") -> str:
    import re

    for text in value:
        if not any(command.words for command in commands_of(text)):
            return f"The command {text!r} is refused: it names no program."
        if re.search(r"(?:^|\s)\d?[<>]", re.sub(r"'[^']*'|\"[^\"]*\"", "", text)):
            return (
                f"The command {text!r} is refused: redirections are not compared, so it would "
                "match too much; use a `pattern`."
            )
    return ""


def describe(value: "Sequence[str]") -> str:
    return f"when the agent runs {either(value)}"


def spec_of(command: Simple) -> "Spec":
    name, *words = command.words
    leading = 0
    for word in words[:_SUBCOMMANDS]:
        if not (word[:1].isalpha() and word.replace("-", "").replace(":", "").isalnum()):
            break
        leading += 1
    rest = words[leading:]
    flags = [word for word in rest if _is_flag(word)]
    operands = [word.removeprefix("./") or word for word in rest if not _is_flag(word)]
    return program(name), words[:leading], operands, flags, command.assignments


class CommandLine:
    """One call's command line, parsed at most once however many learnings look at it."""

    def __init__(self, text: str, powershell: bool = False, runners: bool = False) -> None:
        self._text = text.lower() if powershell else text
        self._powershell = powershell
        self._parsed: list[Simple] | None = None
        if not powershell and len(text) <= PARSE_LIMIT:
            try:
                self._parsed = everything_run(text, runners)
            except (ImportError, TooComplex):  # A guard must hold even then, so match words.
                pass

    def runs(self, specs: "Sequence[Spec]") -> bool:
        """A learning that names a pipeline needs each of its commands."""
        if self._parsed is None:
            return all(map(self._has_words, specs))
        return all(any(_matches(spec, run) for run in self._parsed) for spec in specs)

    def _has_words(self, spec: "Spec") -> bool:
        text = self._text
        if self._powershell:
            a, b, c, d = ([word.lower() for word in part] for part in spec[1:])
            spec = (spec[0].lower(), a, b, c, d)
        if len(text) > PARSE_LIMIT:
            lines = text.split("\n")
            for word in (spec[0], *spec[1], *spec[2]):
                lines = [line for line in lines if word in line]
            text = "\n".join(lines)
            if len(text) > PARSE_LIMIT:
                return True
        return any(
            _matches(spec, Simple(words[n : n + _RUN_LIMIT], [], words[max(n - 8, 0) : n]))
            for words in word_runs(text)
            for n, word in enumerate(words)
            if spec[0] in word
        )


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word not in ("-", "--")


def _matches(spec: "Spec", command: Simple) -> bool:
    name, subcommands, operands, flags, assignments = spec
    if program(command.words[0]) != name or not set(assignments) <= set(command.assignments):
        return False
    words = command.words[1:]
    at = _after_subcommands(name, subcommands, words)
    if at < 0:
        return False
    remaining = (word.removeprefix("./") or word for word in words[at:])
    if not all(operand in remaining for operand in operands):  # In order.
        return False
    options = words[: words.index("--")] if "--" in words else words
    return all(_has_flag(name, flag, options) for flag in flags)


def _after_subcommands(name: str, subcommands: "list[str]", words: "list[str]") -> int:
    """Where the words go on after the subcommands, or -1 if they have others."""
    at = 0
    for level, wanted in enumerate(subcommands):
        known = name == "git" and level == 0
        may_be_value = False
        for word in words[at:]:
            at += 1
            if word == wanted and not (known and may_be_value):
                break
            if not may_be_value and not word.startswith(("-", "+")):
                return -1
            may_be_value = word in _GIT_VALUES if known else _is_flag(word) and "=" not in word
        else:
            return -1
    return at


def _has_flag(name: str, flag: str, words: "list[str]") -> bool:
    letters = ""
    for before, word in zip(["", *words], words, strict=False):
        if before in _TEXT_VALUES and name in ("git", "gh") and f"{before}={word}" != flag:
            continue  # A message that happens to look like a flag.
        if flag in (word, word.partition("=")[0], f"{before}={word}"):
            return True
        if word.startswith("-") and word[1:].isalpha() and len(word) <= 7:
            letters += word[1:]
    # `-rf` is also `-fr`, `-r -f` and `-rfv`.
    short = len(flag) <= 5 and flag[1:].isalpha() and name not in _NO_CLUSTERS
    return short and set(flag[1:]) <= set(letters)
