"""The distributions of a response that is not normal, each with its usual link.

A family holds the response. It answers for many models at once: `eta` has a row for each model, and
includes the offset. Weights multiply each row's log-likelihood, as in R.

Deviance is −2 ln L measured from the saturated model. For the negative binomial that is the
saturated Poisson model, so that deviances can be compared between models whose θ differ.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from math import inf, log
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.special import expit, gammaln, xlogy

from reportgen.stats.basis import Array, Indices
from reportgen.stats.glm.log_sums import LogSums

GREATEST_LOG_MEAN = 300.0
"""A trial step is cut off here, far beyond any count, so that nothing overflows."""


class Expansion(NamedTuple):
    """Each model's deviance, with the first two derivatives of ln L by each row's `eta`."""

    deviance: Array
    score: Array
    curvature: Array
    dispersion: Array
    """The negative binomial's ln(1 + (1 + ȳ)/θ), at its best for this `eta`. Otherwise zero."""


class Family(ABC):
    """`y` counts events. It need not be whole, and only a binomial response has `trials`."""

    name: ClassVar[str]
    extra_parameters: ClassVar[int] = 0
    """How many parameters are estimated besides the coefficients."""
    concave: ClassVar[bool] = True
    """Whether ln L is concave in all that is estimated."""
    row_work: ClassVar[float] = 22
    """An expansion takes about this many nanoseconds for each row."""

    def __init__(
        self,
        y: Array,
        weights: Array | None = None,
        offset: Array | None = None,
        trials: Array | None = None,
    ) -> None:
        self.y = np.asarray(y, dtype=float)
        self.weights = np.ones(len(y)) if weights is None else weights
        self.offset = np.zeros(len(y)) if offset is None else offset
        self.trials = np.ones(len(y)) if trials is None else trials
        self.events = self.weights * self.y

    def take(self, rows: Indices) -> Self:
        return type(self)(self.y[rows], self.weights[rows], self.offset[rows], self.trials[rows])

    @abstractmethod
    def mean(self, eta: Array) -> Array:
        """The inverse of the link: a probability, or an expected count."""

    @abstractmethod
    def variance(self, eta: Array, theta: float = inf) -> Array:
        """The variance of each y, whose mean is `trials * mean(eta)`."""

    @abstractmethod
    def information(self, eta: Array, theta: float = inf) -> Array:
        """Each row's expected curvature, with its weight: the W of XᵀWX."""

    @abstractmethod
    def log_likelihoods(self, eta: Array, theta: float = inf) -> Array:
        """Each row's ln L with all its constants, before its weight."""

    @abstractmethod
    def unit_deviances(self, eta: Array, theta: float = inf) -> Array:
        """Each row's squared deviance residual at this θ, before its weight."""

    @abstractmethod
    def expand(self, eta: Array, dispersion: Array) -> Expansion: ...

    @abstractmethod
    def first_guess(self) -> float:
        """An intercept close to that of the model with no terms."""

    @property
    @abstractmethod
    def saturated(self) -> float:
        """The ln L of a model whose deviance is zero."""

    @property
    def extremes(self) -> Array:
        """−1 where y is as low as it can be, 1 where it is as high, and 0 elsewhere."""
        return np.where(self.y == 0, -1.0, 0.0)

    @property
    def strata(self) -> Array | None:
        """Every part of the rows should have the same mean of these as all rows have."""
        return None

    def saturation(self, score: Array) -> Array | float:
        """Each mean as a share of the most that it could be, given the score of an expansion."""
        return 0.0

    def theta(self, dispersion: float) -> float:
        """Infinite where the response varies no more than a Poisson or binomial one."""
        return inf

    @cached_property
    def rounding(self) -> float:
        """Rounding may move a deviance by this much."""
        return 1e-14 * float(self.weights @ (self.trials + xlogy(self.y, 1 + self.y)))


