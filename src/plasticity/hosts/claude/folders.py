"""Finds the folder that one of Claude Code's `projects/<encoded folder>/` stands for."""

import os
import re
from pathlib import Path


def folder_named(encoded: str) -> str:
    """The folder, if it still exists.

    The encoding turns every character but letters and digits into `-`, so it cannot be
    reversed. But at each level of the file system, few names can begin what is left of it.
    """
    drive = re.match(r"([A-Za-z])--", encoded)
    return _descend(Path(f"{drive[1]}:/" if drive else "/"), encoded[3 if drive else 1 :])


def _descend(folder: Path, rest: str) -> str:
    try:
        names = sorted(os.listdir(folder), key=len, reverse=True)
    except OSError:
        return ""
    for name in names:
        part = re.sub(r"[^A-Za-z0-9]", "-", name)
        if part == rest and (folder / name).is_dir():
            return str(folder / name)
        if rest.startswith(f"{part}-") and (
            found := _descend(folder / name, rest[len(part) + 1 :])
        ):
            return found
    return ""
