"""What the checks make of an action. The hook, every replay and a check's examples ask here.

Each check has words without which it cannot apply. Those are looked for first, so an action that
is near no check loads no kind's module, no shell parser and no regex engine.
"""

from plasticity.runtime.action import BEFORE, CHANGE, COMMAND, PROMPT, READ, REPLY
from plasticity.runtime.startup import dumps, getenv

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence
    from typing import Any, Protocol

    from plasticity.runtime.action import Action
    from plasticity.runtime.checks import Needs
    from plasticity.runtime.facts import Facts
    from plasticity.runtime.snapshot import Snapshot

    class Notes(Protocol):
        def get(self, number: int, /) -> "Sequence[tuple[str, bool]] | None":
            """A rule's notes, each with whether the agent that asks answers for it."""

    Entry = tuple[Needs, int, int]  # Needs, where its test is kept, and its rule's number.

KEPT, BROKEN, NO_CHANCE, CANNOT_TELL = VERDICTS = "kept", "broken", "no chance", "cannot tell"

MARK = "|"  # Starts a note that all of a rule's checks are given.

# The fields that only one kind of action has.
_KIND_WITH = {"command": COMMAND, "changed": CHANGE, "added": CHANGE, PROMPT: PROMPT, REPLY: REPLY}
_LONG = 200_000  # Past this, one pass for all words is quicker than one for each.
SEARCH_LIMIT = 1_000_000  # The characters of the longest input that a pattern reads whole.
_WINDOW = 50_000
_LOADED: "dict[str, Any]" = {}
_WORD_ENDS = bytes.maketrans(b";|&(){}`$=@/,\n\r\t", b" " * 16)


class Verdicts(dict[str, list[int]]):
    """By verdict, the numbers of the rules that had a chance, best first. Each has one verdict.

    Any other key is a note, which the caller keeps and hands back for later actions.
    """

    def __init__(self) -> None:
        self.details: dict[int, tuple[str, str]] = {}
        """By a broken rule's number: the place, and what to do instead."""
        self.faults: dict[int, str] = {}
        """By a rule's number, why a check of it could not do its job. The owner is to be told."""
        self.late: list[int] = []
        """The rules that a command's changes broke, which was seen only after it had run."""

    def add_late(self, other: "Verdicts") -> None:
        """Take in the verdicts on one of a command's changes."""
        self.late += other.get(BROKEN, ())
        self.details, self.faults = other.details | self.details, other.faults | self.faults
        self.settle(
            {verdict: {*self.pop(verdict, ()), *other.get(verdict, ())} for verdict in VERDICTS}
        )

    def settle(self, seen: "dict[str, set[int]]") -> None:
        """Give each rule the worst of its checks' verdicts."""
        settled: set[int] = set()
        for verdict in (BROKEN, CANNOT_TELL, KEPT):
            if verdict in seen and (numbers := seen[verdict] - settled):
                self[verdict] = sorted(numbers)
                settled |= numbers


def worst(verdicts: "Collection[str]") -> str:
    return next((found for found in (BROKEN, CANNOT_TELL, KEPT) if found in verdicts), NO_CHANCE)


def evaluate(
    index: "Snapshot | dict[str, Any]",
    moment: str,
    action: "Action",
    notes: "Notes | None" = None,
    facts: "Callable[[], Facts] | None" = None,
) -> Verdicts:
    """`facts` is called only if a check needs them. Without it, they are all unknown."""
    case = Case(moment, action, {} if notes is None else notes, facts)
    seen: dict[str, set[int]] = {}
    for field in index.get(f"call:{moment}") or ():
        if field == "notes":
            near = [
                entry
                for entry in index.get(f"call:{moment}:notes") or ()
                if case.notes.get(entry[2])
            ]
        elif _KIND_WITH.get(field, action.kind) == action.kind and (text := case.text(field)):
            entries = index.get(f"call:{moment}:{field}") or []
            near = entries.near(text) if type(entries) is Sieve else _near(entries, text)
        else:
            continue
        for _, slot, number in near:
            seen.setdefault(case.judged(number, index.get(f"test:{slot}")), set()).add(number)
    if action.is_only_reader and moment == BEFORE:
        for number, verdict in _as_reads(index, case):
            seen.setdefault(verdict, set()).add(number)
    if seen:
        case.found.settle(seen)
    return case.found


