"""Tells the owner, once for each change, that the repository's team learnings wait for them."""

from plasticity.runtime import checkouts
from plasticity.runtime.hook.session import Session
from plasticity.runtime.rules import MAIN
from plasticity.runtime.startup import exists, read, system

_SIZE_LIMIT = 64 * 1024
_FILE_LIMIT = 500


def handle(session: Session) -> None:
    root = checkouts.root_of(session.folder)
    folder = f"{root}/{checkouts.FOLDER}"
    if not root or not exists(f"{folder}/.") or session.agent != MAIN:
        return
    if exists(session.meta["home"]) and system.stat(folder) == system.stat(session.meta["home"]):
        return  # A home folder that is kept in git: these are the owner's own files.
    if not session.attended:
        checkouts.remember(session.state, root)
        return
    with system.scandir(folder) as entries:
        found = [
            each
            for each in entries
            if checkouts.is_learning(each.name) and each.is_file(follow_symlinks=False)
        ]
    stats = {each.path: each.stat() for each in found[:_FILE_LIMIT]}
    state = f"{len(found)} {sum([s.st_mtime_ns + s.st_size for s in stats.values()])}"
    if read(checkouts.note_path(session.state, root)).partition("\n")[2] == state:
        return
    checkouts.write_note(session.state, root, state)
    settled, project = read(f"{session.state}/{checkouts.SETTLED}"), session.audience.project
    waiting = sum(
        stat.st_size <= _SIZE_LIMIT and checkouts.mark(project, read(path)) not in settled
        for path, stat in stats.items()
    )
    if waiting:
        what = "1 team proposal is" if waiting == 1 else f"{waiting} team proposals are"
        session.messages.append(
            f"Plasticity: {what} waiting from this repository's {checkouts.FOLDER}/. "
            "To decide: /learn, or plasticity review"
        )
