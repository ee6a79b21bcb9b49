import pytest

from plasticity.jobs.sweep import sweep
from tests.support.trials import approve, play, start


@pytest.mark.parametrize("path", ["/learnings", "/insights"])
@pytest.mark.slow
def test_a_trial_is_shown_as_a_sentence_above_its_chart(machine, visit, path):
    approve(machine.install())
    start(machine)
    play(machine, range(12), lambda given: not given)
    sweep(machine.store)
    page = visit().get(path).text
    assert page.index("It helps: the error came up in 0 of") < page.index("Held back")
