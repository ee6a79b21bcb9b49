"""Runs a stage that queues proposals, and reports them."""

from collections.abc import Callable, Sequence

import click

from plasticity.app.queue import Result, run_stage, update_queue
from plasticity.cli import emit, notice, say
from plasticity.domain.describe import count
from plasticity.domain.proposal import Proposal
from plasticity.learn.owner import brief
from plasticity.llm.model import Model
from plasticity.store import Store

model_option = click.option(
    "--model",
    "backend",
    type=click.Choice(["none"]),
    help="Use no model, even if one is switched on.",
)


def run(
    store: Store, stage: Callable[[Store, Model | None], Result], backend: str | None
) -> Result:
    notice(*update_queue(store).problems)
    return run_stage(store, stage, use_model=not backend)


def report(proposals: Sequence[Proposal], as_json: bool, otherwise: str) -> None:
    if as_json:
        emit([summary(proposal) for proposal in proposals])
        return
    theme = ""
    for proposal in proposals:
        if proposal.theme != theme:
            say(f"{chr(10) if theme else ''}{proposal.theme}", bold=True, fg="cyan")
            theme = proposal.theme
        say(f"\n  {proposal.id}", bold=True)
        say(f"    {brief(proposal.text, 400)}")
        if proposal.learnings and proposal.source != "dream":
            say(f"    From: {', '.join(proposal.learnings)}", dim=True)
        if proposal.locked:
            say(f"    Locked: {proposal.locked}.", fg="red")
    waiting = f"\n{count(len(proposals), 'proposal')} queued. Nothing changes until you decide: "
    say(f"{waiting}plasticity review [ID]" if proposals else otherwise)


def summary(proposal: Proposal) -> dict[str, object]:
    extra = {key: value for key, value in proposal.data.items() if key in ("module", "form")}
    shown = {"reason": proposal.reason, "choices": list(proposal.choices)}
    return {**proposal.summary(), **shown, **extra}
