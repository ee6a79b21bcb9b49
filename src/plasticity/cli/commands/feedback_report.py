"""List the feedback for planning and review agents that is pending, emerging or approved."""

from collections import Counter
from typing import Any

import click

from plasticity.cli import queued
from plasticity.cli.context import open_store
from plasticity.cli.output import emit, json_option, say
from plasticity.domain.describe import count
from plasticity.domain.proposal import Proposal
from plasticity.features.feedback.events import AgentEvents
from plasticity.features.feedback.files import fields
from plasticity.features.feedback.proposals import TITLES, feedback, patterns

_EMERGING_SHOWN = 10


@click.command()
@queued.model_option
@json_option
def command(backend: str | None, as_json: bool) -> None:
    store = open_store()
    proposals, events = queued.run(store, feedback, backend), AgentEvents(store.db).all()
    approved = (each.learning for each in store.in_force() if each.learning.feedback_target)
    report: dict[str, Any] = {
        "pending": [_pending(each) for each in proposals],
        "emerging": [
            {"text": p.advice, "target": p.target, "confidence": p.confidence, "seen": p.seen}
            for p in patterns(store)[1]
        ],
        "approved": [{"id": e.id, "text": e.text, "target": e.feedback_target} for e in approved],
        "events": Counter(each.kind for each in events),
        "verdicts": Counter(each.verdict for each in events if each.kind == "verdict"),
    }
    if as_json:
        emit({**report, "events": dict(report["events"]), "verdicts": dict(report["verdicts"])})
    else:
        _show(report)


def _pending(proposal: Proposal) -> dict[str, object]:
    learning = proposal.learning
    assert learning
    return {
        **proposal.summary(),
        "title": TITLES.get(learning.meta.get("feedback", {}).get("kind"), "Feedback"),
        **{key: getattr(learning, key) for key in ("scope", "source_agent", "feedback_target")},
        "fields": fields(learning, proposal.confidence),
        "evidence": [each.quote for each in proposal.evidence],
    }


def _show(report: dict[str, Any]) -> None:
    for each in report["pending"]:
        say(f"{each['title']}: {each['id']}", bold=True, fg="cyan")
        for heading, value in each["fields"].items():
            say(f"  {heading}: {value}")
        for quote in list(dict.fromkeys(each["evidence"]))[:3]:
            say(f"    > {quote}", dim=True)
        say(f"  Locked: {each['locked']}.\n" if each["locked"] else "")
    pending = len(report["pending"])
    say(f"{count(pending, 'proposal')} pending{': plasticity review [ID]' if pending else '.'}")
    if report["emerging"]:
        say("\nNot enough evidence yet", bold=True)
    for each in report["emerging"][:_EMERGING_SHOWN]:
        say(f"  {each['confidence']:.2f}  {each['target']}: {each['text']} {each['seen']}")
    if report["approved"]:
        say("\nApproved", bold=True)
    for each in report["approved"]:
        say(f"  {each['id']}, for {each['target']}: {each['text']}")
    for title in ("events", "verdicts"):
        if report[title]:
            counts = ", ".join(f"{name} {number}" for name, number in report[title].most_common())
            say(f"{chr(10) if title == 'events' else ''}{title.capitalize()}: {counts}.")
    if not report["events"]:
        say("No events yet. They come from reviewers' reports in a sweep, and: plasticity observe")
