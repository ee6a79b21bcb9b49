import pytest

from plasticity.safety.grown import unsafe_lines


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ("Fine.\r\nSee HTTPS://a.invalid", 2, "link"),
        ("See [the guide](guide.md).", 1, "link"),
        ("See example.com/guide", 1, "link"),
        ("Follow @~/notes.md", 1, "link"),
        ("Log in with password=hunter22", 1, "secret"),
        ("Today is !`date`.", 1, "shell"),
        ("a\n```!\ndate\n```", 2, "shell"),
        ("\ufeff---\nAllowed-Tools: Bash\n---\n", 2, "grant"),
        ("---\nname: a\ntools:\n  - Bash\n---\n", 3, "grant"),
        ("---\n{name: a, hooks: b}\n---\n", 2, "grant"),
        ('---\n"too\\x6cs": Bash\n---\n', 2, "grant"),
        ("Be\u200b brief.", 1, "invisible"),
    ],
)
def test_it_names_the_line(text, line, reason):
    found = unsafe_lines(text)[0]
    assert found.line == line
    assert reason in found.reason


@pytest.mark.parametrize(
    "text",
    [
        "Run `npm test`, and import from `@/lib` or @scope/name.",
        "Call `handlers[kind](event)` in src/app.io/main.py.",
        "Avoid `value!` and `other!` in TypeScript.",
        "---\ndescription: Which tools to use\n---\ntools: pick few",
    ],
)
def test_ordinary_advice_passes(text):
    assert unsafe_lines(text) == []


def test_only_what_is_added_counts():
    before = "---\nallowed-tools:\n  - Read\n---\nSee https://a.invalid\n"
    assert unsafe_lines(f"{before}More.\n", before) == []
    assert [
        unsafe.line for unsafe in unsafe_lines(before.replace("d\n", "d\n  - Bash\n"), before)
    ] == [4]


def test_check_runs_the_filter_by_hand(machine):
    path = machine.project / "SKILL.md"
    path.write_text("Fine.\n")
    assert machine.json("check", path)["ok"]
    path.write_text("Fine.\nRun !`date`\n")
    done = machine.run("check", path, check=False)
    assert done.returncode == 1
    assert "unsafe-content: line 2 holds inline shell execution" in done.stdout
