"""Newton's method for the greatest likelihood, on a batch of models at once.

`x` holds each model's columns as rows, the intercept's first. Rows of zeros pad the smaller models.
Where the data are separated, the coefficients grow until the deviance is at its limit.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.basis import Array, Indices
from reportgen.stats.glm.families import Family

Flags = NDArray[np.bool_]

MOST_ITERATIONS = 200
PRECISION = 1e-12
"""A fit has converged when a further step would gain less than this share of its deviance."""

RIDGE = 1e-15
"""This share of the greatest curvature keeps a step finite where the likelihood is flat."""

LEAP = 8.0
"""Where the likelihood creeps up to a supremum, every other step is this many times Newton's."""

LONGEST_STEP = 10.0
"""No coefficient of a standardised column moves by more than this plus the largest coefficient."""


class WarmStart(NamedTuple):
    """A place from which Newton's method can go on. Coefficients go by position."""

    coefficients: Array
    dispersion: float


class Iterate(NamedTuple):
    """Where each model of a batch stands, and its next step."""

    coefficients: Array
    step: Array
    gain: Array
    """The step would lower the deviance by about this much."""
    information: Array
    evaluations: Array
    converged: Flags
    settled: Flags
    """Marks the fits that have converged, and those that the caller says are close enough."""
    deviance: Array
    score: Array
    curvature: Array
    dispersion: Array

    @property
    def flat(self) -> Flags:
        """Marks the fits whose step is long. If it gains nothing, the data may be separated."""
        return np.asarray(np.abs(self.step).max(axis=1) > 1e-3)

    def at(self, models: Indices | Flags) -> "Iterate":
        return Iterate._make(field[models] for field in self)

    def put(self, models: Indices, other: "Iterate", which: Flags) -> None:
        """Take over `which` of the other's fits, which are those of these models."""
        for kept, new in zip(self, other, strict=True):
            kept[models[which]] = new[which]


def tolerance(family: Family, deviance: Array) -> Array:
    return PRECISION * deviance + family.rounding


def maximise(
    family: Family,
    x: Array,
    start: Array,
    dispersion: Array,
    suffices: Callable[[Iterate], Flags] | None = None,
) -> Iterate:
    """Step until each model has converged or `suffices`, and shorten a step that does harm."""
    best = _evaluate(family, x, start.copy(), dispersion.copy())
    length = np.ones(len(x))
    for _ in range(MOST_ITERATIONS):
        if suffices and not best.settled.all():
            best.settled[suffices(best)] = True
        if not len(models := (~best.settled & (length > 1e-12)).nonzero()[0]):
            break
        everyone = len(models) == len(x)
        which = slice(None) if everyone else models
        coefficients, step = best.coefficients[which], best.step[which]
        most = (LONGEST_STEP + np.abs(coefficients).max(axis=1)) / np.abs(step).max(axis=1)
        coefficients = coefficients + (length[which] * np.minimum(most, 1))[:, None] * step
        trial = _evaluate(family, x[which], coefficients, best.dispersion[which])
        best.evaluations[which] += 1
        trial.evaluations[:] = best.evaluations[which]
        better = trial.deviance <= best.deviance[which] + tolerance(family, trial.deviance)
        # Toward a supremum each whole step leaves 1/e of the gain, so longer ones are worth a try.
        creeping = (length[which] == 1) & (np.abs(trial.gain / best.gain[which] - 0.37) < 0.05)
        shorter = np.minimum(length[which] * np.where(better, 4, 0.25), 1)
        length[which] = np.where(better & creeping, LEAP, shorter)
        if everyone and better.all():
            best = trial
        else:
            best.put(models, trial, better)
    return best


def cross_products(x: Array, weights: Array) -> Array:
    """XᵀWX for each model, with a ridge that is lost in rounding unless the matrix is singular."""
    weighted = x * np.sqrt(weights)[:, None]
    products = weighted @ weighted.mT
    diagonal = np.einsum("mjj->mj", products)
    diagonal += RIDGE * x.shape[1] * diagonal.max(axis=1, keepdims=True) + 1e-100
    return products


def inverted(products: Array) -> Array:
    return np.asarray(np.linalg.inv(products), dtype=np.float64)


def _evaluate(family: Family, x: Array, coefficients: Array, dispersion: Array) -> Iterate:
    at = family.expand((coefficients[:, None] @ x)[:, 0] + family.offset, dispersion)
    gradient, information = x @ at.score[..., None], cross_products(x, at.curvature)
    step: Array = np.linalg.solve(information, gradient).astype(float, copy=False)
    gain = np.abs(gradient.mT @ step)[:, 0, 0]
    converged, once = gain <= tolerance(family, at.deviance), np.ones(len(x))
    return Iterate(
        coefficients, step[..., 0], gain, information, once, converged, converged.copy(), *at
    )
