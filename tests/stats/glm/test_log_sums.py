from math import fsum, log1p

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.stats.glm.log_sums import LogSums


@given(st.floats(-12, 12), st.floats(0, 0.06), st.floats(-0.1, 0.1))
def test_the_series_gives_the_sums_of_the_logarithms(log_alpha, spread, later):
    rng = np.random.default_rng(0)
    mu, weights = np.exp(4 * rng.normal(size=(2, 1100))), rng.uniform(size=(1100, 2))
    sums, centre = LogSums(mu, weights), np.exp(log_alpha) * np.array([1, 3])
    for shares in ([1 - spread, 1, 1 + spread], [1 + later]):
        alpha = np.outer(shares, centre)
        rows = zip(mu[1], weights[:, 0], strict=True)
        expected = fsum(weight * log1p(alpha[-1, 1] * mean) for mean, weight in rows)
        assert sums.at(alpha)[-1, 1, 0] == pytest.approx(expected, rel=1e-13, abs=0)
