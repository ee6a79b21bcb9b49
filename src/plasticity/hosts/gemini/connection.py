"""Our hooks in Gemini CLI's `settings.json`.

They are for every tool, as it reads them only when it starts and a rule kept in a session must
hold in that session.
"""

from pathlib import Path

from plasticity.domain.health import Diagnosis
from plasticity.domain.paths import hook_command
from plasticity.hosts.connection import HookFile
from plasticity.hosts.settings_file import Hooks
from plasticity.runtime.wire.gemini import MOMENTS, NAME
from plasticity.store import Store

_HOOK_NAME = "plasticity"
# In milliseconds. `/learn` runs the command line, which may wait for a lock.
_TIMEOUTS = dict.fromkeys(MOMENTS, 10_000) | {"BeforeAgent": 120_000}


class GeminiSettings(HookFile):
    comments = True
    seconds = 0.001
    project_files = ("settings.json",)
    delivering = ("BeforeAgent",)

    def wanted(self, store: Store, present: Hooks) -> Hooks:
        handler = {"name": _HOOK_NAME, "type": "command", "command": hook_command(NAME)}
        return {event: [{"hooks": [{**handler, "timeout": t}]}] for event, t in _TIMEOUTS.items()}

    def enabled(self, store: Store, project: Path | None) -> Diagnosis:
        off = ""
        for file, settings in self.settings(store, project).items():
            config = settings.get("hooksConfig")
            if not isinstance(config, dict):
                continue
            if isinstance(config.get("disabled"), list) and _HOOK_NAME in config["disabled"]:
                fix = f"in Gemini CLI: /hooks enable {_HOOK_NAME}"
                return Diagnosis("fail", f"{file} turns our hooks off.", fix)
            if "enabled" in config:
                off = "" if config["enabled"] else file
        if off:
            fix = f'remove "enabled" from "hooksConfig" in {off}'
            return Diagnosis("fail", f"{off} turns every hook off.", fix)
        return Diagnosis("pass", "No setting turns hooks off. They run only in a trusted folder.")
