"""Insights: how the owner works, led by three findings in words."""

from dataclasses import asdict, dataclass
from typing import Any

from plasticity.features.impact.verdicts import Impact, headline, impact
from plasticity.features.insights.figures import Usage
from plasticity.features.insights.findings import Finding, findings
from plasticity.features.insights.usage import usage
from plasticity.store.store import Store


@dataclass(frozen=True)
class Insights:
    findings: list[Finding]
    usage: Usage
    impacts: list[Impact]
    """Of each learning in force, over all its time."""

    @property
    def effect(self) -> str:
        return headline(self.impacts)

    def summary(self) -> dict[str, Any]:
        total = self.usage.total
        return {
            "findings": [
                {**asdict(each), "text": f"{each.headline} {each.detail}"} for each in self.findings
            ],
            "sessions": total.sessions,
            "tool_calls": total.calls,
            "failed_calls": total.errors,
            "corrections": total.corrections,
            "subagent_share": round(self.usage.subagent_share, 4),
            "characters_injected": total.injected,
            "spend": round(total.spend, 4),
            **vars(self.usage),
            "impact": self.impacts,
        }


def insights(store: Store, days: int | None = None) -> Insights:
    """Of the last `days`, or of all history."""
    figures = usage(store, days)
    return Insights(findings(figures), figures, impact(store))
