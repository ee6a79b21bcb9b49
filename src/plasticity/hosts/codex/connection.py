"""Our hooks in Codex's `hooks.json`, and whether the owner has trusted them.

Codex trusts an entry by its place and its content, and skips any other in silence. So ours are the
same whatever the learnings need, and nobody's entry is ever moved. Trust is only ever read here.
"""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from plasticity.domain import PlasticityError, sha256
from plasticity.domain.health import Diagnosis
from plasticity.domain.paths import hook_command
from plasticity.hosts.connection import HookFile
from plasticity.hosts.settings_file import Hooks, SettingsFile, is_ours
from plasticity.runtime.wire.codex import MOMENTS, NAME
from plasticity.store import Store, files

# A change here makes every owner trust the hooks again. `$learn` may wait for a lock.
_TIMEOUTS = dict.fromkeys(MOMENTS, 10) | {"UserPromptSubmit": 120, "SessionEnd": 3}
_STEP = 'start `codex`, and at "Hooks need review" trust Plasticity\'s (later: /hooks)'

_Place = tuple[str, int, int]
"""An entry's event, group and position in the group."""


class CodexHooks(HookFile):
    project_files = ("hooks.json",)

    def wanted(self, store: Store, present: Hooks) -> Hooks:
        handler = {"type": "command", "command": hook_command(NAME)}
        return {event: [{"hooks": [{**handler, "timeout": t}]}] for event, t in _TIMEOUTS.items()}

    def take_out(self, file: SettingsFile) -> None:
        """Where a trusted entry follows ours, an empty group keeps it in its place."""
        try:
            trusted = _trust_entries(file.path)
        except PlasticityError:  # `uninstall` must work all the same.
            trusted = {}
        for event, groups in file.data.get("hooks", {}).items():
            held = [group for name, group, _ in trusted if name == _label(event)]
            for place in _our_places(file):
                if place[0] == event and any(place[1] < group < len(groups) for group in held):
                    del groups[place[1]]["hooks"][place[2]]
                    break
        super().take_out(file)

    def next_step(self, store: Store) -> str:
        try:
            found = self.trust(store)
        except PlasticityError as error:
            return str(error)
        return f"{found.message} One step is yours: {found.fix}." if found.status == "fail" else ""

    def enabled(self, store: Store, project: Path | None) -> Diagnosis:
        return self.trust(store)

    def trust(self, store: Store) -> Diagnosis:
        file = self.open(store)
        if not (places := _our_places(file)):
            return Diagnosis("skip", "No hook is registered in Codex.")
        config = file.path.with_name("config.toml")
        features = _table(_read(config), "features")
        if features.get("hooks", features.get("codex_hooks")) is False:
            fix = f"under [features] in {config}, remove the line that turns hooks off"
            return Diagnosis("fail", "Hooks are turned off in Codex.", fix)
        entries, skipped = _trust_entries(file.path), []
        for event, group, index in places:
            holder = file.data["hooks"][event][group]
            wanted = _hash(event, holder.get("matcher"), holder["hooks"][index])
            states = entries.get((_label(event), group, index), ())
            if not any(s.get("trusted_hash") == wanted and s.get("enabled", True) for s in states):
                skipped.append(event)
        if skipped:
            which = "our hooks" if len(skipped) == len(places) else f"our {', '.join(skipped)}"
            return Diagnosis("fail", f"Codex skips {which} until you trust them.", _STEP)
        return Diagnosis("pass", f"You have trusted all {len(places)} hooks in Codex.")


def _our_places(file: SettingsFile) -> list[_Place]:
    return [
        (event, number, index)
        for event, groups in file.data.get("hooks", {}).items()
        for number, group in enumerate(groups if isinstance(groups, list) else ())
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for index, handler in enumerate(group["hooks"])
        if is_ours(handler)
    ]


def _trust_entries(hooks: Path) -> dict[_Place, list[dict[str, Any]]]:
    """Codex saves them in `config.toml` or, if it was started with one, in a profile's file."""
    found: dict[_Place, list[dict[str, Any]]] = {}
    for config in [hooks.with_name("config.toml"), *hooks.parent.glob("*.config.toml")]:
        for key, state in _table(_table(_read(config), "hooks"), "state").items():
            parts = re.fullmatch(r"(.*):(\w+):(\d+):(\d+)", key)
            if (
                parts
                and isinstance(state, dict)
                and os.path.realpath(parts[1]) == os.path.realpath(hooks)
            ):
                found.setdefault((parts[2], int(parts[3]), int(parts[4])), []).append(state)
    return found


def _hash(event: str, matcher: object, handler: dict[str, Any]) -> str:
    identity = {"event_name": _label(event), "hooks": [{"async": False, **handler}]}
    whole = {**identity, "matcher": matcher} if matcher else identity
    text = json.dumps(whole, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{sha256(text)}"


def _label(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads((files.read_bytes(path) or b"").decode("utf-8-sig"))
    except ValueError as error:
        raise PlasticityError(f"{path} is not valid TOML: {error}") from None


def _table(parent: dict[str, Any], name: str) -> dict[str, Any]:
    found = parent.get(name)
    return found if isinstance(found, dict) else {}
