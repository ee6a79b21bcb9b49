"""A launchd agent."""

import plistlib
from pathlib import Path

from plasticity.install.launcher import cli_script
from plasticity.install.schedulers import Scheduler
from plasticity.runtime.detach import user_id

_LABEL = "local.plasticity.upkeep"


class Launchd(Scheduler):
    name = "launchd"
    program = "launchctl"

    def files(self) -> dict[Path, bytes]:
        schedule = self.schedule
        daily, weekly = schedule.rotate_time, schedule.weekly_time
        sunday_first = (schedule.weekday + 1) % 7
        agent = {
            "Label": _LABEL,
            "ProgramArguments": [str(cli_script(self.paths)), "upkeep"],
            # Unlike `StartInterval`, a calendar time that was slept through fires on waking.
            "StartCalendarInterval": [
                *({"Minute": minute} for minute in schedule.minutes),
                {"Hour": daily.hour, "Minute": daily.minute},
                {"Weekday": sunday_first, "Hour": weekly.hour, "Minute": weekly.minute},
            ],
            "ProcessType": "Background",
            "LowPriorityIO": True,
            "Nice": 10,
        }
        return {self._plist: plistlib.dumps(agent)}

    def load(self) -> None:
        self.unload()  # launchd reads the file only as it loads it.
        self.require("bootstrap", self._domain, str(self._plist))

    def unload(self) -> None:
        self.ask("bootout", f"{self._domain}/{_LABEL}")

    def is_loaded(self) -> bool:
        return self.ask("print", f"{self._domain}/{_LABEL}").returncode == 0

    @property
    def _plist(self) -> Path:
        return self.paths.user / "Library/LaunchAgents" / f"{_LABEL}.plist"

    @property
    def _domain(self) -> str:
        return f"gui/{user_id()}"
