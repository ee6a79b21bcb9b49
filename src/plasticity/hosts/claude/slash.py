"""Installs the slash commands and skills in `assets/`, and never over a file of the user's.

Each installed file names its own hash in a comment. So it is known as ours on any machine that
the Claude folder is synced to, and becomes the user's as soon as they edit it.

The hook answers these commands. A file's own text is used only where the hook leaves it to the
model, or does not run.
"""

from contextlib import suppress
from pathlib import Path

from plasticity.domain.paths import LAUNCHER_FOLDER
from plasticity.runtime.wire.claude import is_unedited, stamp
from plasticity.store import Store, files
from plasticity.text.extension import path_of

ASSETS = Path(__file__).with_name("assets")
FALLBACK = "plasticity-"  # Put before a name that the user already has.

_CLI = "{{plasticity}}"  # In an asset, the command line as it is found from any session.


def install(store: Store) -> list[str]:
    """Returns a note for each name that was taken."""
    wanted, notes = _plan(store.paths.claude)
    for path in _installed(store.paths.claude) - wanted.keys():
        _delete(path)
    for path, text in wanted.items():
        if _read(path) != text:
            files.replace(path, text, 0o644)
    return notes


def remove(store: Store) -> None:
    for path in _installed(store.paths.claude):
        _delete(path)


def differences(store: Store) -> list[str]:
    """What `install` would change."""
    wanted, _ = _plan(store.paths.claude)
    left_over = sorted(_installed(store.paths.claude) - wanted.keys())
    stale = [path for path, text in wanted.items() if _read(path) != text]
    return [*map(_difference, stale), *(f"/{_name(path)} is left over" for path in left_over)]


def _difference(path: Path) -> str:
    name = _name(path)
    if path.exists():
        return f"/{name} is out of date"
    if name.startswith(FALLBACK):
        return f"/{name.removeprefix(FALLBACK)} was edited or is your own, and /{name} is missing"
    return f"/{name} is missing"


def _plan(claude: Path) -> tuple[dict[Path, str], list[str]]:
    wanted, notes = {}, []
    for asset in sorted(_files(ASSETS)):
        name = _name(asset)
        free = next((each for each in (name, FALLBACK + name) if _is_free(claude, each)), None)
        if free != name:
            instead = f"Plasticity's is /{free}" if free else "Plasticity's was not installed"
            notes.append(f"Your own /{name} was left as it is; {instead}.")
        if free:
            path = path_of(claude, "skill" if asset.name == "SKILL.md" else "command", free)
            wanted[path] = _stamped(asset)
    return wanted, notes


def _files(root: Path) -> list[Path]:
    return [*root.glob("commands/*.md"), *root.glob("skills/*/SKILL.md")]


def _name(path: Path) -> str:
    return path.parent.name if path.name == "SKILL.md" else path.stem


def _is_free(claude: Path, name: str) -> bool:
    """Commands and skills share one set of names."""
    places = path_of(claude, "command", name), path_of(claude, "skill", name)
    return all(_is_ours(path) for path in places if path.exists() or path.is_symlink())


def _installed(claude: Path) -> set[Path]:
    return set(filter(_is_ours, _files(claude)))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


def _stamped(asset: Path) -> str:
    text = _read(asset).replace(_CLI, f"~/{LAUNCHER_FOLDER}/plasticity")
    return text.replace("---\n", f"---\n{stamp(text)}", 1)


def _is_ours(path: Path) -> bool:
    return is_unedited(_read(path))


def _delete(path: Path) -> None:
    path.unlink()
    with suppress(OSError):  # The folders go too, unless they hold anything else.
        path.parent.rmdir()
        if path.name == "SKILL.md":
            path.parent.parent.rmdir()
