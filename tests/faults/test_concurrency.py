import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from plasticity.install import launcher
from plasticity.store.lean_log import LeanLog
from tests.support import fleet

HOOKS, SESSIONS = 50, 30


@pytest.mark.slow
def test_fifty_hooks_a_sweep_and_an_apply_at_once(taught):
    for _ in range(SESSIONS):
        taught.session().prompt("Add it.").bash("ls").say("Done.").prompt(fleet.RULE).save()
    taught.write("brief", "when: always", "Be very brief.")

    def hook(number):
        """Sessions share ledgers, as parallel subagents do."""
        payload = {"session_id": f"s{number % 5}", "agent_id": f"a{number}", "agent_type": "Plan"}
        stdin = json.dumps({**payload, "hook_event_name": "SubagentStart"})
        options = {"shell": True, "capture_output": True, "text": True, "check": True}
        return subprocess.run(launcher.COMMAND, input=stdin, **options).stdout

    with ThreadPoolExecutor(HOOKS + 2) as pool:
        jobs = [pool.submit(taught.run, "sweep"), pool.submit(taught.owner, "approve", "brief")]
        replies = list(pool.map(hook, range(HOOKS)))
        while not all(each.done() for each in jobs):  # The commands take longer to start.
            replies.append(hook(len(replies)))
    assert jobs[0].result().returncode == jobs[1].result()[0] == 0

    assert all(("Be brief." in each) != ("Be very brief." in each) for each in replies)
    assert not taught.hook_errors()
    assert taught.store.firings.totals()["brief"].times == len(replies)
    assert LeanLog(taught.store.db).calls() == SESSIONS + 1
    assert "Be very brief." in taught.context("SessionStart")
