"""Our hooks, commands and status line in Claude Code's folder."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from plasticity.domain import PlasticityError
from plasticity.domain.health import Handler
from plasticity.domain.paths import LAUNCHER_FOLDER
from plasticity.hosts.claude import ClaudeCode, hooks, slash
from plasticity.hosts.claude.settings_file import SettingsFile, is_ours, parse
from plasticity.hosts.host import SampleEvent, SettingsEdit
from plasticity.store import Store, files

# Their own command is kept in ours. So it still runs on a machine that has the synced settings
# but no Plasticity, and can always be put back.
_REST = (
    f'; f="$HOME/{LAUNCHER_FOLDER}/plasticity"; '
    '[ ! -x "$f" ] || exec "$f" statusline --with "$theirs"; eval "$theirs"'
)


_DEFAULT_TIMEOUT = 60

add_commands, remove_commands, command_differences = slash.install, slash.remove, slash.differences


def prepare(store: Store) -> None:
    file = _open(store)
    files.private_folder(_original(store).parent)
    if not file.our_hooks():
        _original(store).unlink(missing_ok=True)
        if file.original is not None:
            files.replace(_original(store), file.original)


def add_hooks(store: Store) -> SettingsEdit:
    file = _open(store)
    file.set_our_hooks(hooks.merged(store, file.our_hooks()))
    edit = _save(store, file)
    hooks.remember(store)
    return edit


def update_hooks(store: Store) -> None:
    file = _open(store)
    if file.our_hooks():
        file.set_our_hooks(hooks.merged(store, file.our_hooks()))
        if file.changed:
            file.save()
        hooks.remember(store)


def remove_hooks(store: Store) -> SettingsEdit:
    file = _open(store)
    had_hooks = bool(file.our_hooks())
    file.set_our_hooks({})
    _set_status_line(file, shown=False)
    if had_hooks:
        _restore_empty_lists(store, file)
    edit = _save(store, file)
    if had_hooks:
        _restore_bytes(store, file)
    return edit


def hook_differences(store: Store) -> list[str]:
    have = _open(store).our_hooks()
    want = hooks.merged(store, have)
    return [
        f"{event} is {'missing' if event not in have else 'not as it should be'}"
        for event in want | have
        if have.get(event) != want.get(event)
    ]


def show_status(store: Store, shown: bool) -> None:
    file = _open(store)
    _set_status_line(file, shown)
    if file.changed:
        file.save()


def _set_status_line(file: SettingsFile, shown: bool) -> None:
    found = file.data.get("statusLine")
    line = found if isinstance(found, dict) else {}
    command = str(line.get("command") or "")
    if shown and not command.endswith(_REST):
        joined = f"theirs={shlex.quote(command)}{_REST}"
        file.data["statusLine"] = {**line, "type": "command", "command": joined}
    elif not shown and command.endswith(_REST):
        if theirs := " ".join(shlex.split(command.removesuffix(_REST))).removeprefix("theirs="):
            line["command"] = theirs
        else:
            del file.data["statusLine"]


def settings(store: Store, project: Path | None) -> dict[str, dict[str, Any]]:
    own = _open(store)
    found = {str(own.path): own.data}
    names = ("settings.json", "settings.local.json")
    for path in [project / ".claude" / name for name in names] if project else ():
        with suppress(PlasticityError, OSError):  # Claude Code passes over a broken one too.
            found.setdefault(str(path), SettingsFile(path).data)
    return found


def handlers(store: Store, project: Path | None) -> list[Handler]:
    found = settings(store, project)
    own = str(ClaudeCode().settings_file(store.paths))
    # The doctor runs the hooks that are ours, so a cloned repository's never count as that.
    return [
        handler
        for file, data in (found | _plugins(store, found)).items()
        for handler in _handlers(file, data, is_own=file == own)
    ]


def _handlers(file: str, data: dict[str, Any], is_own: bool) -> Iterator[Handler]:
    for event, groups in data.get("hooks", {}).items():
        for group in _objects(groups):
            for hook in _objects(group.get("hooks")):
                arguments = hook["args"] if isinstance(hook.get("args"), list) else []
                words = [hook.get("command") or hook.get("url") or "", *arguments]
                timeout = hook.get("timeout")
                yield Handler(
                    file,
                    event,
                    str(group.get("matcher") or ""),
                    " ".join(map(str, words)),
                    timeout if isinstance(timeout, (int, float)) else _DEFAULT_TIMEOUT,
                    is_own and is_ours(hook),
                    bool(hook.get("async")),
                )


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _plugins(store: Store, by_file: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """The hook files of the enabled plugins, which have the shape of a settings file."""
    enabled, found = dict[str, object](), {}
    for data in by_file.values():
        if isinstance(plugins := data.get("enabledPlugins"), dict):
            enabled |= plugins
    for plugin in filter(enabled.get, enabled):
        name, _, market = plugin.partition("@")
        versions = (store.paths.claude / "plugins/cache" / market / name).glob("*/hooks/hooks.json")
        if newest := max(versions, key=lambda path: path.stat().st_mtime, default=None):
            with suppress(PlasticityError, OSError):
                found[str(newest)] = SettingsFile(newest).data
    return found


def _open(store: Store) -> SettingsFile:
    return SettingsFile(ClaudeCode().settings_file(store.paths))


def sample_event(handler: Handler, folder: Path, prompt: str) -> SampleEvent:
    payload = {
        "hook_event_name": handler.event,
        "session_id": os.urandom(8).hex(),
        "cwd": str(folder),
        "prompt": prompt,
        "tool_name": handler.matcher.partition("|")[0],
        "tool_input": {"prompt": prompt},
        "tool_calls": [],
    }
    if handler.event.startswith("Subagent"):
        payload |= {"agent_id": "canary", "agent_type": "general-purpose"}
    delivers = handler.event in ("SessionStart", "SubagentStart", "UserPromptSubmit")
    return SampleEvent(payload, {"CLAUDE_PROJECT_DIR": str(folder)}, delivers)


def read_reply(reply: Any) -> tuple[str, str]:
    return reply["systemMessage"], reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def _original(store: Store) -> Path:
    return store.paths.state / "backups" / "settings.before-init.json"


def _save(store: Store, file: SettingsFile) -> SettingsEdit:
    edit = SettingsEdit(file.path, file.changed)
    if edit.changed:
        if file.original is not None:
            edit.backup = store.paths.state / "backups" / f"settings.{store.now()}.json"
            files.replace(edit.backup, file.original)
        file.save()
    return edit


def _restore_empty_lists(store: Store, file: SettingsFile) -> None:
    """Taking our hooks out drops what they leave empty, even if it was empty before `init`."""
    before = parse(file.path, files.read_bytes(_original(store)))
    empty = {event: groups for event, groups in before.get("hooks", {}).items() if not groups}
    if empty or before.get("hooks") == {}:
        file.data["hooks"] = empty | file.data.get("hooks", {})


def _restore_bytes(store: Store, file: SettingsFile) -> None:
    """If the owner has changed nothing since `init`, put back the very file that they had."""
    content = files.read_bytes(_original(store))
    if parse(file.path, content) == file.data:
        if content is not None:
            files.replace(file.path, content)
        elif not file.path.is_symlink():
            file.path.unlink()
