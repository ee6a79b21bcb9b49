"""What an agent with no hooks may ask for. None of it approves anything."""

import os
from typing import NamedTuple

from plasticity.app import learnings
from plasticity.domain import PlasticityError
from plasticity.domain.learning import Learning
from plasticity.domain.proposal import Proposal
from plasticity.learn.projects import project_of
from plasticity.learn.teaching import from_words
from plasticity.review.publish import is_stale, publish
from plasticity.review.why import selection_for
from plasticity.runtime import context, lessons
from plasticity.runtime.action import BEFORE, TOUCHING, Action
from plasticity.runtime.course import Course
from plasticity.runtime.evaluate import BROKEN, CANNOT_TELL
from plasticity.runtime.facts import Disk
from plasticity.runtime.rules import MAIN, Audience
from plasticity.runtime.snapshot import Snapshot
from plasticity.runtime.wire import translated
from plasticity.store import Store

# They turn on what happened earlier in the session, which only a hook sees.
_NEED_THE_SESSION = ("order", "asked")


class RuleAtStake(NamedTuple):
    id: str
    rule: str
    action: str
    where: str
    instead: str


class Judgement(NamedTuple):
    broken: list[RuleAtStake]
    conditional: list[RuleAtStake]
    """Broken unless the agent has done, or been asked, what the rule needs."""
    reminders: list[RuleAtStake]
    unchecked: list[RuleAtStake]


def recall(store: Store, query: str, folder: str) -> str:
    """The learnings that are always on, those that the task matches, and then the lessons."""
    holding, selection = _holding(store, folder), selection_for(store, query, folder)
    rules = [learning.rule() for learning in holding.values() if learning.when.always]
    rules += [rule for _, rule in selection.rules if rule["id"] not in {r["id"] for r in rules}]
    # With no hook to send the agent back, it must know of these in advance.
    rules += [
        learning.rule()
        for learning in holding.values()
        if _is_unseen(learning) and learning.id not in {rule["id"] for rule in rules}
    ]
    parts = context.render(rules), lessons.render([fact for _, fact in selection.facts])
    return "\n\n".join(filter(None, parts)) or "No approved rule or lesson applies."


def _is_unseen(learning: Learning) -> bool:
    at_stop = (check["kind"] in ("finish", "paired", "reply") for check in learning.when.check)
    return bool(learning.when.finish) or any(at_stop)


def planned(
    folder: str, command: str, path: str, content: str | None, old: str, new: str
) -> Action:
    """The call that an agent is about to make."""
    if bool(command) == bool(path) or (path and (content is None) == (not old and not new)):
        raise PlasticityError(
            "Give a `command`, or a `path` with either its whole `content` or `old` and `new`."
        )
    file = os.path.normpath(os.path.join(folder, os.path.expanduser(path)))
    edit = translated.edit(file, old, new) if content is None else translated.write(file, content)
    return translated.actions("", *(translated.command(command) if command else edit), folder)[0]


def check(store: Store, action: Action) -> Judgement:
    if is_stale(store):  # Before `init`, nothing else builds the snapshot.
        with store.lock():
            publish(store)
    snapshot, holding = Snapshot.open(str(store.paths.snapshot)), _holding(store, action.folder)
    course, result = Course(snapshot, Disk), Judgement([], [], [], [])
    for moment in (BEFORE, TOUCHING):
        found = course.judge(moment, action)
        for number in {*found.get(BROKEN, ()), *found.get(CANNOT_TELL, ()), *found.faults}:
            if not (learning := holding.get(snapshot.get(f"rule:{number}")["id"])):
                continue
            where, instead = map(context.one_line, found.details.get(number, ("", "")))
            finding = RuleAtStake(learning.id, learning.text, learning.action, where, instead)
            if number not in found.get(BROKEN, ()):
                result.unchecked.append(finding)
            elif moment == TOUCHING or learning.action == "remind":
                result.reminders.append(finding)
            elif any(check["kind"] in _NEED_THE_SESSION for check in learning.when.check):
                result.conditional.append(finding)
            else:
                result.broken.append(finding)
    return result


def propose(store: Store, text: str, folder: str) -> Proposal:
    if not text.strip():
        raise PlasticityError("Give the rule as `text`.")
    rule = from_words(store, text.strip(), folder)
    if kept := learnings.already_kept(store, rule.learning):
        raise PlasticityError(f"That is already in force, as {kept.id}.")
    return learnings.draft(store, *rule)


def _holding(store: Store, folder: str) -> dict[str, Learning]:
    audience = Audience(lambda: project_of(folder, store).id, store.machine, MAIN)
    return {
        learning.id: learning
        for learning in (approved.learning for approved in store.in_force())
        if learning.level != "draft" and audience.admits(learning.rule())
    }
