"""Every kind of check is held to the protocol in `runtime.checks`."""

import marshal

import pytest

from plasticity.domain import check, describe
from plasticity.domain.learning import Learning, Trigger
from plasticity.hosts.claude.hooks import matchers
from plasticity.rules import examples
from plasticity.runtime import checks
from plasticity.store import learning_file

EDIT, COMMIT = {"edit": "src/a.py"}, {"run": "git commit -am x"}
TOX, FIX = {"run": "tox"}, {"prompt": "Fix it"}
# For each kind: its fields, an example that breaks it, and one that keeps it.
# fmt: off
ROWS = {
    "command": ({"run": "terraform destroy"}, "terraform destroy", "terraform plan"),
    "path": ({"edit": "vendor/"}, [{"edit": "vendor/a.c"}], [{"read": "vendor/a.c"}]),
    "content": ({"files": "*.py", "code": "breakpoint()"}, "breakpoint()", "# breakpoint()"),
    "commit": ({"lacks": "WIP"}, [{"run": "git commit -m WIP"}], [COMMIT]),
    "branch": ({"run": "git commit", "on": "trunk"}, {"branch": "trunk", **COMMIT}, [COMMIT]),
    "order": ({"run": "tox", "before": "git commit"}, [EDIT, COMMIT], [EDIT, TOX, COMMIT]),
    "finish": ({"run": "tox", "edited": "src/"}, [EDIT], [EDIT, TOX]),
    "paired": ({"edited": "src/", "needs": "NEWS"}, [EDIT], [EDIT, {"edit": "NEWS"}]),
    "asked": ({"run": "git commit"}, [FIX, COMMIT], [{"prompt": "Commit"}, COMMIT]),
    "reply": ({"lacks": "delve"}, "Let us delve in.", "Done."),
}
# fmt: on


@pytest.mark.parametrize("name", checks.KINDS)
def test_a_kind_goes_from_its_file_to_a_verdict(name):
    fields, broken, kept = ROWS[name]
    read = check.read({"kind": name, **fields, "broken": [broken], "kept": [kept]})
    learning = Learning(id="rule", text="Mind this.", when=Trigger(check=(read,)), action="block")
    assert learning_file.parse("rule", learning_file.render(learning)) == learning
    assert examples.failures(read) == []
    swapped = {**read, "broken": read["kept"], "kept": read["broken"]}
    assert len(examples.failures(swapped)) == 2
    assert marshal.dumps(checks.index([learning.rule()]))
    assert name == "reply" or matchers([learning])
    assert next(iter(fields.values())) in describe.trigger(learning) or name == "content"
    assert list(describe.explained(learning)) == ["Lets pass", "Cannot see", "Examples"]


@pytest.mark.parametrize("name", checks.KINDS)
def test_a_kind_with_no_fields_is_refused_and_each_field_has_a_sentence(name):
    with pytest.raises(check.CheckError):
        check.read({"kind": name})
    assert all(field.help.endswith(".") for field in checks.kind(name).FIELDS.values())
