"""Predicted probabilities and counts for rows that took no part in the fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reportgen.selection.prediction import Predictor
from reportgen.stats.basis import Array
from reportgen.stats.glm.diagnostics import cumulative
from reportgen.stats.glm.families import Binomial, NegativeBinomial
from reportgen.stats.glm.model import GlmModel

GREATEST_LOG_COUNT = 35.0


@dataclass(frozen=True)
class ProbabilityPredictions:
    """Each array has a value for each new row. A row that lacks a needed value has NaN."""

    predicted: Array
    mean_lower: Array
    mean_upper: Array
    extrapolates: NDArray[np.bool_]


@dataclass(frozen=True)
class CountPredictions(ProbabilityPredictions):
    lower: Array
    upper: Array
    """A single row's count lies between these two whole numbers, both included."""


@dataclass(frozen=True)
class GlmPredictor:
    model: GlmModel
    working: Predictor
    """This predicts the linear predictor, and knows how the rows hang together."""

    def predict(self, x: Array, sizes: Array | None) -> ProbabilityPredictions:
        """A count is proportional to `sizes`, but a probability is the same for any."""
        model, family, equation = self.model, self.model.family, self.model.equation
        eta = equation.predict(x)
        if sizes is not None and not isinstance(family, Binomial):
            with np.errstate(divide="ignore"):
                eta = eta + np.log(sizes)
        nominal = model.t_critical * np.sqrt(equation.leverage(x))
        margin = np.maximum(nominal, self.working.robust_margin(x))
        mean, low, high = (family.mean(eta + shift) for shift in (0.0, -margin, margin))
        if isinstance(family, Binomial):
            return ProbabilityPredictions(mean, low, high, self.working.extrapolates(x))
        # The mean's own uncertainty adds to the count's variance as overdispersion does.
        alpha = self._alpha + (margin / model.t_critical) ** 2 * (1 + self._alpha)
        tail = (1 - model.confidence) / 2
        ends = [self._quantile(share, eta, 1 / (alpha + 1e-12)) for share in (tail, 1 - tail)]
        lower, upper = np.minimum(ends[0], np.floor(low)), np.maximum(ends[1], np.ceil(high))
        return CountPredictions(mean, low, high, self.working.extrapolates(x), lower, upper)

    @cached_property
    def _alpha(self) -> float:
        """This is 1/θ about the fitted means, so that Poisson intervals allow for excess too."""
        own, eta = self.model.family, self.model.finite.at.eta
        family = NegativeBinomial(own.y, own.weights, own.offset)
        return 1 / family.theta(float(family.expand(eta[None], np.zeros(1)).dispersion[0]))

    def _quantile(self, share: float, eta: Array, theta: Array) -> Array:
        """Find by bisection the least count at which the distribution reaches this share."""
        known = ~np.isnan(eta + theta)
        eta, theta = np.minimum(eta[known], GREATEST_LOG_COUNT), theta[known]
        # By Markov's inequality, no quantile is above the mean over the tail beyond it.
        low, high = np.full(len(eta), -1.0), np.ceil(np.exp(eta) / (1 - share))
        for _ in range(int(np.log2(high.max(initial=0) + 1)) + 1):
            middle = np.floor((low + high) / 2)
            reached = cumulative(self.model.family, middle, eta, theta) >= share
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        found = np.full(len(known), np.nan)
        found[known] = high
        return found
