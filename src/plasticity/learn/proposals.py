"""The Learn stage: turns the groups of candidates that are ready into proposals."""

import itertools
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from plasticity.domain import confidence
from plasticity.domain.candidate import Evidence
from plasticity.domain.describe import count
from plasticity.domain.learning import About, Approved, Learning
from plasticity.domain.proposal import FROM_LEARN, Advice, FileChange, LearnData, Proposal
from plasticity.hosts.extensions import Extensions
from plasticity.learn import disputes, known_traps, practices, standing
from plasticity.learn.consolidation import consolidate
from plasticity.learn.existing import ExistingRules, rejections
from plasticity.learn.merging import SAME, Group, groups_of
from plasticity.learn.sentences import Cue, cue_of
from plasticity.llm.model import Model, ModelError
from plasticity.rules.compilation import applied
from plasticity.rules.drafting import Drafts, Wording
from plasticity.rules.instructions.compiled import CompiledLines
from plasticity.rules.repository import Repository
from plasticity.runtime.rules import GLOBAL
from plasticity.safety import untrusted
from plasticity.store import DAY, DOUBTFUL, MODEL_PROBLEM, Store, changes
from plasticity.text import extension
from plasticity.text.likeness import Meaning, Neighbours, concepts

_EVIDENCE_SHOWN = 8
_AT_A_GLANCE = 100  # Characters of a quote.
_COMPILED = 150  # Two digests' worth. Compiling is slow, so the rest get checks as they move up.
_SURE_FIX = 0.6  # The confidence of a clear fix in two sessions, or of a likely one in three.
_SURE_LINT = 10  # Sessions. The linter catches it anyway, so a card saves only one round.


def learn(store: Store, model: Model | None = None) -> list[Proposal]:
    """Bring the queue up to date with the candidates, and return this stage's open proposals.

    What a model says about them is kept, so it still holds when this runs without one.
    """
    if model:
        try:
            consolidate(store, model)
        except ModelError as error:  # The stage is useful without it, and `status` tells the owner.
            store.db.set(MODEL_PROBLEM, str(error))
    groups, stage = groups_of(store), _Stage(store)
    for group in groups:
        if group.ruling and group.ruling.verdict == "known":
            stage.sightings[group.ruling.learning] += group.evidence
    cards = _latest_word([group for group in groups if group.is_card])
    cards.sort(key=lambda group: (-group.sessions, -group.best.strength))
    proposals = [proposal for group in cards if (proposal := stage.proposal(group))]
    with store.db.transaction():
        stage.compiled.save()
        for name, evidence in stage.sightings.items():
            _raise_confidence(store, name, evidence)
        doubtful = sum(g.listed and not g.is_card and not g.ruling for g in groups)
        if doubtful != store.db.get(DOUBTFUL):
            store.db.set(DOUBTFUL, doubtful)
        store.proposals.withdraw(FROM_LEARN, keep={proposal.key for proposal in proposals})
        return store.proposals.offer(proposals)


def _latest_word(groups: list[Group]) -> list[Group]:
    """Without what cannot be followed together with a rule that the owner gave later."""
    said: defaultdict[str, Neighbours[int]] = defaultdict(Neighbours)
    outdated, opposed, later = set[str](), set[str](), list[str]()
    banned_by = cache(practices.banned_by)
    for group in sorted(groups, key=lambda group: -group.latest):
        if practice := practices.of(group.best):
            name = group.learning.id
            if name in opposed or any(name in banned_by(text) for text in later):
                outdated.add(group.best.key)
            else:
                opposed.add(practice.opposes)
        elif group.best.kind == "correction":
            learning, latest = group.learning, group.latest
            meaning = Meaning(learning.text)
            near = said[learning.scope].near(meaning)
            if any(at > latest and meaning.contradicts(other) for other, at in near):
                outdated.add(group.best.key)
            else:
                said[learning.scope].add(meaning, latest)
                later.append(learning.text)
    return [group for group in groups if group.best.key not in outdated]


