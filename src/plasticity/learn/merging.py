"""Merges the candidates that say one thing, and tells the groups that are ready from the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from plasticity.domain.candidate import Candidate, Evidence
from plasticity.domain.learning import Learning
from plasticity.learn import disputes, known_traps, practices, refrains, standing
from plasticity.learn.corrections import STRENGTHS
from plasticity.learn.drafts import key_of
from plasticity.runtime.rules import GLOBAL
from plasticity.safety import untrusted
from plasticity.store import Store
from plasticity.store.candidates import Grouping, Ruling
from plasticity.store.learnings import MERGED
from plasticity.text import topics
from plasticity.text.likeness import Meaning, Neighbours

SAME = 0.6
_CLEAR_FIX = 0.4  # A less clear one may be chance, and needs one more session.
_MOSTLY = 0.7  # The share of sessions that makes a habit one project's.


@dataclass(eq=False)
class Group:
    members: list[Candidate]
    """The best worded first."""
    ready: bool = False
    """Whether the evidence is enough for a card, with no ruling by the model."""
    listed: bool = False
    """Whether `plasticity candidates` shows any of its members."""
    ruling: Ruling | None = None
    theme: str = ""
    names: Mapping[str, str] = field(default_factory=dict)
    """Of the projects, by id."""

    @property
    def best(self) -> Candidate:
        return self.members[0]

    @property
    def evidence(self) -> list[Evidence]:
        """Each turn or call once, as the best member quotes it."""
        found: dict[str, Evidence] = {}
        for member in self.members:
            for seen in member.evidence:
                found.setdefault(seen.uuid, seen)
        return list(found.values())

    @property
    def sessions(self) -> int:
        return len({seen.session for seen in self.evidence})

    @property
    def latest(self) -> int:
        return max(seen.at for seen in self.evidence)

    @property
    def is_card(self) -> bool:
        verdict = self.ruling.verdict if self.ruling else ""
        return verdict in ("sure", "unsure", "reverses") if verdict else self.ready

    @property
    def learning(self) -> Learning:
        """At the widest scope that the evidence supports."""
        learning, practice = self.best.draft, practices.of(self.best)
        assert learning
        if len(self.members) == 1 and not (self.ruling or practice or self.best.kind == "gotcha"):
            return learning
        if self.best.kind == "gotcha":
            learning = known_traps.guarded(learning)
        by_project = Counter(
            project for _, project in {(e.session, e.project) for e in self.evidence}
        )
        project, most = min(by_project.items(), key=lambda pair: (-pair[1], pair[0]))
        if self.ruling and self.ruling.draft:
            everywhere = self.ruling.draft.scope == GLOBAL
            return replace(self.ruling.draft, scope=GLOBAL if everywhere else project or GLOBAL)
        if practice:
            own = not practice.personal and most >= _MOSTLY * self.sessions and project
            learning = replace(learning, scope=own or GLOBAL)
            return practices.in_project(practice, learning, self.evidence)
        # Two of one name are likely clones, which show no more than one project does.
        if len({self.names.get(each, each) for each in by_project if each}) > 1:
            return replace(learning, scope=GLOBAL)
        return learning if learning.scope == GLOBAL else replace(learning, scope=project or GLOBAL)


def groups_of(store: Store) -> list[Group]:
    """All that is listed or recurs, but for what must never be proposed."""
    merged, listed = store.db.get(MERGED), store.candidates.listed()
    recurring, keys = store.candidates.recurring(), {candidate.key for candidate in listed}
    candidates = [
        replace(c, draft=replace(c.draft, scope=merged.get(c.draft.scope, c.draft.scope)))
        for c in (*listed, *recurring)
        if c.draft and may_be_proposed(c, c.draft.text)
    ]
    groups = _one_for_each_turn(_alike(refrains.on_different_requests(candidates)))
    _add_sightings(groups, [c for c in recurring if c.kind == "gotcha" and not c.draft])
    names, history = store.sessions.project_names(), store.sessions.count()
    for group in groups:
        group.names = names
        group.listed = any(member.key in keys for member in group.members)
        group.ready = group.listed and _is_ready(group, store, history)
    return _as_ruled(groups, store.groupings.all())


def may_be_proposed(candidate: Candidate, text: str) -> bool:
    """Whether `text` may be the card for `candidate`, whatever the evidence."""
    harm = untrusted.harm(text)
    if "safeguard" in harm or (harm and candidate.kind == "gotcha"):
        return False
    quotes = [seen.quote for seen in candidate.evidence if seen.quote]
    if candidate.kind == "workflow":  # An earlier version listed the agent's own routines.
        return bool(quotes)
    # A go-ahead is for one time, however often it is given. That version made habits of them.
    unasked = standing.acts_unasked(text) and not any(map(standing.is_said_to_last, quotes))
    return not (unasked or text.startswith("Without waiting") or disputes.is_dispute(candidate))


def _add_sightings(groups: list[Group], unfixed: list[Candidate]) -> None:
    """An error that the model found a fix for counts every session that met it."""
    fixed = {
        seen.uuid: group
        for group in groups
        if group.best.kind == "gotcha" and group.best.source == "model"
        for seen in group.evidence
    }
    for error in unfixed:
        if group := next((fixed[e.uuid] for e in error.evidence if e.uuid in fixed), None):
            group.members.append(error)


def _alike(candidates: Iterable[Candidate]) -> list[Group]:
    groups: list[Group] = []
    indexes: defaultdict[str, Neighbours[Group]] = defaultdict(Neighbours)
    for candidate in sorted(candidates, key=lambda c: (_rank(c), -c.strength, -c.sessions, c.key)):
        assert candidate.draft
        meaning, draft = Meaning(candidate.draft.text), candidate.draft
        # Two traps can be worded alike and still be two traps.
        family = repr((draft.when, draft.prevents.error)) if candidate.kind == "gotcha" else ""
        alike = (
            group
            for other, group in indexes[family].near(meaning)
            if meaning.overlap(other) >= SAME and not meaning.opposes(other)
        )
        if group := next(alike, None):
            group.members.append(candidate)
        else:
            groups.append(Group([candidate]))
            indexes[family].add(meaning, groups[-1])
    return groups


def _rank(candidate: Candidate) -> int:
    """Whose wording leads: the model's, a stated rule's, a habit's, and then the rest."""
    is_rule = candidate.strength >= STRENGTHS["rule"]
    traits = (candidate.source == "model", is_rule, candidate.kind in ("habit", "gotcha"), True)
    return traits.index(True)


