"""List the feedback for planning and review agents that is pending, emerging or approved."""

from collections import Counter
from typing import Any

from plasticity.cli import emit, json_command, open_store, queued, say
from plasticity.domain.describe import count
from plasticity.features.feedback import proposals

_EMERGING_SHOWN = 10


@json_command
@queued.model_option
def command(backend: str | None, as_json: bool) -> None:
    store = open_store()
    report = proposals.report(store, queued.run(store, proposals.feedback, backend))
    if as_json:
        emit(report)
    else:
        _show(report)


def _show(report: dict[str, Any]) -> None:
    for item in report["pending"]:
        say(f"{item['title']}: {item['id']}", bold=True, fg="cyan")
        for heading, value in item["fields"].items():
            say(f"  {heading}: {value}")
        for quote in list(dict.fromkeys(item["evidence"]))[:3]:
            say(f"    > {quote}", dim=True)
        say(f"  Locked: {item['locked']}.\n" if item["locked"] else "")
    for item in report["for_writers"]:
        say(f"For the agent that writes the code: {item['id']}", bold=True, fg="cyan")
        say(f"  {item['text']}\n")
    pending = len(report["pending"]) + len(report["for_writers"])
    say(f"{count(pending, 'proposal')} pending{': plasticity review [ID]' if pending else '.'}")
    if report["emerging"]:
        say("\nNot enough evidence yet", bold=True)
    for entry in report["emerging"][:_EMERGING_SHOWN]:
        say(f"  {entry['confidence']:.2f}  {entry['target']}: {entry['text']} {entry['seen']}")
    if report["approved"]:
        say("\nApproved", bold=True)
    for approved in report["approved"]:
        say(f"  {approved['id']}, for {approved['target']}: {approved['text']}")
    for title in ("events", "verdicts"):
        if ranked := Counter(report[title]).most_common():
            counts = ", ".join(f"{name} {number}" for name, number in ranked)
            say(f"{chr(10) if title == 'events' else ''}{title.capitalize()}: {counts}.")
    if not report["events"]:
        say("No events yet. They come from transcripts in a sweep, and: plasticity observe")
