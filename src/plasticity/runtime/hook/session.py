"""One hook event: who is asking, what they may be given, and the reply so far."""

from plasticity.runtime import context
from plasticity.runtime.ledger import DELIVERED, FIRED, HELD, LEARNING, OUTCOME, Ledger, safe_name
from plasticity.runtime.rules import MAIN, Audience, held_back
from plasticity.runtime.snapshot import Snapshot
from plasticity.runtime.startup import exists, getenv

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from plasticity.runtime.rules import Compiled

_CONTEXT_LIMIT = 10_000  # Past this, Claude Code hands the model a file path instead.
_HEADING_ROOM = 200


class Session:
    def __init__(self, state: str, payload: "dict[str, Any]") -> None:
        self.state = state
        self.payload = payload
        self.event: str = payload["hook_event_name"]
        self.id: str = payload.get("session_id") or ""
        self.agent = safe_name(payload.get("agent_id") or MAIN)
        self.turn = safe_name(payload.get("prompt_id") or "-")
        self.snapshot = Snapshot.open(f"{state}/snapshot")
        self.meta: dict[str, Any] = self.snapshot.get("meta")
        self.ledger = Ledger(state, self.id)
        self.audience = self.audience_of(payload.get("agent_type") or MAIN)
        self.context: list[str] = []  # For the model.
        self.messages: list[str] = []  # For the owner's screen.
        self.specific: dict[str, object] = {}  # More of `hookSpecificOutput`.
        self.output: dict[str, object] = {}  # More of the reply's top level.
        self.can_record = True

    @property
    def folder(self) -> str:
        """The payload's `cwd` follows the model's `cd`, so it is only the fallback."""
        return getenv("CLAUDE_PROJECT_DIR") or self.payload.get("cwd") or ""

    @property
    def attended(self) -> bool:
        """A hint from the client. Older clients give only their entry point."""
        flag = getenv("CLAUDE_CODE_SESSION_ATTENDED")
        return flag == "1" if flag else not getenv("CLAUDE_CODE_ENTRYPOINT").startswith("sdk")

    def setting(self, section: str, name: str) -> "Any":
        return self.meta["settings"][section][name]

    def audience_of(self, agent_type: str) -> Audience:
        return Audience(self._project, self.meta["machine"], agent_type)

    def _project(self) -> str:
        from plasticity.runtime.project import project_id

        return project_id(self.folder)

    def serves(self, agent_type: str) -> bool:
        """Whether the owner lets subagents of this type be given context."""
        allowed = [each.lower() for each in self.setting("deliver", "agent_types")]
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

        return holds(self.folder, name)

    @property
    def served(self) -> bool:
        """Whether the agent that is asking may be given context."""
        return self.agent == MAIN or self.serves(self.payload.get("agent_type") or "")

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
                self.ledger.write(self.event, agent or self.agent, self.turn, entries)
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

    def deliver(self, rules: "Sequence[Compiled]", heading: str = context.HEADING) -> None:
        if text := context.render(self.fire(self._fitting(rules)), heading):
            self.context.append(text)

    def _fitting(self, rules: "Sequence[Compiled]") -> "Sequence[Compiled]":
        """Those that the reply has room for, so that none is cut short or counted unseen."""
        room = _CONTEXT_LIMIT - _HEADING_ROOM - sum([len(text) + 2 for text in self.context])
        for number, rule in enumerate(rules):
            room -= len(context.line(rule["id"], rule["text"])) + 1
            if room < 0:
                return rules[:number]
        return rules

    def reply(self) -> "dict[str, object]":
        if self.context:
            self.specific["additionalContext"] = "\n\n".join(self.context)[:_CONTEXT_LIMIT]
        if self.specific:
            self.output["hookSpecificOutput"] = {"hookEventName": self.event, **self.specific}
        if self.messages:
            self.output["systemMessage"] = "\n".join(self.messages)
        return self.output
