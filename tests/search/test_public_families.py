from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from reportgen import ReportgenError, best_subset, best_subsets
from tests.search.brute import simulated

X, SIGNAL = simulated(0, 80, 5, 2)
YES = (SIGNAL > 0).astype(int)
SIZES = np.arange(80) % 7 + 1
COUNTS = np.random.default_rng(0).binomial(SIZES, 1 / (1 + np.exp(-SIGNAL)))
SUBSETS = [subset for size in range(6) for subset in combinations(range(5), size)]


@pytest.mark.parametrize(
    ("y", "options", "theirs"),
    [
        (YES, {"family": "binomial"}, {"endog": YES, "family": sm.families.Binomial()}),
        (
            COUNTS,
            {"family": "binomial", "trials": SIZES},
            {"endog": np.c_[COUNTS, SIZES - COUNTS], "family": sm.families.Binomial()},
        ),
        (
            COUNTS,
            {"family": "poisson", "exposure": SIZES},
            {"endog": COUNTS, "family": sm.families.Poisson(), "exposure": SIZES},
        ),
    ],
)
def test_the_winners_are_those_of_statsmodels(y, options, theirs):
    fits = {s: sm.GLM(exog=np.c_[np.ones(80), X[:, s]], **theirs).fit() for s in SUBSETS}
    best, least = best_subset(X, y, "aic", **options), min(fits, key=lambda s: fits[s].aic)
    assert (best.fit.subset, best.proven) == (least, True)
    assert (best.value, best.deviance) == pytest.approx((fits[least].aic, fits[least].deviance))
    greatest = [max(fits[s].llf for s in SUBSETS if len(s) == size) for size in range(6)]
    by_size = best_subsets(X, y, **options).by_size
    assert [fit.log_likelihood for fit in by_size] == pytest.approx(greatest)


WORDS = np.where(YES, "Yes", "No")


@pytest.mark.parametrize(
    "y",
    [YES + 1, YES > 0, WORDS, ["yes" if w == "Yes" else w for w in WORDS[:9]] + [*WORDS[9:]]]
    + [pd.Series(WORDS, dtype=dtype) for dtype in ("str", "category", object)],
)
def test_any_two_values_are_yes_and_no(y):
    expected = best_subset(X, YES, family="binomial").value
    assert best_subset(pd.DataFrame(X), y, family="binomial").value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (YES, {"family": "binomal"}, 'Did you mean "binomial"'),
        (WORDS, {}, 'give family="binomial"'),
        (COUNTS, {"family": "binomial"}, "has two values, but y has"),
        ([None, *WORDS[1:]], {"family": "binomial"}, "missing or infinite value in row 0"),
        (0 * YES, {"family": "binomial"}, "y is constant"),
        (0 * YES, {"family": "negative_binomial"}, "y is constant"),
        (YES - 1, {"family": "poisson"}, "y is -1, but a count"),
        (YES / 2, {"family": "negative_binomial"}, "y is 0.5, but a count"),
        (SIZES + 1, {"family": "binomial", "trials": SIZES}, "row 0, y is 2, of only 1 trials"),
        (YES, {"family": "poisson", "exposure": SIZES - 1}, "`exposure` in row 0 is 0"),
        (YES, {"family": "poisson", "trials": SIZES}, "`trials` goes with"),
        (YES, {"exposure": SIZES}, "`exposure` goes with"),
        (YES, {"family": "poisson", "criterion": "cp"}, "not a criterion for this family"),
    ],
)
def test_a_response_that_does_not_suit_its_family_is_refused(y, options, message):
    with pytest.raises(ReportgenError, match=message):
        best_subset(X, y, **options)
