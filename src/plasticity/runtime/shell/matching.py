"""Whether one run is the command that a check names."""

from plasticity.runtime.shell import programs
from plasticity.runtime.shell.programs import WRAPPERS
from plasticity.runtime.shell.syntax import joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from plasticity.runtime.shell.line import Run
    from plasticity.runtime.shell.wanted import Spec

_LIST_LIMIT = 120  # A longer value is a text, such as a message.
_VERSION = str.maketrans("=<>~[", "@@@@@")


def matches(spec: "Spec", run: "Run", root: str = "") -> bool:
    if not (is_called(spec, run.name) and _has_operands(spec, run)):
        return False
    fits = like if spec.get("globs") else str.__eq__
    if spec.get("spelled", run.spelled) != run.spelled:
        return False
    if place := spec.get("place"):
        path = joined(run.command.folder, run.words[0]).removeprefix(f"{root}/")
        by_path = "/" in run.words[0] or (run.parent and run.parent.name in programs.INTERPRETERS)
        if "*" not in place:  # The name has been compared, and may be a variant.
            path = path[: path.rfind("/") + 1] + place.rpartition("/")[2]
        relative = not path.startswith(("/", "~"))
        if not by_path or not (like(place, path) or (relative and like(f"*/{place}", path))):
            return False
    flags = spec.get("flags", [])
    asked = [flag for flag, _ in flags] + spec.get("subcommands", [])
    if any(flag not in asked for flag in run.harmless):
        return False
    if not spec.get("plain") and (
        run.scratch or (not flags and run.is_idle(" ".join([run.name, *asked])))
    ):
        return False
    via = spec.get("via", [])
    if not all(any(_is_way(outer, parent) for parent in run.starters) for outer in via):
        return False
    if not via and not spec.get("loose") and run.behind(programs.ELSEWHERE):
        return False
    return all(
        any(like(one, given) for given in run.environment) for one in spec.get("environment", ())
    ) and all(
        any(
            flag == name and (not value or any(fits(value, one) for one in _values(given)))
            for name, given in run.flags + run.spellings
        )
        for flag, value in flags
    )


def is_called(spec: "Spec", name: str) -> bool:
    names = spec["names"]
    return name in names or bool(spec.get("globs") and any(like(glob, name) for glob in names))


def _is_way(outer: "Spec", parent: "Run") -> bool:
    """A wrapper named alone is not one of its modes: `rtk make` is not `rtk proxy make`."""
    in_a_mode = " " in parent.known(WRAPPERS) and not outer.get("subcommands")
    return not in_a_mode and matches(outer, parent)


def _values(given: str) -> "list[str]":
    """An option's value may be a list, as in `-tags=a,b`."""
    return [given, *given.replace(",", " ").split()] if len(given) < _LIST_LIMIT else [given]


def _has_operands(spec: "Spec", run: "Run") -> bool:
    fits, at = like if spec.get("globs") else str.__eq__, 0
    for wanted in spec.get("subcommands", ()):
        while at in run.unsure and not fits(wanted, run.operands[at]):
            at += 1
        if at >= len(run.operands) or not fits(wanted, run.operands[at]):
            return False
        at += 1
    if not (operands := spec.get("operands")):
        return True
    rest = run.operands[at:]
    if operands == ["*"] and spec.get("globs") and run.known(programs.LISTS):  # Any package.
        values = [word.partition("=")[2] for word in run.words if word.startswith("-")]
        rest = [word for word in rest if not word.startswith(".") and word not in values]
    given = [forms(run, operand) for operand in rest]
    remaining = iter(given)
    return all(
        any(
            fits(wanted, form)
            for names in (given if spec.get("any_order") else remaining)
            for form in names
        )
        for wanted in operands
    )


def like(glob: str, text: str) -> bool:
    """Whether `text` fits `glob`, in which `*` is any text."""
    first, *parts = glob.split("*")
    if not parts:
        return glob == text
    at = len(first)
    for part in parts[:-1]:
        if (found := text.find(part, at)) < 0:
            return False
        at = found + len(part)
    return text.startswith(first) and text.endswith(parts[-1]) and len(text) - len(parts[-1]) >= at


def forms(run: "Run", operand: str) -> "list[str]":
    """The ways to name what an operand names."""
    found = [operand, joined("", operand) or ".", joined(run.folder, operand) or "."]
    if run.name == "git":
        branch = operand.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
        found += [branch, branch.removeprefix("origin/").removeprefix("upstream/")]
    elif run.name == "gradle":
        found.append(operand.rpartition(":")[2])
    elif run.known(programs.LISTS):  # A package, without its version or extras.
        found.append(operand[:1] + operand[1:].translate(_VERSION).partition("@")[0])
    return found
