"""Show what is installed, in force and waiting."""

from plasticity.app.status import ModelStatus, status
from plasticity.cli import day, emit, json_command, open_store, say
from plasticity.domain.describe import count
from plasticity.store.sessions import ATTEMPTS


@json_command
def command(as_json: bool) -> None:
    store = open_store()
    now = status(store)
    if as_json:
        emit(now)
        return
    read = f"{now.sessions:,} sessions, {now.tool_calls:,} tool calls"
    decide = "; decide with: plasticity review" if now.proposals else ""
    say(f"Installed   {'yes' if now.installed else 'no; run: plasticity init'}")
    drafts = f", and {count(now.drafts, 'draft')}," if now.drafts else ""
    say(f"Learnings   {now.learnings:,}{drafts} in {store.paths.learnings}")
    say("Always on   {used:,} of {limit:,} characters".format_map(now.always_on))
    say(f"Proposals   {now.proposals:,}{decide}")
    say(f"Read        {read}; last sweep {day(now.last_sweep or 0)}")
    say(f"Lessons     {now.lessons:,}")
    show_model(now.model)
    say(f"Machine     {now.machine}, state in {now.state}")


def show_model(model: ModelStatus) -> None:
    name = f"{model.name} ({model.backend})" if model.enabled else "off; see: plasticity model on"
    say(f"Model       {name}")
    say(
        f"Spent       ${model.spent_week:.4f} of ${model.week_cap:g} in seven days, in "
        f"{model.calls_week:,} calls; ${model.spent_total:.4f} in all"
    )
    notes = [model.problem]
    if model.caps_await_consent:
        notes.append("To confirm the higher caps in your settings: plasticity model on")
    if model.given_up:
        notes.append(
            f"Sessions that failed {ATTEMPTS} times: {model.given_up:,}. "
            "To try them again: plasticity backfill --retry"
        )
    for note in filter(None, notes if model.enabled else ()):
        say(f"            {note}")
