"""Firth's bias-reduced estimates, which are finite even where the data are separated.

They are the usual ones for data with half of each row's leverage added to its events and, in a
binomial model, to its other outcomes too.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reportgen.stats.basis import Array
from reportgen.stats.fit import Subset
from reportgen.stats.glm.families import Binomial
from reportgen.stats.glm.separation import separated_rows
from reportgen.stats.glm.working import Working, leverages, model_columns, working

if TYPE_CHECKING:
    from reportgen.stats.glm.source import GlmSource

MOST_ITERATIONS, MOST_HALVINGS = 300, 60
SLACK = 1e-6
"""A step is halved until it raises the penalised deviance by no more than this."""
LONGEST_STEP = 2.0
"""A step changes the linear predictor by at most this much, as a weighted root mean square."""


class FiniteFit(NamedTuple):
    coefficients: Array
    """These are the constant and every column's slope, in the data's units."""
    at: Working
    bias_reduced: bool


def finite_fit(source: GlmSource, subset: Subset, precision: float = 1e-9) -> FiniteFit:
    """Give the maximum of the likelihood or, where none was reached, Firth's fit."""
    fit = source.fit(subset)
    if fit.converged and not len(separated_rows(source, subset)):
        at = working(source.family, source.linear_predictor(subset), fit.theta)
        return FiniteFit(source.coefficients(subset), at, bias_reduced=False)
    return firth(source, subset, precision)


def firth(source: GlmSource, subset: Subset, precision: float = 1e-9) -> FiniteFit:
    family, theta = source.family, source.fit(subset).theta
    x, positions = model_columns(source, subset)
    coefficients = source.cold.coefficients.copy()

    def penalised_deviance(beta: Array) -> float:
        at = working(family, x @ beta + family.offset, theta)
        deviance = family.weights @ family.unit_deviances(at.eta, theta)
        return float(deviance - np.linalg.slogdet(x.T * at.weights @ x).logabsdet)

    loss = penalised_deviance(coefficients[positions])
    for _ in range(MOST_ITERATIONS):
        at = working(family, x @ coefficients[positions] + family.offset, theta)
        h, added_trials = leverages(x, at.weights), np.zeros(len(x))
        pull = h / 2 / (1 + family.mean(at.eta) / theta)
        if isinstance(family, Binomial):
            pull, added_trials = h * (0.5 - family.mean(at.eta)), h / family.weights / family.trials
        at = at._replace(residuals=at.residuals + pull / at.weights)
        root = np.sqrt(at.weights * (1 + added_trials))
        step = np.linalg.lstsq(x * root[:, None], at.weights * at.residuals / root)[0]
        if (length := float(np.sqrt(np.average((x @ step) ** 2, weights=root**2)))) < precision:
            break
        # A row that is all but certain has next to no weight, so a short step can take it far.
        step *= min(1, LONGEST_STEP / length)
        for _ in range(MOST_HALVINGS):
            if (lower := penalised_deviance(coefficients[positions] + step)) <= loss + SLACK:
                break
            step /= 2
        coefficients[positions] += step
        loss = lower
    return FiniteFit(source.design.in_units(coefficients), at, bias_reduced=True)