class _Stage:
    def __init__(self, store: Store) -> None:
        self._store, self._existing = store, ExistingRules(store)
        self._projects = {project.id: project for project in store.sessions.projects()}
        self._earlier = {
            k: old for old in store.proposals.of_source(FROM_LEARN) for k in old.candidates
        }
        self._rejected = [(Meaning(old.text), old) for old in rejections(store)]
        self._repository, self._drafts = cache(self._repository_of), Drafts(store)
        self._compilations, self.compiled = itertools.count(), CompiledLines(store)
        self.sightings = defaultdict[str, list[Evidence]](list)
        """New evidence for each approved learning."""

    def _repository_of(self, scope: str) -> Repository:
        return Repository.at(self._projects[scope].folder if scope in self._projects else "")

    def proposal(self, group: Group) -> Proposal | None:
        """None if the owner has it already, or has turned it down."""
        # Of the proposals that its members had, a decided one counts most.
        had = (self._earlier[m.key] for m in group.members if m.key in self._earlier)
        earlier, learning = min(had, key=_decided_first, default=None), group.learning
        if self._was_rejected(group, learning, earlier):
            return None
        if earlier and earlier.status == "applied":
            if earlier.learning:
                self.sightings[earlier.learning.id] += group.evidence
            return None
        key = earlier.key if earlier else group.best.key
        if group.best.kind == "workflow":
            return self._command(group, self._adding(group, learning, key), learning)
        if current := self._reversed(group, learning):
            return self._replacing(current, group, self._adding(group, learning, key))
        source = self._existing.find(learning)
        if not source and practices.of(group.best):
            source = self._existing.asking_for(learning.id, learning.scope)
        elif not source and group.best.kind == "habit" and learning.prevents.correction:
            source = self._existing.find(replace(learning, text=learning.prevents.correction))
        if isinstance(source, Learning):
            self.sightings[source.id] += group.evidence
            return None
        proposal = self._adding(group, self._compiled(learning, bool(group.ruling)), key)
        return _though_written(proposal, source) if source else proposal

    def _compiled(self, learning: Learning, is_ruled: bool) -> Learning:
        when = learning.when
        if learning.action != "remind" or when.error or next(self._compilations) >= _COMPILED:
            return learning
        rule = Wording(learning.text, learning.scope)
        own = self.compiled.compile(rule.text, self._repository(rule.scope), "")
        made = self._drafts.over(rule, own)
        # A trap's words describe a failure, which already stops the agent. Read as a rule they
        # would stop work that succeeds, unless they only name the command that fails.
        if learning.prevents.error and any(check["kind"] != "command" for check in made.checks):
            return learning
        if is_ruled or when.command or when.path or learning.prevents.error:  # It has its moment.
            made = replace(made, about=About())
        return applied(learning, made)

    def _was_rejected(self, group: Group, learning: Learning, earlier: Proposal | None) -> bool:
        """It returns only in the words that were rejected, and on evidence that is really new."""
        if earlier and earlier.status == "rejected":
            same = [member for member in group.members if member.key == earlier.candidates[0]]
            # A habit or a trap recurs by its nature, so one more sighting says little.
            enough = earlier.sessions + (1 if group.best.kind == "correction" else earlier.sessions)
            return Group(same).sessions < enough
        if not self._rejected or (earlier and earlier.status == "applied"):
            return False
        meaning, turns = Meaning(learning.text), {seen.uuid for seen in group.evidence}
        practice = practices.asked_in(learning.text)
        for words, old in self._rejected:
            cited = sum(seen.uuid in turns for seen in old.evidence)
            alike = max(meaning.within(words), words.within(meaning)) >= SAME + 0.15
            alike = alike and len(meaning.terms & words.terms) > 1
            same_turns = 2 * cited > len(old.evidence) and 2 * cited >= min(
                len(turns), _EVIDENCE_SHOWN
            )
            same_practice = old.id in practice or learning.id in practices.asked_in(old.text)
            if (
                alike or same_practice or (same_turns and group.best.source == "model")
            ) and not meaning.opposes(words):
                return True
        return False

    def _reversed(self, group: Group, learning: Learning) -> Approved | None:
        """The learning that the owner has since said the opposite of."""
        name = group.ruling.learning if group.ruling and group.ruling.verdict == "reverses" else ""
        if not name and group.best.kind == "correction":
            name = getattr(self._existing.reversed_by(learning), "id", "")
        current = self._store.learnings.find(name)
        return current if current and current.approved_at <= group.latest else None

    def _replacing(self, current: Approved, group: Group, proposal: Proposal) -> Proposal:
        old = current.learning
        new = disputes.replacement(self._store, current, proposal.text)
        return replace(
            proposal,
            id=f"replace-{old.id}"[:100],
            kind="edit",
            changes=(changes.replacing(current, new),),
            learnings=(old.id,),
            theme="Rules that you reversed",
            reason=f"{proposal.reason} It replaces {old.id}, which says the opposite.",
        )

    def _command(self, group: Group, proposal: Proposal, learning: Learning) -> Proposal | None:
        """A request stays the owner's to make, so it becomes a command and never a rule."""
        extensions, name = Extensions(self._store), extension.valid_name(learning.id)
        root = extensions.root(learning.scope) or extensions.root(GLOBAL)
        if not root or not name or name in {e.name for e in extensions.seen_from(learning.scope)}:
            return None
        body = f"{learning.text}\n\n{extension.ARGUMENTS}"
        source = extension.render("command", name, learning.text, body)
        path = str(extension.path_of(root, "command", name))
        return replace(
            proposal,
            kind="grow",
            text=f"Add the command /{name}, which asks: {learning.text}",
            changes=(FileChange(path=path, before=None, after=source),),
        )

    def _adding(self, group: Group, learning: Learning, key: str) -> Proposal:
        evidence, sessions = group.evidence, group.sessions
        trust = confidence.from_sessions(sessions, group.best.strength)
        locked = untrusted.harm(learning.text)
        advice, reason = _advice(group, trust, locked)
        project = self._projects.get(learning.scope)
        where = (
            "" if learning.scope == GLOBAL else f" in {project.name if project else learning.scope}"
        )
        return Proposal(
            id=learning.id,
            key=key,
            kind="add",
            source=FROM_LEARN,
            text=learning.text,
            changes=(changes.adding(learning),),
            candidates=tuple(member.key for member in group.members),
            theme=group.theme or _theme(group, learning, where),
            advice=advice,
            reason=reason,
            confidence=trust,
            sessions=sessions,
            cost=len(evidence) * (1 if self._store.now() - group.latest < 90 * DAY else 0.5),
            evidence=_shown(group, learning),
            locked=locked,
            data=LearnData(group.best.kind).stored(),
        )


