"""Whether the rows that were set aside for their gaps tell another story."""

from dataclasses import dataclass
from math import sqrt
from typing import ClassVar

import numpy as np
from scipy.special import ndtri, stdtr

from reportgen.stats.basis import Array
from reportgen.stats.fit import Undefined
from reportgen.stats.model import Model, Regression, describe

LEVEL = 0.01
NOTABLE_CHANGE = 0.1
"""A coefficient differs if it moves by this share of itself, and by more than chance would."""


@dataclass(frozen=True)
class Change:
    name: str
    estimate: float
    refitted: float
    differs: bool


@dataclass(frozen=True)
class DroppedRows:
    kind: ClassVar[str] = "dropped_rows"
    count: int
    """This many rows have a response, but a gap in some candidate."""
    mean_used: float
    mean_dropped: float
    response_differs: bool
    regained: int
    """This many of them are complete in the chosen terms."""
    changes: tuple[Change, ...]
    """The chosen model's slopes, and those of its refit with the regained rows."""

    @property
    def differing(self) -> tuple[Change, ...]:
        return tuple(change for change in self.changes if change.differs)

    @property
    def differs(self) -> bool:
        return self.response_differs or bool(self.differing)


def dropped_rows(
    model: Model, used: Array, dropped: Array, regained: int, refit: Model | None
) -> DroppedRows:
    """`used` and `dropped` are responses. `refit` also has the dropped rows that it can use."""
    means = float(used.mean()), float(dropped.mean())
    changes = _changes(model, refit) if refit else ()
    return DroppedRows(len(dropped), *means, _means_differ(used, dropped), regained, changes)


def refit_with(model: Model, x: Array, y: Array, weights: Array | None) -> Model:
    """Fit a least-squares model again, to its own rows and these."""
    old, columns = model.equation.regression, model.equation.columns
    both = None if old.weights is None or weights is None else np.append(old.weights, weights)
    names = tuple(old.column_names[column] for column in columns)
    x = np.vstack([old.x[:, columns], x[:, columns]])
    regression = Regression.of(x, np.append(old.y, y), both, names, old.source.intercept)
    return describe(regression, regression.source.full, model.confidence)


def _means_differ(used: Array, dropped: Array) -> bool:
    """Welch's test, with the dropped rows' variance at least that of the others."""
    if len(dropped) < 2:
        return False
    size = np.abs(used).max()
    used, dropped = used / size, dropped / size
    variance = used.var(ddof=1)
    error = sqrt(variance / len(used) + max(variance, dropped.var(ddof=1)) / len(dropped))
    t = abs(used.mean() - dropped.mean()) / error
    return bool(2 * stdtr(min(len(used), len(dropped)) - 1, -t) < LEVEL)


def _changes(model: Model, refit: Model) -> tuple[Change, ...]:
    """If the gaps are at random, a change's variance is the fall in the coefficient's (Hausman)."""
    before = {coefficient.name: coefficient for coefficient in model.coefficients}
    bar = -ndtri(LEVEL / 2 / len(model.equation.columns))
    changes = []
    for after in refit.coefficients[model.intercept :]:
        pair = (before[after.name], after)
        figures = [figure for c in pair for figure in (c.estimate, c.standard_error)]
        values = [figure for figure in figures if not isinstance(figure, Undefined)]
        if len(values) == 4:
            estimate, error, refitted, new_error = values
            unscaled = new_error * model.sigma / refit.sigma if refit.sigma else 0.0
            noise = error * sqrt(max(1 - (unscaled / error) ** 2, 0.05)) if error else 0.0
            moved = abs(refitted - estimate) > max(NOTABLE_CHANGE * abs(estimate), bar * noise)
            changes.append(Change(after.name, estimate, refitted, bool(moved)))
    return tuple(changes)
