"""Edits our hooks in a host's JSON file, and keeps everything else in it."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from plasticity.domain import PlasticityError
from plasticity.hosts import commented_json
from plasticity.store import files

Hooks = dict[str, list[dict[str, Any]]]
"""Matcher groups by event, as the file has them."""

_OURS = "/plasticity/hook.sh"


class SettingsFile:
    def __init__(self, path: Path, comments: bool = False) -> None:
        self.path, self._comments = path, comments
        self.original = files.read_bytes(path)
        self.data = parse(path, self.original, comments)
        self.text = (self.original or b"").decode()

    def our_hooks(self) -> Hooks:
        return filtered(self.data.get("hooks", {}), is_ours, passing=True)

    def set_our_hooks(self, wanted: Hooks) -> None:
        if wanted == self.our_hooks():
            return
        before = self.data.get("hooks", {})
        hooks = filtered(before, is_ours, passing=False)
        for event, groups in wanted.items():
            # Ours stay where they were, as a host may know the others by their place.
            theirs = hooks.get(event, [])
            at = next((n for n, g in enumerate(theirs) if g != before[event][n]), len(theirs))
            hooks[event] = theirs[:at] + groups + theirs[at:]
        self.data["hooks"] = hooks
        if not hooks:
            del self.data["hooks"]

    @property
    def changed(self) -> bool:
        return self.data != parse(self.path, self.original, self._comments)

    def save(self) -> None:
        if files.read_bytes(self.path) != self.original:
            raise PlasticityError(f"{self.path} changed while it was being edited. Run this again.")
        files.replace(self.path, self.render())

    def render(self) -> bytes:
        """The new content, with the indentation, line ends and BOM that the file had."""
        old = self.text
        indent = re.search(r"^([ \t]+)\S", old, re.M)
        text = json.dumps(self.data, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        if self._comments and commented_json.comments(old):
            source = old.removeprefix("\ufeff").replace("\r\n", "\n")
            source += "" if commented_json.blanked(source).strip() else "\n{}\n"
            text = commented_json.edited(source, self.data, indent[1] if indent else "  ")
        text = text.replace("\n", "\r\n") if "\r\n" in old else text
        text = f"\ufeff{text}" if old.startswith("\ufeff") else text
        return text.encode(errors="backslashreplace")


def parse(path: Path, content: bytes | None, comments: bool = False) -> dict[str, Any]:
    try:
        text = (content or b"").decode("utf-8-sig")
        data = json.loads((commented_json.blanked(text) if comments else text).rstrip() or "{}")
    except json.JSONDecodeError as error:
        lacks = "trailing commas" if comments else "comments or trailing commas"
        problem = f"line {error.lineno}: {error.msg} (JSON has no {lacks})"
    except (UnicodeDecodeError, RecursionError):
        problem = "line 1: it is not JSON in UTF-8"
    else:
        hooks = data.get("hooks", {}) if isinstance(data, dict) else None
        if isinstance(hooks, dict) and all(
            isinstance(v, list) or k.islower() for k, v in hooks.items()
        ):
            return dict(data)
        problem = "line 1: it must be an object, whose `hooks` has a list for each event"
    raise PlasticityError(f"{path}, {problem}. It was left as it is; fix it and run this again.")


def is_ours(handler: object) -> bool:
    return _OURS in command_of(handler)


def words_of(handler: object) -> tuple[str, ...]:
    """Its command or address, and then any `args`, with which it is started without a shell."""
    if not isinstance(handler, dict):
        return ()
    arguments = handler["args"] if isinstance(handler.get("args"), list) else []
    return tuple(map(str, [handler.get("command") or handler.get("url") or "", *arguments]))


def command_of(handler: object) -> str:
    return " ".join(words_of(handler))


def filtered(hooks: Hooks, test: Callable[[object], bool], passing: bool) -> Hooks:
    """Only the handlers that pass `test`, or only the others. What that empties is dropped."""
    result: Hooks = {}
    for event, groups in hooks.items():
        if not isinstance(groups, list):  # A switch, such as `enabled`.
            result |= {} if passing else {event: groups}
            continue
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
