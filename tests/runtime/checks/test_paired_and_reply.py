import pytest

from tests.support.steps import stopped

PAIR = {"kind": "paired", "edited": "api/", "needs": ["docs/api.md", "CHANGES"]}
NEWS = {"kind": "paired", "edited": "api/", "needs": "news/*.md", "new": True}
OWN_TEST = {"kind": "paired", "created": "*.py", "needs": "tests/**/test_{name}.py"}
BESIDE = {"kind": "paired", "created": "*.c", "needs": "{dir}/meson.build"}
LINES = {"kind": "paired", "edited": "api/old.py", "needs": "CHANGES"}
FILES = {"api/old.py": "import os\nPORT = 1\n", "news/old.md": "Old."}
BOTH, NEXT = ["docs/api.md", "CHANGES"], ["< Done.", "> Go on."]


def change(old, new):
    return {"edit": "api/old.py", "old": old, "new": new}


@pytest.mark.parametrize(
    ("broken", "check", "steps"),
    [
        (True, PAIR, ["api/a.py", "CHANGES"]),
        (False, PAIR, ["CHANGES", "api/a.py", "docs/api.md"]),
        (False, PAIR, ["CHANGES"]),
        (False, PAIR, [*BOTH, *NEXT, "api/a.py"]),
        (True, PAIR, [*BOTH, "api/a.py", *NEXT, "api/a.py"]),
        (False, PAIR, [change("1", "2"), change("2", "1")]),
        (True, PAIR, [{"run": "./rename.sh", "writes": {"api/old.py": ""}}]),
        (True, NEWS, ["api/a.py", "news/old.md"]),
        (False, NEWS, ["api/a.py", "news/new.md", *NEXT, "api/a.py"]),
        (False, OWN_TEST, ["api/old.py"]),
        (True, OWN_TEST, ["api/cart.py", "tests/test_till.py"]),
        (False, OWN_TEST, ["api/cart.py", "tests/api/test_cart.py"]),
        (True, BESIDE, ["lib/a.c", "cli/meson.build"]),
        (False, BESIDE, ["lib/a.c", "lib/meson.build"]),
        (True, LINES | {"adds": "^PORT"}, [change("1", "2")]),
        (False, LINES | {"adds": "^PORT"}, [change("os", "re")]),
        (False, LINES | {"ignore": "^import"}, [change("os", "re")]),
        (True, LINES | {"ignore": "^import"}, [change("PORT = 1\n", "")]),
        (False, LINES | {"grows": True}, [change("1", "2")]),
        (True, LINES | {"grows": True}, [change("1", "1\nHOST = 2")]),
    ],
)
def test_one_change_needs_another(broken, check, steps):
    assert stopped(check, steps, FILES) == broken


BANNED = {"kind": "reply", "lacks": "it's trivial", "ignore_case": True}


@pytest.mark.parametrize(
    ("broken", "check", "reply"),
    [
        (True, BANNED, "Well, it’s **trivial**."),
        (True, {"kind": "reply", "lacks": "quite right"}, "You are *quite* __right__."),
        (False, {"kind": "reply", "lacks": "quite right"}, "You are right."),
        (False, BANNED, 'I took "it\'s trivial" out of the guide.'),
        (False, BANNED, "The log has `it's trivial`:\n\n```\nit's trivial\n```\n> it's trivial"),
        (True, BANNED, "```\nx\n```\nIt's trivial."),
        (True, BANNED, "On a 5\" screen it's trivial."),
        (True, BANNED | {"in_code": True}, "See `it's trivial`."),
        (False, BANNED | {"ignore_case": False}, "It's trivial."),
        (False, BANNED | {"about": "security"}, "It's trivial."),
        (True, BANNED | {"about": "security"}, "As for security, it's trivial."),
        (True, {"kind": "reply", "has": "^Status:"}, "Done. Status: good"),
        (False, {"kind": "reply", "has": "^Status:"}, "**Status:** good"),
    ],
)
def test_only_the_agents_own_words_are_its_phrase(broken, check, reply):
    assert stopped(check, [f"< {reply}"]) == broken


def test_the_needed_change_may_have_to_be_in_a_certain_line():
    check = {"kind": "paired", "edited": "*.c", "needs": "api/old.py", "needs_line": "^PORT"}
    assert stopped(check, ["a.c", change("os", "re")], FILES)
    assert not stopped(check, ["a.c", change("1", "2")], FILES)


def test_a_reply_may_be_judged_only_after_a_change():
    check = {"kind": "reply", "has": "Files:", "edited": "*"}
    assert stopped(check, ["a.c", "< Done."])
    assert not stopped(check, ["a.c", "< Files: a.c", "> Why?", "? a.c", "< Because."])
