"""The owner's verdicts in an audit."""

from plasticity.store.database import Table


class Marks(Table):
    def all(self) -> dict[str, bool]:
        """By the candidate's key."""
        return {key: bool(real) for key, real in self.db.execute("SELECT * FROM marks")}

    def put(self, candidate: str, real: bool) -> None:
        self.db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (candidate, real))

    def clear(self) -> None:
        self.db.execute("DELETE FROM marks")
