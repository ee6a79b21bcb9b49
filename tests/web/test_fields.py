import pytest
from playwright.sync_api import expect

from plasticity.jobs.sweep import sweep
from plasticity.store import learning_file
from plasticity.web import fields
from tests.support.browser import PHONE, serving

RICH = """---
scope: "000000000123"
domain: git
only: {os: linux, agent: [Plan, main]}
when:
  always: true
  keywords: [no, push]
  pattern: 'rm -rf '
  finish: {edited: src/**, run: make test}
  about: {files: db/}
  check:
    - {kind: order, run: make test, before: git commit, passed: false,
       broken: [[{edit: a.py}, {run: git commit}]]}
    - {kind: content, code: [{kind: comment}, "if x:\\n  pass"], language: python, max_lines: 3}
team: mine
---
Text
"""


def test_untouched_fields_give_the_same_learning():
    sets = fields.fieldsets(RICH, {}, {})
    typed = {c.name: c.value for fieldset in sets for c in (*fieldset.shown, *fieldset.more)}
    after = f"{fields.head(RICH, typed)}\nText\n"
    assert learning_file.parse("a", after) == learning_file.parse("a", RICH)


def test_typed_values_stay_text_and_a_check_can_be_dropped():
    typed = {"check.0.kind": "", "when.phrase": "a: b # c\r\n\r\n ---", "when.always": ""}
    when = learning_file.parse("a", f"{fields.head(RICH, typed)}\nText\n").when
    assert (when.phrase, when.always) == (("a: b # c", "---"), False)
    assert [check["kind"] for check in when.check] == ["content"]


def test_the_list_is_paged_filtered_and_counted(machine, visit):
    machine.install()
    machine.write("draft", "level: draft\nwhen: {keywords: [x]}", "A draft.")
    machine.write("loaded", "when: {always: true}", "Loaded.")
    for number in range(11):
        machine.write(f"topic-{number}", f"when: {{keywords: [topic{number}]}}", f"On {number}.")
    machine.approve()
    machine.hook("SessionStart", source="startup")
    machine.write("loaded", "when: {always: true}", "Edited by hand.")
    get = visit().get
    first = get("/learnings").text
    assert "12 learnings in force" in first and first.count("<article") == 10
    assert "11 of 13 match" in get("/learnings?fired=Never+fired").text
    always = get("/learnings?fired=Always+on").text
    assert "loaded in 1 session." in always and "Its file was edited" in always


@pytest.mark.browser
def test_a_check_is_made_on_a_phone_and_replayed_as_it_is_typed(machine, new_page):
    machine.install()
    machine.learn("no-npm", "when: {always: true}", "Use pnpm.")
    session = machine.session()
    session.prompt("Set it up")
    session.bash("npm install left-pad")
    session.save()
    sweep(machine.store)
    with serving(machine) as (_, link):
        page = new_page(PHONE)
        page.goto(link)
        page.get_by_role("link", name="Learnings").click()
        page.get_by_role("button", name="Edit").click()
        page.get_by_text("Scope, trigger and check").click()
        page.get_by_label("Kind").select_option("command")
        expect(page.locator(".check")).to_contain_text("It needs run.")
        page.locator("[data-field='check.0.run']").fill("npm install")
        page.get_by_label("What it does").select_option("block")
        expect(page.locator(".replay")).to_contain_text("npm install left-pad")
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".receipt")).to_be_visible()
    learning = machine.store.learnings.get("no-npm").learning
    assert (learning.action, learning.when.check[0]["run"]) == ("block", ["npm install"])