def _as_reads(index: "Snapshot | dict[str, Any]", case: "Case") -> "list[tuple[int, str]]":
    """What the `path` and `pattern` triggers make of each file that a command reads."""
    action = case.action
    entries = [*(index.get(f"call:{BEFORE}:path") or ()), *(index.get(f"call:{BEFORE}:tool") or ())]
    near = _near(entries, f"read file_path {action.cwd}/{action.text}")
    tests: list[tuple[int, Any]] = [(number, index.get(f"test:{slot}")) for _, slot, number in near]
    if not (tests := [(number, test) for number, test in tests if "triggers." in test[0]]):
        return []
    from plasticity.runtime.checks.touches import by_command
    from plasticity.runtime.wire.translated import reading

    paths = [case.absolute(path) for verb, path in by_command(case) if verb == READ]
    cases = [Case(BEFORE, reading(path, action.folder), case.notes) for path in paths]
    return [(number, read.judged(number, test)) for read in cases for number, test in tests]


class Case:
    """All that a check may know: the action, the session's notes, and the facts around it."""

    number = 0
    """The rule that is being judged."""
    tools: "Sequence[str]" = ()
    """The tools that its trigger is narrowed to."""
    _key = ""

    def __init__(
        self,
        moment: str,
        action: "Action",
        notes: "Notes",
        facts: "Callable[[], Facts] | None" = None,
    ) -> None:
        self.moment, self.action, self.notes, self._facts = moment, action, notes, facts
        self.found = Verdicts()
        self.cache: dict[str, Any] = {}  # For work that several checks share, such as a parse.

    def judged(self, number: int, entry: "Any") -> str:
        """One test's verdict. A check that fails lets the call through, and the rest still run."""
        self.number, (module, test, self.tools, self._key) = number, entry
        if self.tools:
            names = self.action.tool.lower(), self.action.native.lower()
            if not any(_is_named(tool, name) for tool in names for name in self.tools):
                return NO_CHANCE
        try:
            if module not in _LOADED:
                from plasticity.runtime.checks import load

                _LOADED[module] = load(module)
            return str(_LOADED[module].judge(test, self))
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A native parser's panic is no `Exception`.
            return self.unable(f"it failed with {type(error).__name__}")

    def broken(self, place: str = "", instead: str = "") -> str:
        """BROKEN, with where it is, such as `a.py:3: print(x)`, and a sentence on what to do."""
        self.found.details.setdefault(self.number, (place, instead))
        return BROKEN

    def unable(self, reason: str) -> str:
        """CANNOT_TELL, for a reason that the owner is told once: "the file is over 1 MB"."""
        self.found.faults.setdefault(self.number, reason)
        return CANNOT_TELL

    def note(self, word: str) -> None:
        """Keep a word for this check's later verdicts. It must hold no text from the session."""
        numbers = self.found.setdefault(self._key + word, [])
        if self.number not in numbers:
            numbers.append(self.number)

    @property
    def noted(self) -> "list[tuple[str, bool]]":
        """This check's notes, oldest first, each with whether the asking agent answers for it."""
        key, notes = self._key, self.notes.get(self.number) or ()
        return [
            (word.removeprefix(key), own) for word, own in notes if word.startswith((key, MARK))
        ]

    @property
    def facts(self) -> "Facts":
        if "facts" not in self.cache:
            self.cache["facts"] = (self._facts or _unknown_facts)()
        found: Facts = self.cache["facts"]
        return found

    def text(self, field: str) -> str:
        """What a prefilter searches. A part is tried only on an action that has such a text.

        `command` is a command line, made `searchable`; `path`, the file that a call names;
        `changed`, the same for a change only; `added` and `removed`, a change's new and old text;
        `tool`, a call's name and input; `output`, a result; `prompt` and `reply`, what was said;
        `any`, the action's kind. A part of `notes` has no prefilter, and is tried if its rule has
        notes.
        """
        action = self.action
        if field == "command":
            below = action.cwd.removeprefix(action.folder)
            return action.command and searchable(f"{below} {action.command}")
        if field in ("path", "changed"):
            path = action.path and self.absolute(action.path)
            return path and f"{path}\n{_from_home(path)}"
        if field == "added":
            return "\n".join(self._new_lines()) or action.after or ""
        if field == "removed":
            return "\n".join([old for old, _ in action.fragments])
        if field == "tool":
            return (
                action.tool and f"{action.native} {self.call[0]}\n{within_limit(self.call[1], [])}"
            )
        if field == "output":
            return action.output if action.failed or action.command else ""
        if field in (PROMPT, REPLY):
            return action.text
        return action.kind if field == "any" else ""

    def _new_lines(self) -> "list[str]":
        """Each piece of an edit with the rest of its lines, as it may complete a match there."""
        pieces, found = self.action.fragments, []
        stored = self.facts.text(self.absolute(self.action.path)) or "" if pieces else ""
        for old, new in pieces:
            head, there, tail = stored.partition(old) if old else ("", "", "")
            found.append(head[head.rfind("\n") + 1 :] * bool(there) + new + tail.partition("\n")[0])
        return found

    def absolute(self, path: str, folder: str = "") -> str:
        """The whole path, with `/` and without `..`. `folder` is the action's unless given."""
        path = path[:_WINDOW].replace("\\", "/")
        if path[:1] == "/" and path[-1] != "/" and "/." not in path and "//" not in path:
            return path
        if path == "~" or path.startswith("~/"):
            path = _home() + path[1:]
        elif not path.startswith("/") and path[1:2] != ":":
            path = (folder or self.action.folder).replace("\\", "/").rstrip("/") + "/" + path
        parts: list[str] = []
        for part in path.split("/"):
            if part == ".." and len(parts) > 1:
                parts.pop()
            elif part != "." and (part or not parts):
                parts.append(part)
        return "/".join(parts)

    def relative(self, path: str) -> str:
        """The path from its repository's root, else from the session's folder.

        A file that is in neither keeps a path that starts with `~/` or is absolute.
        """
        if (key := f"relative {path}") not in self.cache:  # Each check asks, for each of its globs.
            path = self.absolute(path)
            roots = (self.facts.root(path), self.absolute("."))
            root = next((root for root in roots if root and f"{path}/".startswith(f"{root}/")), "")
            self.cache[key] = path[len(root) + 1 :] if root else _from_home(path)
        return str(self.cache[key])

    def matches(self, pattern: str, path: str) -> bool:
        """Whether the file is among the globs that `globs.any_of` made `pattern` from."""
        if not pattern:
            return False
        from plasticity.runtime.regex import search

        # `~/.ssh/**` holds even where the home folder is itself the session's folder.
        return search(pattern, self.relative(path)) or (
            "~" in pattern and search(pattern, _from_home(self.absolute(path)))
        )

    @property
    def names(self) -> "Sequence[str]":
        """The action's path: whole, and from the session's folder, its repository and `~`."""
        if "names" not in self.cache:
            from plasticity.runtime.checkouts import root_of

            path = self.absolute(self.action.path)
            top = "/".join(path.replace("\0", "").split("/")[:-1][:40])
            roots = [root for root in (self.absolute("."), root_of(top)) if root]
            below = [path[len(root) + 1 :] for root in roots if path.startswith(f"{root}/")]
            self.cache["names"] = [path, _from_home(path), *below]
        return tuple(self.cache["names"])

    @property
    def call(self) -> "Sequence[str]":
        """The tool's name before its input's values, and before its input as JSON."""
        if "call" not in self.cache:
            tool, given = self.action.tool, self.action.input
            values, native = " ".join(_strings(given)), self.action.native
            self.cache["call"] = [f"{tool} {values}", f"{tool} {dumps(given)}"]
            self.cache["call"] += [f"{native} {values}"] if native not in ("", tool) else []
        return tuple(self.cache["call"])


