"""This machine's place among the others: its role, its folder and the bundle that it holds."""

from pathlib import Path
from typing import Literal

from plasticity.features.sync.records import Bundle
from plasticity.store.database import Table
from plasticity.store.meta import MetaKey

Role = Literal["hub", "spoke", ""]
_ROLE = MetaKey("sync-role", "")
_FOLDER = MetaKey("sync-folder", "")
_HUB = MetaKey("sync-hub", "")
_BUNDLE = MetaKey[Bundle | None]("sync-bundle", None, Bundle | None)
_PROBLEMS = MetaKey[list[str]]("sync-problems", [], list[str])


class Membership(Table):
    @property
    def role(self) -> str:
        return self.db.get(_ROLE)

    @property
    def folder(self) -> Path:
        return Path(self.db.get(_FOLDER))

    @property
    def hub(self) -> str:
        """The id of the hub that the owner confirmed, or of its successor."""
        return self.db.get(_HUB)

    def enter(self, role: Role, folder: Path, hub: str) -> None:
        with self.db.transaction():
            self.db.set(_ROLE, role)
            self.db.set(_FOLDER, str(folder))
            self.db.set(_HUB, hub)
            if role != "spoke":
                self.db.execute("DELETE FROM outbox")
                self.db.execute("DELETE FROM unsent")

    def leave(self) -> None:
        with self.db.transaction():
            self.enter("", Path(), "")
            self.forget_items()
            self.db.execute("DELETE FROM spokes")
            self.db.set(_BUNDLE, None)

    @property
    def bundle(self) -> Bundle:
        """The last one that was published or accepted."""
        return self.db.get(_BUNDLE) or Bundle(name="")

    def keep(self, bundle: Bundle) -> None:
        self.db.set(_BUNDLE, bundle)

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
        return self.db.get(_PROBLEMS)

    def record_problems(self, problems: list[str]) -> None:
        if problems != self.problems:
            self.db.set(_PROBLEMS, problems)
