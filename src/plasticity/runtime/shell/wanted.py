"""A command that a check names, compiled for the hook's search. The hook never loads this."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict

from plasticity.runtime.evaluate import searchable, searchable_piece
from plasticity.runtime.literals import Needs
from plasticity.runtime.shell import programs
from plasticity.runtime.shell.arguments import options_of
from plasticity.runtime.shell.families import FAMILIES, is_program
from plasticity.runtime.shell.line import Run
from plasticity.runtime.shell.options import NO_CLUSTERS, OPTIONS, SHORT_FOR
from plasticity.runtime.shell.programs import ALIASES, FILES, LISTS, SHELLS, VARIANTS
from plasticity.runtime.shell.syntax import UNKNOWN, Simple, TooComplex, commands_of, joined


class Spec(TypedDict, total=False):
    """What one run must be. What is empty is left out, to keep the snapshot small."""

    names: list[str]
    spelled: str  # Not a variant of the program.
    place: str  # The program's path.
    subcommands: list[str]
    operands: list[str]
    any_order: bool
    flags: list[tuple[str, str]]
    environment: list[str]
    via: "list[Spec]"  # The wrappers and runners that must have started it.
    piped: bool  # The command before it must feed it.
    globs: bool
    loose: bool
    plain: bool
    needs: Needs
    folded: Any  # The fields in lower case, for PowerShell.


Wanted = list[list[Spec]]
"""Any one of these, each of which is one command or several in one line."""

_SUBCOMMANDS = 2
_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "\xa0": " "})
_TAKES_FILES = {*FILES, "git add", "git checkout", "git restore", "chmod", "chown", "ls"}


def wanted(
    texts: Iterable[str], loose: bool = False, variants: bool | None = None, plain: bool = False
) -> Wanted:
    """`loose` is for a duty, which any runner and any variant of the program fulfils.

    Otherwise a variant, as `python3` is of `python`, counts if the text goes on after the program,
    unless `variants` says. `plain` is the `command` trigger: no globs, and a program in any folder.
    """
    found = []
    for text in texts:
        for spelling in spellings(text, plain):
            commands = [command for command in _parsed(spelling) if command.words]
            if specs := [_spec(command, loose, variants, plain) for command in commands]:
                found.append(specs)
    return found


def needs_of(commands: Wanted) -> Needs:
    """The prefilter for all of them at once. One for each is sharper."""
    every = [[words for spec in specs for words in spec["needs"]] for specs in commands]
    if len(every) == 1:
        return sorted(every[0], key=lambda words: -min(map(len, words)))
    if not every or not all(every):
        return []
    levels = [[needs[0] for needs in every], [needs[:2][-1] for needs in every]]
    return list(dict.fromkeys(tuple(sorted({w for ws in level for w in ws})) for level in levels))


def problem(texts: Sequence[str]) -> str:
    """Why one of the commands could never be compared, or nothing."""
    for text in texts:
        if re.fullmatch(r"@[\w-]+", text) and text[1:] not in FAMILIES:
            known = ", ".join(f"@{name}" for name in FAMILIES)
            return f"The command {text!r} is refused: the families are {known}."
        if not wanted([text]):
            return f"The command {text!r} is refused: it names no program."
        bare = re.sub(r"'[^']*'|\"[^\"]*\"", "", " ".join(spellings(text)))
        if re.search(r"(?:^|\s)\d?[<>]", bare):
            return (
                f"The command {text!r} is refused: redirections are not compared, so it would "
                "match too much; use a `pattern`."
            )
    return ""


def spellings(text: str, plain: bool = False) -> list[str]:
    """The commands that a text means, as people paste them from prose, prompts and settings."""
    text = text.translate(_TYPOGRAPHY).strip()
    if (family := re.fullmatch(r"@([\w-]+)( .*)?", text, re.S)) and family[1] in FAMILIES:
        return [member + (family[2] or "") for member in FAMILIES[family[1]]]
    if whole := re.fullmatch(
        r"""Bash\((.*?)(?::\*)?\)|`([^`]+)`|"([^"]+ [^"]+)"|'([^']+ [^']+)'""", text
    ):
        text = next(filter(None, whole.groups()), "")
    text = re.sub(r"^[$%] +| +(?:\.\.\.|…)$", "", text)
    text = re.sub(
        r"(?<= )[\u2013\u2014]-?(\w)(\w?)", lambda m: f"{'--' if m[2] else '-'}{m[1]}{m[2]}", text
    )
    text = re.sub(r" <[\w .-]+>", "", text)  # A placeholder.
    parts = re.split(r", +(?:or +)?", text)
    starts = [part.split(" ")[0] for part in parts]
    if re.search("['\"]", text) or not all(s == starts[0] or is_program(s) for s in starts[1:]):
        parts = [text]
    return [_without_wildcard(part, plain) for part in parts]


def _without_wildcard(text: str, plain: bool) -> str:
    """A last `*` means "and anything", but in `rm -rf *` it is the shell's."""
    if not text.endswith(" *") or not (commands := _parsed(text)):
        return text
    run = Run(commands[-1])
    meant = run.known(_TAKES_FILES) or (not plain and not run.flags)
    return text if meant else text[:-2]


def _parsed(text: str) -> list[Simple]:
    try:
        return [command for command in commands_of(text) if not command.outer]
    except TooComplex:
        return []


def _spec(command: Simple, loose: bool, variants: bool | None, plain: bool) -> Spec:
    run, via = Run(command), []
    while run.starts and not run.marked.get("$") and len(inner := run.started()) == 1:
        outer = Run(Simple(run.words[: run.starts - (">" in run.marked)]))
        # A script is the same script however it is started.
        by_file = run.name in programs.INTERPRETERS and not run.marked
        if not loose and not (by_file and variants is not False):
            via.append(_described(outer, variants is not False, plain))
        run = Run(inner[0], run)
    alone = len(run.words) == 1 and command.joined_by != "|"
    spec = _described(run, loose or (not alone if variants is None else variants), plain)
    if command.joined_by == "|":
        spec["piped"] = True
        if run.name in SHELLS:
            spec["names"] = [*SHELLS, "source", "eval"]
            spec["needs"] = [spelled_as(spec["names"])]
    typed = run.words[0]
    if "/" in typed and not plain and (not loose or "*" in typed):
        spec["place"] = joined("", typed)
        spec["needs"] = spec["needs"] or _literal(spec["place"])
    spec["via"], spec["loose"], spec["plain"] = via, loose, plain
    return _trimmed(spec)


def _described(run: Run, variants: bool, plain: bool) -> Spec:
    operands = run.operands
    if run.commands[-1] in programs.BARE and not run.flags:
        operands = operands[:-1]  # `yarn` alone names the program.
    key = run.known(LISTS) or run.known(_TAKES_FILES)
    depth = key.count(" ") if key else max(_SUBCOMMANDS, run.known(OPTIONS).count(" "))
    count = 0
    for at, word in enumerate(operands[:depth]):
        if at in run.unsure or not re.fullmatch(
            r"[^\W\d][\w:-]*" + ("" if plain else r"\*?"), word
        ):
            break
        count += 1
    spec: Spec = {
        "names": [run.name],
        "subcommands": operands[:count],
        "operands": [word if "*" in word else joined("", word) or "." for word in operands[count:]],
        "any_order": bool(run.known(LISTS)),
        "flags": _flags(run),
        "environment": run.environment,
        "globs": not plain
        and any("*" in w and (w != "*" or not run.known(_TAKES_FILES)) for w in run.words),
    }
    if not variants and (run.spelled in VARIANTS or run.name in VARIANTS.values()):
        spec["spelled"] = run.spelled
    spec["needs"] = _needs(spec, run)
    if any(word != word.lower() for word in run.words):
        lower = _described(Run(Simple([word.lower() for word in run.words])), variants, plain)
        spec["folded"] = {
            key: lower.get(key, []) for key in ("names", "subcommands", "operands", "flags")
        }
    return _trimmed(spec)


def _flags(run: Run) -> list[tuple[str, str]]:
    """Of a word that may be a cluster or one option, the short are clusters."""
    flags = [(flag, value) for flag, value in run.flags if flag != "--" or run.words[-1] == "--"]
    if run.name not in NO_CLUSTERS:
        known = {
            name for key in run.commands if key in OPTIONS for name, _ in options_of(key).values()
        }
        whole = [f for f, _ in flags if re.fullmatch(r"-[^-].+", f) and f not in known]
        flags = [(f, v) for f, v in flags if f not in whole or len(f) > 7]
    # What follows an unknown option is compared as an operand.
    return [(flag, "" if value in run.operands else value) for flag, value in flags]


def _trimmed(spec: Spec) -> Spec:
    return {key: value for key, value in spec.items() if value or key == "needs"}  # type: ignore[return-value]


def _needs(spec: Spec, run: Run) -> Needs:
    needs = _literal(run.name) if "*" in run.name else [spelled_as([run.name])]
    command = run.name
    for word in spec["subcommands"]:
        command += f" {word}"
        others = [
            a.split()[-1] for a, usual in ALIASES.items() if f"{usual} ".startswith(f"{command} ")
        ]
        implied = (
            command in VARIANTS.values()
            or (word == "run" and run.name in programs.OWN_SUBCOMMANDS)
            or programs.BARE.get(command.rpartition(" ")[0]) == word
        )
        if "*" in word:
            needs += (
                [] if others or command.startswith(("npm run t", "pnpm run t")) else _literal(word)
            )
        elif not implied:
            needs.append(
                tuple(f" {searchable(w).strip()} " for w in dict.fromkeys([word, *others]))
            )
    for word in (*spec["operands"], *spec["environment"]):
        needs += _literal(word)
    for flag, _ in spec["flags"]:
        others = [
            s
            for key in run.commands
            if key in OPTIONS
            for s, (name, _) in options_of(key).items()
            if name == flag
        ]
        if any(flag in flags.split() for flags in SHORT_FOR.values()) and run.name == "git":
            needs.append((" -", " +", " :"))
        else:
            needs.append(tuple({s.lower() if s[1:2] == "-" else " -": 0 for s in (flag, *others)}))
    return needs


def spelled_as(names: Sequence[str]) -> tuple[str, ...]:
    """Each way to write the programs, as whole words. A version may follow a 2 or a 3."""
    others = [
        a for a, usual in (ALIASES | VARIANTS).items() if " " not in a and usual.split()[0] in names
    ]
    return tuple(f" {name.lower()}{'' if name[-1:] in '23' else ' '}" for name in (*names, *others))


def _literal(glob: str) -> Needs:
    piece = searchable_piece(glob.partition(UNKNOWN)[0].replace("*", " "))
    return [] if piece in ("", ".") else [(piece,)]
