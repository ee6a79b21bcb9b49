"""Adds `recall: N` to Claude Code's status line, beside any that the user has."""

import shlex

from plasticity.hosts.claude.settings_file import SettingsFile
from plasticity.store.paths import LAUNCHER_FOLDER

# Their own command is kept in ours. So it still runs on a machine that has the synced settings
# but no Plasticity, and can always be put back.
_REST = (
    f'; f="$HOME/{LAUNCHER_FOLDER}/plasticity"; '
    '[ ! -x "$f" ] || exec "$f" statusline --with "$theirs"; eval "$theirs"'
)


def join(settings: SettingsFile) -> None:
    line = _line(settings)
    if not (theirs := str(line.get("command") or "")).endswith(_REST):
        command = f"theirs={shlex.quote(theirs)}{_REST}"
        settings.data["statusLine"] = {**line, "type": "command", "command": command}


def leave(settings: SettingsFile) -> None:
    line = _line(settings)
    if (command := str(line.get("command"))).endswith(_REST):
        theirs = " ".join(shlex.split(command.removesuffix(_REST))).removeprefix("theirs=")
        if theirs:
            line["command"] = theirs
        else:
            del settings.data["statusLine"]


def _line(settings: SettingsFile) -> dict[str, object]:
    line = settings.data.get("statusLine")
    return line if isinstance(line, dict) else {}
