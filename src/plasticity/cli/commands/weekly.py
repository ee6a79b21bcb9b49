"""Run the weekly job now: every stage that proposes, the doctor, then the digest.

A stage that fails is reported and does not stop the others. The exit code is then 1.
"""

import sys
import textwrap

from plasticity.app.health import check_health
from plasticity.cli import emit, json_command, open_store, say
from plasticity.domain.describe import count
from plasticity.jobs.weekly import Stage, run_weekly, weekly_stages

_SHOWN = 10


@json_command
def command(as_json: bool) -> None:
    week = run_weekly(open_store(), check_health)
    if as_json:
        stages = [{**vars(s), "proposals": [p.summary() for p in s.proposals]} for s in week.stages]
        emit({**vars(week), "stages": stages})
    else:
        for stage in week.stages:
            _show(stage)
        cap = "; no model is on" if week.cap is None else f" of the ${week.cap:g} cap"
        say(f"\nSpent in the last 7 days: ${week.spent:.2f}{cap}.")
        if week.cards:
            say("Next: plasticity review")
    sys.exit(int(bool(week.problem)))


def _show(stage: Stage) -> None:
    if stage.problem:
        say(f"{stage.name} failed: {stage.problem}", fg="red")
        return
    total = len(stage.proposals)
    proposes = any(plan.propose and plan.name == stage.name for plan in weekly_stages())
    title = f"{stage.name}: {count(total, 'proposal')}" if proposes else stage.name
    say(title, bold=True)
    for proposal in stage.proposals[:_SHOWN]:
        say(f"  {proposal.id}  {textwrap.shorten(proposal.text, 80, placeholder='…')}")
    if total > _SHOWN:
        say(f"  and {total - _SHOWN:,} more; see: plasticity proposals")
    for line in stage.lines:
        say(f"  {line}")
