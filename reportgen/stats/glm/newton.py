"""Newton's method for the greatest likelihood, on a batch of models at once.

`x` holds each model's columns as rows, the intercept's first. Rows of zeros pad the smaller models.
Where the data are separated, the coefficients grow until the deviance is at its limit.
"""

from typing import NamedTuple

import numpy as np

from reportgen.stats.basis import Array
from reportgen.stats.glm.families import Family

MOST_ITERATIONS = 200
PRECISION = 1e-12
"""A fit has converged when a further step would gain less than this share of its deviance."""

RIDGE = 1e-15
"""This share of the greatest curvature keeps a step finite where the likelihood is flat."""

LONGEST_STEP = 10.0
"""No coefficient of a standardised column moves by more than this plus the largest coefficient."""


class Iterate(NamedTuple):
    """Where each model of a batch stands, and its next step."""

    coefficients: Array
    step: Array
    gain: Array
    """The step would lower the deviance by about this much."""
    information: Array
    evaluations: Array
    deviance: Array
    score: Array
    curvature: Array
    dispersion: Array


def tolerance(family: Family, deviance: Array) -> Array:
    return PRECISION * deviance + family.rounding


def maximise(
    family: Family, x: Array, start: Array, dispersion: Array, enough: Array | float = 0.0
) -> Iterate:
    """Step until each model has converged, or has less than `enough` deviance still to lose."""
    best = _evaluate(family, x, start.copy(), dispersion.copy())
    length = np.ones(len(x))
    for _ in range(MOST_ITERATIONS):
        moving = best.gain > np.maximum(enough, tolerance(family, best.deviance))
        if not len(models := np.flatnonzero(moving & (length > 1e-12))):
            break
        coefficients, step = best.coefficients[models], best.step[models]
        most = (LONGEST_STEP + np.abs(coefficients).max(axis=1)) / np.abs(step).max(axis=1)
        coefficients += (length[models] * np.minimum(most, 1))[:, None] * step
        columns = x if len(models) == len(x) else x[models]
        trial = _evaluate(family, columns, coefficients, best.dispersion[models])
        best.evaluations[models] += 1
        trial.evaluations[:] = best.evaluations[models]
        better = trial.deviance <= best.deviance[models] + tolerance(family, trial.deviance)
        length[models] = np.where(better, np.minimum(4 * length[models], 1), length[models] / 4)
        if len(models) == len(x) and better.all():
            best = trial
        else:
            for kept, new in zip(best, trial, strict=True):
                kept[models[better]] = new[better]
    return best


def cross_products(x: Array, weights: Array) -> Array:
    """XᵀWX for each model, with a ridge that is lost in rounding unless the matrix is singular."""
    products = (x * weights[:, None]) @ x.mT
    diagonal = np.einsum("mjj->mj", products)
    diagonal += RIDGE * x.shape[1] * diagonal.max(axis=1, keepdims=True) + 1e-100
    return products


def _evaluate(family: Family, x: Array, coefficients: Array, dispersion: Array) -> Iterate:
    at = family.expand((coefficients[:, None] @ x)[:, 0] + family.offset, dispersion)
    gradient, information = x @ at.score[..., None], cross_products(x, at.curvature)
    step: Array = np.linalg.solve(information, gradient).astype(float, copy=False)
    gain = np.abs(gradient.mT @ step)[:, 0, 0]
    return Iterate(coefficients, step[..., 0], gain, information, np.ones(len(x)), *at)
