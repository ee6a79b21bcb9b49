"""One-line notices that wait for the owner's next session, each shown once."""

from plasticity.runtime.hook.session import Session
from plasticity.runtime.rules import MAIN
from plasticity.runtime.startup import exists, read, system


def handle(session: Session) -> None:
    folder = f"{session.state}/notices"
    if session.agent != MAIN or not session.attended or not exists(folder):
        return
    for name in sorted(system.listdir(folder)):
        if name.startswith("."):  # Still being written.
            continue
        text = read(f"{folder}/{name}")
        try:
            system.unlink(f"{folder}/{name}")
        except OSError:  # Another session has just shown it.
            continue
        session.messages.append(f"Plasticity: {text}")
