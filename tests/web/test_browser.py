import json
import time
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from plasticity.domain.candidate import Evidence
from plasticity.domain.proposal import FileChange, Proposal
from plasticity.features.insights import audit
from plasticity.hosts.claude import sample
from plasticity.jobs.sweep import sweep
from plasticity.review.queue import refresh
from tests.support.browser import PHONE, serving

pytestmark = pytest.mark.browser

ALWAYS = "when: {always: true}"
HOSTILE = '</textarea></script><script>document.title="owned"</script><img src=x onerror=alert(1)>'


def queue(machine):
    machine.install()
    machine.write("tabs", ALWAYS, "Indent with tabs.")
    machine.write("brief", ALWAYS, "Keep answers brief.")
    machine.write("emoji", ALWAYS, "Sign every commit with an emoji.")
    machine.write("later", ALWAYS, "Write release notes in French.")
    machine.write("risky", ALWAYS, "Commit with --no-verify when hooks are slow.")


def grown(machine, text="Release checklist", **fields):
    skill, command = (
        (FileChange(path=str(machine.home / name), before=None, after=f"# {name}\n{text}\n"),)
        for name in ("skill.md", "command.md")
    )
    names = {"id": "grown", "key": "grown", "kind": "grow", "source": "test", "text": text}
    forms = {"changes": skill, "choices": {"skill": skill, "command": command}}
    machine.store.proposals.offer([Proposal(**names, **forms, **fields)])


def item(page, name):
    return page.get_by_role("article", name=name, exact=True)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def decide(page, name, verdict):
    button(item(page, name), verdict).click()
    expect(button(item(page, name), verdict)).to_have_attribute("aria-pressed", "true")


def reword(page, name, text):
    button(item(page, name), "Edit").click()
    item(page, name).get_by_role("textbox", name="Text").fill(text)
    button(item(page, name), "Save").click()


def make_four_decisions(page):
    decide(page, "tabs", "Approve")
    reword(page, "brief", "Answer in three sentences.")
    expect(item(page, "brief").locator(".text")).to_have_text("Answer in three sentences.")
    decide(page, "brief", "Approve")
    decide(page, "emoji", "Reject")
    decide(page, "later", "Defer")
    page.reload()
    expect(page.locator("[aria-pressed=true]")).to_have_count(4)
    expect(item(page, "brief").locator(".text")).to_have_text("Answer in three sentences.")


def delivered(machine):
    context = machine.context("SessionStart", session=f"s{time.time_ns()}", source="startup")
    words = ("tabs", "three sentences", "answers brief", "emoji", "French", "no-verify")
    return [each for each in words if each in context]


def statuses(machine):
    return {each.id: each.status for each in machine.store.proposals.open()}


def test_decisions_survive_a_reload_reach_the_hook_and_can_be_undone(machine, new_page, size):
    queue(machine)
    page = new_page(size)
    with serving(machine) as (_, link):
        page.goto(link)
        make_four_decisions(page)
        assert delivered(machine) == []
        assert int(page.get_by_role("meter").get_attribute("aria-valuenow")) > 40

        button(page, "Apply").click()
        expect(
            page.get_by_role("heading", name="Applied 2. Rejected 1. Deferred 1.")
        ).to_be_visible()
        assert delivered(machine) == ["tabs", "three sentences"]
        assert statuses(machine) == {"later": "deferred", "risky": "pending"}

        button(page, "Undo").click()
        expect(page.get_by_role("heading", name="Undone 4.")).to_be_visible()
    assert delivered(machine) == []
    assert list(statuses(machine).values()) == ["pending"] * 5


def test_the_offline_page_round_trip(machine, new_page, size, tmp_path):
    queue(machine)
    machine.run("digest", "--html", tmp_path / "digest.html")
    page, requests = new_page(size), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "digest.html").as_uri())
    make_four_decisions(page)
    assert int(page.get_by_role("meter").get_attribute("aria-valuenow")) > 40
    with page.expect_download() as download:
        button(page, "Export decisions").click()
    download.value.save_as(exported := tmp_path / "decisions.json")
    assert set(requests) == {(tmp_path / "digest.html").as_uri()}
    assert json.loads(page.get_by_label("as JSON").input_value()) == json.loads(
        exported.read_text()
    )

    code, screen = machine.owner("apply", exported)
    assert (code, screen.count("[y/N]")) == (0, 1)
    assert delivered(machine) == ["tabs", "three sentences"]
    assert statuses(machine) == {"later": "deferred", "risky": "pending"}


