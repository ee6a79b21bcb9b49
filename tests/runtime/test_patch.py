"""A Codex patch is read into its files' changes."""

import pytest

from plasticity.runtime.action import CREATE, DELETE, EDIT
from plasticity.runtime.wire import codex

PATCH = """*** Begin Patch
*** Add File: new file.py
+one
+*** Delete File: quoted
*** Update File: /elsewhere/b.py
@@ def f():
 kept
-old
+new
@@
+more
*** End of File
*** Delete File: ./c.py
*** Update File: d.py
*** Move to: e.py
*** End Patch
"""


def changes(patch):
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    return codex.read({"hook_event_name": "PreToolUse", "cwd": "/work", **call}, {}).actions


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_each_file_is_one_change(end):
    added, updated, *rest = changes(PATCH.replace("\n", end))
    assert (added.path, added.after) == ("/work/new file.py", "one\n*** Delete File: quoted\n")
    assert (updated.path, updated.effect) == ("/elsewhere/b.py", EDIT)
    assert updated.fragments == [("kept\nold", "kept\nnew"), ("", "more\n")]
    assert [(action.path, action.effect) for action in rest] == [
        ("/work/c.py", DELETE),
        ("/work/d.py", DELETE),
        ("/work/e.py", CREATE),
    ]


@pytest.mark.parametrize("patch", ["", "no patch", "*** Begin Patch\n*** Move to: a", None])
def test_what_is_no_patch_changes_no_file(patch):
    assert [action.path for action in changes(patch)] == [""]
