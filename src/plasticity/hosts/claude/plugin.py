"""The plugin's hooks. They cannot follow the learnings, so they see every event and tool."""

import json
from contextlib import suppress
from typing import Any

from plasticity.domain.paths import HOOK_COMMAND, LAUNCHER_FOLDER
from plasticity.hosts.claude import hooks
from plasticity.hosts.settings_file import Hooks
from plasticity.runtime.wire.claude import MOMENTS
from plasticity.store import Store
from plasticity.store.database import MetaKey

NAME = "plasticity@plasticity"
CHOSEN = MetaKey("plugin", False)
"""Whether the owner ran `init --plugin`."""
OFF = (
    "the plugin is not enabled (enable it with /plugin, or do without it: "
    "plasticity init --host claude)"
)

# Where `settings.json` calls us too, even if another machine wrote that, the plugin stands down.
_ONCE = 'grep -qs plasticity/hook.sh "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"'
_INVITATION = json.dumps({"systemMessage": "Plasticity: to set it up, type /plasticity:setup"})
_INVITE = f"[ -r \"$HOME/{LAUNCHER_FOLDER}/hook.sh\" ] || echo '{_INVITATION}'"
# With status 2 the client shows the output and calls no model.
_SET_UP = 'sh "${CLAUDE_PLUGIN_ROOT}/plugin/setup.sh" >&2; exit 2'
_SET_UP_SECONDS = 900


def delivering() -> Hooks:
    groups = {event: [hooks.group()] for event in MOMENTS} | hooks.always(by_meaning=True)
    return {event: [*map(_once, listed)] for event, listed in groups.items()}


def hook_file() -> dict[str, Any]:
    """What `plugin/hooks.json` holds."""
    found = delivering()
    invite = {"type": "command", "command": _INVITE, "timeout": hooks.TIMEOUT}
    set_up = {"type": "command", "command": _SET_UP, "timeout": _SET_UP_SECONDS}
    found["SessionStart"].append({"matcher": "startup", "hooks": [invite]})
    found["UserPromptExpansion"].append({"matcher": "^plasticity:setup$", "hooks": [set_up]})
    return {"hooks": found}


def _once(group: dict[str, Any]) -> dict[str, Any]:
    (handler,) = group["hooks"]
    command = handler["command"].replace(HOOK_COMMAND, f"{_ONCE} || {{ {HOOK_COMMAND}; }}")
    return {**group, "hooks": [{**handler, "command": command}]}


def is_enabled(store: Store, settings: dict[str, Any]) -> bool:
    """In the owner's `settings`, or else installed for some project."""
    with suppress(KeyError, TypeError):
        return bool(settings["enabledPlugins"][NAME])
    with suppress(OSError):
        return NAME.encode() in (store.paths.claude / "plugins/installed_plugins.json").read_bytes()
    return False
