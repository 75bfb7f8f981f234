"""One generalised linear model in the data's own units."""

from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from reportgen.stats.basis import Array
from reportgen.stats.fit import Subset, Undefined
from reportgen.stats.glm.estimate import GlmEstimate, estimate
from reportgen.stats.glm.families import Binomial, Family
from reportgen.stats.glm.firth import FiniteFit, finite_fit
from reportgen.stats.glm.separation import Separation
from reportgen.stats.glm.source import GlmFit, GlmSource
from reportgen.stats.model import INTERCEPT, Coefficient, Model, Regression, describe
from reportgen.stats.observations import Observations
from reportgen.stats.scores import score


class NamedEstimate(NamedTuple):
    name: str
    estimate: float


@dataclass(frozen=True)
class GlmRegression:
    """This holds a source with the names of its columns."""

    source: GlmSource
    column_names: tuple[str, ...]

    @property
    def rates(self) -> Array:
        """The response for each trial or unit of exposure."""
        return np.asarray(self.source.family.y / sizes_of(self.source.family))

    def linearised(self, found: FiniteFit) -> Regression:
        """Make the weighted least-squares regression that stands for the likelihood at a fit."""
        source, (eta, weights, residuals) = self.source, found.at
        x, z = source.x, eta - source.family.offset + residuals
        reduced = Observations.of(x, z, source.names, source.widths, weights, source.intercept)
        return Regression(reduced, x, z, weights, self.column_names)


@dataclass(frozen=True)
class GlmModel(Model):
    """Its equation gives the linear predictor, without the offset.

    Where the data are separated the equation has Firth's estimates, and `coefficients` has those
    limits of the usual estimates that are finite. `sigma` is 1, and `t` is Wald's z.
    """

    regression: GlmRegression
    working: Model
    """This is the least-squares model of the working response."""
    finite: FiniteFit
    separation: Separation | None
    dispersion: float
    """Pearson's χ² over its degrees of freedom is near 1 if the family's variance is right."""

    @property
    def fit(self) -> GlmFit:
        return self.source.fit(self.scores.fit.subset)

    @property
    def source(self) -> GlmSource:
        return self.regression.source

    @property
    def family(self) -> Family:
        return self.source.family

    @property
    def events(self) -> int:
        return int(self.family.y.sum())

    @property
    def trials(self) -> int:
        return int(self.family.trials.sum())

    @property
    def bias_reduced(self) -> bool:
        return self.finite.bias_reduced

    @property
    def estimates(self) -> list[NamedEstimate]:
        """List the equation's coefficients by name, which are all finite."""
        names = (self.regression.column_names[column] for column in self.equation.columns)
        slopes = list(map(NamedEstimate, names, self.equation.slopes.tolist()))
        return [NamedEstimate(INTERCEPT, self.equation.constant)] * self.intercept + slopes

    @property
    def diverging(self) -> tuple[str, ...]:
        """These coefficients have no finite estimate."""
        return tuple(c.name for c in self.coefficients if c.estimate == Undefined("separated"))

    @property
    def excess_variance(self) -> float:
        """A fall in deviance is divided by this before it is believed. Yes or no can have none."""
        return 1.0 if is_yes_or_no(self.family) else max(1.0, self.dispersion)


def sizes_of(family: Family) -> Array:
    """Give each row's trials or exposure."""
    return family.trials * np.exp(family.offset)


def is_yes_or_no(family: Family) -> bool:
    return isinstance(family, Binomial) and bool((family.trials == 1).all())


def describe_glm(regression: GlmRegression, subset: Subset, confidence: float) -> GlmModel:
    source, family = regression.source, regression.source.family
    fit, found, limit = source.fit(subset), finite_fit(source, subset), estimate(source, subset)
    linear = regression.linearised(found)
    working = describe(linear, linear.source.fit(subset), confidence)
    surplus = family.y - family.trials * family.mean(found.at.eta)
    pearson = family.weights @ (surplus**2 / (family.variance(found.at.eta, fit.theta) + 1e-300))
    z_critical, scores = float(ndtri((1 + confidence) / 2)), score(fit, source)
    reduced = source.removals(subset, subset) if subset else []
    return GlmModel(
        equation=working.equation,
        scores=scores,
        coefficients=_coefficients(regression, limit, z_critical),
        sigma=1.0,
        confidence=confidence,
        t_critical=z_critical,
        overall=source.test(source.null, fit),
        term_tests=tuple(source.test(smaller, fit) for smaller in reduced),
        inflations=working.inflations,
        aic_conventions=dict.fromkeys(("reportgen", "r"), scores.criteria["aic"]),
        regression=regression,
        working=working,
        finite=found,
        separation=limit.separation,
        dispersion=float(pearson / family.weights.mean()) / max(fit.df_res, 1),
    )


def _coefficients(
    regression: GlmRegression, limit: GlmEstimate, z_critical: float
) -> tuple[Coefficient, ...]:
    names = [INTERCEPT] * regression.source.intercept
    names += [regression.column_names[column] for column in limit.columns]
    errors = np.sqrt(limit.covariance.diagonal()).tolist()

    def coefficient(name: str, value: float, error: float, aliased: bool) -> Coefficient:
        if isnan(value) or not limit.fit.converged:
            reason = Undefined(
                "dependent" if aliased else "separated" if limit.separation else "not_converged"
            )
            return Coefficient(name, *(reason,) * 6)
        z, margin = value / error, z_critical * error
        p_value = 2 * float(ndtr(-abs(z)))
        return Coefficient(name, value, error, z, p_value, value - margin, value + margin)

    return tuple(map(coefficient, names, limit.coefficients.tolist(), errors, limit.aliased))
