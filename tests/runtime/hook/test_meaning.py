"""The semantic path, with the real runtime and a tiny model in which synonyms share a vector."""

import json
from importlib.util import find_spec

import pytest

from plasticity.cli.commands import semantic
from plasticity.domain.lesson import Lesson
from plasticity.features.lessons.feature import publish_lessons, search_lessons
from plasticity.review.why import why
from plasticity.store.lessons import Lessons
from tests.support.model import call
from tests.support.tiny_embedder import save_embedder

pytestmark = pytest.mark.skipif(not find_spec("onnxruntime"), reason="needs the semantic extra")

SYNONYMS = [("deploy", "ship"), ("postgres", "database"), ("grafana", "dashboards")]
ASYNC = {"env": {"PLASTICITY_ASYNC": "1"}}


@pytest.fixture
def start(machine):
    def start(mode="async", name="model"):
        folder = json.dumps(str(save_embedder(machine.home / name, SYNONYMS)))
        machine.configure(f'[match]\nsemantic = "{mode}"\nembedder = {folder}')
        machine.install().learn("smoke", "when: {keywords: [deploy]}", "Run the smoke checks.")
        semantic.prepare(machine.store)
        return machine.store

    return start


def given(machine, prompt, **options):
    lines = machine.context("UserPromptSubmit", prompt=prompt, **options).splitlines()
    assert machine.hook_errors() == ""
    return [line for line in lines if line.startswith("- ")]


def async_hooks(machine):
    hooks = json.loads((machine.paths.claude / "settings.json").read_text())["hooks"]
    return [h for group in hooks["UserPromptSubmit"] for h in group["hooks"] if h.get("async")]


@pytest.mark.slow
def test_by_default_a_paraphrase_comes_from_the_async_hook_alone(machine, start):
    store = start()
    assert len(async_hooks(machine)) == 1
    assert given(machine, "ship it") == []
    assert given(machine, "ship it", **ASYNC) == ["- Run the smoke checks. [smoke]"]
    assert given(machine, "deploy it") == []
    assert [each.because for each in why(store, "ship it", "").matches] == ["its meaning"]
    assert why(store, "sort the list", "").matches == []


@pytest.mark.host
@pytest.mark.slow
def test_claude_code_adds_the_async_hooks_context_to_a_later_request(machine, start, claude):
    start()
    ledgers = machine.paths.state / "sessions"
    wait = call("Bash", command=f"until grep -rqs smoke {ledgers}; do sleep 0.1; done; sleep 1")
    result = claude.run("ship it", [wait, call("Bash", command="true")])
    assert "Run the smoke checks." in result.main[-1].text
    machine.run("sweep")
    assert [each["sessions_reached"] for each in machine.json("impact")] == [1]


@pytest.mark.slow
def test_the_two_paths_share_the_cap_and_repeat_nothing(machine, start):
    start()
    for name in ("Warn", "Tag", "Log"):
        machine.learn(name, "when: {keywords: [ship, postgres]}", f"{name} it.")
    early = given(machine, "deploy the database", **ASYNC)
    by_words = given(machine, "deploy the database")
    assert (len(early), len(by_words), len({*early, *by_words})) == (2, 1, 3)


@pytest.mark.slow
def test_a_setting_makes_the_prompt_wait_for_learnings_and_lessons(machine, start):
    store = start("wait")
    Lessons(store.db).add([Lesson(text="Grafana is behind the VPN.")], 0)
    publish_lessons(store)
    assert async_hooks(machine) == []
    assert len(given(machine, "ship the dashboards")) == 2
    assert len(search_lessons(store, "dashboards")) == 1


@pytest.mark.slow
def test_words_still_match_when_the_model_has_gone(machine, start):
    start("wait")
    (machine.home / "model/onnx/model.onnx").unlink()
    assert len(given(machine, "deploy it")) == 1


@pytest.mark.parametrize(("name", "found"), [("model", []), ("e5-multilingual", ["de", "ru"])])
@pytest.mark.slow
def test_an_english_model_leaves_other_languages_to_words(machine, start, name, found):
    store = start(name=name)
    machine.learn("de", "when: {keywords: [postgres]}", "Vor der Migration immer sichern.")
    machine.learn("ru", "when: {keywords: [postgres]}", "Сначала сделай копию.")
    assert sorted(each.id for each in why(store, "the database", "").matches) == found
    assert len(why(store, "postgres", "").matches) == 2
