"""This machine's place among the others: its role, its folder and the bundle that it holds."""

from pathlib import Path
from typing import Literal

import msgspec

from plasticity.features.sync.records import Bundle
from plasticity.store.database import Table

Role = Literal["hub", "spoke", ""]


class Membership(Table):
    @property
    def role(self) -> str:
        return self.db.get("sync-role")

    @property
    def folder(self) -> Path:
        return Path(self.db.get("sync-folder"))

    @property
    def hub(self) -> str:
        """The id of the hub that the owner confirmed, or of its successor."""
        return self.db.get("sync-hub")

    def enter(self, role: Role, folder: Path, hub: str) -> None:
        with self.db.transaction():
            self.db.set("sync-role", role)
            self.db.set("sync-folder", str(folder))
            self.db.set("sync-hub", hub)
            if role != "spoke":
                self.db.execute("DELETE FROM outbox")
                self.db.execute("DELETE FROM unsent")

    def leave(self) -> None:
        with self.db.transaction():
            self.enter("", Path(), "")
            self.forget_items()
            self.db.execute("DELETE FROM spokes")
            self.db.set("sync-bundle", "")

    @property
    def bundle(self) -> Bundle:
        """The last one that was published or accepted."""
        held = self.db.get("sync-bundle")
        return msgspec.json.decode(held, type=Bundle) if held else Bundle(name="")

    def keep(self, bundle: Bundle) -> None:
        self.db.set("sync-bundle", msgspec.json.encode(bundle).decode())

    def items(self) -> dict[str, str | None]:
        """Each item as it was last published here or taken from the hub. None if retired."""
        return dict(self.db.execute("SELECT item, content FROM bundled"))

    def record_items(self, items: dict[str, str | None]) -> None:
        with self.db.transaction():
            self.db.executemany("INSERT OR REPLACE INTO bundled VALUES (?, ?)", items.items())

    def forget_items(self) -> None:
        self.db.execute("DELETE FROM bundled")

    @property
    def problems(self) -> list[str]:
        """What the last exchange could not do."""
        return msgspec.json.decode(self.db.get("sync-problems") or "[]", type=list[str])

    def record_problems(self, problems: list[str]) -> None:
        if problems != self.problems:
            self.db.set("sync-problems", msgspec.json.encode(problems).decode())
