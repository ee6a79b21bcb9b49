"""The model's one pass over the candidates: it merges them, drops one-offs and words the rest.

Its rulings are kept, so a candidate is paid for once, and a digest needs no model.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

from plasticity.domain import describe, slug
from plasticity.domain.learning import Learning, Prevents, Trigger
from plasticity.domain.settings import ModelSettings
from plasticity.learn import drafts, known_traps, practices
from plasticity.learn.existing import ExistingRules, rejections
from plasticity.learn.merging import Group, groups_of, is_remark, may_be_proposed
from plasticity.llm.model import Model, Request, instructions
from plasticity.runtime.rules import GLOBAL
from plasticity.safety import untrusted
from plasticity.safety.redact import excerpt
from plasticity.store import Store
from plasticity.store.candidates import Grouping, Ruling, Verdict
from plasticity.text import topics
from plasticity.text.likeness import Meaning

_NEW_PER_CALL = 120
_CALLS_PER_RUN = 5
_TRAP_SESSIONS = 4
# From this many sessions on, how many a correction, a request and a gotcha must recur in. In a long
# history, anything comes up twice by chance.
_NEEDED = {0: (2, 2, 2), 40: (2, 3, 3), practices.LONG_HISTORY: (3, 4, 3)}
_KEYWORDS = 8
_THEME_LIMIT = 60
_QUOTES, _QUOTE_LIMIT = 2, 160
_ANSWER_TOKENS = 8192
# Characters of each list that new candidates are compared with: a base, and more for each one.
_BASE, _EACH = 800, 150


class RuledCard(msgspec.Struct):
    numbers: list[int]
    verdict: Verdict
    other: str
    directive: str
    scope: Literal["project", "global"]
    theme: str
    trigger: Literal["keep", "always", "keywords"] = "keep"
    keywords: list[str] = []


class Rulings(msgspec.Struct):
    cards: list[RuledCard]
    dropped: list[int]


def consolidate(store: Store, model: Model) -> float:
    """Ask about all that is new, and return what it cost. Raises `ModelError`."""
    room, dollars = store.config[ModelSettings].request_characters, 0.0
    for _ in range(_CALLS_PER_RUN):
        groups = sorted(groups_of(store), key=_by_subject)
        new = [group for group in groups if _is_new(group)][: min(_NEW_PER_CALL, room // 400)]
        if not new:
            break
        docket = _Docket(store, new, [g for g in groups if g.ruling and not _is_new(g)], room)
        request = Request(
            "learn", instructions("consolidate"), docket.text, Rulings, _ANSWER_TOKENS
        )
        answer = model.ask(request)
        store.groupings.put(docket.groupings(answer.value))
        dollars += answer.cost
    return dollars


def _by_subject(group: Group) -> tuple[str, int, str]:
    """Candidates that say one thing are then close, and in one request."""
    learning = group.learning
    return learning.domain, -group.sessions, learning.text


def _is_new(group: Group) -> bool:
    """Whether it has no ruling, or has gained evidence since it was dropped."""
    if group.ruling:
        return group.ruling.verdict == "dropped" and group.sessions > group.ruling.sessions
    if group.ready or group.best.source == "model":
        return True
    # The model passed over each turn alone, and may think otherwise of them together.
    enough = min(group.best.needs, _TRAP_SESSIONS) if group.best.kind == "gotcha" else 2
    return group.sessions >= enough and not is_remark(group.best)


class _Docket:
    """One request's material, and the reading of its answer. It holds no id, path or date."""

    def __init__(self, store: Store, new: list[Group], ruled: list[Group], room: int) -> None:
        self._new, self._names = new, store.sessions.project_names()
        self._topic = Meaning(" ".join(group.learning.text for group in new))
        self._room = min(_BASE + _EACH * len(new), room // 8)
        earlier = [g for g in ruled if g.is_card or (g.ruling and g.ruling.verdict == "dropped")]
        closest = self._closest([group.learning.text for group in earlier], 2)
        self._listed = [*new, *(earlier[number] for number in closest)]
        approved = sorted((each.learning for each in store.learnings.all()), key=lambda a: a.id)
        self._approved = [approved[n] for n in self._closest([each.text for each in approved])]
        refused = [proposal.text for proposal in rejections(store)]
        scopes = sorted({GLOBAL, *(seen.project for group in new for seen in group.evidence)})
        existing = ExistingRules(store)
        written = [self._scoped(s, text) for s in scopes for text in existing.passages(s)]
        items = [f"{number}. {self._item(group)}" for number, group in enumerate(self._listed, 1)]
        history = store.sessions.count()
        needed = _NEEDED[max(least for least in _NEEDED if least <= history)]
        sections = {
            "NEEDED": [
                "Sessions for a correction: {}, a request: {}, a gotcha: {}".format(*needed)
            ],
            "INSTRUCTION FILES": [written[n] for n in self._closest(written, 2)],
            "APPROVED": [
                f"L{number}. {self._scoped(learning.scope, learning.text)}"
                for number, learning in enumerate(self._approved, 1)
            ],
            "REJECTED": [_line(refused[n]) for n in self._closest(refused)],
            "EARLIER": items[len(new) :],
            "NEW": items[: len(new)],
        }
        self.text = "\n\n".join("\n".join([k, *(v or ["(none)"])]) for k, v in sections.items())

    def _closest(self, texts: Sequence[str], shares: int = 1) -> list[int]:
        """The positions of those that fit, chosen by the words that they share with what is new."""
        ranked = sorted(range(len(texts)), key=lambda n: -Meaning(texts[n]).within(self._topic))
        kept, size = [], 0
        for number in ranked:
            if (size := size + len(_line(texts[number]))) > shares * self._room:
                break
            kept.append(number)
        return sorted(kept)

    def _scoped(self, scope: str, text: str) -> str:
        return (
            f"[{GLOBAL if scope == GLOBAL else self._names.get(scope, 'a project')}] {_line(text)}"
        )

    def _item(self, group: Group) -> str:
        projects = sorted({self._names.get(seen.project, "a project") for seen in group.evidence})
        facts = f"{group.best.kind}, sessions: {group.sessions}, in {', '.join(projects[:4])}"
        if group not in self._new:
            state = f"theme: {group.theme}" if group.is_card else "dropped"
            return f"({facts}; {state}) {group.learning.text}"
        if group.best.source != "model":
            facts += "; matched by a pattern"
        facts += f"; fires {_line(' and '.join(describe.moments(group.learning)))[:_QUOTE_LIMIT]}"
        latest = sorted(group.evidence, key=lambda seen: (-seen.at, seen.uuid))
        quotes = list(
            dict.fromkeys(_line(seen.quote)[:_QUOTE_LIMIT] for seen in latest if seen.quote)
        )
        shown = "".join(f"\n   > {quote}" for quote in quotes[: _QUOTES + group.sessions // 3][:5])
        return f"({facts}) {group.learning.text}{shown}"

    def groupings(self, answer: Rulings) -> dict[str, Grouping]:
        """An empty answer leaves them as they are. None is asked about again."""
        silent = Grouping("", "", Ruling(verdict=""))
        found = {
            g.best.key: _dropped(g) if answer.cards or answer.dropped else silent for g in self._new
        }
        taken: list[Group] = []
        for card in answer.cards:
            groups = [group for group in self._numbered(card.numbers) if group not in taken]
            taken += groups
            # A card that cannot be kept as worded says nothing against its candidates.
            found |= {group.best.key: silent for group in groups if group in self._new}
            found |= dict(self._ruled(card, groups))
        return found

    def _numbered(self, numbers: list[int]) -> list[Group]:
        return [self._listed[n - 1] for n in sorted(set(numbers)) if 0 < n <= len(self._listed)]

    def _ruled(self, card: RuledCard, groups: list[Group]) -> Iterator[tuple[str, Grouping]]:
        if not groups:
            return
        lead = min(groups, key=lambda group: (group in self._new, *_as_lead(group)))
        learning = None
        if card.verdict in ("sure", "unsure", "reverses"):
            if (learning := _reworded(lead, groups, card)) is None:
                return
            said = Meaning(learning.text)
            against = [g for g in groups if said.contradicts(Meaning(g.learning.text))]
            groups = [group for group in groups if group is lead or group not in against]
        named = {f"l{number}": each.id for number, each in enumerate(self._approved, 1)}
        sessions = len({seen.session for group in groups for seen in group.evidence})
        other = named.get(card.other.strip().lower(), "")
        ruling = Ruling(verdict=card.verdict, draft=learning, learning=other, sessions=sessions)
        theme = untrusted.depersonalize(excerpt(card.theme, _THEME_LIMIT))
        for member in (member for group in groups for member in group.members):
            if not is_remark(member):  # It would tie to this card whatever it is next said about.
                yield member.key, Grouping(lead.best.key, "", None)
        yield lead.best.key, Grouping("", "" if untrusted.refusal(theme) else theme, ruling)


def _as_lead(group: Group) -> tuple[bool, bool, int]:
    """A rule leads a command. The model's own drafts have the better triggers."""
    return group.best.kind == "workflow", group.best.source != "model", -group.sessions


def _dropped(group: Group) -> Grouping:
    return Grouping("", "", Ruling(verdict="dropped", sessions=group.sessions))


def _reworded(lead: Group, groups: list[Group], card: RuledCard) -> Learning | None:
    """The lead's learning in the model's words. None if they are unsafe or cannot be kept."""
    old, text = lead.learning, " ".join(card.directive.split()) or lead.learning.text
    if len(text) > drafts.TEXT_LIMIT or (untrusted.harm(text) and not untrusted.harm(old.text)):
        return None
    members = [member for group in groups for member in group.members]
    evidence = tuple(seen for member in members for seen in member.evidence)
    if not may_be_proposed(replace(lead.best, evidence=evidence), text):
        return None
    # A detector has seen exactly which command fails, and a guard beats a reminder.
    traps = (known_traps.guarded(m.draft) for m in members if m.kind == "gotcha" and m.draft)
    old = next((trap for trap in traps if trap.action != "remind"), old)
    for name in practices.asked_in(text):
        old = drafts.with_check(old, practices.catalogue()[name].check)
    scope = GLOBAL if card.scope == GLOBAL else lead.evidence[0].project
    if (new := drafts.draft(text, _trigger(old, card), scope=scope)) is None:
        return None
    prevents = Prevents(correction=new.text) if old.prevents.correction else old.prevents
    return replace(
        old, id=slug(new.text), text=new.text, when=new.when, scope=scope, prevents=prevents
    )


def _trigger(old: Learning, card: RuledCard) -> Trigger:
    """One read from a single session holds that task's words. A guard's is exact, and stays."""
    if old.action != "remind" or card.trigger == "keep":
        return old.when
    words = (" ".join(word.split())[:40] for word in card.keywords[:_KEYWORDS])
    usable = (w for w in words if not topics.is_broad(w) and not untrusted.refusal(w))
    keywords = tuple(dict.fromkeys(usable)) if card.trigger == "keywords" else ()
    return Trigger(always=not keywords, keywords=keywords)


def _line(text: str) -> str:
    return " ".join(text.split())[: drafts.TEXT_LIMIT]
