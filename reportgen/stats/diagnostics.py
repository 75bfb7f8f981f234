"""What each row does to a model."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from reportgen.stats.basis import Array, Indices
from reportgen.stats.model import Equation, Regression, fit_equation


@dataclass(frozen=True)
class Refit:
    """The prediction of one row by the model really fitted again without it."""

    position: int
    observed: float
    predicted: float
    error: float


@dataclass(frozen=True)
class Diagnostics:
    """One value for each row, masked where it does not exist: at a leverage of 1, or for the
    scaled figures in an exact fit."""

    observed: Array
    fitted: Array
    residual: Array
    leverage: Array
    deleted: np.ma.MaskedArray
    """The deleted residual is eᵢ/(1 − hᵢᵢ)."""
    press_part: np.ma.MaskedArray
    """These sum to PRESS."""
    standardised: np.ma.MaskedArray
    """These residuals are scaled by the σ of all rows."""
    studentised: np.ma.MaskedArray
    """These residuals are scaled by the σ of the other rows."""
    cooks: np.ma.MaskedArray
    high_leverage: float
    """A leverage is high above this, which is twice their mean."""

    def columns(self) -> dict[str, Array]:
        return {name: values for name, values in vars(self).items() if np.ndim(values)}

    def row(self, position: int) -> dict[str, float | None]:
        cells = {name: values[position] for name, values in self.columns().items()}
        return {name: None if cell is np.ma.masked else float(cell) for name, cell in cells.items()}


def normal_scores(residuals: np.ma.MaskedArray) -> Array:
    """Say where each residual would lie if the errors were normal."""
    values, count = residuals.filled(np.inf), residuals.count()
    scores = np.zeros(len(values))
    scores[np.argsort(values)[:count]] = ndtri((np.arange(count) + 0.625) / (count + 0.25))
    return scores


def diagnose(equation: Equation) -> Diagnostics:
    regression, fit = equation.regression, equation.fit
    weighted, h = regression.source.residuals_and_leverages(fit.subset)
    weighted = weighted * regression.source.y_scale
    e = weighted if regression.weights is None else weighted / np.sqrt(regression.weights)
    free = np.ma.masked_equal(1 - h, 0)
    scale = np.sqrt(fit.ms_res) or np.ma.masked
    r = weighted / np.ma.sqrt(free) / scale
    others = np.ma.masked_less(fit.df_res - r**2, 1e-9 * fit.df_res)
    return Diagnostics(
        observed=regression.y,
        fitted=regression.y - e,
        residual=e,
        leverage=h,
        deleted=e / free,
        press_part=(weighted / free) ** 2,
        standardised=r,
        studentised=r * np.ma.sqrt((fit.df_res - 1) / others),
        cooks=r**2 * h / free / max(fit.p, 1),
        high_leverage=2 * fit.p / fit.n,
    )


def largest(values: Array | np.ma.MaskedArray, count: int) -> Indices:
    """Give the positions of the greatest absolute values that exist, greatest first."""
    sizes = np.ma.filled(abs(values), -1)
    if len(sizes) > count:
        top = np.flatnonzero(sizes >= np.partition(sizes, -count)[-count])
    else:
        top = np.arange(len(sizes))
    top = top[np.argsort(-sizes[top], kind="stable")][:count]
    return top[sizes[top] >= 0]


def refit_without(equation: Equation, position: int) -> Refit:
    """Delete the row and fit from scratch, sharing nothing with the leverage formula."""
    regression = equation.regression
    x = regression.x[:, equation.columns]
    others, y = np.delete(x, position, axis=0), np.delete(regression.y, position)
    weights = None if regression.weights is None else np.delete(regression.weights, position)
    names = tuple(regression.column_names[column] for column in equation.columns)
    rest = Regression.of(others, y, weights, names, regression.source.intercept)
    refitted = fit_equation(rest, rest.source.full)
    observed, predicted = float(regression.y[position]), float(refitted.predict(x[[position]])[0])
    return Refit(position, observed, predicted, observed - predicted)
