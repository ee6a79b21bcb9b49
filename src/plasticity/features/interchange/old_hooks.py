"""Recognises the hooks and plugins of other learning tools in Claude Code's settings."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

# Only names that belong to one tool: retiring a hook that the owner wrote would be worse than
# missing one.
_MARKS = {
    "Sinapsis": r"sinapsis|[\\/]_(?:instinct-activator|passive-activator|session-learner|"
    r"project-context)\.",
    "ECC": r"continuous-learning|ecc-homunculus|instinct-cli|observe-runner|evaluate-session\.",
    "Homunculus": r"homunculus",
    "Salesforce learning engine": r"(?:sf|salesforce)-learning",
    "claude-reflect": r"claude-reflect|capture_learning\.|check_learnings\.",
    "hookify": r"hookify",
    "fs-cortex": r"fs-cortex|[\\/](?:hooks|\.claude)[\\/]cortex[\\/]",
}


class OldHook(NamedTuple):
    tool: str
    event: str
    command: str


def tool_of(text: str) -> str:
    """The learning tool that a command, a name or a file's text refers to, if any."""
    return next((tool for tool, mark in _MARKS.items() if re.search(mark, text, re.I)), "")


def old_hooks(settings: Mapping[str, Any]) -> list[OldHook]:
    return [
        OldHook(tool, event, _command(handler))
        for event, groups in _events(settings)
        for group in groups
        for handler in _handlers(group)
        if (tool := tool_of(_command(handler)))
    ]


def old_plugins(settings: Mapping[str, Any]) -> list[str]:
    """Enabled plugins that are learning tools. Their hooks are not listed in the settings."""
    plugins = settings.get("enabledPlugins")
    named = plugins.items() if isinstance(plugins, dict) else ()
    return [name for name, enabled in named if enabled and tool_of(name.partition("@")[0])]


def without_old_tools(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings with those hooks removed and those plugins switched off."""
    result = dict(settings)
    if plugins := old_plugins(settings):
        result["enabledPlugins"] = {**settings["enabledPlugins"], **dict.fromkeys(plugins, False)}
    if old_hooks(settings):
        hooks = result["hooks"] = dict(settings["hooks"])
        for event, groups in _events(settings):
            hooks[event] = [kept for group in groups for kept in _remainder(group)]
            if groups and not hooks[event]:
                del hooks[event]
    return result


def _remainder(group: Any) -> list[Any]:
    kept = [each for each in _handlers(group) if not tool_of(_command(each))]
    if len(kept) == len(_handlers(group)):
        return [group]
    return [{**group, "hooks": kept}] if kept else []


def _events(settings: Mapping[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    hooks = settings.get("hooks")
    if isinstance(hooks, dict):
        yield from ((event, groups) for event, groups in hooks.items() if isinstance(groups, list))


def _handlers(group: object) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _command(handler: object) -> str:
    if not isinstance(handler, dict):
        return ""
    arguments = handler.get("args")
    words = [handler.get("command", ""), *(arguments if isinstance(arguments, list) else ())]
    return " ".join(map(str, words))
