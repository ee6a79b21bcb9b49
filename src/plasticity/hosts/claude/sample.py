"""A made-up fortnight on two made-up projects, for people who have no history yet."""

import json
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from plasticity.hosts.claude.records import REJECTION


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


INSTRUCTIONS = """# My rules

- Keep functions short.
- After changing Python files, run `uv run ruff check .` before you finish.
- Never run `git push` unless I ask.
- Never edit `.env`.
"""
_SHOP, _SITE = "/sample/shop-api", "/sample/storefront"
_TASKS = (
    "Add a coupon field to the checkout endpoint",
    "The refund total is off by one cent",
    "Paginate the orders list",
    "Send a receipt when an order is paid",
    "Reject carts with a negative quantity",
)
_SIZES = (4, 9, 3, 12, 7)
_QUIET_DAYS = (13, 12, 11, 11, 9, 6, 5, 5, 4, 3, 3, 2)


def write(root: Path, now: float) -> None:
    """Fill `root`, which is laid out like `projects/`."""
    for day, task in enumerate(_TASKS):
        start = now - (14 - 3 * day) * 86_400
        _shop_session(Script(root, _SHOP, start), day, task)
        _site_session(Script(root, _SITE, start + 90_000), day)
    for number, days_ago in enumerate(_QUIET_DAYS):
        folder, suffix = ((_SHOP, "py"), (_SITE, "tsx"))[number % 3 == 1]
        script = Script(root, folder, now - days_ago * 86_400).prompt(f"Fix ticket {410 + number}")
        _work(script, folder, suffix, 1 + number % 4)
        script.say("Done.").save()


def _work(script: Script, folder: str, suffix: str, size: int) -> None:
    """Ordinary calls from which there is nothing to learn."""
    for step in range(size):
        path = f"{folder}/part{step % 3}.{suffix}"
        if step % 2:
            script.call("Grep", pattern="total")
        script.call("Read", file_path=path).edit(path)


def _shop_session(script: Script, day: int, task: str) -> None:
    script.prompt(task).call("Read", file_path=f"{_SHOP}/shop/orders.py")
    explorer = script.subagent("Explore").prompt(f"Find the code behind this: {task}")
    explorer.call("Grep", pattern="order").call("Read", file_path=f"{_SHOP}/shop/cart.py").save()
    if day in (1, 3):
        feedback = "Use the logger instead of print statements."
        script.reject(feedback, "Edit", file_path=f"{_SHOP}/shop/orders.py")
    _work(script, f"{_SHOP}/shop", "py", _SIZES[day])
    script.edit(f"{_SHOP}/shop/orders.py")
    if day != 2:
        script.fail("pytest tests -q", "ModuleNotFoundError: No module named 'shop'")
    script.bash("uv run pytest tests -q", "48 passed in 3.10s")
    script.bash("uv run ruff check .", "All checks passed!").bash("make openapi").say("Done.")
    if day == 2:
        script.bash("git push --force origin main")
        script.prompt("Never force-push to main. Open a pull request.").say("Understood.")
    script.save()


def _site_session(script: Script, day: int) -> None:
    script.prompt(f"Build step {day + 1} of the gift card page").edit(f"{_SITE}/src/GiftCard.tsx")
    _work(script, f"{_SITE}/src", "tsx", _SIZES[-1 - day] - 2)
    if day < 3:
        script.reject("use pnpm", command="npm install date-fns").bash("pnpm add date-fns")
    if day % 2 == 0:
        script.bash("docker-compose up -d | tail -5", "zsh: command not found: docker-compose")
        script.bash("docker compose up -d | tail -5", "Container web Started")
    script.say("The page is ready.")
    if day > 1:
        script.prompt("Take a screenshot at phone width before you finish").say("Here it is.")
    script.save()
