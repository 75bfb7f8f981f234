"""Whether a count model would predict a skewed count better than least squares does."""

from dataclasses import dataclass, replace
from math import inf, sqrt
from typing import Literal

import numpy as np

from reportgen.analysis.glm import glm_of
from reportgen.analysis.inquiry import Inquiry
from reportgen.selection.chooser import Chooser
from reportgen.selection.resampling import Plan, on_the_same_folds
from reportgen.selection.rule import Rule
from reportgen.selection.validation import CrossValidation
from reportgen.stats.basis import Array
from reportgen.stats.criteria import LIKELIHOOD_CRITERIA
from reportgen.stats.fit import Undefined
from reportgen.stats.sources import DataSource

LEAST_SKEW = 0.8
GREATEST_COUNT = 1e6
NOTABLE_GAIN = 0.01
"""Errors that differ by less than this share, or by less than chance might, count as alike."""
OVERDISPERSED = 1.5
MOST_CELLS = 2e5
"""With more rows times columns, or more terms than MOST_TERMS, the count model steps forward."""
MOST_TERMS = 12
AMPLE_ROWS = 500
"""If it also has so many rows for each coefficient, choosing its terms once flatters it by about
a part in a thousand at most. So the folds only refit it."""


@dataclass(frozen=True)
class CountComparison:
    """Both were cross-validated on the same folds. Both errors are those of the count."""

    rmse: float
    rmse_least_squares: float
    verdict: Literal["better", "alike", "worse"]
    """This is how the count model does."""
    family: Literal["poisson", "negative_binomial"]
    """This family was tried, since it suits the counts' variance."""
    negative_predictions: int
    """Least squares predicted a count below zero so many times."""


def compared_with_counts(
    inquiry: Inquiry, plan: Plan, own: CrossValidation
) -> CountComparison | None:
    if not _is_skewed_count((rows := inquiry.design.rows).rates):
        return None
    counts = glm_of(inquiry.linear, rows, "poisson")
    source, chosen = counts.source, inquiry.chosen.subset
    eta, family = source.linear_predictor(chosen), source.family
    pearson = np.average(
        (family.y - family.mean(eta)) ** 2 / family.variance(eta), weights=rows.weights
    )
    name: Literal["poisson", "negative_binomial"] = "poisson"
    if pearson > OVERDISPERSED:
        counts = glm_of(inquiry.linear, rows, name := "negative_binomial")
    seed, chooser = inquiry.settings.seed, _for_counts(inquiry, counts.source)
    other = on_the_same_folds(counts, inquiry.dependence, chooser, plan, seed)
    if isinstance(other, Undefined) or not np.array_equal(
        other.errors.positions, own.errors.positions
    ):
        return None
    size = max(own.rmse, other.rmse) or 1.0
    gains = (own.errors.values / size) ** 2 - (other.errors.values / size) ** 2
    clear = abs(gains.mean()) > gains.std() / sqrt(len(gains))
    ratio = other.rmse / own.rmse if own.rmse else inf
    verdict: Literal["better", "alike", "worse"] = "better" if ratio < 1 else "worse"
    root = 1 if rows.weights is None else np.sqrt(rows.weights[own.errors.positions])
    negative = int((rows.rates[own.errors.positions] < own.errors.values / root).sum())
    verdict = verdict if clear and abs(ratio - 1) > NOTABLE_GAIN else "alike"
    return CountComparison(other.rmse, own.rmse, verdict, name, negative)


def _is_skewed_count(y: Array) -> bool:
    """Prices and weights may be whole numbers too, but the least of them is far from zero."""
    if y.min() < 0 or y.max() > GREATEST_COUNT or (y != np.round(y)).any() or np.ptp(y) < 2:
        return False
    return bool(y.min() <= 5 and np.mean(((y - y.mean()) / y.std()) ** 3) > LEAST_SKEW)


def _for_counts(inquiry: Inquiry, counts: DataSource) -> Chooser:
    chooser, source = inquiry.chooser, inquiry.linear.source
    key = chooser.method if chooser.method in LIKELIHOOD_CRITERIA else "bic"
    large = inquiry.linear.x.size > MOST_CELLS
    method = "stepwise" if large or len(source.names) > MOST_TERMS else key
    chooser = Chooser(method, Rule(key), chooser.space_for)
    if not large or source.n < AMPLE_ROWS * source.full.p:
        return chooser
    if isinstance(pick := chooser.choose(counts, inquiry.rerun_budget), Undefined):
        return chooser
    only = replace(inquiry.selection.space, forced=pick.fit.subset, max_size=pick.fit.size)
    return replace(chooser, space_for=lambda _: only)
