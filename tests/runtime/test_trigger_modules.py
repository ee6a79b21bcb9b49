"""Every trigger that watches tool calls is held to the protocol in `runtime.checks`."""

import pkgutil

import click
import pytest

from plasticity.cli.learning_options import learning_from, learning_options
from plasticity.domain import describe
from plasticity.domain.learning import Trigger
from plasticity.hosts.claude.hooks import matchers
from plasticity.runtime import checks, triggers
from plasticity.runtime.action import AFTER, BEFORE, FAILED, REPLY, STOP, Action
from plasticity.runtime.evaluate import BROKEN, VERDICTS, evaluate
from plasticity.runtime.wire.claude import actions
from plasticity.store import learning_file

# For each kind, a value of its fields that the session in `broken` breaks.
EXAMPLES = {
    "command": {"command": "make db"},
    "path": {"path": "src/**"},
    "pattern": {"pattern": "make.db"},
    "error": {"error": "refused"},
    "finish": {"edited": "src/**", "run": "pytest"},
}


def broken(index, command, path, output):
    (run,), (edit,) = actions("Bash", {"command": command}), actions("Edit", {"path": path}, "/p")
    run.output, run.failed = output, True
    seen = [(moment, action) for action in (run, edit) for moment in (BEFORE, AFTER)]
    notes, verdicts = [], set()
    for moment, action in [*seen, (STOP, Action(REPLY))]:
        found = evaluate(index, moment, action, {0: notes})
        notes += [(note, True) for note in found if note not in VERDICTS]
        verdicts.update(found)
    return BROKEN in verdicts


def test_each_module_is_a_kind_with_a_field_in_the_trigger():
    modules = {module.name for module in pkgutil.iter_modules(triggers.__path__)}
    assert modules == set(triggers.NAMES) == {*EXAMPLES, "about"}
    assert modules == set(Trigger.__struct_fields__) - {
        "always",
        "keywords",
        "phrase",
        "tools",
        "check",
    }


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_kind_goes_from_its_flags_to_a_verdict(machine, name):
    flags = [word for key, value in EXAMPLES[name].items() for word in (f"--{key}", value)]
    learning = added(machine, flags)
    assert learning_file.parse(learning.id, learning_file.render(learning)) == learning
    (use,) = learning.when.uses
    kind, value = use.watcher, use.value
    assert kind.FIELDS.keys() == EXAMPLES[name].keys()
    assert kind.problem(value) == ""
    assert all(text in describe.trigger(learning) for text in EXAMPLES[name].values())
    assert use.watches.keys() - {FAILED} == {part[0] for part in kind.compile(value)}
    assert matchers([learning])
    index = checks.index([learning.rule()])
    assert broken(index, "make db", "/p/src/a.py", "refused")
    assert not broken(index, "ls", "/p/notes.md", "no such file")


def added(machine, flags):
    command = learning_options(lambda **given: learning_from(machine.store, given).learning)
    return click.command("add")(command).main(["Mind this.", *flags], standalone_mode=False)
