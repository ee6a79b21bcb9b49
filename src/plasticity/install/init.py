"""`init` and `uninstall`, and keeping an installation in step afterwards."""

from dataclasses import dataclass, field
from pathlib import Path

from plasticity.hosts.claude import shared_hooks, slash, status_line
from plasticity.hosts.claude.settings_file import SettingsFile, parse
from plasticity.install import launcher
from plasticity.review.publish import publish
from plasticity.store import files
from plasticity.store.meta import INSTALLED, INSTALLED_AT
from plasticity.store.store import Store


@dataclass
class Report:
    settings: Path
    changed: bool
    backup: Path | None = None
    notes: list[str] = field(default_factory=list)


def settings_path(store: Store) -> Path:
    return store.paths.claude / "settings.json"


def is_installed(store: Store) -> bool:
    return store.db.get(INSTALLED)


def install(store: Store) -> Report:
    with store.lock():
        settings = SettingsFile(settings_path(store))
        files.private_folder(_original(store).parent)
        if not settings.our_hooks():
            _original(store).unlink(missing_ok=True)
            if settings.original is not None:
                files.replace(_original(store), settings.original)
        store.paths.learnings.mkdir(parents=True, exist_ok=True)
        launcher.install(store.paths)
        publish(store)
        settings = SettingsFile(settings_path(store))
        settings.set_our_hooks(shared_hooks.in_step(store, settings.our_hooks()))
        report = _save(store, settings)
        shared_hooks.remember(store)
        if report.changed or not is_installed(store):
            store.db.set(INSTALLED_AT, store.now())
        store.db.set(INSTALLED, True)
        report.notes += slash.install(store)
    return report


def uninstall(store: Store) -> Report:
    from plasticity.install import schedule  # Too slow to import for each `keep_in_step`.

    with store.lock():
        settings = SettingsFile(settings_path(store))
        had_hooks = bool(settings.our_hooks())
        settings.set_our_hooks({})
        status_line.leave(settings)
        if had_hooks:
            _restore_empty_lists(store, settings)
        report = _save(store, settings)
        if had_hooks:
            _restore_bytes(store, settings)
        schedule.remove(store)
        slash.remove(store)
        launcher.remove(store.paths)
        store.db.set(INSTALLED, False)
    return report


def keep_in_step(store: Store) -> None:
    """Register the hooks that the learnings now need. Hooks removed by hand stay removed."""
    if is_installed(store):
        with store.lock():
            settings = SettingsFile(settings_path(store))
            if settings.our_hooks():
                settings.set_our_hooks(shared_hooks.in_step(store, settings.our_hooks()))
                if settings.changed:
                    settings.save()
                shared_hooks.remember(store)


def _original(store: Store) -> Path:
    return store.paths.state / "backups" / "settings.before-init.json"


def _save(store: Store, settings: SettingsFile) -> Report:
    report = Report(settings.path, settings.changed)
    if report.changed:
        if settings.original is not None:
            report.backup = store.paths.state / "backups" / f"settings.{store.now()}.json"
            files.replace(report.backup, settings.original)
        settings.save()
    return report


def _restore_empty_lists(store: Store, settings: SettingsFile) -> None:
    """Taking our hooks out drops what they leave empty, even if it was empty before `init`."""
    before = parse(settings.path, files.read_bytes(_original(store)))
    empty = {event: groups for event, groups in before.get("hooks", {}).items() if not groups}
    if empty or before.get("hooks") == {}:
        settings.data["hooks"] = empty | settings.data.get("hooks", {})


def _restore_bytes(store: Store, settings: SettingsFile) -> None:
    """If the owner has changed nothing since `init`, put back the very file that they had."""
    content = files.read_bytes(_original(store))
    if parse(settings.path, content) == settings.data:
        if content is not None:
            files.replace(settings.path, content)
        elif not settings.path.is_symlink():
            settings.path.unlink()
