"""All that a command line runs, behind wrappers and runners too, and the search for a command."""

from plasticity.runtime.evaluate import worst
from plasticity.runtime.shell import programs
from plasticity.runtime.shell.arguments import Arguments
from plasticity.runtime.shell.matching import is_called, matches
from plasticity.runtime.shell.programs import RUNNERS, SHELLS
from plasticity.runtime.shell.syntax import (
    UNKNOWN,
    Simple,
    TooComplex,
    commands_of,
    joined,
    word_runs,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from plasticity.runtime.evaluate import Case
    from plasticity.runtime.shell.files import Touch
    from plasticity.runtime.shell.wanted import Spec, Wanted

PARSE_LIMIT = 100_000
_RUN_LIMIT = 5000
_ROUGH_WORDS = 200
_SHOWN = 120
_TEMPORARY = ("/tmp/", "/private/tmp/", "/var/folders/", UNKNOWN)
_POWERSHELL = (
    *(("\r", ""), ("\\", "/"), ("`\n", " "), ("`n", "\n"), ('`"', '\\"'), ("`", "")),
    *(("@'\n", "'"), ("\n'@", "'"), ('@"\n', '"'), ('\n"@', '"')),
)
_SCRIPT_RUNNERS = ("pnpm run", "yarn run", "bun run")
# These start a command without an operand that is one.
_OTHER_STARTERS = {*SHELLS, "find", "fd", *_SCRIPT_RUNNERS}


class Run(Arguments):
    """One command that the line runs."""

    position = 0
    """Its place in the line. What a wrapper starts comes straight after the wrapper."""
    scratch = False
    """Whether it is git at work in a throwaway repository that the line itself made."""

    def __init__(self, command: Simple, parent: "Run | None" = None) -> None:
        super().__init__(command.words or [":"])
        self.command, self.parent = command, parent
        self.starters: list[Run] = parent.chain if parent else []
        """What started it, outermost first."""
        self.environment: list[str] = [
            *(parent.environment + parent.assignments if parent else ()),
            *command.exported,
            *command.assignments,
        ]
        self.folder = command.folder
        for folder in self.marked.get("@", ()):
            self.folder = joined(self.folder, folder)

    @property
    def chain(self) -> "list[Run]":
        """Its starters, and then itself. Kept, it would be a cycle, which is slow to free."""
        return [*self.starters, self]

    @property
    def shown(self) -> str:
        """How it starts, for a stop to quote."""
        return " ".join(self.command.typed).replace(UNKNOWN, "").partition("\n")[0][:_SHOWN]

    @property
    def hidden(self) -> bool:
        """Whether the line can succeed though this fails, as before a pipe, `;` or `|| true`."""
        return any(run.command.hidden for run in self.chain)

    def gates(self, later: "Run") -> bool:
        """Whether `later` runs only if this has passed."""
        for depth, (mine, theirs) in enumerate(zip(self.chain, later.chain, strict=False)):
            if mine is not theirs:
                seen = not any(run.command.hidden for run in self.chain[depth + 1 :])
                return seen and bool(theirs.command.after & mine.command.bit)
        return False

    def behind(self, table: "dict[str, str] | tuple[str, ...]") -> bool:
        return bool(self.parent and any(run.known(table) for run in self.starters))

    @property
    def direct(self) -> bool:
        """Whether no runner started it. A wrapper such as `sudo` is none, and `python -m` is."""
        by_option = any(">" in run.marked for run in self.starters)
        return not (by_option or self.behind(RUNNERS) or self.behind(_SCRIPT_RUNNERS))

    @property
    def acts_here(self) -> bool:
        """Whether it does something, and to this machine's files."""
        away = self.parent and self.behind(programs.CONTAINERS + programs.ELSEWHERE)
        return not away and not self.harmless

    def started(self) -> "list[Simple]":
        """The commands that this one starts."""
        if self.harmless or not (self.starts or "$" in self.marked or self.known(_OTHER_STARTERS)):
            return []
        rest = self.words[self.starts :] if self.starts else []
        begins = self.begins()
        scripts, commands = list(self.marked.get("$", ())), [rest] if rest else []
        if begins.endswith("script"):
            scripts, commands = [*scripts, " ".join(rest)], []
        elif begins == "each":
            scripts, commands = scripts + rest, []
        elif self.name in SHELLS and self.has("-c"):
            scripts, commands = rest[:1], []
        elif self.name in SHELLS and (not rest or self.has("-s")):
            scripts, commands = [self.command.stdin or ""], []
        elif self.name in ("find", "fd"):
            commands = _executed(self.words)
        elif (key := self.known(_SCRIPT_RUNNERS)) and (operands := self.after(key)):
            commands = [
                self.words[self.words.index(name) :] for name in operands[:1] if name in self.words
            ]
        found = [command for script in scripts for command in commands_of(script, self.folder)]
        for words in commands:
            found.append(inner := Simple(words))
            inner.folder, inner.stdin = self.folder, self.command.stdin
        for command in found:
            command.hidden |= self.name in programs.DETACHING
        return found


class Line:
    """One call's command line, parsed once however many checks look at it."""

    def __init__(self, text: str, powershell: bool = False, folder: str = "") -> None:
        self.text, self.powershell, self.folder = text, powershell, folder
        self.runs: list[Run] = []
        self.touched: Sequence[Touch] | None = None  # Kept here by `files.touches`.
        self.parsed = len(text) <= PARSE_LIMIT
        """If not, it is only split at separators, with no regard for quotes."""
        if self.parsed:
            try:
                self.runs = runs_of(
                    _powershell(text) if powershell else commands_of(text), 4 * len(text)
                )
            except (ImportError, TooComplex):  # A guard must hold even then.
                self.parsed = False
        self._names = {run.name for run in self.runs}

    def find(self, wanted: "Wanted") -> "list[Run]":
        """The runs of any wanted command, in order. Of `a | b` or `a && b`, the runs of `a`."""
        found: list[Run] = []
        by_name = self.parsed and not self.powershell
        for specs in _naming(wanted, self._names) if by_name else wanted:
            runs = self._runs(specs[-1])
            for at in range(len(specs) - 2, -1, -1):
                later, piped = runs, specs[at + 1].get("piped")
                runs = self._runs(specs[at]) if later else []
                if piped and self.parsed and not self.powershell:
                    runs = [run for run in runs if any(_feeds(run, other) for other in later)]
            found += [run for run in runs if run not in found]
        return sorted(found, key=lambda run: run.position) if found[1:] else found

    def _runs(self, spec: "Spec") -> "list[Run]":
        if not self.parsed or (self.powershell and spec.get("plain")):
            return self._roughly(spec)
        if not self.powershell:
            return [run for run in self.runs if matches(spec, run, self.folder)]
        specs = spec, _folded(spec)
        return [run for run in self.runs if any(matches(one, run, self.folder) for one in specs)]

    def _roughly(self, spec: "Spec") -> "list[Run]":
        """Any word may start the command."""
        rows = self.text.split("\n")
        for need in spec["needs"]:
            lowered, wanted = [*map(str.lower, rows)], map(str.strip, need)
            held = {at for word in wanted for at, row in enumerate(lowered) if word in row}
            rows = [rows[at] for at in sorted(held)]
        text, spec = "\n".join(rows), {**spec, "via": []}
        if self.powershell:
            text, spec = text.lower(), _folded(spec)
        names = [name.strip() for name in spec["needs"][0]] if spec["needs"] else [""]
        for words in word_runs(text):
            for at, word in enumerate(words):
                if any(name in word for name in names):
                    run = Run(Simple(words[at : at + _ROUGH_WORDS], words[max(at - 8, 0) : at]))
                    if matches(spec, run):
                        return [run]
        return []


_NAMING: "dict[int, tuple[Wanted, dict[str, list[int]]]]" = {}  # By the id of what it holds.
_NAMING_LIMIT = 2000


def _naming(wanted: "Wanted", names: "set[str]") -> "Wanted":
    """Those that end in one of these programs. A family lists many, and a line names few."""
    if len(_NAMING) > _NAMING_LIMIT:
        _NAMING.clear()
    places = _NAMING.setdefault(id(wanted), (wanted, {}))[1]
    found: set[int] = set()
    for name in names:
        if name not in places:
            places[name] = [at for at, specs in enumerate(wanted) if is_called(specs[-1], name)]
        found.update(places[name])
    return [*map(wanted.__getitem__, sorted(found))]


_LATEST: "dict[tuple[str, bool, str], Line]" = {}  # A call is judged before it runs, and after.


def line_of(case: "Case") -> Line:
    action = case.action
    key = action.command, action.shell == "powershell", action.cwd or action.folder
    if (line := _LATEST.get(key)) is None:
        _LATEST.clear()
        line = _LATEST[key] = Line(*key)
    return line


def judge_runs(wanted: "Wanted", case: "Case", judge: "Callable[[Run, Line], str]") -> str:
    """The worst of the verdicts on each run of a wanted command."""
    line = line_of(case)
    if not line.parsed:
        return case.unable("the command was too long or too deeply nested to read")
    verdicts = {judge(run, line) for run in line.find(wanted)}
    return worst(verdicts)


def runs_of(commands: "list[Simple]", budget: int = 0) -> "list[Run]":
    """Each command, followed by those that it starts."""
    found: list[Run] = []
    pending: list[tuple[Simple, Run | None]] = [(command, None) for command in reversed(commands)]
    budget += 10_000
    written: dict[str, str] = {}  # The files whose text the line has spelled out so far.
    scratch = False
    while pending:
        run = Run(*pending.pop())
        run.position = len(found)
        found.append(run)
        if run.name == "git" and f"{run.folder}/".startswith(_TEMPORARY):
            run.scratch = scratch = scratch or "git init" in run.commands
        inner = run.started() or (_script_run_by(run, written) if written else [])
        for operator, path in run.command.redirects:
            if operator == ">":
                written[joined(run.command.folder, path)] = run.command.output or ""
        for command in reversed(inner):
            pending.append((command, run))
            budget -= sum(map(len, command.words)) + len(command.words)
        if len(found) > _RUN_LIMIT or budget < 0:
            raise TooComplex
    return found


def _folded(spec: "Spec") -> "Spec":
    return spec | spec.get("folded", spec)


def _script_run_by(run: Run, written: "dict[str, str]") -> "list[Simple]":
    """The commands of a shell script that the same line has written."""
    text = written.pop(joined(run.folder, run.words[0]), "")
    if run.parent and run.parent.name in programs.INTERPRETERS:
        is_shell = run.parent.name in (*SHELLS, "source")
    else:
        is_shell = not text.startswith("#!") or "sh" in text.partition("\n")[0]
    return commands_of(text, run.folder) if text and is_shell else []


def _feeds(run: Run, later: Run) -> bool:
    """Whether `later` takes in what `run` prints: by a pipe, or as a script by substitution."""
    mine = [link.command for link in run.chain]
    for link in later.chain:
        if link.name in (*SHELLS, "source", "eval") and any(c.outer is link.command for c in mine):
            return True
        source = link.command.source
        while source:
            if source in mine:
                return True
            source = source.source
    return False


def _powershell(text: str) -> "list[Simple]":
    """Everyday PowerShell reads as bash does, once its own quoting is put into bash's."""
    for own, plain in _POWERSHELL:
        text = text.replace(own, plain)
    commands = commands_of(text)
    for command in commands:
        if command.words and "-" in command.words[0] and "/" not in command.words[0]:  # A cmdlet.
            name, *rest = command.words
            command.words = [name.lower(), *[w.lower() if w[:1] == "-" else w for w in rest]]
    return commands


def _executed(words: "list[str]") -> "list[list[str]]":
    """The commands of `find -exec` and `fd -x`."""
    found: list[list[str]] = []
    inside = False
    for word in words:
        if inside and word not in (";", "+"):
            found[-1].append(word.replace("{}", UNKNOWN + "{}"))
        elif inside := word in ("-exec", "-execdir", "-ok", "-x", "-X", "--exec", "--exec-batch"):
            found.append([])
    return [command for command in found if command]
