"""A pattern: something that agents keep getting wrong, and what to tell them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from plasticity.domain import confidence
from plasticity.domain.describe import count
from plasticity.features.feedback.agent_event import AgentEvent

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Pattern:
    kind: str
    name: str
    """What it is about. With `kind` and `scope`, it tells the pattern from all others."""
    scope: str
    role: Literal["plan", "review"]
    domain: str
    advice: str
    events: Sequence[AgentEvent]
    progress: float
    """1 when it has just the evidence that its threshold asks for."""
    target: str
    severity: str = ""
    vouched: bool = False
    """The words are a pack's, and hold none of an event's."""

    @property
    def sessions(self) -> int:
        return len({each.session for each in self.events})

    @property
    def confidence(self) -> float:
        """Strong at its threshold, and nearer to certain each time that is met again."""
        low, strong, top = confidence.TENTATIVE, confidence.STRONG, confidence.NEAR_CERTAIN
        if self.progress < 1:
            return min(round(low + (strong - low) * self.progress, 2), strong - 0.01)
        return round(top - (top - strong) / self.progress, 2)

    @property
    def seen(self) -> str:
        verb = {"override": "Overridden", "finding": "Found", "fix": "Fixed"}.get(self.kind, "Seen")
        return f"{verb} {count(len(self.events), 'time')} in {count(self.sessions, 'session')}."


def grouped(
    events: Iterable[AgentEvent], key: Callable[[AgentEvent], Key]
) -> dict[Key, list[AgentEvent]]:
    groups: defaultdict[Key, list[AgentEvent]] = defaultdict(list)
    for event in events:
        groups[key(event)].append(event)
    return groups


def commonest(values: Iterable[str]) -> str:
    """In its first spelling. Nothing if all are empty."""
    given = [value for value in values if value]
    counts = Counter(value.casefold() for value in given)
    return max(given, key=lambda value: counts[value.casefold()], default="")