def _though_written(proposal: Proposal, file: Path) -> Proposal | None:
    """What an instruction file says is a card only for its check, and if it has not been enough."""
    if not (proposal.learning and proposal.learning.when.check and proposal.sessions > 1):
        return None
    return replace(proposal, reason=f"{proposal.reason} {file.name} says so too; this checks it.")


def _decided_first(proposal: Proposal) -> tuple[bool, bool, bool]:
    return proposal.status != "applied", proposal.status != "rejected", not proposal.edited


def _shown(group: Group, learning: Learning) -> tuple[Evidence, ...]:
    """The clearest first: what is about the card's subject, then what is short or stated."""
    evidence, by_owner = group.evidence, group.best.kind != "gotcha"
    if len(evidence) == 1:
        return tuple(evidence)
    cited = Counter(seen.uuid for member in group.members for seen in member.evidence)
    quotes = {seen.quote for seen in evidence}
    subject = set(concepts(learning.text)) if by_owner and len(quotes) > 1 else set()
    own = {seen.uuid for seen in group.best.evidence}

    def rank(seen: Evidence) -> tuple[int, ...]:
        words = seen.quote if subject else ""
        shared = min(len(subject.intersection(concepts(words))), 2) if words else 0
        elsewhere = learning.scope not in (GLOBAL, seen.project)
        astray = elsewhere or (seen.uuid not in own and not shared)
        unclear = not seen.quote, astray, len(words) > _AT_A_GLANCE
        stated = bool(words) and cue_of(words) >= Cue.PREFERENCE
        return *unclear, -shared, -cited[seen.uuid], not stated, not seen.context, -seen.at

    shown = sorted(evidence, key=rank)
    firsts = {seen.machine: seen for seen in reversed(shown)}
    shown.sort(key=lambda seen: firsts[seen.machine] is not seen)  # A card names every machine.
    return tuple(shown[: max(_EVIDENCE_SHOWN, len(firsts))])


