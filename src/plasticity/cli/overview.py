"""What a bare `plasticity` and `/learn status` show."""

from plasticity.app.home import current_folder
from plasticity.app.overview import Situation, overview
from plasticity.cli import say
from plasticity.domain.describe import count
from plasticity.learn.owner import brief
from plasticity.store import Store

_STOPS_SHOWN = 5


def show_overview(store: Store, folder: str = "", in_session: bool = False) -> None:
    now = overview(store, folder or current_folder())
    say(_in_force(now), bold=True)
    for problem in now.problems:
        say(f"Not reaching your agent: {problem}.", fg="red")
    for off in now.switched_off:
        say(f"Not reaching your agent: {off.message}", fg="red")
    if now.stopped:
        times = count(now.stops, "time")
        allowed = f" You let {count(now.allowed, 'call')} through." if now.allowed else ""
        say(f"\nIn the last 7 days your agent was stopped {times}.{allowed}")
        for learning, stops in now.stopped[:_STOPS_SHOWN]:
            say(f"{stops:>5,}  {brief(learning.text, 70)}")
        if others := now.stopped[_STOPS_SHOWN:]:
            say(f"{sum(stops for _, stops in others):>5,}  by {count(len(others), 'other')}")
    elif now.in_force and now.installed:
        say("Nothing was stopped in the last 7 days.")
    step, in_terminal, typed = _next_step(now)
    say(f"\nNext, {step}: {typed if in_session and typed else in_terminal}")


def _in_force(now: Situation) -> str:
    drafts = f" {count(now.drafts, 'draft')} not delivered." if now.drafts else ""
    total = count(len(now.in_force), "learning")
    if not now.in_force:
        return f"Nothing is in force yet.{drafts}"
    if not now.installed:
        return f"{total} approved, but no coding agent is connected.{drafts}"
    guards = sum(
        learning.when.can_stop and learning.action != "remind" for learning in now.in_force
    )
    reminders = count(len(now.in_force) - guards, "reminder")
    return f"{total} in force: {guards:,} enforced, {reminders}.{drafts}"


def _next_step(now: Situation) -> tuple[str, str, str]:
    """What to do, its command in a terminal, and its command in a session if it has one."""
    if not now.installed:
        return "connect your coding agent", "plasticity init", ""
    if now.problems:
        return "mend that", "plasticity doctor --fix", ""
    if now.switched_off:
        return "mend that", now.switched_off[0].fix, ""
    if now.waiting:
        return f"decide on {count(now.waiting, 'proposal')}", "plasticity review", "/learn"
    if now.unreviewed:
        return "see what your sessions taught", "plasticity review", "/learn"
    if not now.sessions and not now.in_force:
        return "read your past sessions", "plasticity sweep", ""
    return "see which of your written rules get broken", "plasticity rules", "/learn rules"
