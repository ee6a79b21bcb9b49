"""The files that a command line reads, changes and deletes, as far as the line itself says."""

from plasticity.runtime.evaluate import searchable
from plasticity.runtime.shell.options import OPTIONS
from plasticity.runtime.shell.programs import ALIASES, FILES, SCRIPTING, VARIANTS
from plasticity.runtime.shell.syntax import UNKNOWN, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from plasticity.runtime.shell.line import Line, Run

READ, EDIT, WRITE, DELETE = "read", "edit", "write", "delete"

_REDIRECTS = {"<": READ, ">": WRITE, ">>": "append", "2>": WRITE, "2>>": "append"}
_NAMES_ONLY = ("--files", "--stat", "--name-only", "--name-status", "--numstat", "--quiet")
_WRITING = {
    *[key for key, does in FILES.items() if does.lstrip("- ") != READ],
    *[key for key, options in OPTIONS.items() if "^" in options],
    *("dd", "-delete"),
}
_WRITERS = {  # The last word of each, in any spelling.
    key.rpartition(" ")[2]
    for key in (*_WRITING, *[a for a, usual in (ALIASES | VARIANTS).items() if usual in _WRITING])
}

_NAME = r"""\(\s*['"]([^'"\n]+)['"]\s*"""
_OPENED = (
    rf"""\bopen{_NAME}(?:\)|,\s*['"]r|,\s*encoding)|\bPath{_NAME}\)\.read_|"""
    rf"\b(?:readFileSync|readFile|File\.read|file_get_contents){_NAME}[,)]"
)


class Touch:
    """WRITE makes the file or overwrites it. A path may be a folder, or hold a glob or UNKNOWN."""

    text: "str | None" = None
    """What is written, if the line spells that out."""
    source = ""
    """The file that is copied or moved here. If `path` is a folder, it goes into that."""

    def __init__(self, verb: str, path: str, run: "Run") -> None:
        self.appends, self.is_folder = verb == "append", verb == "make" or path.endswith("/")
        self.verb = WRITE if verb in ("append", "make") else verb
        self.path = joined(run.folder, path) or "."  # From where the line starts.
        self.run = run


def may_change(text: str) -> bool:
    """If not, `touches` finds nothing but reads in this command line. It parses nothing."""
    # A quote may be inside a word, or be all that parts a flag from its script: `-c'rm a'`.
    parted = text.replace("'", " ").replace('"', " ")
    line = searchable(text if parted == text else f"{text} {parted}").casefold()
    # A name may be put together by the shell, or be escaped.
    return ">" in line or "$" in text or "{" in text or not _WRITERS.isdisjoint(line.split())


def touches(line: "Line") -> "Sequence[Touch]":
    """In the order of the line."""
    if line.touched is not None:
        return line.touched
    found: list[Touch] = []
    for run in line.runs:
        if run.acts_here:
            found += _by_operands(run)
            found += [Touch(WRITE, path, run) for path in run.marked.get("^", ()) if path != "-"]
        for operator, path in run.command.redirects if run.acts_here or not run.parent else ():
            if operator in _REDIRECTS:
                found.append(touch := Touch(_REDIRECTS[operator], path, run))
                touch.path = joined(
                    run.command.folder, path
                )  # The shell opens it, before any `-C`.
                if operator[0] == ">":
                    touch.text = _known(run.command.output)
    line.touched = found
    return found


def _by_operands(run: "Run") -> "Iterator[Touch]":
    if run.name == "dd":
        for name, _, path in (operand.partition("=") for operand in run.operands):
            if name in ("if", "of"):
                yield Touch(READ if name == "if" else WRITE, path, run)
    elif run.name == "find" and run.has("-delete"):
        yield from (Touch(DELETE, path, run) for path in _found_by(run))
    elif run.name in SCRIPTING:
        script = "\n".join(
            [*run.marked.get("<", ()), "" if run.starts else run.command.stdin or ""]
        )
        if any(word in script for word in ("open(", "read", "_contents(")):
            import re

            yield from (Touch(READ, "".join(path), run) for path in re.findall(_OPENED, script))
    elif key := run.known(FILES):
        usual, _, other = FILES[key].partition("; if ")
        flag, _, changed = other.partition(": ")
        verbs = (changed if run.has(flag) else usual).split()
        # BSD's `sed -i ''` has an empty operand.
        paths = [path for operand in run.after(key) if operand for path in _meant(operand, run)]
        if "<" in run.marked:
            verbs = verbs[-1:]
        if run.parent and run.parent.name == "xargs" and not run.parent.has("-I"):
            paths += _meant(f"{UNKNOWN}{{}}", run)
        if verbs[0] in ("copy", "move", "link"):
            yield from _transfers(verbs[0], paths, run)
            return
        for at, path in enumerate(paths):
            verb = verbs[min(at, len(verbs) - 1)]
            if verb == "-" or path == "-" or (verb == READ and run.has(*_NAMES_ONLY)):
                continue
            touch = Touch(verb, path.rpartition(":")[2] if key == "git show" else path, run)
            if run.name == "tee":
                touch.text = _known(run.command.stdin)
            yield touch


def _transfers(verb: str, paths: "list[str]", run: "Run") -> "Iterator[Touch]":
    paths = paths + [f"{folder}/" for folder in run.values("--target-directory")]
    *sources, target = paths or [""]
    for source in sources:
        if verb == "move":
            yield Touch(DELETE, source, run)
        if ":" not in target[2:]:  # That is another machine's.
            touch = Touch(WRITE, target, run)
            touch.source = joined(run.folder, source)
            touch.is_folder |= len(sources) > 1
            yield touch


def _meant(operand: str, run: "Run") -> "list[str]":
    """`{}` is whatever `find` finds."""
    if operand.lstrip(UNKNOWN) != "{}" or not run.parent:
        return [operand]
    finder, source = run.parent, run.parent.command.source
    if source and source.words[:1] == ["find"]:
        finder = type(run)(source)
    return _found_by(finder) if finder.name == "find" else [f"{UNKNOWN}{{}}"]


def _found_by(find: "Run") -> "list[str]":
    """Globs for what `find` looks for. With a condition that is not a name, they are unknown."""
    first = next((n for n, word in enumerate(find.words) if word[:1] in "-(!"), len(find.words))
    names = find.values("-name", "-iname")
    if not names or "!" in find.words or find.has("-not", "-prune", "-path", "-maxdepth"):
        names = [f"{UNKNOWN}*"]
    return [f"{top}/**/{name}" for top in find.words[1:first] or ["."] for name in names]


def _known(text: "str | None") -> "str | None":
    return None if text is None or UNKNOWN in text else text
