"""A quick, seeded version of benchmarks/calibration.py for yes/no responses and counts."""

import numpy as np
import pytest

from benchmarks.calibration import false_alarms, measure
from benchmarks.kinds_of_responses import FAMILY_KINDS
from tests.claims.test_calibration import at_most_one_in_twenty


@pytest.mark.parametrize(
    "name", ["yes-no-rare", "yes-no-groups", "trials-overdispersed", "poisson-series"]
)
def test_candidates_with_no_effect_seldom_beat_chance(name):
    share = false_alarms(FAMILY_KINDS[name], 30, np.random.default_rng(1))
    assert at_most_one_in_twenty(share, 30)


@pytest.mark.parametrize("name", ["yes-no-series", "poisson-overdispersed"])
def test_real_effects_are_confirmed_and_the_intervals_hold(name):
    rates = measure(FAMILY_KINDS[name], 16, np.random.default_rng(2))
    assert at_most_one_in_twenty(rates.false, 16)
    assert at_most_one_in_twenty(rates.wrong, 16)
    assert rates.confirmed >= 0.6
    assert rates.effects >= 0.85
    assert 0.7 <= rates.error <= 1.5
    assert np.isnan(rates.predictions) or 0.9 <= rates.predictions <= 0.995
