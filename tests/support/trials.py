"""Scripted sessions that ask the installed hook, and record its answer as Claude Code does."""

import time

from plasticity.features.impact import trials
from plasticity.features.impact.verdicts import impact
from plasticity.jobs.sweep import sweep

ERROR = "no matches found"
OUTPUT = f"zsh: {ERROR}: *.log"
ALWAYS = f'when: {{always: true}}\nprevents: {{error: "{ERROR}"}}'
TEXT = "Quote every glob."
DAY = 86_400


def approve(machine, front_matter=ALWAYS, name="globs", text=TEXT, days_ago=10):
    machine.store.clock = lambda: time.time() - days_ago * DAY
    machine.learn(name, front_matter, text)
    machine.store.clock = time.time


def start(machine, name="globs", seed="seed"):
    return trials.start(machine.store, machine.store.learnings.get(name), seed)


def inject(script, text, event="SessionStart"):
    attachment = {"type": "hook_additional_context", "content": [text], "hookEvent": event}
    return script.record("attachment", attachment=attachment) if text else script


def begin(machine, number, hours_ago=5, **fields):
    """A session that has started, and what the hook gave it."""
    at = time.time() - hours_ago * 3600 + number
    script = machine.session(at=at, session=f"session-{number}", **fields)
    given = machine.context("SessionStart", session=script.session)
    return inject(script, given).prompt("Tidy the logs"), given


def play(machine, numbers, fails, **options):
    """`fails` is told whether the session was given the learning."""
    scripts = []
    for number in numbers:
        script, given = begin(machine, number, **options)
        script.fail("ls *.log", OUTPUT) if fails(bool(given)) else script.bash("ls")
        scripts.append(script.say("Done.").save())
    return scripts


def measured(machine, name="globs"):
    sweep(machine.store)
    return impact(machine.store, name)[0]
