"""What one exchange did."""

from dataclasses import dataclass, field


@dataclass
class Report:
    role: str = ""
    generation: int = 0
    sent: int = 0
    acknowledged: int = 0
    ingested: int = 0
    violations: int = 0
    applied: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    """Files that have not arrived whole."""
    problems: list[str] = field(default_factory=list)
    error: str = ""
    """Why the exchange stopped, if it did."""
