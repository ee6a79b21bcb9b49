"""The Impact stage: proposes to retire, escalate or narrow a learning, from its measured effect."""

from collections.abc import Sequence

from msgspec.structs import replace

from plasticity.domain import confidence
from plasticity.domain.describe import count
from plasticity.domain.learning import Approved, Learning, Trigger
from plasticity.domain.proposal import Proposal
from plasticity.features.impact.marks import is_measurable
from plasticity.features.impact.outcomes import History, Outcomes
from plasticity.features.impact.trials import Trial, Trials, latest, subject_of
from plasticity.learn import protection
from plasticity.rules import escalation
from plasticity.store import Store, changes
from plasticity.text import topics

SOURCE = "impact"
_BROKEN_SESSIONS, _BROKEN_SHARE = 3, 0.25
_RARE_AFTER_SESSIONS, _RARE_SHARE = 30, 0.05


def propose(store: Store) -> list[Proposal]:
    """Bring the queue up to date with the measurements, and return this stage's open proposals."""
    in_force, known, history = store.in_force(), Trials(store.db).all(), History(store)
    always = [approved.learning for approved in in_force if approved.learning.when.always]
    proposals = []
    for approved in in_force:
        learning = approved.learning
        # An edit would end a running trial.
        if not is_measurable(learning) or approved.trial or learning.level == "draft":
            continue
        trial = latest(known, approved)
        if trial and trial.verdict in ("harms", "no-effect"):
            proposals.append(_retirement(approved, trial))
            continue
        if not learning.when.always and len(history.recurrences(learning)) < _BROKEN_SESSIONS:
            continue
        outcomes, helps = history.of(approved), trial and trial.verdict == "helps"
        found = _escalation(approved, outcomes, always)
        if found := found or (None if helps else _narrowing(approved, outcomes)):
            proposals.append(found)
    with store.db.transaction():
        store.proposals.withdraw(SOURCE, keep={proposal.key for proposal in proposals})
        return store.proposals.offer(protection.locked(store, found) for found in proposals)


def waiting(store: Store) -> list[Proposal]:
    return store.proposals.open(SOURCE)


def _retirement(approved: Approved, trial: Trial) -> Proposal:
    name, given, held = trial.learning, trial.given, trial.held
    finding = "harm" if trial.verdict == "harms" else "no worthwhile effect"
    return Proposal(
        id=f"retire-{name}"[:100],
        key=f"{SOURCE}:retire:{name}:{trial.seed}",
        kind="retire",
        source=SOURCE,
        text=approved.learning.text,
        changes=(changes.retiring(approved),),
        learnings=(name,),
        theme="Learnings that failed their trial",
        advice="approve",
        reason=(
            f"Its trial found {finding}: what it should prevent came up in {given.failures} of "
            f"{count(given.sessions, 'session')} with it, and {held.failures} of {held.sessions} "
            "without."
        ),
        confidence=confidence.NEAR_CERTAIN,
        sessions=given.sessions + held.sessions,
        cost=given.failures,
    )


def _escalation(
    approved: Approved, outcomes: Outcomes, always: Sequence[Learning]
) -> Proposal | None:
    learning = approved.learning
    if not (learning.prevents.error or learning.prevents.command):
        return None  # A correction that recurs is escalated from the owner's own words.
    reached = {session.number for session in outcomes.after} & outcomes.reached
    broken = {sighting.session for sighting in outcomes.recurrences} & reached
    if len(broken) < max(_BROKEN_SESSIONS, _BROKEN_SHARE * len(reached)):
        return None
    stronger, how = escalation.stronger(learning, always)
    if stronger == learning:
        return None
    reason = (
        f"What it should prevent still came up after delivery, in {len(broken)} of "
        f"{count(len(reached), 'session')}. {how}"
    )
    found = _edit("escalate", approved, stronger, "Delivered, and still broken", reason)
    return replace(found, sessions=_doublings(len(broken)), cost=len(broken))


def _narrowing(approved: Approved, outcomes: Outcomes) -> Proposal | None:
    """A rare outcome may mean that the learning works, so it must have been rare before too."""
    learning, earlier = approved.learning, outcomes.before + outcomes.causes
    if not learning.when.always or learning.level == "permanent" or learning.absorbed_by:
        return None
    reached = [session for session in outcomes.after if session.number in outcomes.reached]
    since, before = outcomes.failures(reached), outcomes.failures(earlier)
    if len(reached) < _RARE_AFTER_SESSIONS or since > _RARE_SHARE * len(reached):
        return None
    narrower = _triggered(learning)
    if before > 2 * _RARE_SHARE * len(earlier) or narrower.when == Trigger():
        return None
    past = f"and {before} of {len(earlier)} before" if earlier else "and none earlier is on record"
    reason = (
        f"It is in every session, yet what it prevents came up in {since} of {len(reached)} since "
        f"approval, {past}. A trigger frees {count(len(learning.text), 'character')} of each."
    )
    found = _edit("narrow", approved, narrower, "Always on, but rarely needed", reason)
    return replace(found, sessions=_doublings(len(reached) // _RARE_AFTER_SESSIONS))


def _triggered(learning: Learning) -> Learning:
    when, prevents = replace(learning.when, always=False), learning.prevents
    if prevents.command:
        when = replace(when, command=tuple(dict.fromkeys([*when.command, prevents.command])))
        action = "pause" if learning.action == "remind" else learning.action
        return replace(learning, when=when, action=action)
    if prevents.error:
        error = max(prevents.error.split("…"), key=len).strip()
        when = replace(when, error=tuple(dict.fromkeys([*when.error, error])))
    elif not when.keywords:
        when = replace(when, keywords=topics.keywords_of(learning.text))
    return replace(learning, when=when)


def _edit(verb: str, approved: Approved, changed: Learning, theme: str, reason: str) -> Proposal:
    return Proposal(
        id=f"{verb}-{changed.id}"[:100],
        key=f"{SOURCE}:{verb}:{changed.id}:{subject_of(approved.learning)}",
        kind="edit",
        source=SOURCE,
        text=changed.text,
        changes=(changes.replacing(approved, changed),),
        learnings=(changed.id,),
        theme=theme,
        reason=reason,
        confidence=approved.confidence,
    )


def _doublings(sessions: int) -> int:
    """Rounded down to a power of two, so that a rejected proposal waits for more evidence."""
    return 1 << (sessions.bit_length() - 1)
