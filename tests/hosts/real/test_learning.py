"""What the owner types on a real terminal, in Codex and in Gemini CLI."""

import json

import pytest

from tests.support.model import call, say
from tests.support.terminal import interactive

pytestmark = pytest.mark.host

MISTAKE = call("Bash", command="npm install left-pad")
RULE = "Never run npm install again."


@pytest.fixture
def ran(machine):
    machine.program("npm", f'echo "$@" >> {machine.home}/ran')
    (machine.home / "ran").touch()
    return lambda: (machine.home / "ran").read_text().count("install")


def failing(machine):
    found = json.loads(machine.run("doctor", "--json", check=False).stdout)
    return [check["id"] for check in found["checks"] if check["status"] == "fail"]


def test_a_correction_typed_in_codex_stops_the_mistake_in_all_three(
    machine, codex, gemini, claude, ran
):
    codex.trusting = False
    theirs = {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}
    (codex.folder / "hooks.json").write_text(json.dumps({"hooks": theirs}))
    hosts = ["--host=claude", "--host=codex", "--host=gemini"]
    said = machine.run("init", *hosts, "--no-schedule", "--no-backfill").stdout
    assert "Hooks need review" in said and failing(machine) == ["codex-trust"]

    turns = [MISTAKE, say("FIRST-REPLY"), say("SECOND-REPLY")]
    with interactive(codex, turns, ready="Trust all and continue") as terminal:
        terminal.press("2\r")
        terminal.wait_for(codex.ready)
        terminal.ask("Add the padding library", "FIRST-REPLY")
        terminal.ask("No, never use npm here. Always use pnpm instead.", "SECOND-REPLY")
    assert ran() == 1

    assert machine.json("sweep")["owner_turns"] == 2
    (card,) = machine.json("digest")["cards"]
    assert machine.owner("approve", card["proposals"][0]["id"])[0] == 0
    assert failing(machine) == []  # Approving changed nothing that Codex had to trust again.
    for agent in (claude, gemini, codex):
        result = agent.run("Add the padding library", [MISTAKE])
        assert (ran(), len(result.main)) == (1, 2)
        assert result.main[1].text.count("pnpm") > result.main[0].text.count("pnpm")
    assert machine.hook_errors() == ""


def test_a_typed_rule_holds_at_once_and_a_piped_one_is_queued(machine, agent, ran):
    learn = {"codex": "$learn", "gemini": "/learn"}[agent.name]
    agent.connect()
    turns = [call("Bash", command="env > ../shell"), MISTAKE, say("THE-REPLY")]
    with interactive(agent, turns) as terminal:
        if agent.name == "gemini":  # After this it goes on logging under the first session's id.
            terminal.type("/clear")
            terminal.wait_until(lambda: len([*machine.paths.state.glob("*/*.turn")]) > 1, "\r")
        terminal.ask(f"{learn} {RULE}", f"{learn} undo")
        assert not any(
            RULE in request.text for request in terminal.requests if not request.is_side_call
        )
        terminal.ask("Fetch the packages", "THE-REPLY")
    assert ran() == 0

    assert agent.run(f"{learn} Never push on a Friday.").main == []
    assert [each["text"] for each in machine.json("list")] == [RULE]
    (queued,) = machine.json("proposals")

    lines = (machine.home / "shell").read_text().splitlines()
    shell = dict(line.split("=", 1) for line in lines if "=" in line)
    code, screen = machine.owner("approve", queued["id"], **shell)
    assert code == 1 and "only the owner" in screen
    assert machine.json("sweep")["candidates"] == 0
    assert machine.hook_errors() == ""