class Binomial(Family):
    name = "binomial"

    def mean(self, eta: Array) -> Array:
        return np.asarray(expit(eta))

    def variance(self, eta: Array, theta: float = inf) -> Array:
        return self.trials * self.mean(eta) * self.mean(-eta)

    def information(self, eta: Array, theta: float = inf) -> Array:
        return self.weights * self.variance(eta)

    def log_likelihoods(self, eta: Array, theta: float = inf) -> Array:
        y, rest = self.y, self.trials - self.y
        return np.asarray(self._log_ways - y * np.logaddexp(0, -eta) - rest * np.logaddexp(0, eta))

    def unit_deviances(self, eta: Array, theta: float = inf) -> Array:
        return np.maximum(2 * (self._log_ways + self._best - self.log_likelihoods(eta)), 0)

    def expand(self, eta: Array, dispersion: Array) -> Expansion:
        totals, above, below = self._totals, np.maximum(eta, 0), np.minimum(eta, 0)
        odds = np.exp(below - above)
        loss = np.log1p(odds) @ totals + above @ (totals - self.events) - below @ self.events
        likelier = 1 / (1 + odds)
        expected = likelier * totals
        score = self.events - expected * np.exp(below)
        deviance = 2 * (loss + self.weights @ self._best)
        return Expansion(deviance, score, expected * likelier * odds, dispersion)

    def first_guess(self) -> float:
        events, half = float(self.events.sum()), float(self.weights.mean()) / 2
        odds = (events + half) / (self._totals.sum() - events + half)
        return log(odds) - float(self.offset.mean())

    @cached_property
    def saturated(self) -> float:
        return float(self.weights @ (self._log_ways + self._best))

    @property
    def extremes(self) -> Array:
        return np.asarray(super().extremes + (self.y == self.trials))

    @property
    def strata(self) -> Array:
        return np.asarray(self.y / self.trials)

    def saturation(self, score: Array) -> Array:
        return np.asarray((self.events - score) / self._totals)

    @cached_property
    def _totals(self) -> Array:
        return self.weights * self.trials

    @cached_property
    def _log_ways(self) -> Array:
        y, trials = self.y, self.trials
        return np.asarray(gammaln(trials + 1) - gammaln(y + 1) - gammaln(trials - y + 1))

    @cached_property
    def _best(self) -> Array:
        y, rest = self.y, self.trials - self.y
        return np.asarray(xlogy(y, y / self.trials) + xlogy(rest, rest / self.trials))


class Poisson(Family):
    """Its formulas for single rows take θ, so that they serve the negative binomial too."""

    name = "poisson"

    def mean(self, eta: Array) -> Array:
        return np.exp(np.minimum(eta, GREATEST_LOG_MEAN))

    def variance(self, eta: Array, theta: float = inf) -> Array:
        mu = self.mean(eta)
        return mu * (1 + mu / theta)

    def information(self, eta: Array, theta: float = inf) -> Array:
        mu = self.mean(eta)
        return self.weights * mu / (1 + mu / theta)

    def log_likelihoods(self, eta: Array, theta: float = inf) -> Array:
        y, alpha = self.y, np.array(1 / theta + LEAST_ALPHA)
        constant = _log_rising(y, alpha) - gammaln(y + 1)
        return np.asarray(constant + y * eta - _cumulant(y, self.mean(eta), alpha))

    def unit_deviances(self, eta: Array, theta: float = inf) -> Array:
        y, alpha = self.y, np.array(1 / theta + LEAST_ALPHA)
        cumulants = _cumulant(y, self.mean(eta), alpha) - _cumulant(y, y, alpha)
        return np.asarray(np.maximum(2 * (xlogy(y, y) - y * eta + cumulants), 0))

    def expand(self, eta: Array, dispersion: Array) -> Expansion:
        expected = self.weights * self.mean(eta)
        deviance = 2 * (expected.sum(axis=1) - eta @ self.events + self._best)
        return Expansion(deviance, self.events - expected, expected, dispersion)

    def first_guess(self) -> float:
        events = self.events.sum() + self.weights.mean() / 2
        return log(events / (self.weights @ self.mean(self.offset)))

    @cached_property
    def saturated(self) -> float:
        return self._best - float(self.weights @ gammaln(self.y + 1))

    @cached_property
    def _best(self) -> float:
        return float(self.weights @ (xlogy(self.y, self.y) - self.y))