def _unknown_facts() -> "Facts":
    from plasticity.runtime.facts import Facts

    return Facts()


def is_outside(name: str) -> bool:
    """Whether a glob, or a name from `Case.relative`, is of a place outside the project."""
    return name.startswith(("/", "~")) or name[1:2] == ":"


def searchable(line: str) -> str:
    """A command line without quotes and with a space around each word, so ` rm ` is not `form`."""
    line = line.replace(">&", " &").replace(">/dev/", " /dev/")  # These write no file.
    data = line.encode("utf-8", "surrogatepass")  # Bytes translate many times as fast.
    line = data.translate(_WORD_ENDS, b"\"'").decode("utf-8", "surrogatepass")
    line = line.replace("<", " < ").replace(">", " > ")
    if "\\" in line:  # It may be an escape, a new line or part of a path.
        line = " ".join([line.replace("\\", ""), line.replace("\\n", " "), line.replace("\\", " ")])
    return f" {line} ".replace(".exe ", " ").replace(".cmd ", " ").replace(".bat ", " ")


def searchable_piece(text: str) -> str:
    """The longest piece that `searchable` leaves in every line that holds `text`, or nothing."""
    return max(searchable(text.replace(">", " ")).casefold().split(), key=len, default="")


class Sieve(list["Entry"]):
    """Entries whose words are looked for in one pass: for a long text, or for many texts."""

    def __init__(self, entries: "Sequence[Entry]") -> None:
        from plasticity.runtime.regex import WordFinder

        super().__init__(entries)
        self._finder = WordFinder(w for needs, _, _ in entries for words in needs for w in words)
        self._known: dict[frozenset[str], list[Entry]] = {}

    def near(self, text: str) -> "list[Entry]":
        held = frozenset(self._finder.find(text.casefold()))
        if held not in self._known:
            self._known[held] = [entry for entry in self if not any(map(held.isdisjoint, entry[0]))]
        return self._known[held]


