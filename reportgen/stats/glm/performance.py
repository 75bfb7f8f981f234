"""How well a generalised linear model predicts rows that it has not seen."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from reportgen.stats.basis import Array, Indices
from reportgen.stats.dependence import numbered
from reportgen.stats.glm.families import Binomial, Family

MOST_BINS, FEWEST_BINS, ROWS_IN_A_BIN = 10, 3, 20


@dataclass(frozen=True)
class CalibrationBin:
    """These rows have similar predictions. Both figures are for each trial, or for each row."""

    rows: int
    predicted: float
    observed: float
    error: float
    """This standard error of `observed` is the greater of the model's and the rows' own."""


@dataclass(frozen=True)
class Performance:
    """Each figure is set beside that of the model with no terms, fitted to the same rows."""

    deviance: float
    deviance_of_mean: float
    rmse: float
    rmse_of_mean: float
    """These two are the errors of a count or, in a binomial model, of the share of events."""
    auc: float | None
    """An event gets a higher probability than a non-event in this share of such pairs."""
    brier: float | None
    brier_of_mean: float | None
    calibration: tuple[CalibrationBin, ...]

    @property
    def explained(self) -> float:
        return 1 - self.deviance / self.deviance_of_mean if self.deviance_of_mean else 0.0


def performance(
    family: Family, eta: Array, of_mean: Array, theta: Array, alike: Array | None = None
) -> Performance:
    """`family` holds the predicted rows, and `of_mean` is their η under the model with no terms.

    Both deviances take the model's θ, so that their ratio is about the means alone.
    Rows with the same value of `alike` tie in the AUC, as they would under any one fit.
    """
    both, weights = np.array([eta, of_mean]), family.weights
    deviances = np.zeros(2)
    for value in np.unique(theta):
        rows = np.flatnonzero(theta == value)
        deviances += family.take(rows).unit_deviances(both[:, rows], value) @ weights[rows]
    means, totals = family.mean(both), weights * family.trials
    squares = (family.y / family.trials - means) ** 2 @ totals / totals.sum()
    auc, briers = None, [None, None]
    if isinstance(family, Binomial):
        failures = totals - family.events
        briers = (((1 - means) ** 2 @ family.events + means**2 @ failures) / totals.sum()).tolist()
        # A fold that holds many events leaves few to train on, which lowers all its predictions.
        auc = area_under_curve(np.round(eta - of_mean, 8), family.events, failures, alike)
    return Performance(
        deviance=float(deviances[0]),
        deviance_of_mean=float(deviances[1]),
        rmse=sqrt(squares[0]),
        rmse_of_mean=sqrt(squares[1]),
        auc=auc,
        brier=briers[0],
        brier_of_mean=briers[1],
        calibration=calibration_bins(family, eta, float(np.median(theta))),
    )


def area_under_curve(
    scores: Array, events: Array, failures: Array, alike: Array | None = None
) -> float | None:
    """This is Mann and Whitney's statistic, in which a tie counts a half."""

    def wins(values: Array | Indices) -> float:
        ups, downs = (np.bincount(numbered(values), counts) for counts in (events, failures))
        return float(ups @ (np.cumsum(downs) - downs / 2))

    won, pairs = wins(scores), float(events.sum() * failures.sum())
    if alike is not None:
        # The two orders differ only in the pairs that are alike, which the first has as ties.
        won += wins(alike) - wins(numbered(alike) * len(scores) + numbered(scores))
    return won / pairs if pairs else None


def calibration_bins(
    family: Family, eta: Array, theta: float, most: int = MOST_BINS
) -> tuple[CalibrationBin, ...]:
    """Cut the rows at quantiles of their predictions. Equal predictions stay together."""
    count = int(np.clip(family.trials.sum() // ROWS_IN_A_BIN, FEWEST_BINS, most))
    cuts = np.quantile(eta, np.arange(1, count) / count)
    bins = np.unique(np.searchsorted(cuts, eta), return_inverse=True)[1]
    weights = family.weights
    totals = np.bincount(bins, weights * family.trials)
    predicted = np.bincount(bins, weights * family.trials * family.mean(eta)) / totals
    observed = np.bincount(bins, family.events) / totals
    surplus = family.y - family.trials * (family.mean(eta) + (observed - predicted)[bins])
    variances = [
        np.bincount(bins, weights**2 * v) for v in (family.variance(eta, theta), surplus**2)
    ]
    errors = np.sqrt(np.maximum(*variances)) / totals
    columns = (np.bincount(bins), predicted, observed, errors)
    return tuple(map(CalibrationBin, *(column.tolist() for column in columns)))
