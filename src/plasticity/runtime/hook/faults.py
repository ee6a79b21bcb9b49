"""Tells the owner, once, that a call went through unchecked.

Each fault leaves a file, `faults/<hash>`, with the learning's id and the reason. It keeps the
fault from being told again, and `doctor` lists it.
"""

import time

from plasticity.runtime.context import one_line
from plasticity.runtime.ledger import FAULT_SECONDS, FAULTS
from plasticity.runtime.startup import append, make_folder, sha256, system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from plasticity.runtime.hook import LiveSession

_NAMED = 3


def tell(session: "LiveSession", faults: "Mapping[int, str]") -> None:
    by_reason: dict[str, list[str]] = {}
    for number, reason in faults.items():
        for rule in session.rules([number]):
            if _is_new(session.state, rule["id"], one_line(reason)):
                by_reason.setdefault(one_line(reason), []).append(rule["id"])
    for reason, names in by_reason.items():
        more = f" and {len(names) - _NAMED} more" if names[_NAMED:] else ""
        who = ", ".join(names[:_NAMED]) + more
        _say(session.state, session, f"a call went through unchecked by {who}: {reason}.")


def tell_failure(state: str, session: "LiveSession | None", error: BaseException) -> None:
    """The hook itself failed. Without a session, it could not even read what it was asked."""
    if _is_new(state, "", name := type(error).__name__):
        _say(
            state,
            session,
            f"the hook failed ({name}), so a call may have gone unchecked. Run: plasticity doctor",
        )


def _say(state: str, session: "LiveSession | None", text: str) -> None:
    if session and session.moment.attended:
        session.response.messages.append(f"Plasticity: {text}")
    else:  # Nobody reads this session's screen, so it waits for one that has its owner.
        _keep(f"{state}/notices", f"unchecked-{sha256(text)[:8]}", text)


def _is_new(state: str, learning: str, reason: str) -> bool:
    text = f"{learning}\t{reason}"
    name = sha256(text)[:16]
    try:
        if time.time() - system.stat(f"{state}/{FAULTS}/{name}").st_mtime < FAULT_SECONDS:
            return False
    except OSError:
        pass
    _keep(f"{state}/{FAULTS}", name, text)
    return True


def _keep(folder: str, name: str, text: str) -> None:
    """A full disk means that it is told again, which is better than not at all."""
    try:
        make_folder(folder)
        append(draft := f"{folder}/.{name}-{system.getpid()}", text)
        system.replace(draft, f"{folder}/{name}")
    except OSError:
        pass
