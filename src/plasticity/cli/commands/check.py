"""Check a skill, command or agent for unsafe content, or a team's folder of learnings.

A file may hold no link, secret, inline shell execution or grant of tools. Without a path it checks
this repository's team folder. It exits 1 if anything is found, and needs no setup, so it suits CI.
"""

import os
from pathlib import Path

import click

from plasticity.cli import emit, json_command, say
from plasticity.domain import PlasticityError
from plasticity.domain.describe import count
from plasticity.hosts.extensions import SIZE_LIMIT
from plasticity.runtime.checkouts import root_of
from plasticity.safety.grown import CODE, unsafe_lines

Problem = dict[str, object]


@json_command
@click.argument("paths", metavar="[FILE | FOLDER]...", nargs=-1, type=click.Path(path_type=Path))
def command(paths: tuple[Path, ...], as_json: bool) -> None:
    checked, problems = 0, list[Problem]()
    for path in paths or (Path(root_of(os.getcwd()) or os.getcwd()),):
        number, found = _folder(path) if path.is_dir() else (1, _file(path))
        checked, problems = checked + number, problems + found
    if as_json:
        emit({"ok": not problems, "checked": checked, "problems": problems})
    else:
        for problem in problems:
            say(str(problem["message"]), fg="red")
        say(f"Checked {count(checked, 'file')}: {count(len(problems), 'problem')}.")
    if problems:
        raise click.exceptions.Exit(1)


def _file(path: Path) -> list[Problem]:
    with path.open("rb") as file:
        content = file.read(SIZE_LIMIT + 1)
    if len(content) > SIZE_LIMIT:
        raise PlasticityError(f"{path} is larger than the limit of 256 KiB.")
    try:
        found = unsafe_lines(content.decode())
    except UnicodeDecodeError:
        raise PlasticityError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    return [
        {"file": path, "code": CODE, **line._asdict(), "message": f"{path}: {line}."}
        for line in found
    ]


def _folder(path: Path) -> tuple[int, list[Problem]]:
    from plasticity.features.team.proposals import check_folder

    checked = check_folder(path)
    return checked.learnings, [{"code": "team", "message": problem} for problem in checked.problems]
