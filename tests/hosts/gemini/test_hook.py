"""Gemini CLI's payloads name no turn, so the hook keeps its own count."""

import json
import subprocess

import pytest

from plasticity.domain.paths import hook_command
from plasticity.hosts import HOSTS
from plasticity.install.init import install


@pytest.mark.parametrize("before", ["", "Another hook's reason.\n"])
def test_an_agent_that_never_complies_is_not_held_in_a_loop(machine, before):
    install(machine.store, HOSTS["gemini"])
    machine.learn("plain", "when: {check: {kind: reply, lacks: delve}}", "Write plainly.")

    def hook(event, **fields):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(machine.project)}
        payload |= {"timestamp": f"2026-01-01T00:00:{len(events):02}Z", **fields}
        events.append(event)
        command, given = hook_command("gemini"), json.dumps(payload).encode()
        done = subprocess.run(command, shell=True, input=given, capture_output=True)
        return json.loads(done.stdout or "{}")

    def send_backs():
        hook("BeforeAgent", prompt="Go")
        for number in range(5):
            reply = hook("AfterAgent", prompt_response="We delve. " * (number + 1))
            if "reason" not in reply:
                return number
            hook("BeforeAgent", prompt=before + reply["reason"])
        return "without end"

    events = []
    assert [send_backs(), send_backs()] == [1, 1]
