"""How much confidence age has already taken from each learning."""

from plasticity.store.database import Table


class Ageing(Table):
    def losses(self) -> dict[tuple[str, int], float]:
        """By learning and the time that the loss counts from."""
        rows = self.db.execute("SELECT learning, since, lost FROM ageing")
        return {(name, since): lost for name, since, lost in rows}

    def record(self, learning: str, since: int, lost: float) -> None:
        self.db.execute("INSERT OR REPLACE INTO ageing VALUES (?, ?, ?)", (learning, since, lost))
