"""What the hook did in one session: an append-only file, so parallel hooks lose nothing.

A line is tab-separated: time, event, agent, turn, outcome, learning id, characters. It holds no
text from the session.
"""

import time

from plasticity.runtime.startup import append, make_folder, read

TIME, EVENT, AGENT, TURN, OUTCOME, LEARNING, CHARACTERS = range(7)

DELIVERED = "delivered"
HELD = "held"  # Would have fired, but a trial held it back.
PAUSED, ASKED, BLOCKED = "paused", "asked", "blocked"
FIRED = (DELIVERED, HELD, PAUSED, ASKED, BLOCKED)  # Other outcomes are the hook's own notes.
RESET = "reset"  # Compaction dropped all that this agent had been given.
PASSED_ON = "passed-on"  # Matched the parent's prompt, and waits for a subagent.
PUSHED = "pushed"  # The agent made a paused call again, and it went through.
ALLOWED = "allowed:"  # Before the digest of a stopped call that the owner lets through once.
# A stop, or the owner's pass, is written for each rule. These mark each rule but the first.
SAME_STOP, SAME_PASS = "same-stop", "same-pass"
KEPT = "kept"  # A check had a chance, and was not broken.
MISSING = "missing:"  # Before a digest of what an agent was sent back for.
OFFERED = "offered"  # The owner was offered `/learn keep`.

TREES = "trees"  # The folder of the sessions' baselines, which `worktree` keeps.
FAULTS = "faults"  # The folder of what the checks could not judge, which `hook.faults` keeps.
FAULT_SECONDS = 7 * 86_400  # A fault that still happens after this long is told again.


def has_fired(row: "list[str]") -> bool:
    """Whether an action called for it, as none does for the always-on block at a start."""
    from plasticity.runtime.wire import START_EVENTS

    return row[OUTCOME] in FIRED and row[OUTCOME] != HELD and row[EVENT] not in START_EVENTS


def safe_name(text: str) -> str:
    return "".join([c if c.isalnum() or c in "-_" else "_" for c in text[:100]]) or "unknown"


def parse(text: str) -> "list[list[str]]":
    """The whole lines of `text`; the last one may still be being written."""
    rows = [line.split("\t") for line in text.split("\n")[:-1]]
    return [row for row in rows if len(row) == 7]


class Ledger:
    def __init__(self, state: str, session: str) -> None:
        self._folder = f"{state}/sessions"
        self.path = f"{self._folder}/{safe_name(session)}.log"

    def rows(self) -> "list[list[str]]":
        return parse(read(self.path))

    def since_reset(self, agent: str) -> "list[list[str]]":
        """The rows that still stand in this agent's context."""
        rows: list[list[str]] = []
        for row in self.rows():
            if row[AGENT] == agent:
                if row[OUTCOME] == RESET:
                    rows = []
                else:
                    rows.append(row)
        return rows

    def write(
        self, event: str, agent: str, turn: str, entries: "list[tuple[str, str, int]]"
    ) -> None:
        """Record (outcome, learning id, characters) entries."""
        head = f"{int(time.time())}\t{event}\t{agent}\t{turn}"
        text = "".join([f"{head}\t{outcome}\t{name}\t{size}\n" for outcome, name, size in entries])
        try:
            append(self.path, text)
        except FileNotFoundError:
            make_folder(self._folder)
            append(self.path, text)
