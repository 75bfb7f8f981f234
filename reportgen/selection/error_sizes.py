"""How large the errors on new rows will be, and on which side, judged from cross-validation's."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from reportgen.selection.validation import Errors
from reportgen.stats.basis import Array, Indices
from reportgen.stats.model import Model

LEVEL = 0.05
MOST_DRIVERS = 2
MOST_ROWS = 20_000
ROWS_IN_A_TAIL = 1.5
"""With fewer errors than this expected beyond each end, their quantiles are not enough to go by."""
FEWEST_DF = 3


@dataclass(frozen=True)
class ErrorSizes:
    """A row's error is its scale times a draw from one distribution, which may be skewed.

    The scale is log-linear in up to two drivers, each the normal score of the fitted value or of a
    column, or its square. It is constant unless the errors clearly depend on one.
    """

    columns: Indices
    known: Array
    """The fitted values and then the columns of the cross-validated rows, each sorted."""
    drivers: list[int]
    slopes: Array
    below: float
    above: float

    @classmethod
    def of(cls, model: Model, errors: Errors, effective_rows: float) -> "ErrorSizes":
        equation, every = model.equation, slice(None, None, len(errors.values) // MOST_ROWS + 1)
        x, e = equation.regression.x[errors.positions[every]], errors.values[every]
        values = np.column_stack([equation.predict(x), x[:, equation.columns]])
        known = np.sort(values, axis=0)
        scores = _scores(values, known)
        count = min(effective_rows * len(np.unique(errors.positions)) / model.fit.n, len(e))
        drivers, slopes = _drivers(scores, np.abs(e) / np.abs(e).mean(), count)
        scaled = e / np.exp(scores[:, drivers] @ slopes)
        tail = (1 - model.confidence) / 2
        low, high = np.quantile(scaled, [tail, 1 - tail], method="weibull")
        if count * tail < ROWS_IN_A_TAIL:
            size = np.abs(scaled).max()
            normal = size * np.sqrt(np.mean((scaled / size) ** 2))
            normal *= stdtrit(max(count, FEWEST_DF), 1 - tail)
            low, high = min(low, -normal), max(high, normal)
        return cls(equation.columns, known, drivers, slopes, max(0, -low), max(0, high))

    def margins(self, x: Array, predicted: Array) -> tuple[Array, Array]:
        """How far the interval of a row of weight 1 reaches below and above its prediction."""
        scale = np.ones(len(x))
        if self.drivers:
            scores = _scores(np.column_stack([predicted, x[:, self.columns]]), self.known)
            scale = np.exp(scores[:, self.drivers] @ self.slopes)
        return self.below * scale, self.above * scale


def _scores(values: Array, known: Array) -> Array:
    """Each value's normal score among the known ones, and then the squares of those."""
    ranks = [
        np.searchsorted(old, new, "left") + np.searchsorted(old, new, "right") + 1
        for new, old in zip(values.T, known.T, strict=True)
    ]
    scores = ndtri(np.column_stack(ranks) / (2 * len(known) + 2))
    return np.hstack([scores, scores**2 - 1])


def _drivers(scores: Array, sizes: Array, count: float) -> tuple[list[int], Array]:
    """The scores that the sizes depend on, after Bonferroni's correction, and their slopes."""
    drivers: list[int] = []
    slopes, spread = np.zeros(1), scores.std(axis=0)
    centred = (scores - scores.mean(axis=0)) / np.where(spread > 1e-9, spread, np.inf)
    bar = -ndtri(LEVEL / 2 / scores.shape[1]) / np.sqrt(count)
    design = np.ones((len(sizes), 1))
    while len(drivers) < MOST_DRIVERS:
        left = (sizes / np.exp(design @ slopes)).argsort().argsort()
        r = np.abs((left - left.mean()) @ centred) / (len(left) * left.std())
        r[drivers] = 0
        if r.max() < bar:
            break
        drivers.append(int(r.argmax()))
        design, slopes = np.column_stack([design, scores[:, drivers[-1]]]), np.append(slopes, 0)
        # Fisher's scoring for a gamma model with a log link, in steps that cannot overshoot.
        for _ in range(12):
            step = np.linalg.lstsq(design, sizes / np.exp(design @ slopes) - 1)[0]
            slopes = slopes + step / max(1, np.abs(step).max())
    return drivers, slopes[1:]
