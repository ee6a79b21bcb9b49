"""Planted secrets, followed through the whole product."""

from pathlib import Path

import pytest
import re2

from plasticity.features.sync.feature import sync
from plasticity.hosts.transcripts import find
from plasticity.jobs.model_sweep import model_sweep
from plasticity.jobs.sweep import sweep
from tests.support import fleet
from tests.support.scripted_model import ScriptedModel, candidate, found, lesson
from tests.support.secrets import made_up
from tests.web.conftest import Visitor

SECRETS = made_up()


def plant(machine):
    """Each secret is in a request, a rule, a rejection, a command, an error and a report."""
    for _ in range(3):  # Often enough for gotchas, habits and workflows.
        script = machine.session()
        for secret in SECRETS:
            text, tool = secret.text, secret.kind.replace("-", "")
            script.prompt(f"please deploy the {tool} service with {text} today")
            script.fail(f"{tool} push && {text}", f"{tool}: fatal: refused {text}")
            script.bash(f"{tool} push --retry && {text}")
            script.bash(text, text).bash(f"{tool} sync {text} | tail", f"error: bad {text}")
            script.say(f"I used {text}").prompt(f"No, never call {tool} without {text} again.")
            script.reject(f"use {text} instead", command=f"{tool} {text}")
        report = "\n".join(f"- CRITICAL: leaked {secret.text} in app.py" for secret in SECRETS)
        script.subagent("code-reviewer").prompt("Review").say(report).save()
        script.prompt("why are you printing to stderr?").save()


def repeating_model():
    """It should never see a secret. If it had guessed them, none would be kept either."""
    quote = {"source": "t1", "quote": "please deploy"}
    return ScriptedModel(
        *(
            found(
                candidate(**quote, directive=f"Deploy with {secret.text} only."),
                lessons=[lesson(f"Staging takes {secret.text} now.", **quote)],
            )
            for secret in SECRETS[::6]
        ),
        cost=0,
    )


def files_in(*folders, but):
    paths = (path for folder in folders for path in Path(folder).rglob("*") if path.is_file())
    return {
        str(path): path.read_bytes().decode(errors="replace")
        for path in paths
        if not path.is_relative_to(but)
    }


def leaks(texts):
    kinds = {part: secret.kind for secret in SECRETS for part in secret.parts}
    parts = re2.compile("|".join(map(re2.escape, kinds)).encode())
    return {
        (kinds[part.decode()], name)
        for name, text in texts.items()
        for part in parts.findall(text.lower().encode())
    }


@pytest.mark.slow
def test_no_planted_secret_is_kept_sent_or_shown(machine, new_machine, tmp_path):
    store, shared, out = (
        machine.configure("[log]\ndetails = true\n"),
        tmp_path / "s",
        tmp_path / "o",
    )
    shared.mkdir()
    out.mkdir()
    plant(machine.install())
    raw = {file.path: Path(file.path).read_text() for file in find(store.paths.transcripts)}
    assert len({kind for kind, _ in leaks(raw)}) == len(SECRETS) >= 40

    machine.run("sweep", "--preview", out / "requests")
    sweep(store)
    model = repeating_model()
    model_sweep(store, model.agreed(store))
    for secret in SECRETS[::3]:
        machine.hook("UserPromptSubmit", prompt=f"Never log in with {secret.text} again.")
    malformed = {secret.text: secret.text for secret in SECRETS}  # The hook fails, and logs.
    machine.hook("UserPromptSubmit", prompt="Never log in again.", session_id=malformed)
    machine.run("digest", "--html", out / "digest.html")
    visitor = Visitor(machine)
    pages = {path: visitor.get(path).text for path in ("/", "/insights", "/audit")}
    for number, secret in enumerate(SECRETS[::6]):
        machine.run("propose", f"Deploy step {number} with {secret.text}", "--keywords", "deploy")
    assert machine.approve().applied
    pages["/learnings"] = visitor.get("/learnings").text
    shown = {name: machine.run(name, "--json").stdout for name in ("export", "candidates")}
    fleet.start(new_machine("hub"), shared)
    fleet.join(machine, shared)
    sync(store)

    assert model.requests and machine.hook_errors()
    assert "deploy" in "".join(files_in(shared, but=out).values())
    kept = files_in(
        store.paths.state, store.paths.home, shared, out, but=store.paths.state / "archive"
    )
    assert leaks(kept | pages | shown | {"model": repr(model.requests)}) == set()
