"""A systemd user timer."""

import os
import re
from pathlib import Path

from plasticity.domain.settings import DAYS
from plasticity.install.launcher import cli_script
from plasticity.install.schedulers import DESCRIPTION, Scheduler

_TIMER = "plasticity.timer"


class Systemd(Scheduler):
    name = "systemd"
    program = "systemctl"

    def available(self) -> bool:
        """Containers often have the program, but no user manager for it to talk to."""
        return super().available() and self.ask("--user", "show-environment").returncode == 0

    def files(self) -> dict[Path, bytes]:
        schedule = self.schedule
        # As an argument of `sh`, because systemd refuses many characters in a program's own path.
        service = f"""[Unit]
Description={DESCRIPTION}

[Service]
Type=oneshot
ExecStart=/bin/sh {_quoted(cli_script(self.paths))} upkeep
Nice=10
IOSchedulingClass=idle
"""
        timer = f"""[Unit]
Description={DESCRIPTION}

[Timer]
OnCalendar=*-*-* *:{",".join(f"{minute:02}" for minute in schedule.minutes)}:00
OnCalendar=*-*-* {schedule.rotate_time}
OnCalendar={DAYS[schedule.weekday][:3]} *-*-* {schedule.weekly_time}
Persistent=true

[Install]
WantedBy=timers.target
"""
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or self.paths.user / ".config")
        units = {"plasticity.service": service, _TIMER: timer}
        return {folder / "systemd/user" / name: os.fsencode(text) for name, text in units.items()}

    def load(self) -> None:
        self.require("--user", "daemon-reload")
        self.require("--user", "enable", "--now", _TIMER)

    def unload(self) -> None:
        self.ask("--user", "disable", "--now", _TIMER)

    def is_loaded(self) -> bool:
        questions = ("is-enabled", "is-active")
        return not any(self.ask("--user", verb, _TIMER).returncode for verb in questions)


def _quoted(path: Path) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", str(path))
    return '"' + re.sub(r"[%$]", r"\g<0>\g<0>", escaped) + '"'
