"""What the model has cost, and what the owner has agreed to."""

from typing import NamedTuple

import msgspec

from plasticity.domain.settings import ModelSettings
from plasticity.store.database import MetaKey, Table

WEEK = 7 * 86_400


class Totals(NamedTuple):
    dollars: float
    """A call that is running, or whose end is unknown, counts at the most that it can cost."""
    calls: int
    valid: int


class Consent(msgspec.Struct, frozen=True):
    """Kept in the database and not in the settings, which other machines and agents can write."""

    destination: tuple[str, str, str]
    run_cap: float
    week_cap: float
    payers: tuple[str, ...] | None = None
    """What a host's program may use before its login. The first release did not record it."""


_CONSENT = MetaKey[Consent | None]("model-consent", None, Consent | None)


class Spend(Table):
    def since(self, moment: int = 0) -> Totals:
        return self._totals("at > ?", moment)

    def week(self, now: int) -> Totals:
        """The seven days that end `now`."""
        return self.since(now - WEEK)

    def of_run(self, run: str) -> Totals:
        return self._totals("run = ?", run)

    def by_day(self, since: int = 0) -> list[tuple[int, str, float]]:
        """(day, purpose, dollars), oldest first. A day is a time divided by 86400."""
        query = "SELECT at / 86400, purpose, sum(dollars) FROM spend WHERE at > ? GROUP BY 1, 2"
        return list(self.db.execute(f"{query} ORDER BY 1, 2", (since,)))

    def reserve(self, now: int, run: str, purpose: str, dollars: float) -> int:
        """Call it in the transaction that checked the caps."""
        row = (now, run, purpose, dollars)
        done = self.db.execute("INSERT INTO spend VALUES (NULL, ?, ?, ?, ?, 'reserved')", row)
        return done.lastrowid or 0

    def settle(self, reservation: int, outcome: str, dollars: float) -> None:
        row = (outcome, max(dollars, 0), reservation)
        self.db.execute("UPDATE spend SET outcome = ?, dollars = ? WHERE number = ?", row)

    def agree(self, settings: ModelSettings, payers: tuple[str, ...] | None = None) -> None:
        """Only call this when the owner has just seen the terms and said yes."""
        given = Consent(_destination(settings), settings.run_cap, settings.week_cap, payers)
        self.db.set(_CONSENT, given)

    def withdraw(self) -> None:
        self.db.set(_CONSENT, None)

    def consent(self, settings: ModelSettings) -> Consent | None:
        """The consent for this model, if any. Settings can lower its caps, and not raise them."""
        given = self.db.get(_CONSENT)
        if not given or given.destination != _destination(settings):
            return None
        caps = min(given.run_cap, settings.run_cap), min(given.week_cap, settings.week_cap)
        is_off = given.destination[0] == "none"
        return None if is_off else Consent(given.destination, *caps, given.payers)

    def _totals(self, condition: str, value: int | str) -> Totals:
        sums = "total(dollars), count(*), count(*) FILTER (WHERE outcome = 'valid')"
        query = f"SELECT {sums} FROM spend WHERE {condition}"
        return Totals(*self.db.execute(query, (value,)).fetchone())


def _destination(settings: ModelSettings) -> tuple[str, str, str]:
    return settings.backend.lower(), settings.name, settings.base_url
