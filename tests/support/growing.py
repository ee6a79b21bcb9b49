"""Learnings, files and a scripted model for the tests of growing and pruning."""

import msgspec

from plasticity.llm.model import Answer, ModelError
from plasticity.review.apply import last_decided, undo
from plasticity.review.decisions import decide, decision

MIGRATIONS = {
    "reversible": "Give every database migration a rollback step.",
    "one-change": "Keep each migration to one schema change.",
    "backfill": "Backfill large tables in batches, outside the schema migration.",
}
SKILL = """---
name: release
description: Cut a release and write the changelog
allowed-tools: Bash(git tag:*)
---
# Release

See https://example.invalid/releasing first.

1. Tag the commit.
"""


def learn_all(machine, texts, extra="domain: data", when="{keywords: [alembic]}"):
    for name, text in texts.items():
        machine.write(name, f"when: {when}\n{extra}", text)
    assert not machine.approve(*texts).failed


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def approve(store, proposal, choice=""):
    return decide(store, [decision(proposal, "approve", choice)], "test")


def take_back(store):
    assert not undo(store, last_decided(store)).failed


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Scripted:
    """Answers with `reply(material)`, or fails if that is None."""

    def __init__(self, reply):
        self.reply, self.requests = reply, []

    def ask(self, request):
        self.requests.append(request)
        answer = self.reply(msgspec.json.decode(request.material))
        if answer is None:
            raise ModelError("unavailable", "scripted")
        return Answer(msgspec.convert(answer, request.shape), 0.0)
