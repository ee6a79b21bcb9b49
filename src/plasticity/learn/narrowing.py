"""Proposes a narrower form of a learning that stopped a call which the owner then let through."""

from collections.abc import Iterator

from msgspec.structs import replace

from plasticity.domain import PlasticityError, check, sha256
from plasticity.domain.check import Check
from plasticity.domain.describe import count
from plasticity.domain.learning import Approved, Learning, Record
from plasticity.domain.proposal import LearningChange, Proposal
from plasticity.learn import protection
from plasticity.rules import examples
from plasticity.runtime.checks import COMMAND_LINE, GLOB, kind
from plasticity.safety import untrusted
from plasticity.store import Store, changes

SOURCE = "narrow"
_UNSURE = "…*?[$`\0"  # A masked word or a wildcard would exempt more than this call.


class StoppedCall(Record, frozen=True):
    call: str
    """The digest by which the hook knows it again."""
    places: dict[str, str]
    """By the id of each learning that stopped it, where in the call that was broken."""
    tool: str = ""
    path: str = ""
    command: str = ""

    @property
    def shown(self) -> str:
        return self.command or f"{self.tool} {self.path}".strip()


def propose(store: Store, stop: StoppedCall) -> list[Proposal]:
    allowed, proposals = store.firings.allowed(), []
    for name, place in stop.places.items():
        approved = store.learnings.get(name)
        key = f"{SOURCE}:{name}:{sha256(approved.source)[:12]}"
        # One proposal gathers the exceptions until it is decided.
        earlier = next((p for p in store.proposals.open() if p.key == key), None)
        start = (earlier and earlier.learning) or approved.learning
        if found := _narrower(start, stop, place) or (None if earlier else _softer(start)):
            proposal = _proposal(approved, key, *found, allowed.get(name, 1))
            proposals += store.proposals.offer([protection.locked(store, proposal)], again=True)
        elif earlier:
            proposals.append(earlier)
    return proposals


def withdraw_outdated(store: Store) -> None:
    """Drop the proposals whose learning has been changed or retired since."""
    current = {(a.learning.id, sha256(a.source)) for a in store.in_force()}
    keep = {
        proposal.key
        for proposal in store.proposals.of_source(SOURCE)
        for change in proposal.changes
        if isinstance(change, LearningChange) and (change.id, change.before) in current
    }
    store.proposals.withdraw(SOURCE, keep=keep)


def _proposal(approved: Approved, key: str, learning: Learning, how: str, times: int) -> Proposal:
    return Proposal(
        id=f"narrow-{learning.id}"[:100],
        key=key,
        kind="edit",
        source=SOURCE,
        text=learning.text,
        changes=(changes.replacing(approved, learning),),
        learnings=(learning.id,),
        theme="Stopped, and you let it through",
        reason=f"You let {count(times, 'call')} through that {learning.id} stopped. {how}",
        confidence=approved.confidence,
        cost=times,
    )


def _narrower(learning: Learning, stop: StoppedCall, place: str) -> tuple[Learning, str] | None:
    """With one more exception, if its checks then still stop their own examples."""
    when, checks = learning.when, learning.when.check
    if when.command and stop.command:  # That trigger has no exceptions, and a check has.
        ban = {"kind": "command", "run": list(when.command), "broken": list(when.command)}
        when, checks = replace(when, command=()), (*checks, ban)
    for position, old in enumerate(checks):
        for new in _exceptions(old, stop, place):
            if not examples.failures(new):
                narrowed = (*checks[:position], check.read(new), *checks[position + 1 :])
                listed = ", ".join(f"`{one}`" for one in new["except"])
                how = f"With this change it lets {listed} pass, and stops the rest as before."
                return replace(learning, when=replace(when, check=narrowed)), how
    return None


def _exceptions(old: Check, stop: StoppedCall, place: str) -> Iterator[Check]:
    """The check, with the command or the file that it stopped made exempt."""
    field = kind(old["kind"]).FIELDS.get("except")
    if field and field.holds == COMMAND_LINE and stop.command:
        for command in filter(_is_exact, dict.fromkeys((place, stop.command))):
            if _stops(old, command) and not any(sign in command for sign in ";&|"):
                # Its own ban is made an example, so that no exception can undo all of it.
                bans = [ban for ban in old["run"] if _stops(old, ban)][:1]
                broken, kept = old.get("broken") or bans, [*old.get("kept", ()), command]
                yield {**_exempting(old, command), "broken": broken, "kept": kept}
    elif field and field.holds == GLOB and _is_exact(file := place.partition(":")[0]):
        banned = [
            glob.lstrip("/")
            for globs in old.values()
            if isinstance(globs, list)
            for glob in globs
            if isinstance(glob, str)
        ]
        named = file.rpartition("/")[2] in stop.shown and " " not in file
        if named and file not in banned and old["kind"] not in ("order", "finish", "paired"):
            yield _exempting(old, file if "/" in file else f"/{file}")


def _exempting(old: Check, value: str) -> Check:
    return {**old, "except": [*old.get("except", ()), value]}


def _is_exact(text: str) -> bool:
    return bool(text) and not any(sign in text for sign in _UNSURE) and not untrusted.refusal(text)


def _stops(given: Check, command: str) -> bool:
    try:
        return examples.stops([check.read(given)], command)
    except PlasticityError:
        return False


def _softer(learning: Learning) -> tuple[Learning, str] | None:
    """Where no exception can tell this call from the others, the owner can."""
    if learning.action != "block":
        return None
    how = "No exception tells that call from the others, so with this change it asks you first."
    return replace(learning, action="ask"), how
