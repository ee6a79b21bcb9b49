"""Reads and changes the settings, each named `section.key`."""

import msgspec

from plasticity.app.home import follow_upgrade
from plasticity.app.owner import Channel
from plasticity.domain.settings import ModelSettings, sections
from plasticity.store.spend import Spend
from plasticity.store.store import Store


def settings(store: Store) -> dict[str, object]:
    return {
        f"{section}.{key}": value
        for section, kind in sections().items()
        for key, value in msgspec.structs.asdict(store.config[kind]).items()
    }


def change_setting(store: Store, name: str, value: object, channel: Channel) -> None:
    channel.require_owner()
    section, _, key = name.partition(".")
    store.config.set(section, key, value)
    # Consent pins the caps, so a synced file cannot raise them. The owner's own change may.
    spend, model = Spend(store.db), store.config[ModelSettings]
    if section == "model" and key.endswith("_cap") and spend.consent(model):
        spend.agree(model)
    follow_upgrade(store)