def _near(entries: "list[Entry]", text: str) -> "list[Entry]":
    """The entries whose words are all in `text`."""
    if len(text) > _LONG and len(entries) > 4:
        return Sieve(entries).near(text)
    held, found = text.casefold(), []
    for entry in entries:
        for words in entry[0]:
            for word in words:
                if word in held:
                    break
            else:
                break
        else:
            found.append(entry)
    return found


def _from_home(path: str) -> str:
    """`path` is absolute."""
    home = _home()
    return f"~{path[len(home) :]}" if home and path.startswith(f"{home}/") else path


def _home() -> str:
    return (getenv("HOME") or getenv("USERPROFILE")).replace("\\", "/").rstrip("/")


def _is_named(tool: str, name: str) -> bool:
    return tool.startswith(name[:-1]) if name.endswith("*") else tool == name


def _strings(value: object) -> "list[str]":
    """In order, and without recursion, as a call's input may be nested to any depth."""
    found, waiting = [], [value]
    while waiting:
        if isinstance(item := waiting.pop(), str):
            found.append(item)
        elif isinstance(item, (dict, list)):
            waiting += reversed(item.values() if isinstance(item, dict) else item)
    return found


def within_limit(text: str, needs: "Needs") -> str:
    """Of a long text: its start, its end, and where the pattern's most telling word first is."""
    if len(text) <= SEARCH_LIMIT:
        return text
    folded = text.lower()
    at = max([folded.find(word) for word in needs[0]]) if needs else 0
    middle = text[max(at - _WINDOW // 2, 0) : at + _WINDOW // 2]
    return f"{text[:_WINDOW]}\n{middle}\n{text[-_WINDOW:]}"
