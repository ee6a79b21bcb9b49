import pytest

from plasticity.cli.learn import words
from plasticity.runtime.stated import masked, says
from tests.cli.test_learn import installed, kept, learn, offered  # noqa: F401

pytestmark = pytest.mark.slow

NO_FORCE = "action: block\nwhen: {check: {kind: command, run: git push --force}}"


def denied(machine, command="", **payload):
    payload = payload or {"tool_name": "Bash", "tool_input": {"command": command}}
    reply = machine.hook("PreToolUse", **payload).get("hookSpecificOutput", {})
    return reply.get("permissionDecision") == "deny"


@pytest.mark.parametrize(
    "typed",
    [
        *("aprove 1", "Aprove all", "retrie old-rule", "lsit", "stauts", "retire nothing"),
        *("delete old-rule", "retire the tabs rule", "--verbose", "--global", "doctor", "tabs"),
        *("edit old-rule", "blok git push --force", "what do you know?", "retire known-id now ok"),
        *("how do I drop a rule", "which checks are on", "never mind", "OK, go ahead"),
        *("approve the second one", "please retire old-rule", "stop blocking npm install"),
    ],
)
def test_what_is_no_rule(typed):
    assert words.refusal(typed, "known-id".__eq__)


@pytest.mark.parametrize(
    "typed",
    [
        *("list assumptions first", "Block network access in tests", "Prefer pnpm", "lint often"),
        *("allow trailing commas", "Status codes are constants", '"help"', "タブを使う"),
        *("Use type-hints", "Remove dead code", "--global Be brief", "- Keep diffs small"),
        *("Please list assumptions first", "How to name branches: kebab-case", "Lint first"),
        *("Don't block the event loop", "Never mind the warnings from vendor/"),
    ],
)
def test_what_is_a_rule(typed):
    assert words.refusal(typed, "known-id".__eq__) == ""


def test_the_reading_verbs_answer_and_keep_nothing(machine):
    machine.learn("no-force", NO_FORCE, "Never force-push.")
    assert "Nothing has fired" in learn(machine, "why")
    assert denied(machine, "git push -f")
    for typed, expected in {
        "--help": "/learn retire ID",
        "help me": "/learn retire ID",
        "List all": "no-force (block)",
        "status": "stopped 1 time.",
        "why?": "The call: git push -f",
        "show no-force": "Fired 1 time",
        "rules": "No instruction file",
        "aprove 1": "Did you mean: /learn approve 1",
    }.items():
        assert expected in learn(machine, typed)
    assert kept(machine) == ["Never force-push."]


def test_block_and_retire(machine):
    machine.learn("no-npm", "when: {always: true}", "Never run `npm install`.")
    machine.learn("kind", "when: {always: true}", "Be kind.")
    assert "Nothing was changed" in learn(machine, "retire no-npm", env={})
    assert "names no call" in learn(machine, "block kind")
    learn(machine, "block no-npm")
    learn(machine, "block git push --force")
    assert all(denied(machine, line) for line in ("npm i", "npm i", "git push -f", "git push -f"))
    learn(machine, "retire no-npm, kind")
    assert not denied(machine, "npm i")
    assert kept(machine) == ["Never run `git push --force`."]


def test_one_call_is_let_through_once_and_the_check_can_be_narrowed(machine):
    machine.learn("no-force", NO_FORCE, "Never force-push.")
    wanted, other = "git push --force origin scratch", "git push --force origin main"
    assert "no stopped call" in learn(machine, "allow")
    assert denied(machine, wanted)
    assert "Nothing was changed" in learn(machine, "allow", env={})
    assert denied(machine, wanted)
    assert "/learn approve narrow-no-force" in learn(machine, "allow it once")
    assert "Make it unchanged" in machine.context("UserPromptSubmit", prompt="go on")
    assert [denied(machine, line) for line in (other, wanted, wanted)] == [True, False, True]
    assert "You let 1 call through" in machine.run().stdout
    learn(machine, "approve narrow-no-force")
    assert [denied(machine, line) for line in (other, wanted)] == [True, False]


def test_a_file_is_made_exempt_and_a_whole_ban_never_is(machine):
    machine.learn("no-force", NO_FORCE, "Never force-push.")
    machine.learn("built", "action: block\nwhen: {check: {kind: path, change: dist/}}", "Leave it.")

    def writes(name):
        given = {"file_path": str(machine.project / name), "content": "x"}
        return not denied(machine, tool_name="Write", tool_input=given)

    assert not writes("dist/notes.md")
    assert "lets `dist/notes.md` pass" in learn(machine, "allow")
    learn(machine, "approve narrow-built")
    assert (writes("dist/notes.md"), writes("dist/app.js")) == (True, False)
    assert denied(machine, "git push --force")
    assert "asks you first" in learn(machine, "allow")
    learn(machine, "retire no-force")
    assert machine.json("proposals") == []


