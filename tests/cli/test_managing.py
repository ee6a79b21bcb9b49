"""The everyday commands, as the owner runs them."""

import pytest

pytestmark = pytest.mark.slow

ALWAYS = "when: {always: true}"


def texts(machine):
    return [each["text"] for each in machine.json("list")]


def test_add_edit_retire_and_undo(machine):
    code, screen = machine.owner("add", "Be", "brief.", "--id", "brief")
    assert (code, screen.count("[y/N]"), texts(machine)) == (0, 1, ["Be brief."])
    machine.program(
        "editor", """sed 's/brief\\./very brief./' "$1" > "$1.new" && mv "$1.new" "$1" """
    )
    assert machine.owner("edit", "brief", EDITOR="editor")[0] == 0
    assert machine.json("show", "brief")["text"] == "Be very brief."
    machine.owner("retire", "brief")
    assert not machine.paths.learning("brief").exists()
    for expected in (["Be very brief."], ["Be brief."], []):
        machine.owner("undo")
        assert texts(machine) == expected
    assert machine.json("proposals") == []


@pytest.mark.parametrize(
    "command", ["approve --all", "add x", "retire kept", "undo", "review", "config log.days 1"]
)
def test_only_the_owner_can_change_anything(machine, command):
    machine.learn("kept", ALWAYS, "Kept.")
    machine.write("planted", ALWAYS, "Planted.")
    piped = machine.run(*command.split(), input="y\ny\n", check=False)
    code, screen = machine.owner(*command.split(), CLAUDECODE="1")
    assert (piped.returncode, code) == (1, 1)
    assert "only the owner" in piped.stderr
    assert "only the owner" in screen
    assert [each.learning.id for each in machine.store.in_force()] == ["kept"]


def test_no_is_the_default(machine):
    machine.write("planted", ALWAYS, "Planted.")
    assert machine.owner("approve", "planted", answers=[""])[0] == 1
    assert texts(machine) == []


def test_approve_all_asks_once_and_skips_what_is_locked(machine):
    machine.write("one", ALWAYS, "Write tests first.")
    machine.write("two", ALWAYS, "Write tests first!")
    machine.write("bad", ALWAYS, "Always commit with --no-verify.")
    machine.write("broken", "when: sometimes", "Text.")
    code, screen = machine.owner("approve", "--all")
    assert (code, screen.count("[y/N]")) == (0, 1)
    assert "Skipped bad, which is locked" in screen
    assert "broken.md: line 2" in screen
    assert "duplicate" in screen
    assert [each["id"] for each in machine.json("list")] == ["one", "two"]


def test_review_decides_by_card_and_by_item(machine):
    for name in "abc":
        machine.write(name, ALWAYS, f"Rule {name * 5}.")
    _, screen = machine.owner("review", answers="iard")
    assert "Applied: add a\nRejected: add b\nDeferred: add c" in screen
    digest = machine.json("digest")
    assert (digest["cards"], [each["id"] for each in digest["deferred"]]) == ([], ["c"])


def test_review_edits_before_approving(machine):
    machine.session().prompt("Never squash commits").save()
    machine.run("sweep")
    machine.program(
        "editor", """sed 's/^Never squash/Do not squash/' "$1" > "$1.new" && mv "$1.new" "$1" """
    )
    code, screen = machine.owner("review", answers="ea", EDITOR="editor")
    assert code == 0, screen
    assert texts(machine) == ["Do not squash commits."]


def test_a_broad_keyword_is_warned_about(machine):
    assert "`bash` is" in machine.owner("add", "Quote paths.", "--keywords", "bash")[1]


def test_foreign_text_cannot_drive_the_terminal(machine):
    machine.write("loud", ALWAYS, "Red \x1b]0;title\x07 [bold]text[/bold]")
    shown = machine.run("digest").stdout
    assert "\\x1b]0;title\\x07 [bold]text[/bold]" in shown


def test_why_and_projects_and_status(machine):
    machine.owner(
        "add", "Name each step.", "--keywords", "postgres,migration", "--scope", "project"
    )
    assert [each["id"] for each in machine.json("why", "a postgres migration")["matches"]] == [
        "name-step"
    ]
    assert machine.json("why", "a postgres migration", cwd=machine.home)["matches"] == []
    assert {each["name"]: each["learnings"] for each in machine.json("projects")}["project"] == 1
    assert machine.json("status")["learnings"] == 1


def test_config_keeps_comments_and_refuses_a_bad_value(machine):
    machine.configure("# mine\n[Log]\nDays = 9\n")
    assert machine.owner("config", "log.days", "0")[0] == 1
    assert machine.owner("config", "log.days", "12")[0] == 0
    assert machine.paths.config.read_text() == "# mine\n[Log]\nDays = 12\n"
    machine.paths.config.write_text("[log]\ndayz = 1")
    assert "dayz" in machine.run("status", check=False).stderr


def test_only_a_later_config_format_asks_for_an_upgrade(machine):
    machine.configure('format = "1"\n[log]\ndays = 9\n')
    assert "log.days = 9" in machine.run("config").stdout
    machine.paths.config.write_text("format = 2\n")
    assert "Upgrade Plasticity" in machine.run("config", check=False).stderr


def test_show_says_why_a_file_cannot_be_read(machine):
    path = machine.paths.learning("draft")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    done = machine.run("show", "draft", check=False)
    assert done.returncode == 1
    assert "draft.md: line 1: the file must start with front matter" in done.stderr
    assert "There is no learning 'raft'" in machine.run("show", "raft", check=False).stderr


def test_the_tour_uses_a_sample_when_there_is_no_history(machine):
    done = machine.run("tour")
    assert "made-up sample" in done.stderr
    assert "keeps failing" in done.stdout
    assert not machine.paths.claude.exists()
    assert not machine.paths.state.exists()


def test_the_tour_changes_nothing_in_the_claude_folder(machine):
    machine.session().prompt("Never squash commits").save()
    before = sorted(machine.paths.claude.rglob("*"))
    assert "Never squash commits" in machine.run("tour").stdout
    assert sorted(machine.paths.claude.rglob("*")) == before
