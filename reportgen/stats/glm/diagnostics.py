"""What each row does to a generalised linear model."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, gammaincc, ndtri

from reportgen.stats.basis import Array
from reportgen.stats.diagnostics import Diagnostics, Refit
from reportgen.stats.glm.families import Binomial, Family
from reportgen.stats.glm.firth import finite_fit
from reportgen.stats.glm.model import GlmModel
from reportgen.stats.glm.working import deleted_eta, row_deviances, working

LEAST_TAIL = 1e-15


@dataclass(frozen=True)
class GlmDiagnostics(Diagnostics):
    """`fitted` is the expected number of events, and `press_part` the leave-one-out deviance.

    The scaled residuals are deviance residuals, as R's `rstandard` and `rstudent` give them.
    """

    linear_predictor: Array
    quantile: Array
    """Dunn and Smyth's randomised quantile residuals are standard normal if the model is right."""
    predicted_without: np.ma.MaskedArray
    """This is each row's fitted value under the approximate fit to the other rows."""


@dataclass(frozen=True)
class GlmRefit(Refit):
    deviance: float
    """The row has this deviance under the refit."""
    linear_predictor: float
    working_residual: float
    leverage: float
    approximate_linear_predictor: float
    approximate_prediction: float
    approximate_deviance: float
    separated: bool
    """Whether the other rows are separated, so that the refit is Firth's."""


def diagnose_glm(model: GlmModel, seed: int) -> GlmDiagnostics:
    family, fit, eta = model.family, model.fit, model.finite.at.eta
    at = working(family, eta, fit.theta)
    h = model.equation.regression.source.residuals_and_leverages(fit.subset)[1]
    fitted, free = family.trials * family.mean(eta), np.ma.masked_equal(1 - h, 0)
    squares = family.weights * family.unit_deviances(eta, fit.theta)
    pearson = at.weights * at.residuals**2
    signs, without = np.sign(at.residuals), deleted_eta(at, h)
    unusable = (h == 1) | model.bias_reduced
    predicted_without = np.ma.masked_where(unusable, family.trials * family.mean(without))
    below, up_to = (cumulative(family, family.y - k, eta, fit.theta) for k in (1, 0))
    share = below + (up_to - below) * np.random.default_rng(seed).uniform(size=len(eta))
    return GlmDiagnostics(
        observed=family.y,
        fitted=fitted,
        residual=family.y - fitted,
        leverage=h,
        deleted=family.y - predicted_without,
        press_part=np.ma.masked_where(unusable, row_deviances(family, without, fit.theta)),
        standardised=signs * np.ma.sqrt(squares / free),
        studentised=signs * np.ma.sqrt(squares + h * pearson / free),
        cooks=pearson * h / free**2 / max(fit.p, 1),
        high_leverage=2 * fit.p / fit.n,
        linear_predictor=eta,
        predicted_without=predicted_without,
        quantile=ndtri(np.clip(share, LEAST_TAIL, 1 - LEAST_TAIL)),
    )


def cumulative(family: Family, counts: Array, eta: Array, theta: float | Array) -> Array:
    """Give each row's probability of so many events or fewer."""
    above = np.maximum(counts, 0) + 1
    if isinstance(family, Binomial):
        rest = np.maximum(family.trials - counts, 1e-300)
        found = np.where(counts < family.trials, betainc(rest, above, family.mean(-eta)), 1)
    else:
        mu, size = family.mean(eta), np.minimum(theta, 1e12)
        dispersed = 1 - betainc(above, size, mu / (size + mu))
        found = np.where(size < 1e12, dispersed, gammaincc(above, mu))
    return np.where(counts < 0, 0.0, found)


def refit_glm_without(model: GlmModel, diagnostics: GlmDiagnostics, position: int) -> GlmRefit:
    """Delete the row and fit from scratch, as a check on the one-step approximation."""
    source, subset, row = model.source, model.fit.subset, np.array([position])
    rest, own = source.take(np.delete(np.arange(source.n), position)), source.family.take(row)
    found, h = finite_fit(rest, subset), diagnostics.leverage[row]
    eta = found.coefficients[0] + source.x[row] @ found.coefficients[1:] + own.offset
    predicted, observed = float((own.trials * own.mean(eta))[0]), float(own.y[0])
    at = working(own, diagnostics.linear_predictor[row], model.fit.theta)
    return GlmRefit(
        position=position,
        observed=observed,
        predicted=predicted,
        error=observed - predicted,
        deviance=float(row_deviances(own, eta, rest.fit(subset).theta)[0]),
        linear_predictor=float(at.eta[0]),
        working_residual=float(at.residuals[0]),
        leverage=float(h[0]),
        approximate_linear_predictor=float(deleted_eta(at, h)[0]),
        approximate_prediction=float(diagnostics.predicted_without[position]),
        approximate_deviance=float(diagnostics.press_part[position]),
        separated=found.bias_reduced,
    )
