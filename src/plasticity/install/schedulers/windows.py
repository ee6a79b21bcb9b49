"""A task in Windows' Task Scheduler."""

import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape

from plasticity.domain.settings import DAYS
from plasticity.install.schedulers import DESCRIPTION, Scheduler

_TASK = "Plasticity upkeep"


class TaskScheduler(Scheduler):
    name = "Task Scheduler"
    program = "schtasks"

    def files(self) -> dict[Path, bytes]:
        schedule, paths = self.schedule, self.paths
        # It cannot run the launcher, a shell script, or set variables. `pythonw` opens no window.
        quiet = Path(sys.executable).with_name("pythonw.exe")
        python = str(quiet) if quiet.exists() else sys.executable
        folders = map(str, (paths.claude, paths.home, paths.state))
        arguments = ["-I", "-m", "plasticity", "upkeep", "--folders", *folders]
        task = f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{DESCRIPTION}</Description></RegistrationInfo>
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
      <Repetition>
        <Interval>PT{schedule.minutes.step}M</Interval><Duration>P1D</Duration>
      </Repetition>
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
    <CalendarTrigger>
      <StartBoundary>2020-01-01T{schedule.rotate_time}</StartBoundary>
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
    <CalendarTrigger>
      <StartBoundary>2020-01-01T{schedule.weekly_time}</StartBoundary>
      <ScheduleByWeek>
        <WeeksInterval>1</WeeksInterval><DaysOfWeek><{DAYS[schedule.weekday]}/></DaysOfWeek>
      </ScheduleByWeek>
    </CalendarTrigger>
  </Triggers>
  <Principals><Principal><LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <Priority>7</Priority>
  </Settings>
  <Actions>
    <Exec>
      <Command>"{escape(python)}"</Command>
      <Arguments>{escape(subprocess.list2cmdline(arguments))}</Arguments>
    </Exec>
  </Actions>
</Task>
"""
        return {self._definition: task.encode("utf-16")}

    def load(self) -> None:
        self.require("/Create", "/TN", _TASK, "/XML", str(self._definition), "/F")

    def unload(self) -> None:
        self.ask("/Delete", "/TN", _TASK, "/F")

    def is_loaded(self) -> bool:
        return self.ask("/Query", "/TN", _TASK).returncode == 0

    @property
    def _definition(self) -> Path:
        return self.paths.state / "task.xml"
