"""Where import and export join the core."""

from pathlib import Path

from plasticity import hosts
from plasticity.domain.describe import listed
from plasticity.domain.health import Check
from plasticity.features import Feature
from plasticity.store import Store


def _leftovers(store: Store, project: Path | None) -> list[Check]:
    from plasticity.features.interchange.discovery import old_hooks, old_plugins

    found = []
    for file, settings in hosts.DEFAULT.connection.settings(store, project).items():
        found += [f"{hook.tool} on {hook.event} in {file}" for hook in old_hooks(settings)]
        found += [f"the plugin {name}" for name in old_plugins(settings)]
    if not found:
        return [Check("leftovers", "pass", "No other learning tool is hooked in.")]
    fix = "plasticity migrate, then plasticity migrate --retire"
    return [Check("leftovers", "warn", f"Other learning tools still run: {listed(found)}", fix)]


FEATURE = Feature(checks={"leftovers": _leftovers})
