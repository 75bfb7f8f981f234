"""What overlapping terms do to the chosen model's coefficients."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from reportgen.stats.collinearity import Inflation, correlation, inflations
from reportgen.stats.fit import Subset, Undefined, plus
from reportgen.stats.ftest import FTest, f_test
from reportgen.stats.model import Model
from reportgen.stats.observations import Observations
from reportgen.stats.space import Space

HIGH_VIF = 10.0
NOTABLE_SHIFT = 0.1
"""A shift is reported if it exceeds this share of the coefficient, and its standard error."""


@dataclass(frozen=True)
class Shift:
    """The alias identity: without = beside + alias × omitted_slope."""

    kind: ClassVar[str] = "shift"
    kept: str
    omitted: str
    without: float
    beside: float
    alias: float
    omitted_slope: float
    test: FTest
    flips: bool


@dataclass(frozen=True)
class Collinearity:
    """Some terms have a high VIF, in the chosen model or else in the full one."""

    kind: ClassVar[str] = "collinearity"
    in_chosen: bool
    inflated: tuple[Inflation, ...]
    partner: str
    correlation: float
    """The most inflated term has this correlation with its partner, the term most like it."""
    widening: float
    """Its standard error is this many times what it would be among uncorrelated terms."""
    related: bool
    """Whether one of the two is a power or an interaction of the other."""


def shifts(model: Model, space: Space) -> list[Shift]:
    """Find the kept coefficient that one omitted column moves by the most standard errors."""
    equation, source, subset = model.equation, model.equation.regression.source, model.fit.subset
    if not len(equation.columns) or model.fit.df_res < 2 or model.fit.ss_res == 0:
        return []
    # A term's coefficient changes its meaning, not its bias, when its own interaction enters.
    terms = [t for t in space.addable(subset) if source.widths[t] == 1 and not space.parents[t]]
    larger = [fit for fit in source.additions(subset, terms) if fit.p > model.fit.p]
    q, scale = source.basis(subset).q, source.data.scale
    without = source.slopes(subset)[equation.columns]
    errors = model.sigma / source.y_scale * np.linalg.norm(equation.inverse, axis=1)
    e = source.r[:, -1] - q @ (q.T @ source.r[:, -1])
    best, found = 1.0, []
    for fit in larger:
        (term,) = set(fit.subset) - set(subset)
        column = source.starts[term]
        along = q.T @ source.r[:, column]
        rest = source.r[:, column] - q @ along
        aliases, slope = equation.inverse @ along, rest @ e / (rest @ rest)
        moves = np.abs(aliases * slope)
        sizes = np.where(moves > NOTABLE_SHIFT * np.abs(without), moves / errors, 0)
        if sizes[j := int(sizes.argmax())] > best:
            kept, beside = equation.columns[j], without[j] - aliases[j] * slope
            shift = Shift(
                kept=equation.regression.column_names[kept],
                omitted=equation.regression.column_names[column],
                without=float(equation.slopes[j]),
                beside=float(beside * source.y_scale / scale[kept]),
                alias=float(aliases[j] * scale[column] / scale[kept]),
                omitted_slope=float(slope * source.y_scale / scale[column]),
                test=f_test(model.fit, fit),
                flips=bool(beside * without[j] < 0),
            )
            best, found = sizes[j], [shift]
    return found


def collinearity(model: Model, space: Space) -> list[Collinearity]:
    source = model.equation.regression.source
    found = _collinearity(source, space, model.fit.subset, in_chosen=True)
    # With few rows to spare, chance alone inflates the full model's VIFs.
    if not found and source.n >= 2 * source.full.p:
        found = _collinearity(source, space, source.full.subset, in_chosen=False)
    return found


def _collinearity(
    source: Observations, space: Space, subset: Subset, in_chosen: bool
) -> list[Collinearity]:
    values = zip(subset, inflations(source, subset), strict=True)
    rated = [(i.per_df, term, i) for term, i in values if not isinstance(i.per_df, Undefined)]
    high = sorted((r for r in rated if r[0] > HIGH_VIF), key=lambda r: (-round(r[0], 6), r[1]))
    if not high:
        return []
    vif, worst, _ = high[0]
    others = {term: correlation(source, worst, (term,)) for term in subset if term != worst}
    partner = max(others, key=lambda term: abs(others[term]))
    family = plus(space.parents[worst], worst), plus(space.parents[partner], partner)
    return [
        Collinearity(
            in_chosen=in_chosen,
            inflated=tuple(inflation for _, _, inflation in high),
            partner=source.names[partner],
            correlation=others[partner],
            widening=vif**0.5,
            related=not set(family[0]).isdisjoint(family[1]),
        )
    ]
