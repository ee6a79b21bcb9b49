"""Edits our hooks in Claude Code's `settings.json`, and keeps everything else in it."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from plasticity.domain import PlasticityError
from plasticity.store import files

Hooks = dict[str, list[dict[str, Any]]]
"""Matcher groups by event, as `settings.json` has them."""

_OURS = "/plasticity/hook.sh"


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.original = files.read_bytes(path)
        self.data = parse(path, self.original)

    def our_hooks(self) -> Hooks:
        return filtered(self.data.get("hooks", {}), is_ours, passing=True)

    def set_our_hooks(self, wanted: Hooks) -> None:
        if wanted == self.our_hooks():
            return
        hooks = filtered(self.data.get("hooks", {}), is_ours, passing=False)
        for event, groups in wanted.items():
            hooks[event] = hooks.get(event, []) + groups
        self.data["hooks"] = hooks
        if not hooks:
            del self.data["hooks"]

    @property
    def changed(self) -> bool:
        return self.data != parse(self.path, self.original)

    def save(self) -> None:
        if files.read_bytes(self.path) != self.original:
            raise PlasticityError(f"{self.path} changed while it was being edited. Run this again.")
        files.replace(self.path, self.render())

    def render(self) -> bytes:
        """The new content, with the indentation, line ends and BOM that the file had."""
        old = (self.original or b"").decode()
        indent = re.search(r"^([ \t]+)\S", old, re.M)
        text = json.dumps(self.data, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        text = text.replace("\n", "\r\n") if "\r\n" in old else text
        text = f"\ufeff{text}" if old.startswith("\ufeff") else text
        return text.encode(errors="backslashreplace")


def parse(path: Path, content: bytes | None) -> dict[str, Any]:
    try:
        data = json.loads((content or b"").decode("utf-8-sig").rstrip() or "{}")
    except json.JSONDecodeError as error:
        problem = f"line {error.lineno}: {error.msg} (JSON has no comments or trailing commas)"
    except (UnicodeDecodeError, RecursionError):
        problem = "line 1: it is not JSON in UTF-8"
    else:
        hooks = data.get("hooks", {}) if isinstance(data, dict) else None
        if isinstance(hooks, dict) and all(isinstance(groups, list) for groups in hooks.values()):
            return dict(data)
        problem = "line 1: it must be an object, whose `hooks` has a list for each event"
    raise PlasticityError(f"{path}, {problem}. It was left as it is; fix it and run this again.")


def is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and _OURS in str(handler.get("command"))


def filtered(hooks: Hooks, test: Callable[[object], bool], passing: bool) -> Hooks:
    """Only the handlers that pass `test`, or only the others. What that empties is dropped."""
    result: Hooks = {}
    for event, groups in hooks.items():
        kept = []
        for group in groups:
            handlers = group.get("hooks") if isinstance(group, dict) else None
            if isinstance(handlers, list) and any(map(test, handlers)):
                if wanted := [hook for hook in handlers if test(hook) == passing]:
                    kept.append({**group, "hooks": wanted})
            elif not passing:
                kept.append(group)
        if kept or not (groups or passing):
            result[event] = kept
    return result
