"""What a trigger would have done in past sessions."""

from typing import Any

import msgspec

from plasticity.domain.describe import count
from plasticity.domain.learning import Record

FAILED, SUCCEEDED = "failed", "succeeded"

_ENOUGH_CHANCES = 30


class Example(msgspec.Struct, frozen=True, gc=False):
    """One firing. Its text is redacted, and is only ever shown."""

    session: str
    at: int
    text: str
    outcome: str
    """`failed` or `succeeded` for a call that ran, else empty."""
    uuid: str = ""


class Hits(msgspec.Struct, gc=False):
    """What one rule met in some sessions. Each mapping is from an action's key to its time."""

    broken: dict[int, int] = {}
    """For a trigger that is no check, its firings. Such a one has nothing else but `outcomes`."""
    kept: dict[int, int] = {}
    stopped: dict[int, int] = {}
    """Attempts that one of our guards denied, which broke nothing."""
    cannot_tell: dict[int, int] = {}
    outcomes: dict[int, str] = {}
    """How each of `broken` ended."""
    examples: list[Example] = []

    def add(self, other: "Hits") -> bool:
        """Whether it brought a breach of its own: a fork copies actions under the same keys."""
        new = {key for key in other.broken if key not in self.broken}
        self.broken |= other.broken
        self.kept |= other.kept
        self.stopped |= other.stopped
        self.cannot_tell |= other.cannot_tell
        self.outcomes |= {k: end for k, end in other.outcomes.items() if end or k in new}
        self.examples += other.examples if new else ()
        return bool(new)

    def rate(self, start: float = 0, end: float = float("inf")) -> "Rate":
        def within(times: dict[int, int]) -> int:
            return len([at for at in times.values() if start <= at < end])

        broken = within(self.broken)
        return Rate(broken, broken + within(self.kept) + within(self.stopped))

    def latest(self) -> list[Example]:
        """Newest first."""
        own = {(example.uuid, example.text): example for example in self.examples}
        return sorted(own.values(), key=lambda example: -example.at)


class Rate(msgspec.Struct, frozen=True):
    broken: int
    chances: int

    @property
    def share(self) -> float:
        return self.broken / max(self.chances, 1)

    def __str__(self) -> str:
        return f"{self.broken:,} of {count(self.chances, 'chance')}"


class Backtest(Record, frozen=True):
    sessions: int
    """The swept sessions that can still be read."""
    fired_in_sessions: int
    failed_calls: int = 0
    successful_calls: int = 0
    other_firings: int = 0
    """On prompts, on stopping, and on calls that have no result or that a guard stopped."""
    on_calls: bool = True
    examples: tuple[Example, ...] = ()
    chances: int | None = None
    """The actions that its checks found kept or broken. None if it has no check."""
    broken: int = 0
    cannot_tell: int = 0
    unread: int = 0
    """Earlier sessions that were left out for speed."""

    @property
    def mostly_succeeded(self) -> bool:
        """A check is left out, as breaking a rule seldom makes the call fail."""
        return self.chances is None and self.successful_calls > self.failed_calls

    @property
    def always_kept(self) -> bool:
        """Whether its checks had enough chances to show that they would change nothing."""
        return not self.broken and (self.chances or 0) >= _ENOUGH_CHANCES

    @property
    def sentence(self) -> str:
        if not self.sessions:
            return "there are no swept sessions to replay it over"
        if self.chances is not None:
            return self._of_checks(self.chances)
        where = f"would have fired in {self.fired_in_sessions:,} of {self._sessions}"
        if not self.on_calls:
            return where
        failed = count(self.failed_calls, "call")
        return f"{where}: {failed} that failed, {self.successful_calls:,} that succeeded"

    @property
    def _sessions(self) -> str:
        return "the latest " * bool(self.unread) + count(self.sessions, "session")

    def _of_checks(self, chances: int) -> str:
        sessions = self._sessions
        if self.broken:
            rate = Rate(self.broken, chances)
            found = f"broken in {rate}, in {self.fired_in_sessions:,} of {sessions}"
        elif chances:
            found = f"never broken in {count(chances, 'chance')}, over {sessions}"
        else:
            found = f"it had no chance in {sessions}"
        return found + (f"; {self.cannot_tell:,} could not be told" if self.cannot_tell else "")

    def summary(self) -> dict[str, Any]:
        return {**msgspec.structs.asdict(self), "summary": self.sentence}
