"""A learning as the hook sees it, and whom it may reach."""

from plasticity.runtime.startup import OS, sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypedDict

    class Compiled(TypedDict):
        id: str
        text: str
        level: str
        scope: str
        domain: str
        action: str
        passive: bool
        when: dict[str, Any]
        only: dict[str, list[str]]
        team: str  # Its file in the repository's team folder, else empty.
        trial: str  # The seed of a running trial, else empty.


ADVISED = "\0"
"""In a compiled `command` trigger, marks a runner that the text advises, as in `uv run pytest`."""
GLOBAL = "global"
MAIN = "main"  # The agent type of the main thread.


class Audience:
    """One reader. The project is looked up only if a project's learning matches."""

    def __init__(
        self,
        project: "Callable[[], str]",
        machine: str,
        agent: str = MAIN,
        os: str = OS,
        host: str = "",
    ) -> None:
        self._find_project = project
        self._project = ""
        self.traits = {"os": os, "machine": machine.lower(), "agent": agent.lower()}
        if host:  # With none named, any will do.
            self.traits["host"] = host

    @property
    def project(self) -> str:
        self._project = self._project or self._find_project()
        return self._project

    def admits(self, rule: "Compiled") -> bool:
        for trait, allowed in rule["only"].items():
            if trait in self.traits and self.traits[trait] not in allowed:
                return False
        return rule["scope"] == GLOBAL or rule["scope"] == self.project


def held_back(seed: str, session: str) -> bool:
    """Whether a trial keeps its learning from this session and its subagents."""
    return bool(seed) and sha256(f"{seed}:{session}")[0] < "8"
