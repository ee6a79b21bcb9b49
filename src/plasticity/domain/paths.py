"""Where Plasticity keeps things."""

import os
from pathlib import Path
from typing import NamedTuple

from plasticity.runtime.state import DATABASE, SNAPSHOT, SPARE_SNAPSHOT

LAUNCHER_FOLDER = ".local/state/plasticity"
"""Under the user's home folder. The same on every machine, as a host's settings may be synced."""
# Sourced rather than run, which saves starting a second shell.
HOOK_COMMAND = f'f="$HOME/{LAUNCHER_FOLDER}/hook.sh"; [ ! -r "$f" ] || . "$f"'
DIRECT_LAUNCHER = f"{LAUNCHER_FOLDER}/hook.sh.py"
"""For where there is no POSIX shell. Our hooks are known by the start of this name."""


def hook_command(host: str) -> str:
    """For a host that takes a failing hook for a refusal. No state of our install can fail this."""
    return f"(plasticity_host={host}; . ~/{LAUNCHER_FOLDER}/hook.sh) 2>/dev/null || true"


class Paths(NamedTuple):
    user: Path
    """The user's home folder."""
    claude: Path
    home: Path
    """Readable, editable, and safe to sync."""
    state: Path
    """Owner-only, and never synced."""

    @classmethod
    def from_environment(cls) -> "Paths":
        user = Path.home()
        claude = _folder("CLAUDE_CONFIG_DIR") or user / ".claude"
        state = _folder("PLASTICITY_STATE")
        if state is None:
            import platformdirs  # Slow to import, next to what `list` may take.

            state = platformdirs.user_state_path("plasticity", appauthor=False)
        return cls(user, claude, _folder("PLASTICITY_HOME") or claude / "plasticity", state)

    @property
    def environment(self) -> dict[str, str]:
        """What leads another process to the same folders, beside our own two variables."""
        # Naming even the usual folder would send the `claude` that a job runs to another login.
        usual = self.claude == self.user / ".claude"
        return {} if usual else {"CLAUDE_CONFIG_DIR": self.claude.as_posix()}

    @property
    def config(self) -> Path:
        return self.home / "config.toml"

    @property
    def learnings(self) -> Path:
        return self.home / "learnings"

    @property
    def database(self) -> Path:
        return self.state / DATABASE

    @property
    def snapshot(self) -> Path:
        return self.state / SNAPSHOT

    @property
    def spare_snapshot(self) -> Path:
        return self.state / SPARE_SNAPSHOT

    @property
    def connections(self) -> Path:
        """A file for each connected host, which holds the path of that host's folder."""
        return self.state / "hosts"

    @property
    def logs(self) -> Path:
        return self.state / "logs"

    @property
    def transcripts(self) -> Path:
        return self.claude / "projects"

    def learning(self, name: str) -> Path:
        return self.learnings / f"{name}.md"


def _folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None
