"""Taking out of a series all that its past foretells, so that what is left is independent."""

from dataclasses import dataclass
from math import log

import numpy as np

from reportgen.stats.basis import Array, Indices, basis
from reportgen.stats.dependence import means_by, numbered
from reportgen.stats.standardise import triangular

MOST_LAGS = 13
PERIODS_PER_LAG = 12
ITERATIONS = 3
UNIT_ROOT = 20.0
"""Persistence within this many parts in n of 1 cannot be told from a random walk. It is about
Dickey and Fuller's 5% point for a series with a trend."""
MOST_CELLS = 2_000_000


class Lags:
    """Each row's earlier periods, within its own group.

    Where several rows share a period, the mean of them stands for it.
    """

    def __init__(self, periods: Indices, groups: Indices | None) -> None:
        groups = np.zeros_like(periods) if groups is None else groups
        self.cells = numbered(groups * (int(periods.max()) + 1) + periods)
        first_cell = np.full(int(groups.max()) + 1, len(periods))
        np.minimum.at(first_cell, groups, self.cells)
        self.depth: Indices = self.cells - first_cell[groups]
        """So many periods come before each row."""

    def of(self, values: Array, rows: Indices, count: int) -> list[Array]:
        """The values of these rows one, two and up to `count` periods earlier."""
        means = means_by(self.cells, values)
        return [means[self.cells[rows] - lag] for lag in range(1, count + 1)]


@dataclass(frozen=True)
class Autoregression:
    lags: Lags
    coefficients: Array

    @property
    def rows(self) -> Indices:
        """These rows have enough periods before them."""
        return np.flatnonzero(self.lags.depth >= len(self.coefficients))

    @property
    def has_persistent_changes(self) -> bool:
        """Whether the series wanders, and each of its changes also follows those before it."""
        slope = self.coefficients @ np.arange(1, len(self.coefficients) + 1)
        return bool(self.coefficients.sum() > 1 - 1e-9 and slope < 0.6)

    def whiten(self, values: Array) -> Array:
        rows, cells = self.rows, self.lags.cells
        means, whitened = means_by(cells, values), values[rows]
        for lag, coefficient in enumerate(self.coefficients, 1):
            whitened -= coefficient * means[cells[rows] - lag]
        return whitened


def error_process(x: Array, y: Array, lags: Lags, intercept: bool) -> Autoregression:
    """The autoregression of the errors of y on x, by Cochrane and Orcutt's iteration.

    It starts from differences, because in levels unrelated random walks fit each other so well
    that their residuals seem far less persistent than the errors are. An intercept comes first in
    x. Unequal weights give it differences too, but those say next to nothing and are left out.
    """
    process = Autoregression(lags, np.ones(1))
    both = np.column_stack([x, y])
    for iteration in range(ITERATIONS):
        whitened = process.whiten(both)
        whitened[:, : int(intercept and iteration == 0)] = 0
        whitened = whitened[:: -(-whitened.size // MOST_CELLS)]
        q, triangle, kept = basis(whitened[:, :-1])
        errors = y - x[:, kept] @ np.linalg.solve(triangle, q.T @ whitened[:, -1])
        # Differences say nothing of the columns that they remove, such as the intercept's.
        lost = basis(np.delete(x, kept, axis=1)[:, _removed(whitened, kept)]).q
        errors = errors - lost @ (lost.T @ errors)
        process = Autoregression(lags, _coefficients(errors, lags))
    return process


def _removed(whitened: Array, kept: Indices) -> np.typing.NDArray[np.bool_]:
    return np.asarray(np.linalg.norm(np.delete(whitened[:, :-1], kept, axis=1), axis=0) < 1e-9)


def _coefficients(errors: Array, lags: Lags) -> Array:
    """Fit the autoregression of the order that AIC picks, and correct its bias towards zero."""
    length = int(lags.depth.max()) + 1
    most = int(np.clip(length // PERIODS_PER_LAG, 1, MOST_LAGS))
    rows = np.flatnonzero(lags.depth >= most)
    past = np.hstack(lags.of(errors[:, None], rows, most))
    r = triangular(np.column_stack([past, errors[rows]]))
    if len(r) <= most or np.abs(r.diagonal()).min() < 1e-12:
        return np.ones(1)
    left = np.cumsum(r[::-1, -1] ** 2)[::-1][1:]
    effective = len(np.unique(lags.cells[rows]))
    order = min(range(1, most + 1), key=lambda k: effective * log(left[k - 1]) + 2 * k)
    coefficients = np.linalg.solve(r[:order, :order], r[:order, -1])
    persistence = float(coefficients.sum())
    corrected = persistence + (2 + 4 * persistence) / length
    if persistence > max(0.15, 1 - UNIT_ROOT / length) or corrected > 1:
        corrected = 1.0
    coefficients[0] += corrected - persistence
    return np.asarray(coefficients)
