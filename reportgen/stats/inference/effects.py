"""Estimates and intervals of effects that allow for unequal variance and dependent rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from reportgen.stats.basis import Array
from reportgen.stats.fit import Subset, Undefined, Value
from reportgen.stats.inference.robust import Evidence, RobustFit
from reportgen.stats.model import Model


@dataclass(frozen=True)
class Estimate:
    value: float
    lower: Value
    upper: Value
    """Undefined where one row or one group alone gives the value."""


class Effects:
    """The chosen model, fitted again to each form of the data that can be tested."""

    def __init__(self, model: Model, evidence: Sequence[Evidence]) -> None:
        self.model = model
        self.fits = [RobustFit(each, model.fit.subset) for each in evidence]

    def of(self, contrast: Array) -> Estimate | Undefined:
        """The change in the response when the design's columns change by `contrast`."""
        source, subset = self.model.equation.regression.source, self.model.fit.subset
        columns = source.columns(subset)
        moved: Subset = tuple(set(source.owners(subset)[contrast[columns] != 0].tolist()))
        able = [fit for fit in self.fits if set(moved) <= set(fit.evidence.terms)]
        if not able:
            return Undefined("dependent" if self.fits else "too_few_groups")
        fit, wanted = able[0], (contrast / source.data.scale[:-1])[columns]
        q, triangle, kept = fit.evidence.source.basis(subset)
        along = np.asarray(np.linalg.solve(triangle.T, wanted[kept]), dtype=np.float64)
        estimable = along @ (q.T @ fit.evidence.source.r[:, columns])
        aliased = ~np.isin(columns, self.model.equation.columns)
        if np.abs(estimable - wanted)[~aliased].max(initial=0) > 1e-6 * np.abs(wanted).max():
            return Undefined("dependent")
        value = float(along @ fit.effects) * source.y_scale
        error, df = fit.error(along)
        if error == np.inf:
            return Estimate(value, Undefined("leverage_one"), Undefined("leverage_one"))
        margin = float(stdtrit(df, (1 + self.model.confidence) / 2)) * error * source.y_scale
        return Estimate(value, value - margin, value + margin)

    def coefficients(self) -> dict[str, Estimate | Undefined]:
        equation = self.model.equation
        names = equation.regression.column_names
        return {names[j]: self.of((np.arange(len(names)) == j) * 1.0) for j in equation.columns}
