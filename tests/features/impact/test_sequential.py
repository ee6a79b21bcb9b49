import math
import random
from itertools import product

import pytest

from benchmarks import trials as simulation
from plasticity.features.impact import sequential
from plasticity.features.impact.sequential import Count
from plasticity.features.impact.verdicts import bar


@pytest.mark.slow
def test_a_useless_learning_seldom_helps_though_selected_and_watched():
    shares, _ = simulation.simulate(simulation.useless, sessions=200, runs=300)
    assert shares["helps"] <= 0.05


@pytest.mark.slow
def test_a_drop_from_45_to_10_percent_is_found_within_120_sessions():
    shares, _ = simulation.simulate(simulation.effect(0.45, 0.1), sessions=120, runs=300)
    assert shares["helps"] >= 0.85


@pytest.mark.slow
def test_harm_is_not_mistaken_for_no_effect():
    shares, _ = simulation.simulate(simulation.effect(0.1, 0.45), sessions=300, runs=100)
    assert shares["harms"] >= 0.95


@pytest.mark.parametrize("rate", [0, 0.45, 1])
@pytest.mark.slow
def test_a_useless_learning_ends_in_no_effect_at_any_rate(rate):
    shares, _ = simulation.simulate(simulation.effect(rate, rate), sessions=1500, runs=20)
    assert shares["no-effect"] >= 0.85


@pytest.mark.parametrize(("ratio", "margin"), [(1, 0), (2 / 3, 0), (1, -0.05), (1, 0.4)])
def test_every_bet_is_fair_when_the_claim_only_just_holds(ratio, margin):
    for second, bet in product((0.05, 0.3, 0.6), sequential._payoffs(ratio, margin)):
        first = ratio * second + margin
        chances = first / 2, (1 - first) / 2, second / 2, (1 - second) / 2
        assert sum(p * math.exp(r) for p, r in zip(chances, bet, strict=True)) == pytest.approx(1)


def test_the_bounds_hold_the_true_benefit_and_exclude_zero_with_the_verdict():
    rng = random.Random(1)
    ends = [simulation.effect(0.6, 0.2)(rng, 400) for _ in range(40)]
    bounds = [sequential.benefit(end.given, end.held) for end in ends]
    assert sum(low <= 0.4 <= high for low, high in bounds) >= 38
    assert all(low >= 0 for low, _ in bounds)
    assert sequential.benefit(Count(), Count())[0] == -1


@pytest.mark.slow
def test_most_trials_but_not_all_end_by_their_forecast():
    forecast = sequential.sessions_needed(Count(), Count(), 0.1, 0.45)
    shares, _ = simulation.simulate(simulation.effect(0.45, 0.1), sessions=forecast, runs=100)
    assert 0.5 < shares["helps"] < 0.9


def test_a_bar_has_the_wilson_interval():
    found = bar("After", "observation", 5, 10)
    assert (found.low, found.high) == (0.2366, 0.7634)
