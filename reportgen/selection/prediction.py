"""Predictions for rows that took no part in the fit, with intervals that real errors have set."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np
from scipy.special import stdtrit

from reportgen.selection.error_sizes import ErrorSizes
from reportgen.selection.validation import Errors
from reportgen.stats.basis import Array
from reportgen.stats.dependence import Dependence
from reportgen.stats.fit import Fit, Undefined, Value
from reportgen.stats.inference.robust import Evidence, RobustFit
from reportgen.stats.model import Equation, Model
from reportgen.stats.standardise import triangular

FEWEST_STRETCHES, MOST_STRETCHES = 4, 50


@dataclass(frozen=True)
class Predictions:
    """One value for each new row. A row that lacks a needed value has NaN."""

    predicted: Array
    mean_lower: Array
    mean_upper: Array
    lower: Array
    upper: Array
    extrapolates: np.typing.NDArray[np.bool_]
    """Whether the row lies further from the centre than any that the model was fitted to."""
    nominal_lower: Array
    nominal_upper: Array
    """The textbook's interval for a single row, as R's `predict` gives it."""


@dataclass(frozen=True)
class OutOfSample:
    """A model's error on test rows. R² compares it with the training mean's error on them."""

    fit: Fit
    rmse: float
    r2: Value


@dataclass(frozen=True)
class Predictor:
    """The chosen model, with what is known of its errors on rows that it has not seen."""

    model: Model
    dependence: Dependence
    effective_rows: float
    errors: Errors | Callable[[], Errors | None]
    """These are cross-validation's errors, or a way to get some if anything is predicted."""

    def predict(self, x: Array, weights: Array | None) -> Predictions:
        """A row of weight w has variance σ²/w. By default w is the mean training weight."""
        model, equation = self.model, self.model.equation
        trained_with = equation.regression.weights
        if weights is None:
            weights = np.full(len(x), 1.0 if trained_with is None else trained_with.mean())
        predicted, h = equation.predict(x), equation.leverage(x)
        unit = model.t_critical * model.sigma
        nominal = unit * np.sqrt(h + 1 / weights)
        mean = np.maximum(unit * np.sqrt(h), self.robust_margin(x))
        below = above = nominal
        if self._sizes:
            # The errors already hold the uncertainty of the fit at a typical row, but no more.
            beyond = np.maximum(mean**2 - self._typical_margin**2, 0) ** 0.5
            sides = self._sizes.margins(x, predicted)
            below, above = (np.hypot(side / np.sqrt(weights), beyond) for side in sides)
        return Predictions(
            predicted=predicted,
            mean_lower=predicted - mean,
            mean_upper=predicted + mean,
            lower=predicted - np.maximum(below, mean),
            upper=predicted + np.maximum(above, mean),
            extrapolates=self.extrapolates(x),
            nominal_lower=predicted - nominal,
            nominal_upper=predicted + nominal,
        )

    def extrapolates(self, x: Array) -> np.typing.NDArray[np.bool_]:
        return self.model.equation.leverage(x) > self._greatest_leverage * (1 + 1e-9)

    @cached_property
    def _sizes(self) -> ErrorSizes | None:
        if self.model.fit.ss_res == 0:
            return None
        errors = self.errors() if callable(self.errors) else self.errors
        return ErrorSizes.of(self.model, errors, self.effective_rows) if errors else None

    @cached_property
    def _greatest_leverage(self) -> float:
        return float(self.model.equation.leverage(self.model.equation.regression.x).max())

    @cached_property
    def _typical_margin(self) -> float:
        x = self.model.equation.regression.x
        return sqrt(np.mean(self.robust_margin(x[:: len(x) // 5000 + 1]) ** 2))

    @cached_property
    def _jackknife(self) -> tuple[Array, float]:
        """A root of the covariance of the fit's coordinates, the intercept's last, and its t.

        A series is cut into stretches that are long enough to be nearly independent.
        """
        source, clusters = self.model.equation.regression.source, self.dependence.clusters
        if self.dependence.serial:
            assert self.dependence.periods is not None
            periods = self.dependence.period_count
            count = int(np.clip(self.effective_rows / 3, FEWEST_STRETCHES, MOST_STRETCHES))
            clusters = self.dependence.periods * min(count, periods) // periods
        evidence = Evidence(source, source.data.unit[:, None], clusters, ())
        fit = RobustFit(evidence, self.model.fit.subset)
        scores = evidence.sums(np.hstack([fit.q, evidence.nuisance]) * fit.deleted[:, None])
        df = max(1, min(self.model.fit.df_res, len(scores) - 1))
        t = float(stdtrit(df, (1 + self.model.confidence) / 2))
        return triangular(scores) * source.y_scale, t

    def robust_margin(self, x: Array) -> Array:
        root, t = self._jackknife
        return np.asarray(t * np.linalg.norm(self.model.equation.coordinates(x) @ root.T, axis=1))


def out_of_sample(equation: Equation, x: Array, y: Array, weights: Array | None) -> OutOfSample:
    mse = float(np.average((y - equation.predict(x)) ** 2, weights=weights))
    baseline = float(
        np.average((y - equation.regression.source.data.centre[-1]) ** 2, weights=weights)
    )
    r2 = 1 - mse / baseline if baseline else Undefined("exact_fit")
    return OutOfSample(equation.fit, sqrt(mse), r2)
