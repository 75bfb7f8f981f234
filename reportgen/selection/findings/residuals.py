"""Patterns in the chosen model's residuals: curvature, unequal variance and outliers."""

from dataclasses import dataclass
from math import exp, log
from typing import ClassVar

import numpy as np
from scipy.special import chdtrc

from reportgen.stats.basis import Array
from reportgen.stats.diagnostics import Diagnostics, largest
from reportgen.stats.ftest import log_tail
from reportgen.stats.model import Model
from reportgen.stats.observations import LEVERAGE_TOLERANCE

LEVEL = 0.01
"""The level is strict, since several patterns are looked for in every report."""
NOTABLE_SHARE = 0.01
"""With many rows anything is significant, so a pattern must also explain this much."""
FEWEST_DF = 5
WITHOUT_ONE_ROW = 0.05
"""A curve must keep a p-value below this without any one row. Otherwise it is that row's doing."""


@dataclass(frozen=True)
class Curvature:
    """Adding the square of `term`, or of the fitted values if it is None, helps."""

    kind: ClassVar[str] = "curvature"
    term: str | None
    f: float
    df: int
    p_value: float
    """It uses the effective number of rows, and is multiplied by the number of squares tried."""
    share: float
    """The square removes this share of SS_Res."""
    positive_response: bool


@dataclass(frozen=True)
class UnequalVariance:
    """Koenker's form of the Breusch–Pagan test, against the fitted values."""

    kind: ClassVar[str] = "unequal_variance"
    statistic: float
    p_value: float
    grows: bool
    positive_response: bool


@dataclass(frozen=True)
class Outlier:
    kind: ClassVar[str] = "outlier"
    position: int
    studentised: float
    p_value: float
    """It is multiplied by the number of rows."""
    observed: float
    fitted: float


def patterns(
    model: Model, diagnostics: Diagnostics, effective_rows: float
) -> list[Curvature | UnequalVariance | Outlier]:
    """Rows that depend on each other show patterns by chance, so they count as fewer."""
    if model.fit.ss_res == 0 or model.fit.df_res < FEWEST_DF:
        return []
    found: list[Curvature | UnequalVariance | Outlier] = []
    if model.fit.subset:
        regression = model.equation.regression
        root = np.ones(model.fit.n) if regression.weights is None else np.sqrt(regression.weights)
        effective_share = effective_rows / model.fit.n
        found += _curvature(model, diagnostics, root, effective_share)
        found += _unequal_variance(model, diagnostics, root, effective_share)
    return found + _outlier(model, diagnostics)


def _curvature(
    model: Model, diagnostics: Diagnostics, root: Array, effective_share: float
) -> list[Curvature]:
    equation, source = model.equation, model.equation.regression.source
    rows, unit = source.data.rows, source.data.unit
    e = diagnostics.residual * root
    e /= np.linalg.norm(e)

    def square_of(term: int | None) -> tuple[Array, Array]:
        """The square, and its coordinates in the model's basis."""
        if term is None:
            values = (diagnostics.fitted - source.data.centre[-1]) / source.y_scale
        else:
            values = rows[:, source.starts[term]] / root
        square = values**2 * root
        return square, equation.inverse.T @ (square @ rows)[equation.columns]

    shares: dict[int | None, float] = {}
    for term in (*(t for t in model.fit.subset if source.widths[t] == 1), None):
        square, along = square_of(term)
        outside = square @ square - along @ along - (unit @ square) ** 2
        if outside > 1e-8 * (square @ square):
            shares[term] = min(float((square @ e) ** 2 / outside), 1 - 1e-12)
    df, positive = model.fit.df_res - 1, bool(diagnostics.observed.min() > 0)
    for term in sorted(shares, key=lambda term: -round(shares[term], 9)):
        f = shares[term] / (1 - shares[term]) * df
        p_value = len(shares) * exp(log_tail(f * effective_share, 1, df))
        if p_value >= LEVEL or shares[term] < NOTABLE_SHARE:
            break
        square, along = square_of(term)
        square -= rows[:, equation.columns] @ (equation.inverse @ along) + unit * (unit @ square)
        left = _least_share_without_a_row(square, e, diagnostics.leverage)
        if log_tail(left / (1 - left) * (df - 1), 1, df - 1) < log(WITHOUT_ONE_ROW):
            name = None if term is None else source.names[term]
            return [Curvature(name, f, df, p_value, shares[term], positive)]
    return []


def _least_share_without_a_row(column: Array, e: Array, h: Array) -> float:
    """The least share of SS_Res that a column removes, over the deletions of one row.

    `column` and `e` are residuals from the model, so deleting row i takes aᵢbᵢ/(1 − hᵢᵢ) from the
    product of any two. A curve that turns the other way counts as none.
    """
    free = np.where(h < 1 - LEVERAGE_TOLERANCE, 1 - h, np.inf)
    both, own, left = (a @ b - a * b / free for a, b in ((column, e), (column, column), (e, e)))
    shares = np.maximum(both * np.sign(column @ e), 0) ** 2 / np.maximum(own * left, 1e-300)
    return min(float(shares.min()), 1 - 1e-12)


def _unequal_variance(
    model: Model, diagnostics: Diagnostics, root: Array, effective_share: float
) -> list[UnequalVariance]:
    squares = (diagnostics.residual * root / model.sigma) ** 2
    fitted = diagnostics.fitted / model.sigma
    if min(squares.std(), fitted.std()) < 1e-9:
        return []
    r = float(np.corrcoef(squares, fitted)[0, 1])
    statistic = model.fit.n * r * r
    p_value = float(chdtrc(1, statistic * effective_share))
    if p_value >= LEVEL or r * r < NOTABLE_SHARE:
        return []
    return [UnequalVariance(statistic, p_value, r > 0, bool(diagnostics.observed.min() > 0))]


def _outlier(model: Model, diagnostics: Diagnostics) -> list[Outlier]:
    for position in largest(diagnostics.studentised, 1).tolist():
        t = float(diagnostics.studentised[position])
        p_value = model.fit.n * exp(log_tail(t * t, 1, model.fit.df_res - 1))
        if p_value < LEVEL:
            observed, fitted = diagnostics.observed[position], diagnostics.fitted[position]
            return [Outlier(position, t, p_value, float(observed), float(fitted))]
    return []
