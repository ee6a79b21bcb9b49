"""The owner's ideas for things to grow."""

from typing import NamedTuple

from plasticity.store.database import Table


class Idea(NamedTuple):
    text: str
    scope: str


class Ideas(Table):
    def add(self, idea: Idea) -> None:
        self.db.execute("INSERT OR IGNORE INTO ideas VALUES (?, ?)", idea)

    def all(self) -> list[Idea]:
        return [Idea(*row) for row in self.db.execute("SELECT * FROM ideas ORDER BY rowid")]
