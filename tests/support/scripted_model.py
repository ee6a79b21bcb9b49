"""A model that answers from a script, in this process."""

import json

from plasticity.domain.settings import ModelSettings
from plasticity.learn.budgeted import Budgeted
from plasticity.store.spend import Spend

NOTHING = {"candidates": [], "lessons": []}


class ScriptedModel:
    """Each answer is served once, and the last one for ever. An exception is raised."""

    def __init__(self, *answers, cost=0.01):
        self.answers, self.cost, self.requests = list(answers or [NOTHING]), cost, []

    def ceiling(self, request):
        return self.cost

    def ask(self, request):
        self.requests.append(request)
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        if isinstance(answer, Exception):
            raise answer
        return request.parse(json.dumps(answer), self.cost)

    def agreed(self, store):
        """A new run, with the owner's consent."""
        Spend(store.db).agree(store.config[ModelSettings])
        return Budgeted(store, self)


def candidate(source="t2", quote="why are you printing to stderr?", **fields):
    return {
        "evidence": [{"id": source, "quote": quote}],
        "kind": "correction",
        "directive": "Write diagnostics through the logger, not to stderr.",
        "trigger": "keywords",
        "values": ["logger", "stderr", "diagnostics"],
        "scope": "project",
        "domain": "code-quality",
        "os": "any",
        **fields,
    }


def lesson(fact, source="t2", quote="why are you printing", subject="", scope="project"):
    evidence = [{"id": source, "quote": quote}]
    return {"evidence": evidence, "subject": subject, "fact": fact, "scope": scope}


def found(*candidates, lessons=()):
    return {"candidates": candidates, "lessons": lessons}


def corrected_session(machine, **fields):
    """Its passages are the turns t1 and t2, and the error e3."""
    return (
        machine.session(**fields)
        .prompt("add a retry to the importer")
        .edit("importer.py")
        .prompt("why are you printing to stderr?")
        .fail("sed -i s/a/b/ notes.txt", "sed: 1: \x1b[31minvalid command\x1b[0m code n")
        .bash("sed -i '' s/a/b/ notes.txt")
        .save()
    )
