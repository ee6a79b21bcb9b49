"""One command's words, read as its program reads them."""

from plasticity.runtime.shell import programs
from plasticity.runtime.shell.options import (
    EVERYWHERE,
    NO_CLUSTERS,
    OPTIONS,
    OWN_OPTIONS_ONLY,
    SHORT_FOR,
)
from plasticity.runtime.shell.programs import ALIASES, FILES, RUNNERS, VARIANTS, WRAPPERS

_MARKS = "=?@$><^!"
_DEPTH = 4  # Of subcommands.
_STARTERS = {*WRAPPERS, *RUNNERS}
_options: "dict[str, dict[str, tuple[str, str]]]" = {}


def program(word: str) -> str:
    """The program's name, without its folder, its Windows ending and its version."""
    name = word.replace("\\", "/").rpartition("/")[2]
    if "." not in name and "@" not in name:
        return name
    for ending in (".exe", ".cmd", ".bat"):
        name = name.removesuffix(ending)
    if name.startswith(("python3.", "pip3.", "python2.")):
        return name.partition(".")[0]
    return name.partition("@")[0] or name


def options_of(command: str) -> "dict[str, tuple[str, str]]":
    """By each spelling, an option's name and its mark, which is a space if it has none."""
    if command not in _options:
        found = _options[command] = {}
        for option in (OPTIONS[command] if command else EVERYWHERE).split():
            spellings = option.rstrip(_MARKS).split("|")
            found.update(
                dict.fromkeys(
                    spellings, (spellings[-1], option[-1] if option[-1] in _MARKS else " ")
                )
            )
    return _options[command]


def is_flag(word: str) -> bool:
    return (
        word.startswith("-") and word not in ("-", "--") and " " not in word.partition("=")[0][:3]
    )


