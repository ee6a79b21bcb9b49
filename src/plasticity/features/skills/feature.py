"""Where skills join the core: the sweep notes which were in use and what went wrong meanwhile."""

from typing import TYPE_CHECKING

from plasticity.domain.events import Call, Invocation, Turn
from plasticity.domain.settings import LearnSettings
from plasticity.features import Feature, WeeklyStage, lazily
from plasticity.learn import errors
from plasticity.learn.drafts import program_of
from plasticity.runtime.action import TASK
from plasticity.store import Store
from plasticity.store.lean_log import Used

if TYPE_CHECKING:
    from plasticity.learn.intake import Batch


def listen(store: Store, batch: "Batch") -> None:
    """A use lasts until the owner's first prompt that corrects nothing."""
    uses, session = store.uses, batch.session.number
    lines = {call.id: line for call, line in batch.calls if line or call.invokes is not None}
    turns = {turn.uuid for turn in batch.turns}
    running = uses.running(session)
    for event in batch.events:
        if type(event) is Call:
            if event.id not in lines:
                continue
            if event.invokes is not None:
                if not event.is_error and (used := _started(event, event.invokes)).name:
                    uses.start(session, event.uuid, used, event.at)
                    running.add(used)
            elif running or event.agent:
                _note_failure(store, session, event, lines[event.id], running)
        elif type(event) is Invocation:
            used = Used(False, event.name.lower()[:100])
            if uses.start(session, event.uuid, used, event.at):
                uses.end(session, but=event.uuid)
                running = {used}
        elif running and type(event) is Turn and event.uuid in turns:
            # Kept even if no detector saw a correction in it, since a model may later.
            uses.note(session, event.uuid, running, event.at)
            if event.channel == "prompt" and not _corrects(event, batch):
                uses.end(session)
                running = set()


def _started(call: Call, name: str) -> Used:
    if call.kind != TASK:
        name = name.strip().lstrip("/").partition(" ")[0]
    return Used(call.kind == TASK, name.lower()[:100])


def _corrects(turn: Turn, batch: "Batch") -> bool:
    corrections = (candidate for candidate in batch.candidates if candidate.kind == "correction")
    return any(candidate.evidence[0].uuid == turn.uuid for candidate in corrections)


def _note_failure(store: Store, session: int, call: Call, line: str, running: set[Used]) -> None:
    counts = call.attended or store.config[LearnSettings].headless
    if not counts or not errors.is_trap(call, line):
        return
    skills = [used for used in running if not used.is_agent]
    during = [Used(True, call.agent_type.lower()[:100])] if call.agent else skills
    program = program_of(call.command) or call.tool[:80]
    store.uses.note(session, call.uuid, during, call.at, program, errors.signature(line))


FEATURE = Feature(
    watch=listen,
    weekly=[
        WeeklyStage("Tune", 10, lazily("skills.tune:tune")),
        WeeklyStage("Grow", 20, lazily("skills.grow:grow")),
    ],
)
