import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from plasticity import features
from plasticity.learn.budgeted import Budgeted, NotAllowed, budgeted_model
from plasticity.learn.extraction import Findings
from plasticity.llm.model import Request
from plasticity.store import DAY, Store
from plasticity.store.spend import Spend
from tests.support.scripted_model import ScriptedModel

REQUEST = Request("test", "Read it.", "text", Findings)


def test_there_is_no_model_without_consent_for_that_very_one(machine, store):
    assert budgeted_model(store) is None
    ScriptedModel().agreed(store)
    assert budgeted_model(store)
    for change in ('backend = "None"', 'name = "opus"', 'base_url = "http://localhost:1"'):
        assert budgeted_model(machine.configure(f"[model]\n{change}")) is None


def test_withdrawing_consent_stops_a_run_that_has_begun(store):
    model = ScriptedModel().agreed(store)
    model.ask(REQUEST)
    Spend(store.db).withdraw()
    with pytest.raises(NotAllowed):
        model.ask(REQUEST)


def test_an_edited_file_cannot_raise_a_cap(machine, store):
    backend = ScriptedModel(cost=6)
    backend.agreed(store)
    store = machine.configure("[model]\nweek_cap = 500\nrun_cap = 500")
    with pytest.raises(NotAllowed, match=r"\$5 cap"):
        Budgeted(store, backend).ask(REQUEST)


def test_a_call_that_was_interrupted_counts_until_seven_days_have_passed(machine):
    store = machine.configure("[model]\nweek_cap = 0.015")
    with pytest.raises(ZeroDivisionError):
        ScriptedModel(ZeroDivisionError()).agreed(store).ask(REQUEST)
    with pytest.raises(NotAllowed):
        ScriptedModel().agreed(store).ask(REQUEST)
    store.clock = lambda: time.time() + 7 * DAY + 1
    assert ScriptedModel().agreed(store).ask(REQUEST).cost == 0.01


def test_the_weekly_cap_holds_under_concurrent_runs(machine):
    class Slow(ScriptedModel):
        def ask(self, request):
            time.sleep(0.05)
            return super().ask(request)

    backend = Slow()
    backend.agreed(machine.configure("[model]\nweek_cap = 0.105"))

    def run(_):
        with closing(Store(machine.paths, features.installed)) as store, suppress(NotAllowed):
            model = Budgeted(store, backend)
            for _ in range(10):
                model.ask(REQUEST)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(run, range(8)))
    assert len(backend.requests) == 10