class Arguments:
    """Every name is the usual one: `npm i -D` has the operand `install` and `--save-dev`."""

    def __init__(self, words: "list[str]") -> None:
        self.words = words
        self.spelled = program(words[0])
        command = VARIANTS.get(self.spelled) or ALIASES.get(self.spelled, self.spelled)
        self.name, *self.operands = command.split(" ")
        self.commands: list[str] = []  # `git`, `git stash`, `git stash push`: the tables' keys.
        self.flags: list[tuple[str, str]] = []  # Each with its value, if it has one.
        self.spellings: list[tuple[str, str]] = []  # The same, as they were typed.
        self.marked: dict[str, list[str]] = {}  # By mark, the values of such options.
        self.unsure: set[int] = set()  # The operands that may be an unknown option's value.
        self.assignments: list[str] = []  # For the command that it starts.
        self.starts = 0  # Where the words of that command begin.
        self._options = options_of("")
        self._enter(self.name)
        self._enter(command)
        self._read()

    @property
    def harmless(self) -> "list[str]":
        """The flags with which it only tells what it is, or what it would do."""
        if len(self.words) == 2 and (
            self.words[1] in ("--version", "-V", "-version")
            or (self.words[1] in ("-v", "version", "help") and self.name in programs.SHORT_VERSION)
        ):
            return self.words[1:]
        return self.marked.get("!", [])

    def is_idle(self, command: str) -> bool:
        """Whether it is a form of `command` that does nothing, as `git stash list` is."""
        forms = programs.IDLE_FORMS.get(command, "").split()
        operands, flags = self.after(command), [flag for flag, _ in self.flags]
        if not forms or any(f"!{flag}" in forms for flag in flags):
            return False
        few = forms[0].isdigit() and len(operands) <= int(forms[0])
        return few or any(word in forms for word in (*operands[:1], *flags) if not word.isdigit())

    def known(self, table: "dict[str, str] | set[str] | tuple[str, ...]") -> str:
        """The most exact key for this command in the table, or nothing."""
        for command in reversed(self.commands):
            if command in table:
                return command
        return ""

    def after(self, command: str) -> "list[str]":
        """The operands that follow the subcommands."""
        rest = list(self.operands)
        for subcommand in command.split(" ")[1:]:
            rest = rest[rest.index(subcommand) + 1 :] if subcommand in rest else rest
        return rest

    def has(self, *names: str) -> bool:
        return not dict(self.flags).keys().isdisjoint(names)

    def values(self, *names: str) -> "list[str]":
        return [value for flag, value in self.flags if flag in names]

    def _enter(self, command: str) -> None:
        if command in self.commands:
            return
        if self.commands and self.commands[-1] in OWN_OPTIONS_ONLY:
            self._options = options_of("")
        self.commands.append(command)
        if command in OPTIONS:
            self._options = self._options | options_of(command)

    def _read(self) -> None:
        words, at, ended, unsure = self.words, 1, False, False
        while at < len(words) and not self.starts:
            word = words[at]
            at += 1
            if word == "--" and not ended:
                self.flags.append((word, ""))
                ended, unsure = self.name not in programs.PASS_FLAGS_ON, False
                if self.begins() == "--":
                    self.starts = at
            elif is_flag(word) and not ended:
                at, unsure = self._flag(word, at)
            elif not (word[:1] == "+" and self.name == "cargo"):  # A toolchain.
                self._operand(word, at - 1, unsure)
                unsure = False
        self.operands += words[self.starts :] if self.starts else []
        if (implied := programs.BARE.get(self.commands[-1])) and not self.harmless:
            self.operands.append(implied)
        if "git push" in self.commands:
            refs = {ref[:1] for ref in self.operands}
            self.flags += [
                (f, "") for mark, f in (("+", "--force"), (":", "--delete")) if mark in refs
            ]

    def begins(self) -> str:
        """Where the command that it starts begins, as `WRAPPERS` says, or nothing."""
        if _STARTERS.isdisjoint(self.commands):
            return ""
        key = self.known(WRAPPERS) or self.known(RUNNERS)
        return WRAPPERS.get(key) or RUNNERS.get(key, "")

    def _operand(self, word: str, at: int, unsure: bool) -> None:
        current = self.commands[-1]
        longer = ALIASES.get(typed := f"{current} {word}", typed)
        listed = longer in OPTIONS or longer in _STARTERS or longer in FILES
        if not listed and self._starts_here(word):
            if "=" in word and self.name in ("env", "sudo", "cross-env", "time"):
                self.assignments.append(word)
            else:
                self.starts = at
            return
        own = programs.OWN_SUBCOMMANDS.get(current)
        if current.startswith("yarn workspace "):  # What follows the package is yarn's again.
            self.flags.append(("--workspace", self.operands.pop()))
            del self.operands[:], self.commands[1:]
            self._operand(word, at, False)
        elif longer != typed:
            self.operands, self.unsure = longer.split(" ")[1:], set()
            for depth in range(2, len(self.operands) + 2):
                self._enter(" ".join(longer.split(" ")[:depth]))
        elif own and word not in own.split():
            self.operands.append("run")
            self._enter(f"{current} run")
            self._operand(word, at, False)
        else:
            if unsure and not listed and not own:
                self.unsure.add(len(self.operands))
            elif len(self.commands) <= _DEPTH:
                self._enter(longer)
            self.operands.append(word)

    def _starts_here(self, word: str) -> bool:
        if self.name in programs.INTERPRETERS:
            return "<" not in self.marked and word != "-"
        if not (begins := self.begins()) or begins == "--":
            return False
        skipped = int(begins[0]) if begins[0].isdigit() else 0
        return len(self.after(self.known(WRAPPERS) or self.known(RUNNERS))) >= skipped

    def _flag(self, word: str, at: int) -> "tuple[int, bool]":
        """Where the words go on, and whether the next may be this flag's value."""
        spelling, equals, value = word.partition("=")
        if word[1] != "-" and spelling not in self._options and self.name not in NO_CLUSTERS:
            letters = word[1:]
            if len(spelling) > 2 and word[:2] not in self._options:
                self.flags.append((spelling, value))  # It may be one option, and not a cluster.
                if len(letters) > 6 and letters.isalpha():
                    return at, True
            while True:
                spelling, letters = f"-{letters[0]}", letters[1:]
                mark = self._options.get(spelling, ("", ""))[1]
                if not letters[:1].isalpha() or (mark and mark in _MARKS[:-1]):
                    break
                self._note(spelling, "")
            equals, value = letters[:1], letters.removeprefix("=")
        mark = self._options.get(spelling, ("", ""))[1]
        if mark and mark in "=@$><^" and not equals and at < len(self.words):
            value, at = self.words[at], at + 1
        elif not mark and self.name != "git" and not self.begins():
            if not equals:
                following = self.words[at] if at < len(self.words) else "-"
                self._note(spelling, "" if following.startswith("-") else following)
                return at, True
            self.unsure.add(len(self.operands))
            self.operands.append(value)
        self._note(spelling, value)
        if mark == ">":
            self.starts = at - 1
            self.words = [*self.words[: at - 1], value, *self.words[at:]]
        return at, False

    def _note(self, spelling: str, value: str) -> None:
        name, mark = self._options.get(spelling, (spelling, ""))
        short_for = SHORT_FOR.get(f"{' '.join(self.commands[1:2])} {spelling}", name)
        self.flags += [(flag, value) for flag in short_for.split()]
        self.spellings.append((spelling, value))
        if mark == "!":
            if value not in ("none", "false"):
                self.marked.setdefault(mark, []).append(name)
        elif mark and mark in _MARKS:
            self.marked.setdefault(mark, []).append(value)