def test_a_bulk_card_is_summed_up_and_shown_before_it_is_approved(machine):
    for number in range(7):
        machine.write(f"rule-{number}", f"when: {{keywords: [topic{number}]}}", f"Text {number}.")
    for summary in (machine.run("digest").stdout, learn(machine)):
        assert "7 items: 7 recommended" in summary and "Text 6." not in summary
    assert "Text 6." in machine.run("digest", "1").stdout
    assert "Text 6." in learn(machine, "approve 1")
    assert kept(machine) == []
    machine.owner("reject", "rule-0")
    learn(machine, "approve 1")
    assert sorted(kept(machine)) == [f"Text {number}." for number in range(1, 7)]


def test_a_rule_in_force_is_not_offered(machine):
    machine.learn("no-npm", "when: {always: true}", "Do not run `npm install`. Use pnpm.")
    assert offered(machine, "Never run npm install again!") == ""
    assert "/learn keep" in offered(machine, "Never run npm publish again")


def test_a_narrower_or_opposite_rule_is_another():
    assert not says("Never use mocks in unit tests.", "Never use mocks")
    assert not says("Never use tabs.", "Always use tabs")


def test_a_stopped_command_is_kept_without_its_secrets():
    line = "API_TOKEN=abc curl -u me:pw https://me:pw@host/x ghx_0123456789abcdefgh feature/AB-12"
    assert not any(part in masked(line) for part in ("abc", "pw", "0123"))
    assert masked(line).endswith("feature/AB-12")


def test_being_loaded_is_not_firing_and_a_draft_is_not_in_force(machine):
    machine.learn("brief", "when: {always: true}", "Be brief.")
    machine.learn("later", "level: draft\nwhen: {always: true}", "Not yet.")
    machine.hook("SessionStart", source="startup")
    fired = {row["id"]: (row["times"], row["loaded"]) for row in machine.json("fired")}
    assert fired == {"brief": (0, 1), "later": (0, 0)}
    assert "1 learning in force" in machine.run().stdout
    assert machine.json("status")["learnings"] == 1


def test_a_call_that_several_rules_stop_counts_once_and_one_pass_lifts_them_all(machine):
    machine.learn("no-force", NO_FORCE, "Never force-push.")
    machine.learn("no-push", "action: block\nwhen: {command: git push}", "Leave pushing to me.")
    machine.learn("slow", "action: pause\nwhen: {command: git push}", "Think before a push.")
    assert denied(machine, "git push -f")
    learn(machine, "allow")
    assert not denied(machine, "git push -f")
    assert "stopped 1 time. You let 1 call through." in learn(machine, "status")
    assert denied(machine, "git push")
    assert "stopped 2 times." in learn(machine, "status")


def test_a_rule_whose_check_is_already_in_force_says_so(machine):
    learn(machine, "Never force-push")
    assert "never-force-push already stops" in learn(machine, "Do not run `git push -f`")
    assert "already stops" not in learn(machine, "Never run `git push`")
    learn(machine, "Run the tests before committing")
    assert "already stops" not in learn(machine, "Run the linter before committing")
    assert "already stops" in learn(machine, "No commit until the test suite passes")


def test_the_next_step_after_a_first_sweep_is_the_review(machine):
    machine.install()
    machine.session().prompt("Go").bash("npm i").prompt("No, always use pnpm, not npm.").save()
    machine.run("sweep")
    assert machine.run().stdout.endswith("plasticity review\n")
    assert learn(machine, "review") == learn(machine, "")


def test_approving_all_leaves_a_deferral_standing(machine):
    machine.write("small", "when: always", "Keep diffs small.")
    machine.write("plain", "when: always", "Name things plainly.")
    for typed in ("", "defer plain", "approve all"):
        learn(machine, typed)
    assert kept(machine) == ["Keep diffs small."]


def test_an_exception_to_a_ban_does_not_end_it(machine):
    learn(machine, "Never log request bodies")
    assert "may contradict" in learn(machine, "Log request bodies when debugging")
    assert "Never log request bodies" in kept(machine)
    learn(machine, "Log request bodies")
    assert "Never log request bodies" not in kept(machine)


def test_a_card_does_not_call_loading_firing(machine):
    machine.session().prompt("Go").bash("make").save()
    machine.run("sweep")
    machine.write("small", "when: always", "Keep diffs small.")
    machine.write("quiet", "when: {command: make}", "Build quietly.")
    machine.run("digest", "--html", str(page := machine.home / "digest.html"))
    for shown in (machine.run("show", "quiet").stdout, page.read_text()):
        assert shown.count("ould have fired in") == 1
    assert "fired" not in machine.run("show", "small").stdout


def test_a_rule_may_start_with_keep_all(machine):
    assert "Applied" in learn(machine, "Keep all functions short")
    assert [a.learning.text for a in machine.store.learnings.all()] == ["Keep all functions short"]


def test_keep_still_takes_the_ids_of_files_that_are_not_yet_queued(machine):
    for name in ("tabs", "brief"):
        machine.write(name, "when: {always: true}", f"Mind the {name}.")
    learn(machine, "keep tabs brief")
    assert {a.learning.id for a in machine.store.learnings.all()} == {"tabs", "brief"}
