"""The likelihood-ratio test's tail."""

from math import log

import pytest
from scipy.special import log_ndtr

from reportgen.stats.likelihood import log_chi_square_tail


@pytest.mark.parametrize("statistic", [0.0, 4.0, 1200.0, 1400.0, 1e6])
def test_the_tail_keeps_its_digits_where_the_probability_underflows(statistic):
    """On 1, 2 and 4 degrees of freedom it has closed forms."""
    half = statistic / 2
    expected = {1: log(2) + log_ndtr(-(statistic**0.5)), 2: -half, 4: log(1 + half) - half}
    for df, log_p in expected.items():
        assert log_chi_square_tail(statistic, df) == pytest.approx(log_p, rel=1e-12, abs=1e-15)
