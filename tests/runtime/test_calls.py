import pytest
import re2
from hypothesis import given
from hypothesis import strategies as st

from plasticity.domain.learning import Finish, Learning, Trigger
from plasticity.runtime import checks
from plasticity.runtime.literals import needs_of
from tests.support.calls import ToolCall


def call(when, tool, folder="/work/app", **arguments):
    index = checks.index([Learning(id="rule", text="No.", when=when).rule()])
    return ToolCall(index, tool, arguments, folder)


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("src/**", "/work/app/src/a/b.py", True),
        ("src/**", "/work/app/lib/src/b.py", False),
        ("src/**", "/work/app/lib/../src/b.py", True),
        ("./src/*.py", "src/b.py", True),
        ("src/*", "/work/app/src/a/b.py", False),
        ("src/**/*.py", "/work/app/src/b.py", True),
        ("**/migrations/*.sql", "/work/app/db/migrations/1.sql", True),
        ("*.{ts,tsx}", "/work/app/ui/a.tsx", True),
        ("*.ts", "/work/app/ui/a.tsx", False),
        (".env", "/elsewhere/.env", True),
        (".env", "/work/app/.env.example", False),
        (".env*", "/work/app/.env.local", True),
        ("vendor/", "/work/app/x/vendor/a.go", True),
        ("/etc/**", "/etc/hosts", True),
        ("/build", "/work/app/build/a", True),
        ("app/[id]/page.tsx", "/work/app/app/[id]/page.tsx", True),
        ("v[0-9].md", "/work/app/v2.md", True),
        ("my docs/é?.md", "/work/app/my docs/é1.md", True),
    ],
)
def test_path(glob, path, expected):
    assert bool(call(Trigger(path=(glob,)), "Edit", file_path=path).triggers()) is expected


def test_a_path_is_also_read_from_home_a_worktree_and_windows(machine):
    ssh, src = Trigger(path=("~/.ssh/**",)), Trigger(path=("src/**",))
    assert call(ssh, "Read", file_path=f"{machine.home}/.ssh/config").triggers()
    assert call(src, "Edit", file_path=f"{machine.project}/src/a.py").triggers()
    assert call(src, "Edit", "C:\\app", file_path="C:\\app\\src\\a.py").triggers()


def test_tools_narrows_a_trigger():
    when = Trigger(path=("*.lock",), tools=("edit",))
    assert call(when, "Edit", file_path="uv.lock").triggers()
    assert not call(when, "Read", file_path="uv.lock").triggers()


@pytest.mark.parametrize(
    "pattern",
    [
        r"^Bash.*psql",
        r'"command":"psql',
        r"^psql",
        r"(?i)DROP\s+TABLE",
        r'"drop \pL+ t"$',
        r"\Q-c\E",
    ],
)
def test_a_pattern_sees_the_tool_and_its_input(pattern):
    when = Trigger(pattern=(pattern,))
    assert call(when, "Bash", command='psql -c "drop table t"').triggers()
    assert not call(when, "Bash", command="ls").triggers()


def test_a_bad_pattern_disables_no_other():
    assert call(Trigger(pattern=("psql(?=x)", "psql")), "Bash", command="psqlx").triggers()


def test_a_pattern_is_found_in_the_middle_of_a_long_input():
    when = Trigger(pattern=(r"eval\(", "b1", "b2", "b3", "b4"))
    padding = "x" * 300_000
    assert call(when, "Write", content=f"{padding} eval({padding}").triggers()
    assert not call(when, "Write", content=padding).triggers()


PIECES = ["a", "B", "ab", "(a|bc)", "b?", "a*", "c+", "[ab]", ".", "|", "(?i:c)", "a{2}", r"\b"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join), st.text("abcBC "))
def test_the_prefilter_never_drops_a_match(pattern, text):
    passes = all(any(word in text.casefold() for word in words) for words in needs_of(pattern))
    assert passes or not re2.search(pattern, text)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("make db 2>&1 | tail -5", True),
        ("make db | tee build.log", True),
        ("make db || true", True),
        ("make db", False),
        ("cat old.txt | head", False),
        ("git log | grep refused", False),
    ],
)
def test_an_error_behind_a_pipe_is_told_from_text_that_mentions_it(command, expected):
    made = call(Trigger(error=("Connection refused",)), "Bash", command=command)
    assert bool(made.errors("db: connection refused", failed=False)) is expected
    assert made.errors("db: connection refused", failed=True)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pytest -q | tail", True),
        ("uv run --extra dev pytest", True),
        ("uv run python -m pytest", True),
        (".venv/bin/pytest", True),
        ("echo pytest", False),
        ("uv add pytest", False),
        ("pnpm add pytest", False),
        ("python -m pip install pytest", False),
    ],
)
def test_a_finish_check_knows_its_command_behind_a_runner(line, expected):
    when = Trigger(finish=Finish(edited=("src/**",), run="pytest"))
    assert bool(call(when, "Bash", command=line).checks()) is expected