def _one_for_each_turn(groups: list[Group]) -> list[Group]:
    """A detector's group joins a better one that already rests on most of its evidence."""
    kept: list[Group] = []
    cited = defaultdict[str, list[Group]](list)
    for group in groups:
        evidence = group.evidence
        shared = Counter(better for seen in evidence for better in cited.get(seen.uuid, ()))
        rivals = shared.most_common() if group.best.source != "model" else ()
        if better := next((each for each, turns in rivals if _repeats(group, each, turns)), None):
            better.members += group.members
        else:
            for seen in evidence:
                cited[seen.uuid].append(group)
            kept.append(group)
    return kept


def _repeats(group: Group, better: Group, turns: int) -> bool:
    """One turn can ask for two things, and one call can meet two traps."""
    own, other = group.best.draft, better.best.draft
    assert own and other
    if all(_is_stated_rule(each.best) for each in (group, better)):
        return False
    if is_remark(group.best):  # The same words can be about anything.
        return turns == len(group.evidence)
    if practices.of(group.best):
        return own.id in practices.asked_in(other.text)
    if practices.of(better.best) and group.best.strength > STRENGTHS["feedback"]:
        return other.id in practices.asked_in(own.text)
    if better.best.source == "model" and own.prevents.error:
        return own.prevents.error == other.prevents.error or 2 * turns >= len(group.evidence)
    apart = group.best.kind in ("gotcha", "habit") and better.best.source != "model"
    return not apart and 2 * turns >= len(group.evidence)


def is_remark(candidate: Candidate) -> bool:
    """Whether it only shows that the owner objected, and not to what."""
    return _is_owners_order(candidate) and candidate.strength <= STRENGTHS["remark"]


def _is_stated_rule(candidate: Candidate) -> bool:
    return _is_owners_order(candidate) and candidate.strength >= STRENGTHS["rule"]


def _is_owners_order(candidate: Candidate) -> bool:
    """Whether it is a correction as the owner worded it."""
    return candidate.kind == "correction" and candidate.source != "model"


def _is_ready(group: Group, store: Store, history: int) -> bool:
    if group.best.source == "model":
        return group.best.kind in ("correction", "gotcha") or group.sessions > 1
    # What the model read and passed over no longer counts for a detector's guess.
    unread = {e.uuid: e for e in group.evidence if not store.extractions.knows(key_of(e.uuid))}
    sessions = len({seen.session for seen in unread.values()})
    if not (practice := practices.of(group.best)):
        return _is_enough(group.best, sessions)
    # One that they have also stated outright needs no more sessions.
    stated = [member for member in group.members if member.kind == "correction"]
    return practice.is_due(sessions, len(unread), history) or any(
        _is_enough(member, len({e.session for e in member.evidence if e.uuid in unread}))
        for member in stated
    )


def _is_enough(best: Candidate, sessions: int) -> bool:
    if best.kind != "correction":
        return sessions >= best.needs + (best.kind == "gotcha" and best.strength < _CLEAR_FIX)
    text = best.draft.text if best.draft else ""
    if is_remark(best) or standing.form_of(text, text) == "remark":
        return False
    if best.strength == STRENGTHS["feedback"]:
        return sessions > 1 and standing.may_last(text)
    # Said once, and not said to last, an order that names nothing of the craft is the product's.
    is_plain = best.strength >= STRENGTHS["rule"] or topics.is_about_craft(text)
    return sessions > (0 if is_plain else 1)


def _as_ruled(groups: list[Group], groupings: Mapping[str, Grouping]) -> list[Group]:
    """Join the groups that the model found to be the same, under the one that it worded."""
    place = {member.key: group for group in groups for member in group.members}
    for key, grouping in groupings.items():
        if key in place:
            place[key].theme = place[key].theme or grouping.theme
            if grouping.ruling and not (place[key].ruling and place[key].is_card):
                place[key].ruling = grouping.ruling
    for key, grouping in groupings.items():
        part, whole = place.get(key), place.get(grouping.same_as)
        if part and whole and part is not whole:
            place |= {member.key: whole for member in part.members}
            whole.members, part.members = whole.members + part.members, []
            whole.ready |= part.ready
            whole.listed |= part.listed
    return [group for group in groups if group.members]
