"""Whether the owner is present. Nothing is put in force through a channel that they are not on."""

import sys
from typing import NamedTuple

from plasticity import hosts
from plasticity.domain import PlasticityError

TERMINAL = "terminal"
UNATTENDED = "Nobody is attending this session, so /learn can only stage."


class OwnerAbsent(PlasticityError):
    """Something that only the owner may do was asked for by someone else."""


class Channel(NamedTuple):
    """The way by which a decision arrives. Its name is stored with each approval."""

    name: str
    owner_present: bool
    refusal: str

    def require_owner(self) -> None:
        if not self.owner_present:
            raise OwnerAbsent(self.refusal)


def at_terminal() -> bool:
    """Whether a person is typing, and no coding agent is running this process."""
    return sys.stdin is not None and sys.stdin.isatty() and not hosts.inside_agent()


def terminal() -> Channel:
    refusal = (
        "Nothing was changed: only the owner can confirm this. Run the same command in a "
        "terminal outside your coding agent, or type /learn in a session."
    )
    return Channel(TERMINAL, at_terminal(), refusal)


def session(attended: bool, host: str = "") -> Channel:
    """A typed `/learn`. Only the hook can see whether the session is attended.

    One agent can start another's program on a terminal, and type into it.
    """
    attended = attended and not hosts.inside_agent(but=host or hosts.DEFAULT.name)
    return Channel("session", attended, f"Nothing was changed. {UNATTENDED}")


def page(started_by_owner: bool) -> Channel:
    """Whoever starts the page also picks the browser that gets its link, so that is who uses it."""
    refusal = "This page only saves decisions. To apply them, type `/learn apply`."
    return Channel("web", started_by_owner, refusal)
