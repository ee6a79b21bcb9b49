"""Our hooks in a `settings.json` that other machines may write too, for learnings of their own.

A machine adds what it needs, and takes out only what it has itself just stopped needing. So no
machine disarms another's guards for good, and two machines never undo each other in turn.
"""

import re
from collections import defaultdict
from typing import Any

from plasticity.hosts.claude import hooks
from plasticity.hosts.claude.settings_file import Hooks
from plasticity.store.meta import MetaKey
from plasticity.store.paths import HOOK_COMMAND
from plasticity.store.store import Store

_EVERY = "*"

_Needs = dict[tuple[str, str, str], dict[str, Any]]
"""A handler for each event, command and tool."""
_REGISTERED = MetaKey[Hooks]("hooks", {}, Hooks)


def in_step(store: Store, present: Hooks) -> Hooks:
    """What the file should hold, given the hooks of ours that it holds now."""
    wanted, before = _needs(hooks.wanted(store)), _needs(store.db.get(_REGISTERED))
    # Any other command is from an older version, and is replaced.
    theirs = {
        key: handler
        for key, handler in _needs(present).items()
        if key not in before and key[1].endswith(HOOK_COMMAND)
    }
    tools: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    handlers: dict[tuple[str, str], dict[str, Any]] = {}
    for (event, command, tool), handler in (*wanted.items(), *theirs.items()):
        tools[event, command].add(tool)
        handlers.setdefault((event, command), handler)
    result: Hooks = {}
    for (event, command), names in tools.items():
        matcher = {} if _EVERY in names else {"matcher": "|".join(sorted(names))}
        result.setdefault(event, []).append({**matcher, "hooks": [handlers[event, command]]})
    return result


def remember(store: Store) -> None:
    """Call it once the file is in step."""
    store.db.set(_REGISTERED, hooks.wanted(store))


def _needs(ours: Hooks) -> _Needs:
    return {
        (event, str(handler["command"]), tool): handler
        for event, groups in ours.items()
        for group in groups
        for handler in group["hooks"]
        for tool in str(group.get("matcher") or _EVERY).split("|")
        if re.fullmatch(r"[\w.*-]+", tool)
    }
