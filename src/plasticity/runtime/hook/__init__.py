"""Internal. The process that a host starts for each event. Nothing imports it."""

from plasticity.runtime import context
from plasticity.runtime.ledger import DELIVERED, FIRED, HELD, LEARNING, OUTCOME, Ledger, safe_name
from plasticity.runtime.rules import MAIN, Audience, held_back
from plasticity.runtime.snapshot import Snapshot
from plasticity.runtime.startup import exists
from plasticity.runtime.wire import Response

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from plasticity.runtime.facts import Facts
    from plasticity.runtime.rules import Compiled
    from plasticity.runtime.wire import Wire

_HEADING_ROOM = 200


class LiveSession:
    """What every handler is given: who is asking, what they may have, and the response so far."""

    def __init__(self, state: str, wire: "Wire", payload: "dict[str, Any]") -> None:
        self.state, self.wire = state, wire
        self.meta: dict[str, Any]
        self.on_spare = False
        try:
            self._load("snapshot")
        except (OSError, ValueError, EOFError, TypeError, AttributeError):
            self.on_spare = True
            self._load("snapshot.spare")
        self.moment = moment = wire.read(payload, {**self.meta, "state": state})
        self.response = Response()
        self.id = moment.session
        self.agent, self.turn = safe_name(moment.agent or MAIN), safe_name(moment.turn or "-")
        self.ledger = Ledger(state, self.id)
        self.audience = self.audience_of(moment.agent_type or MAIN)
        self.can_record = True

    def _load(self, name: str) -> None:
        self.snapshot = Snapshot.open(f"{self.state}/{name}")
        self.meta = {**self.snapshot.get("meta")}

    def setting(self, section: str, name: str) -> "Any":
        return self.meta["settings"][section][name]

    def audience_of(self, agent_type: str) -> Audience:
        return Audience(self._project, self.meta["machine"], agent_type, host=self.wire.NAME)

    def _project(self) -> str:
        from plasticity.runtime.project import project_id

        found = project_id(self.moment.folder)
        return str(self.snapshot.get(f"merged:{found}", found))

    def facts(self) -> "Facts":
        from plasticity.runtime.facts import Disk

        return Disk()

    def serves(self, agent_type: str) -> bool:
        """Whether the owner lets subagents of this type be given context."""
        allowed = [name.lower() for name in self.setting("deliver", "agent_types")]
        return "*" in allowed or agent_type.lower() in allowed

    def in_force(self, rule: "Compiled", audience: "Audience | None" = None) -> bool:
        """Deleting a learning's file stops it at once, before any new snapshot."""
        return (
            (audience or self.audience).admits(rule)
            and exists(f"{self.meta['learnings']}/{rule['id']}.md")
            and (not rule.get("team") or self._in_checkout(rule["team"]))
        )

    def _in_checkout(self, name: str) -> bool:
        """A team's learning stops as soon as its file leaves the checkout."""
        from plasticity.runtime.checkouts import holds

        return holds(self.moment.folder, name)

    @property
    def matches_tasks(self) -> bool:
        """Whether a subagent gets what matches its own task, and not its parent's prompt."""
        return self.setting("deliver", "match_tasks") and "extend-task" not in self.wire.CANNOT

    @property
    def served(self) -> bool:
        """Whether the agent that is asking may be given context."""
        return self.agent == MAIN or self.serves(self.moment.agent_type)

    def rules(self, numbers: "Sequence[int]") -> "list[Compiled]":
        """Those of the numbered rules that are in force."""
        rules = [self.snapshot.get(f"rule:{number}") for number in numbers]
        return [rule for rule in rules if self.in_force(rule)]

    def named(self, names: "Sequence[str]") -> "list[Compiled]":
        numbers = [self.snapshot.get(f"id:{name}") for name in names]
        return self.rules([number for number in numbers if number is not None])

    def given(self) -> "set[str]":
        """The learnings that have fired for this agent since its last compaction."""
        rows = self.ledger.since_reset(self.agent)
        return {row[LEARNING] for row in rows if row[OUTCOME] in FIRED}

    def record(self, entries: "list[tuple[str, str, int]]", agent: str = "") -> None:
        """A full or read-only disk loses the count, but must not stop the delivery."""
        try:
            if entries:
                self.ledger.write(self.moment.event, agent or self.agent, self.turn, entries)
        except OSError:
            self.can_record = False

    def fire(
        self, rules: "Sequence[Compiled]", outcome: str = DELIVERED, agent: str = ""
    ) -> "list[Compiled]":
        """Count `rules` as fired, and return those that no trial holds back."""
        held = [held_back(rule["trial"], self.id) for rule in rules]
        entries = [
            (HELD, rule["id"], 0) if hold else (outcome, rule["id"], len(rule["text"]))
            for rule, hold in zip(rules, held, strict=True)
        ]
        self.record(entries, agent)
        return [rule for rule, hold in zip(rules, held, strict=True) if not hold]

    def tell_faults(self, faults: "Mapping[int, str]") -> None:
        """Tell the owner of the checks that could not judge a call. `faults` is by rule number."""
        if faults:
            from plasticity.runtime.hook.faults import tell

            tell(self, faults)

    def deliver(self, rules: "Sequence[Compiled]", heading: str = context.HEADING) -> None:
        if text := self.render(rules, heading):
            self.response.context.append(text)

    def render(self, rules: "Sequence[Compiled]", heading: str) -> str:
        """Fire those that fit in the response, and return them in words."""
        return context.render(self.fire(self._fitting(rules)), heading)

    def _fitting(self, rules: "Sequence[Compiled]") -> "Sequence[Compiled]":
        """Those that the reply has room for, so that none is cut short or counted unseen."""
        used = sum([len(text) + 2 for text in self.response.context])
        room = self.wire.CONTEXT_LIMIT - _HEADING_ROOM - used
        for number, rule in enumerate(rules):
            room -= len(context.line(rule["id"], rule["text"])) + 1
            if room < 0:
                return rules[:number]
        return rules

    def environment(self) -> "dict[str, str]":
        """For a run of the command line on the folders that the snapshot was built for."""
        import os

        ours = {"PLASTICITY_HOME": self.meta["home"], "PLASTICITY_STATE": self.state}
        return {**os.environ, **self.meta["environment"], **ours}
