"""Shows the doctor what is installed, and mends what can safely be mended."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from plasticity.domain.errors import PlasticityError
from plasticity.domain.health import Handler, Installation
from plasticity.hosts.claude import shared_hooks, slash
from plasticity.hosts.claude.settings_file import SettingsFile, is_ours
from plasticity.install import init as install
from plasticity.install import launcher, schedule
from plasticity.store.meta import REPAIRED_AT
from plasticity.store.runs import Runs
from plasticity.store.store import Store

_DEFAULT_TIMEOUT = 60


def installation(store: Store, folder: Path | None = None) -> Installation:
    """With `folder`, that project's own settings count too."""
    settings = cache(partial(_settings, store, folder))
    return Installation(
        settings=settings,
        handlers=cache(lambda: list(_handlers(store, settings()))),
        interpreter=partial(launcher.interpreter, store.paths),
        hook_differences=partial(_hook_differences, store),
        launcher_differences=partial(launcher.differences, store.paths),
        command_differences=partial(slash.differences, store),
        schedule_differences=partial(schedule.differences, store),
    )


def mend(store: Store) -> list[str]:
    """Do again what `init` did, with the choices made then. Returns notes for the owner."""
    if not install.is_installed(store):
        return []
    notes = install.install(store).notes
    store.db.set(REPAIRED_AT, store.now())
    return notes + (schedule.install(store) if Runs(store).scheduler else [])


def _settings(store: Store, folder: Path | None) -> dict[str, dict[str, Any]]:
    own = SettingsFile(install.settings_path(store))
    found = {str(own.path): own.data}
    names = ("settings.json", "settings.local.json")
    for path in [folder / ".claude" / name for name in names] if folder else ():
        with suppress(PlasticityError, OSError):  # Claude Code passes over a broken one too.
            found.setdefault(str(path), SettingsFile(path).data)
    return found


def _plugins(store: Store, settings: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """The hook files of the enabled plugins, which have the shape of a settings file."""
    enabled, found = dict[str, object](), {}
    for data in settings.values():
        if isinstance(plugins := data.get("enabledPlugins"), dict):
            enabled |= plugins
    for plugin in filter(enabled.get, enabled):
        name, _, market = plugin.partition("@")
        versions = (store.paths.claude / "plugins/cache" / market / name).glob("*/hooks/hooks.json")
        if newest := max(versions, key=lambda path: path.stat().st_mtime, default=None):
            with suppress(PlasticityError, OSError):
                found[str(newest)] = SettingsFile(newest).data
    return found


def _handlers(store: Store, settings: dict[str, dict[str, Any]]) -> Iterator[Handler]:
    for file, data in (settings | _plugins(store, settings)).items():
        # The doctor runs the hooks that are ours, so a cloned repository's never count as that.
        is_own = file == str(install.settings_path(store))
        for event, groups in data.get("hooks", {}).items():
            for group in _objects(groups):
                for each in _objects(group.get("hooks")):
                    arguments = each["args"] if isinstance(each.get("args"), list) else []
                    words = [each.get("command") or each.get("url") or "", *arguments]
                    timeout = each.get("timeout")
                    yield Handler(
                        file,
                        event,
                        str(group.get("matcher") or ""),
                        " ".join(map(str, words)),
                        timeout if isinstance(timeout, (int, float)) else _DEFAULT_TIMEOUT,
                        is_own and is_ours(each),
                        bool(each.get("async")),
                    )


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _hook_differences(store: Store) -> list[str]:
    have = SettingsFile(install.settings_path(store)).our_hooks()
    want = shared_hooks.in_step(store, have)
    return [
        f"{event} is {'missing' if event not in have else 'not as it should be'}"
        for event in want | have
        if have.get(event) != want.get(event)
    ]
