"""A quick, seeded version of benchmarks/calibration.py."""

import numpy as np
import pytest
from scipy.stats import binom

import reportgen
from benchmarks.calibration import false_alarms, measure
from benchmarks.kinds_of_rows import KINDS, normal

NARROW = [name for name in KINDS if name != "wide"]


def at_most_one_in_twenty(share, sets):
    """True unless a share so large would come up less than once in a thousand runs."""
    return round(share * sets) <= binom.isf(0.001, sets, 0.05)


@pytest.mark.parametrize("name", NARROW)
def test_candidates_with_no_effect_seldom_beat_chance(name):
    assert at_most_one_in_twenty(false_alarms(KINDS[name], 40, np.random.default_rng(1)), 40)


@pytest.mark.parametrize(
    "name", ["unequal-variance", "copies", "12-groups", "random-walks", "panel-shared-shocks"]
)
def test_real_effects_are_confirmed_and_the_intervals_hold(name):
    rates = measure(KINDS[name], 20, np.random.default_rng(2))
    assert at_most_one_in_twenty(rates.wrong, 20)
    assert rates.confirmed >= 0.5
    assert rates.effects >= 0.85
    assert 0.7 <= rates.error <= 1.5
    assert 0.85 <= rates.predictions <= 0.995


def test_among_many_candidates_the_few_real_ones_are_chosen_and_confirmed():
    for seed in range(3):
        frame = normal(150)(np.random.default_rng(seed), 60)
        frame["y"] += 2 * frame.a - 1.5 * frame.b + 1.5 * frame.c
        report = reportgen.analyze(frame, response="y", resample=False, budget=10)
        assert report.method == "ebic"
        assert len(report.terms) <= 4
        assert {"a", "b", "c"} <= set(report.claims.confirmed)
