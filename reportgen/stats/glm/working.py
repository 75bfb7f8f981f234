"""The weighted least-squares problem that stands for a likelihood near one fit.

At a maximum of the likelihood, regressing the working response on the model's columns gives the
same coefficients back. So leverages, inflation factors and sandwiches are those of that regression.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reportgen.stats.basis import Array
from reportgen.stats.fit import Subset, Undefined, Value
from reportgen.stats.glm.families import Binomial, Family, Poisson
from reportgen.stats.glm.separation import quick_factor, separated_rows
from reportgen.stats.observations import LEVERAGE_TOLERANCE

if TYPE_CHECKING:
    from reportgen.stats.glm.source import GlmSource

GREATEST_ETA = 200.0
"""Beyond this a row's variance is as good as zero, and its square would underflow."""


class Working(NamedTuple):
    """The working response is `eta`, less the offset, plus `residuals`."""

    eta: Array
    weights: Array
    residuals: Array


def working(family: Family, eta: Array, theta: float) -> Working:
    near = np.clip(eta, -GREATEST_ETA, GREATEST_ETA)
    surplus = family.y - family.trials * family.mean(near)
    if isinstance(family, Binomial):
        # Written so, it keeps its digits where the probability is close to 1.
        surplus = family.y * family.mean(-near) - (family.trials - family.y) * family.mean(near)
    return Working(eta, family.information(near, theta), surplus / family.variance(near))


def model_columns(source: "GlmSource", subset: Subset) -> tuple[Array, np.ndarray]:
    """Give the model's independent columns, standardised, with their positions."""
    positions = source.design.estimated(subset)
    return source.design.values[positions].T, positions


def leverages(columns: Array, weights: Array) -> Array:
    weighted = np.sqrt(weights)[:, None] * columns
    r = quick_factor(weighted)
    q = np.linalg.qr(weighted).Q if r is None else weighted @ np.linalg.inv(r)
    return np.asarray(np.einsum("ij,ij->i", q, q))


def deleted_eta(at: Working, h: Array) -> Array:
    """Approximate each row's η under the fit to the other rows, by one step of Newton's method."""
    return at.eta - at.residuals * h / np.where(h < 1, 1 - h, np.inf)


def leave_one_out_deviance(source: "GlmSource", subset: Subset) -> Value:
    """This is the counterpart of PRESS, with θ held at its estimate from all the rows."""
    family, fit = source.family, source.fit(subset)
    if len(separated_rows(source, subset)):
        return Undefined("separated")
    if not fit.converged:
        return Undefined("not_converged")
    at = working(family, source.linear_predictor(subset), fit.theta)
    h = leverages(model_columns(source, subset)[0], at.weights)
    if len(alone := np.flatnonzero(h > 1 - LEVERAGE_TOLERANCE)):
        return Undefined("leverage_one", tuple(alone.tolist()))
    return float(row_deviances(family, deleted_eta(at, h), fit.theta).sum())


def row_deviances(family: Family, eta: Array, theta: float) -> Array:
    """Give each row's part of the deviance, which is measured from the same model whatever θ is."""
    if theta == np.inf or not isinstance(family, Poisson):
        return family.weights * family.unit_deviances(eta)
    near = np.log(family.y + 0.5)
    saturated = family.log_likelihoods(near) + family.unit_deviances(near) / 2
    return 2 * family.weights * (saturated - family.log_likelihoods(eta, theta))
