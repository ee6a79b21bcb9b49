"""Writes made-up sessions in Claude Code's format, for the sample, tests and benchmarks."""

import json
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from plasticity.hosts.claude.owner import REJECTION


class Script:
    """Each method adds records and returns the script; `save` appends them to the file."""

    def __init__(
        self, root: Path, folder: Path | str, at: float, session: str = "", **fields: Any
    ) -> None:
        self.session = session or str(uuid.uuid4())
        self.path = root / re.sub(r"[^A-Za-z0-9]", "-", str(folder)) / f"{self.session}.jsonl"
        self.at = at
        self.fields = {"sessionId": self.session, "cwd": str(folder), "entrypoint": "cli", **fields}
        self.records: list[dict[str, Any]] = []

    def record(self, kind: str, **fields: Any) -> Self:
        self.at += 2
        stamp = datetime.fromtimestamp(self.at, UTC).isoformat()
        common = {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": stamp}
        self.records.append({**common, **self.fields, **fields})
        return self

    def prompt(self, text: str, **fields: Any) -> Self:
        return self.record("user", message={"role": "user", "content": text}, **fields)

    def say(self, text: str) -> Self:
        return self._blocks("assistant", {"type": "text", "text": text})

    def call(self, tool: str, output: str = "ok", error: bool = False, **arguments: Any) -> Self:
        name = f"toolu_{uuid.uuid4().hex[:24]}"
        self._blocks(
            "assistant", {"type": "tool_use", "id": name, "name": tool, "input": arguments}
        )
        result = {"type": "tool_result", "tool_use_id": name, "content": output, "is_error": error}
        return self._blocks("user", result)

    def bash(self, command: str, output: str = "ok") -> Self:
        return self.call("Bash", output, command=command)

    def fail(self, command: str, output: str) -> Self:
        return self.call("Bash", f"Exit code 1\n{output}", True, command=command)

    def edit(self, path: str) -> Self:
        return self.call("Edit", file_path=path, old_string="before", new_string="after")

    def reject(self, feedback: str, tool: str = "Bash", **arguments: Any) -> Self:
        said = (
            f"{REJECTION} proceed with this tool use. To tell you how, the user said:\n{feedback}"
        )
        return self.call(tool, said, True, **arguments)

    def subagent(self, agent_type: str) -> "Script":
        """A script for a subagent's own file, whose meta file is written at once."""
        name = uuid.uuid4().hex[:16]
        child = Script(self.path.parent, "", self.at, self.session)
        child.fields = {**self.fields, "isSidechain": True, "agentId": name}
        child.path = self.path.with_suffix("") / "subagents" / f"agent-{name}.jsonl"
        child.path.parent.mkdir(parents=True, exist_ok=True)
        child.path.with_suffix(".meta.json").write_text(json.dumps({"agentType": agent_type}))
        return child

    def save(self) -> Self:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in self.records)
        self.records = []
        return self

    def _blocks(self, role: str, *blocks: dict[str, Any]) -> Self:
        return self.record(role, message={"role": role, "content": list(blocks)})
