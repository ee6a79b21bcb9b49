"""Three lines in the user's crontab."""

import os
import shlex

from plasticity.domain import PlasticityError
from plasticity.install.launcher import cli_script
from plasticity.install.schedulers import Scheduler

_MARK = b"# plasticity upkeep"


class Cron(Scheduler):
    name = "cron"
    program = "crontab"

    def load(self) -> None:
        self._write(self._lines())

    def unload(self) -> None:
        self._write([])

    def is_loaded(self) -> bool:
        return [line for line in self._table() if line.endswith(_MARK)] == self._lines()

    def _lines(self) -> list[bytes]:
        schedule = self.schedule
        daily, weekly = schedule.rotate_time, schedule.weekly_time
        times = (
            f"*/{schedule.minutes.step} * * * *" if len(schedule.minutes) > 1 else "0 * * * *",
            f"{daily.minute} {daily.hour} * * *",
            f"{weekly.minute} {weekly.hour} * * {(schedule.weekday + 1) % 7}",
        )
        # To cron, a bare % ends the command. And it mails any output.
        script = shlex.quote(str(cli_script(self.paths))).replace("%", r"\%")
        return [os.fsencode(f"{at} {script} upkeep >/dev/null 2>&1 ") + _MARK for at in times]

    def _table(self) -> list[bytes]:
        done = self.ask("-l")
        said = done.stderr.decode(errors="replace").strip()
        # Taking any other failure for an empty table would wipe the owner's own lines.
        empty = any(phrase in said.lower() for phrase in ("no crontab", "no such file"))
        if done.returncode and said and not empty:
            raise PlasticityError(f"`crontab -l` failed: {said}")
        return done.stdout.removesuffix(b"\n").split(b"\n") if done.stdout else []

    def _write(self, ours: list[bytes]) -> None:
        table = self._table()
        wanted = [line for line in table if not line.endswith(_MARK)] + ours
        if wanted != table:
            self.require("-", stdin=b"".join(line + b"\n" for line in wanted))