def _advice(group: Group, trust: float, locked: str) -> tuple[Advice, str]:
    best, where = group.best, count(group.sessions, "session")
    seen = {
        "gotcha": f"The agent hit this {count(len(group.evidence), 'time')} in {where}.",
        "correction": f"You said this in {where}.",
        "habit": f"You had to ask for this in {where}.",
        "workflow": f"You typed this request in {where}.",
    }[best.kind]
    if best.source == "model" and best.kind != "gotcha":
        said = {e.session for m in group.members if m.kind != "gotcha" for e in m.evidence}
        seen = f"The model drew this from your words in {count(len(said), 'session')}"
        others = group.sessions - len(said)
        seen += f", and the agent hit it in {others:,} more." if others else "."
    if locked:
        return "reject", f"{seen} But {locked}."
    is_lint = best.draft and known_traps.is_lint_rule(best.draft.prevents.error)
    if is_lint and group.sessions < _SURE_LINT:
        return "ask", f"{seen} The linter catches it anyway. Is it worth a rule?"
    if _is_sure(group, trust):
        return "approve", seen
    question = {
        "workflow": "Would a command save you typing it?",
        "gotcha": "Is it worth a rule?",
    }.get(best.kind, "Is it a lasting rule, or was it only for that task?")
    return "ask", f"{seen} {question}"


def _is_sure(group: Group, trust: float) -> bool:
    best, sessions = group.best, group.sessions
    if best.kind == "workflow" or standing.acts_unasked(group.learning.text):
        return False
    if group.ruling and group.ruling.verdict:
        quotes = () if best.kind == "gotcha" else (seen.quote for seen in group.evidence)
        stated = any(map(standing.is_said_to_last, quotes))
        is_plain = best.kind == "correction" or group.learning.action != "remind"
        return group.ruling.verdict != "unsure" and (stated or sessions >= (2 if is_plain else 3))
    if best.source == "model":
        return sessions > 1
    learning = group.learning
    # Stock advice was not said or seen in these words, so it needs more than the least.
    # What the owner merely requests, and does not complain of, may be each time's own task.
    is_known_trap = best.kind == "gotcha" and not learning.when.error
    practice = practices.of(best)
    needs = practice.sessions if practice else best.needs
    if best.kind == "habit" and not (practice and practice.against):
        return sessions >= 2 * needs
    if (practice or is_known_trap) and learning.action == "remind":
        return sessions > needs
    # "Whenever possible" and "each time" are as often said of one task.
    once = best.kind == "correction" and sessions == 1
    if once and not any(standing.is_emphatic(seen.quote) for seen in group.evidence):
        return False
    return trust >= (_SURE_FIX if best.kind == "gotcha" else confidence.MODERATE)


def _theme(group: Group, learning: Learning, where: str) -> str:
    if group.best.kind == "gotcha":
        if learning.action != "remind" and learning.when.command:
            return f"`{learning.when.command[0]}` keeps failing{where}"
        return f"Errors with a known fix{where}"
    if group.best.kind == "workflow":
        return "Requests that could be commands"
    what = "Your corrections" if group.best.kind == "correction" else "What you keep asking for"
    return what + (where or f": {learning.domain.replace('-', ' ')}")


def _raise_confidence(store: Store, name: str, evidence: list[Evidence]) -> None:
    """More sessions raise an approved learning's confidence. Its bytes stay as they are."""
    current, sessions = store.learnings.find(name), len({seen.session for seen in evidence})
    if current and sessions > current.sessions:
        raised = confidence.from_sessions(sessions - current.sessions + 1, current.confidence)
        latest = max(seen.at for seen in evidence)
        store.learnings.update(name, confidence=raised, sessions=sessions, evidence_at=latest)