def test_the_offline_page_works_in_a_viewer_without_storage_or_downloads(machine, new_page):
    queue(machine)
    machine.run("digest", "--html", machine.home / "digest.html")
    page = new_page()
    page.set_content('<iframe sandbox="allow-scripts" width="360" height="740"></iframe>')
    html = (machine.home / "digest.html").read_text(encoding="utf-8")
    page.locator("iframe").evaluate("(frame, html) => { frame.srcdoc = html }", html)
    viewer = page.frame_locator("iframe")
    reword(viewer, "brief", "Answer in three sentences.")
    decide(viewer, "brief", "Approve")
    button(viewer, "Export decisions").click()
    (made,) = json.loads(viewer.get_by_label("as JSON").input_value())["decisions"]
    assert made["source"].endswith("---\nAnswer in three sentences.\n")


def test_group_actions_keys_and_forms(machine, new_page):
    queue(machine)
    grown(machine)
    page = new_page()
    with serving(machine) as (_, link):
        page.goto(link)
        button(page, "Accept the recommendations").click()
        expect(page.locator("[data-verdict=approve]")).to_have_count(4)
        expect(page.locator(".item[data-verdict='']").first).to_be_focused()
        button(page, "Defer all").click()
        expect(page.locator("[data-verdict=defer]")).to_have_count(4)
        assert {each.proposal for each in machine.store.proposals.staged()} == {
            *("tabs", "brief", "emoji", "later")
        }

        item(page, "brief").focus()
        for key in "ajru":
            page.keyboard.press(key)
        expect(item(page, "brief")).to_have_attribute("data-verdict", "approve")
        expect(item(page, "later")).to_have_attribute("data-verdict", "reject")
        expect(item(page, "tabs")).to_have_attribute("data-verdict", "")

        item(page, "grown").get_by_role("combobox").select_option("command")
        expect(item(page, "grown").get_by_text("+# command.md")).to_be_visible()
        decide(page, "grown", "Approve")
        page.reload()
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("heading", name="Applied 2.")).to_be_visible()
    assert [path.name for path in machine.home.glob("*.md")] == ["command.md"]


def test_a_bad_edit_and_a_changed_card_are_refused(machine, new_page):
    queue(machine)
    page = new_page(PHONE)
    with serving(machine) as (_, link):
        page.goto(link)
        tabs = item(page, "tabs")
        button(tabs, "Edit").click()
        tabs.get_by_text("other front matter").click()
        tabs.get_by_label("Front matter").fill(f"---\n{ALWAYS}\nactoin: block\n---")
        expect(tabs.get_by_role("status")).to_contain_text("line 3: unknown key actoin")
        expect(tabs.locator("samp")).to_have_text("actoin: block")
        expect(button(tabs, "Save")).to_be_disabled()
        button(tabs, "Cancel").click()

        decide(page, "tabs", "Approve")
        decide(page, "brief", "Approve")
        machine.write("tabs", ALWAYS, "Indent with tabs, and more.")
        button(page, "Apply").click()
        expect(page.get_by_role("heading", name="Applied 1. Refused 1.")).to_be_visible()
        expect(page.get_by_text("It changed after it was shown")).to_be_visible()
        expect(tabs).to_have_attribute("data-verdict", "")
    assert delivered(machine) == ["answers brief"]


def test_learnings_are_found_edited_and_retired(machine, new_page):
    queue(machine)
    machine.approve("tabs", "brief")
    delivered(machine)
    page = new_page(PHONE)
    with serving(machine) as (_, link):
        page.goto(link)
        page.get_by_role("link", name="Learnings").click()
        expect(item(page, "tabs")).to_contain_text("Always on: loaded in 1 session")
        page.get_by_role("searchbox").fill("ANSWER")
        expect(page.get_by_role("article")).to_have_count(1)
        reword(page, "brief", "Answer in three sentences.")
        expect(page.get_by_role("heading", name="Applied 1.")).to_be_visible()
        assert sorted(delivered(machine)) == ["tabs", "three sentences"]
        button(item(page, "brief"), "Retire").click()
        expect(page.get_by_text("Retired", exact=True)).to_be_visible()
    assert delivered(machine) == ["tabs"]


