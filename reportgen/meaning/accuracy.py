"""Errors in the response's original units, and whether its logarithm would predict better."""

from dataclasses import dataclass
from math import isfinite
from typing import Literal

import numpy as np

from reportgen.meaning.scales import Scale
from reportgen.selection.chooser import Chooser
from reportgen.selection.resampling import Plan, on_the_same_folds
from reportgen.selection.validation import CrossValidation
from reportgen.stats.basis import Array
from reportgen.stats.dependence import Dependence
from reportgen.stats.fit import Undefined
from reportgen.stats.model import Regression
from reportgen.stats.observations import Observations

SKEWED = 0.8
"""A response whose coefficient of skewness is above this is compared with its logarithm."""
NOTABLE = 0.05
"""One scale predicts better than the other if its typical error is smaller by this share."""


@dataclass(frozen=True)
class LogComparison:
    """The typical errors, in the original units, of selecting for the response and for its log."""

    rmse_plain: float
    rmse_log: float
    better: Literal["plain", "log"] | None


def original_rmse(scale: Scale, y: Array, predicted: Array, weights: Array | None) -> float | None:
    """It is None where some prediction has no value in the original units."""
    errors = scale.original(y) - scale.original(predicted)
    if not np.isfinite(errors).all():
        return None
    size = float(np.abs(errors).max()) or 1.0
    rmse = size * float(np.average((errors / size) ** 2, weights=weights)) ** 0.5
    return rmse if isfinite(rmse) else None


def left_out(
    y: Array, weights: Array | None, validation: CrossValidation
) -> tuple[Array, Array, Array]:
    """The response, cross-validation's prediction and the weight of each row that was left out."""
    rows, errors = validation.errors.positions, validation.errors.values
    own = np.ones(len(rows)) if weights is None else weights[rows]
    return y[rows], y[rows] - errors / np.sqrt(own), own


def validated_rmse(
    scale: Scale, regression: Regression, validation: CrossValidation
) -> float | None:
    return original_rmse(scale, *left_out(regression.y, regression.weights, validation))


def compare_with_log(
    scale: Scale,
    regression: Regression,
    dependence: Dependence,
    chooser: Chooser,
    plan: Plan,
    validation: CrossValidation,
    seed: int,
) -> LogComparison | None:
    """Repeat the selection on the other scale, in the folds that `validation` used."""
    values, whole = scale.original(regression.y), regression.source
    if scale.kind == "curved" or not whole.intercept or not _is_positive_and_skewed(values):
        return None
    logged = scale.kind == "ratio"
    other_scale = Scale("linear", "") if logged else Scale("ratio", "", np.exp)
    y = values if logged else np.log(values)
    source = Observations.of(regression.x, y, whole.names, whole.widths, regression.weights)
    other = Regression(source, regression.x, y, regression.weights, regression.column_names)
    repeated = on_the_same_folds(other, dependence, chooser, plan, seed)
    if isinstance(repeated, Undefined):
        return None
    own = validated_rmse(scale, regression, validation)
    theirs = validated_rmse(other_scale, other, repeated)
    if not own or not theirs:
        return None
    plain, log = (theirs, own) if logged else (own, theirs)
    if min(plain, log) > (1 - NOTABLE) * max(plain, log):
        return LogComparison(plain, log, None)
    return LogComparison(plain, log, "log" if log < plain else "plain")


def _is_positive_and_skewed(values: Array) -> bool:
    if not 0 < values.min() < values.max() < 1e100:
        return False
    deviations = (values - values.mean()) / np.ptp(values)
    return bool(np.mean(deviations**3) > SKEWED * np.mean(deviations**2) ** 1.5)
