"""One model in the data's own units: coefficients, their precision, and predictions."""

from dataclasses import dataclass
from math import log, pi, sqrt

import numpy as np
from scipy.special import stdtr, stdtrit

from reportgen.stats.basis import Array, Indices
from reportgen.stats.collinearity import Inflation, inflations
from reportgen.stats.fit import Fit, NestedTest, Undefined, Value
from reportgen.stats.observations import Observations
from reportgen.stats.scores import Scores, score

INTERCEPT = "(Intercept)"
REFINE_UP_TO_CELLS = 2_000_000


@dataclass(frozen=True)
class Regression:
    """This holds the data as given, beside the source that fits subsets of them."""

    source: Observations
    x: Array
    y: Array
    weights: Array | None
    column_names: tuple[str, ...]

    @classmethod
    def of(
        cls, x: Array, y: Array, weights: Array | None, names: tuple[str, ...], intercept: bool
    ) -> "Regression":
        """Make each column a term of its own."""
        return cls(Observations.of(x, y, names, None, weights, intercept), x, y, weights, names)


@dataclass(frozen=True)
class Coefficient:
    """Every figure is Undefined for a column that the earlier ones already span."""

    name: str
    estimate: Value
    standard_error: Value
    t: Value
    p_value: Value
    lower: Value
    upper: Value


@dataclass(frozen=True)
class Equation:
    """A fitted equation, on the independent columns of a model."""

    regression: Regression
    fit: Fit
    columns: Indices
    constant: float
    slopes: Array
    inverse: Array
    """This is R⁻¹ in the QR decomposition of the standardised columns."""

    def predict(self, x: Array) -> Array:
        return self.constant + x[:, self.columns] @ self.slopes

    def coordinates(self, x: Array) -> Array:
        """Give each row in an orthonormal basis of the model's columns, the intercept's last."""
        source, weights = self.regression.source, self.regression.weights
        centre, scale = source.data.centre[self.columns], source.data.scale[self.columns]
        total_weight = source.n if weights is None else weights.sum()
        constant = np.full(len(x), source.intercept / sqrt(total_weight))
        return np.column_stack([(x[:, self.columns] - centre) / scale @ self.inverse, constant])

    def leverage(self, x: Array) -> Array:
        """Give x₀ᵀ(XᵀWX)⁻¹x₀ for each row x₀, which is its fitted value's variance over σ²."""
        return np.asarray((self.coordinates(x) ** 2).sum(axis=1))


@dataclass(frozen=True)
class Model:
    """The chosen model."""

    equation: Equation
    scores: Scores
    coefficients: tuple[Coefficient, ...]
    """The intercept comes first, and the others are in column order."""
    sigma: float
    confidence: float
    t_critical: float
    overall: NestedTest
    """This tests the model against the one with no terms."""
    term_tests: tuple[NestedTest, ...]
    """Each term is tested against the model without it."""
    inflations: tuple[Inflation, ...]
    aic_conventions: dict[str, Value]

    @property
    def fit(self) -> Fit:
        return self.equation.fit

    @property
    def terms(self) -> tuple[str, ...]:
        return self.fit.terms

    @property
    def intercept(self) -> bool:
        return self.equation.regression.source.intercept


def fit_equation(regression: Regression, fit: Fit) -> Equation:
    """Solve by QR, then refine against the data as given, in extended precision.

    Refinement recovers the digits that centring and ill conditioning cost.
    """
    source = regression.source
    basis = source.basis(fit.subset)
    columns, inverse = source.columns(fit.subset)[basis.kept], basis.inverse
    centre, scale = source.data.centre[columns], source.data.scale[columns]
    slopes = (source.slopes(fit.subset)[columns] * source.y_scale / scale).astype(np.longdouble)
    constant = source.data.centre[-1] - centre @ slopes
    if source.n * len(columns) <= REFINE_UP_TO_CELLS:
        x = regression.x[:, columns].astype(np.longdouble)
        w = np.ones(source.n) if regression.weights is None else regression.weights
        for _ in range(2):
            weighted = w * (regression.y - constant - x @ slopes)
            gradient = (weighted @ ((x - centre) / scale)).astype(np.float64)
            step = inverse @ (inverse.T @ gradient) / scale
            slopes += step
            constant += source.intercept * weighted.sum() / w.sum() - centre @ step
    return Equation(regression, fit, columns, float(constant), slopes.astype(np.float64), inverse)


def describe(regression: Regression, fit: Fit, confidence: float) -> Model:
    source, equation = regression.source, fit_equation(regression, fit)
    scores, sigma = score(fit, source), sqrt(fit.ms_res)
    t_critical = float(stdtrit(fit.df_res, (1 + confidence) / 2))
    reduced = source.removals(fit.subset, fit.subset) if fit.subset else []
    return Model(
        equation=equation,
        scores=scores,
        coefficients=_coefficients(equation, sigma, t_critical),
        sigma=sigma,
        confidence=confidence,
        t_critical=t_critical,
        overall=source.test(source.null, fit),
        term_tests=tuple(source.test(smaller, fit) for smaller in reduced),
        inflations=inflations(source, fit.subset),
        aic_conventions=_aic_conventions(scores.criteria["aic"], regression),
    )


def _coefficients(equation: Equation, sigma: float, t_critical: float) -> tuple[Coefficient, ...]:
    source, names = equation.regression.source, equation.regression.column_names

    def coefficient(name: str, estimate: float, error: float) -> Coefficient:
        if equation.fit.ss_res == 0:
            exact = Undefined("exact_fit")
            return Coefficient(name, estimate, 0.0, exact, exact, estimate, estimate)
        t, margin = estimate / error, t_critical * error
        p_value = 2 * float(stdtr(equation.fit.df_res, -abs(t)))
        return Coefficient(name, estimate, error, t, p_value, estimate - margin, estimate + margin)

    errors = sigma * np.linalg.norm(equation.inverse, axis=1) / source.data.scale[equation.columns]
    estimated = {
        column: coefficient(names[column], float(slope), float(error))
        for column, slope, error in zip(equation.columns, equation.slopes, errors, strict=True)
    }
    aliased = (Undefined("dependent"),) * 6
    found = [
        estimated.get(column) or Coefficient(names[column], *aliased)
        for column in source.columns(equation.fit.subset)
    ]
    if source.intercept:
        error = sigma * sqrt(equation.leverage(np.zeros((1, len(names))))[0])
        found.insert(0, coefficient(INTERCEPT, equation.constant, error))
    return tuple(found)


def _aic_conventions(aic: Value, regression: Regression) -> dict[str, Value]:
    """statsmodels keeps the likelihood's constants, and R's AIC() also counts σ² as a parameter."""
    if isinstance(aic, Undefined):
        return {"reportgen": aic, "statsmodels": aic, "r": aic}
    log_weights = 0.0 if regression.weights is None else float(np.log(regression.weights).sum())
    likelihood = aic + regression.source.n * (log(2 * pi) + 1) - log_weights
    return {"reportgen": aic, "statsmodels": likelihood, "r": likelihood + 2}