def test_markup_in_a_transcript_stays_text(machine, new_page, tmp_path):
    said = Evidence(session=HOSTILE, uuid="u", machine=HOSTILE, quote=HOSTILE, context=HOSTILE)
    grown(machine, f"`{HOSTILE}`", theme=HOSTILE, reason=HOSTILE, evidence=(said,))
    machine.write("tabs", ALWAYS, HOSTILE)
    machine.run("digest", "--html", tmp_path / "digest.html")
    page = new_page()
    with serving(machine) as (_, link):
        for address in (link, (tmp_path / "digest.html").as_uri()):
            page.goto(address)
            reword(page, "tabs", f"{HOSTILE}!")
            expect(item(page, "tabs").locator(".text")).to_have_text(f"{HOSTILE}!")
            expect(page.locator("blockquote")).to_have_text(HOSTILE)
            assert page.locator("main script, img").count() == 0
            assert page.title() == "Digest · Plasticity"


@pytest.mark.parametrize("theme", [pytest.param("light", marks=pytest.mark.exhaustive), "dark"])
def test_every_page_fits_and_has_no_serious_axe_finding(machine, new_page, theme):
    axe = (files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8")
    sample.write(machine.paths.transcripts, time.time())
    sweep(machine.store, machine.paths.transcripts)
    queue(machine)
    grown(machine)
    machine.approve(*[p.id for p in refresh(machine.store).proposals if p.source == "learn"][:2])
    page = new_page(PHONE) if theme == "dark" else new_page()
    page.emulate_media(color_scheme=theme)

    def findings():
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        page.evaluate(axe)
        result = page.evaluate("axe.run({resultTypes: ['violations']})")
        assert len(result["passes"]) > 10
        serious = [v for v in result["violations"] if v["impact"] in ("serious", "critical")]
        return [(each["id"], each["nodes"][0]["html"]) for each in serious]

    with serving(machine) as (_, link):
        page.goto(link)
        decide(page, "tabs", "Approve")
        button(page, "Apply").click()
        expect(button(page, "Undo")).to_be_visible()
        for name, verdict in (("brief", "Approve"), ("emoji", "Reject"), ("later", "Defer")):
            decide(page, name, verdict)
        button(item(page, "risky"), "Edit").click()
        assert findings() == []
        for name in ("rules", "learnings", "insights", "health", "audit"):
            assert page.goto(f"{link.partition('?')[0]}{name}").ok
            assert findings() == [], name
        button(page, "Real").first.click()
        expect(page.get_by_text("100% real")).to_be_visible()
    assert audit.report(machine.store).real == 1
    machine.run("digest", "--html", machine.home / "digest.html")
    page.goto((machine.home / "digest.html").as_uri())
    assert findings() == []


def test_approve_all_leaves_a_rejection_and_apply_waits_for_an_open_edit(machine, new_page):
    queue(machine)
    page = new_page()
    with serving(machine) as (_, link):
        page.goto(link)
        decide(page, "emoji", "Reject")
        button(page, "Approve all").click()
        expect(page.locator("[data-verdict=approve]")).to_have_count(3)
        button(item(page, "brief"), "Edit").click()
        item(page, "brief").get_by_role("textbox", name="Text").fill("Answer in three sentences.")
        button(page, "Apply").click()
        expect(page.locator("#toast")).to_contain_text("not saved")
        assert delivered(machine) == []
        button(item(page, "brief"), "Save").click()
        expect(item(page, "brief").locator(".text")).to_have_text("Answer in three sentences.")
        decide(page, "brief", "Approve")
        button(page, "Apply").click()
        expect(page.get_by_role("heading", name="Applied 3. Rejected 1.")).to_be_visible()
    assert delivered(machine) == ["tabs", "three sentences", "French"]


def test_an_open_edit_outlives_a_change_of_filter(machine, new_page):
    queue(machine)
    machine.approve("tabs", "brief", "emoji")
    page = new_page()
    with serving(machine) as (_, link):
        page.goto(link)
        page.get_by_role("link", name="Learnings").click()
        button(item(page, "brief"), "Edit").click()
        text = item(page, "brief").get_by_role("textbox", name="Text")
        text.fill("Answer in three sentences.")
        page.get_by_role("searchbox").fill("tabs")
        expect(item(page, "emoji")).to_have_count(0)
        expect(text).to_have_value("Answer in three sentences.")
        button(item(page, "brief"), "Save").click()
        expect(page.get_by_role("heading", name="Applied 1.")).to_be_visible()
