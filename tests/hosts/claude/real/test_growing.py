"""Grown files and agent feedback, with the real Claude Code CLI."""

import json

import pytest

from plasticity.features.skills.grow import grow
from plasticity.runtime.project import project_id
from plasticity.text import front_matter
from tests.support.growing import MIGRATIONS, approve, learn_all, put
from tests.support.model import Turn, call, text

pytestmark = pytest.mark.host

POINT = MIGRATIONS["backfill"]
CRITERION = "Add @testFor to test classes"
REPORT = "### HIGH\n- `{}Test.cls:1` — Missing @testFor annotation\n\n**Verdict:** FIX REQUIRED"


def agent(name, task="Look at it"):
    return call("Agent", subagent_type=name, description="Go", prompt=task, run_in_background=False)


@pytest.mark.parametrize("form", ["skill", "command", "agent"])
def test_the_cli_loads_a_grown_file_and_the_hook_stops_saying_it(machine, claude, form):
    scope = project_id(str(machine.project)) if form == "command" else "global"
    learn_all(machine.install(), MIGRATIONS, f"scope: '{scope}'", when="{always: true}")
    machine.run("evolve")
    (proposal,) = grow(machine.store)
    approve(machine.store, proposal, form)
    name = proposal.id.removeprefix("grow-")
    if form == "command":
        request = claude.run(f"/{name} the orders table").main[0]
        assert "if it is empty: the orders table" in request.text
    else:
        start = call("Skill", skill=name) if form == "skill" else agent(name)
        result = claude.run("Change the table", [start], allow="Skill,Agent")
        text = proposal.choices.get(form, proposal.changes)[0].after
        description = front_matter.load(front_matter.find(text).text)["description"]
        assert json.dumps(description)[1:-1] in json.dumps(result.main[0].body)
        assert POINT not in result.main[0].text
        request = result.main[-1] if form == "skill" else result.subagents[0]
    assert request.text.count(POINT) == 1


def test_repeated_findings_become_a_criterion_for_that_reviewer_alone(machine, claude):
    machine.configure('[learn]\nheadless = true\n[feedback]\npacks = ["salesforce"]')
    machine.install()
    names = ("sf-review-agent", "sf-apex-agent", "sf-architect")
    for name in names:
        source = f"---\nname: {name}\ndescription: An agent\n---\nROLE-{name}\n"
        put(machine.paths.claude / f"agents/{name}.md", source)
    for classes in (("Account", "Case", "Lead"), ("Order", "Quote")):
        turns = [agent(names[0]) for _ in classes]
        turns += [Turn([text(REPORT.format(each))], agent="ROLE-") for each in classes]
        claude.run("Review the tests", turns)
    machine.run("sweep")
    (pending,) = machine.json("feedback-report")["pending"]
    assert pending["fields"]["Evidence"] == "Found 5 times in 2 sessions."

    def reached():
        result = claude.run("Again", [agent(name) for name in (*names, "Explore")])
        assert len({each.agent_id for each in result.subagents}) == 4
        return [each.text for each in result.requests if CRITERION in each.text]

    assert reached() == []
    assert machine.owner("approve", pending["id"])[0] == 0
    (request,) = reached()
    assert "ROLE-sf-review-agent" in request
    (rendered,) = machine.paths.home.glob("projects/*/feedback/review-criteria.md")
    assert CRITERION in rendered.read_text()
    assert machine.hook_errors() == ""


def test_a_slash_command_runs_its_stage(machine, claude):
    machine.run("init", "--no-schedule", "--no-backfill")
    assert "Health: 100 of 100" in claude.run("/dream").stdout


def test_a_dollar_in_a_grown_command_stays_text(machine, claude):
    point = "Print each migration's name with `awk '{print $1}'`, and $ARGUMENTS with `echo $0`."
    learn_all(machine.install(), MIGRATIONS | {"names": point}, when="{always: true}")
    (proposal,) = grow(machine.store)
    approve(machine.store, proposal, "command")
    assert point in claude.run(f"/{proposal.id.removeprefix('grow-')} one two").main[0].text