class NegativeBinomial(Poisson):
    """Counts with the variance μ + μ²/θ. Each model has its own θ, which may be infinite."""

    name = "negative_binomial"
    extra_parameters = 1
    concave = False
    row_work = 50

    def expand(self, eta: Array, dispersion: Array) -> Expansion:
        mu = self.mean(eta)
        sums = LogSums(mu, self._events_and_weights)
        dispersion = self._best_dispersion(sums, dispersion)
        deviance = 2 * (self._loss(sums, dispersion[None])[0] - eta @ self.events + self._best)
        alpha = self._alpha(dispersion)[:, None]
        damping = 1 / (1 + alpha * mu)
        curvature = (self.weights + alpha * self.events) * mu * damping * damping
        return Expansion(deviance, self.weights * (self.y - mu) * damping, curvature, dispersion)

    def theta(self, dispersion: float) -> float:
        return 1 / float(self._alpha(np.array(dispersion))) if dispersion > 0 else inf

    def _best_dispersion(self, sums: LogSums, dispersion: Array) -> Array:
        """Take Newton's steps on central differences, in a trust region that shrinks."""
        h = max(DIFFERENCE, (self.rounding / self.weights.sum()) ** (1 / 3))
        stencil = np.array([[-h], [0], [h]])
        for radius in 4 * 0.8 ** np.arange(40):
            centre = np.maximum(dispersion, h)
            before, at, after = self._loss(sums, centre + stencil)
            bend = np.maximum(after - 2 * at + before, self.rounding / 100)
            step = np.clip(h * (before - after) / (2 * bend), -radius, radius)
            last, dispersion = dispersion, np.clip(centre + step, 0, GREATEST_DISPERSION)
            if np.abs(dispersion - last).max() < h:
                break
        return dispersion

    def _alpha(self, dispersion: Array) -> Array:
        """1/θ. The dispersion is like it near zero, and like its logarithm further up."""
        return np.asarray(np.expm1(dispersion) / self._scale + LEAST_ALPHA)

    @cached_property
    def _scale(self) -> float:
        return 1 + float(self.y.mean())

    def _loss(self, sums: LogSums, dispersion: Array) -> Array:
        """The part of −ln L that depends on θ."""
        alpha, (values, weights) = self._alpha(dispersion), self._tally
        logs = sums.at(alpha)
        cumulants = logs[..., 0] + logs[..., 1] / alpha
        return np.asarray(cumulants - _log_rising(values, alpha[..., None]) @ weights)

    @cached_property
    def _events_and_weights(self) -> Array:
        return np.array([self.events, self.weights]).T

    @cached_property
    def _tally(self) -> tuple[Array, Array]:
        values, which = np.unique(self.y, return_inverse=True)
        return values, np.asarray(np.bincount(which, self.weights), dtype=float)


FAMILIES: dict[str, type[Family]] = {
    family.name: family for family in (Binomial, Poisson, NegativeBinomial)
}

LEAST_ALPHA = 1e-100
"""At this 1/θ the negative binomial's formulas give the Poisson's values to the last digit."""

GREATEST_DISPERSION = 60.0
DIFFERENCE = 5e-4
"""Derivatives by the dispersion use this step, or a longer one where counts are huge."""


def _cumulant(y: Array, mu: Array, alpha: Array) -> Array:
    """(y + θ) ln(1 + μ/θ), which tends to μ."""
    return (y + 1 / alpha) * np.log1p(alpha * mu)


def _log_rising(y: Array, alpha: Array) -> Array:
    """ln Γ(y + θ) − ln Γ(θ) − y ln θ. For a large θ these cancel, and Stirling's series serves."""

    def series(x: Array) -> Array:
        return x * (1 / 12 - x * x * (1 / 360 - x * x / 1260))

    theta = 1 / alpha
    direct = gammaln(y + theta) - gammaln(theta) - y * np.log(theta)
    if theta.max() <= 50:
        return np.asarray(direct)
    stirling = (y + theta - 0.5) * np.log1p(y * alpha) - y + series(1 / (y + theta)) - series(alpha)
    return np.where(theta > 50, stirling, direct)
