"""Where a checkout keeps its team's learnings, and the note that tells the queue of it.

A note is one file for each checkout: its path, then the state of its folder as last announced.
"""

from plasticity.runtime.startup import OS, exists, make_folder, sha256, system

FOLDER = ".claude/plasticity"
NOTES = "checkouts"
FOLDERS = "folders"  # In the state folder: a note of the repository that each folder was in.
SETTLED = "team-settled"  # The `mark` of each team file that waits for no decision.


def root_of(folder: str) -> str:
    """The top of the checkout that holds `folder`. Unlike a project, each worktree has its own."""
    root = (folder.replace("\\", "/") if OS == "windows" else folder).rstrip("/")
    while root and not exists(root + "/.git"):
        root = root.rpartition("/")[0]
    return root


def holds(folder: str, name: str) -> bool:
    """Whether the checkout at `folder` has this team file."""
    return exists(f"{root_of(folder)}/{FOLDER}/{name}")


def is_learning(name: str) -> bool:
    return name.lower().endswith(".md") and name[0] != "." and name.lower() != "readme.md"


def mark(project: str, text: str) -> str:
    return sha256(f"{project}\n{text}")[:20]


def note_path(state: str, root: str) -> str:
    return f"{state}/{NOTES}/{sha256(root)[:16]}"


def folder_note(state: str, folder: str) -> str:
    """Where the repository of a session's folder is noted. Every start looks, so it has no hash."""
    number = int.from_bytes(folder.encode("utf-8", "surrogateescape"), "big") % (2**89 - 1)
    return f"{state}/{FOLDERS}/{number:x}"


def write_note(state: str, root: str, announced: str = "") -> None:
    make_folder(f"{state}/{NOTES}")
    path = note_path(state, root)
    with open(path, "wb", opener=lambda name, flags: system.open(name, flags, 0o600)) as file:
        file.write(f"{root}\n{announced}".encode("utf-8", "surrogateescape"))


def remember(state: str, folder: str) -> None:
    """Have the queue follow the checkout at `folder`, if it has team learnings."""
    root = root_of(folder)
    if root and exists(f"{root}/{FOLDER}") and not exists(note_path(state, root)):
        write_note(state, root)
