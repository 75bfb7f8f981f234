"""Estimates and intervals of effects that allow for unequal variance and dependent rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.stats.basis import Array
from reportgen.stats.fit import Undefined, Value
from reportgen.stats.inference.robust import Evidence, RobustFit
from reportgen.stats.model import Model


@dataclass(frozen=True)
class Estimate:
    value: float
    lower: Value
    upper: Value
    """The ends are undefined where one row or one group alone gives the value."""

    def times(self, unit: float = 1) -> tuple[Value, ...]:
        """Give the value and the ends, each multiplied by a positive `unit`."""
        parts = (self.value, self.lower, self.upper)
        return tuple(part if isinstance(part, Undefined) else unit * part for part in parts)

    @property
    def figures(self) -> list[float]:
        """List the value and the ends, with NaN for an end that does not exist."""
        return [np.nan if isinstance(v, Undefined) else v for v in self.times()]


class Effects:
    """The chosen model, fitted again to each form of the data that can be tested."""

    def __init__(self, model: Model, evidence: Sequence[Evidence]) -> None:
        self.model = model
        self.fits = [RobustFit(each, model.fit.subset) for each in evidence]

    def of(self, contrast: Array) -> Estimate | Undefined:
        """The change in the response when the design's columns change by `contrast`."""
        return self.of_each(contrast[None])[0]

    def of_each(self, contrasts: Array) -> list[Estimate | Undefined]:
        """Estimate each row of a matrix, by the first fit that can test all that it moves."""
        source, subset = self.model.equation.regression.source, self.model.fit.subset
        columns, owners = source.columns(subset), source.owners(subset)
        wanted = contrasts[:, columns] / source.data.scale[columns]
        untestable = Undefined("dependent" if self.fits else "too_few_groups")
        found: list[Estimate | Undefined] = [untestable] * len(wanted)
        for fit in reversed(self.fits):
            able = np.flatnonzero(~wanted[:, ~np.isin(owners, fit.evidence.terms)].any(axis=1))
            for row, estimate in zip(able, self._estimates(fit, wanted[able].T), strict=True):
                found[row] = estimate
        return found

    def coefficients(self) -> dict[str, Estimate | Undefined]:
        equation = self.model.equation
        names = equation.regression.column_names
        contrasts = (np.arange(len(names)) == equation.columns[:, None]) * 1.0
        return dict(zip((names[j] for j in equation.columns), self.of_each(contrasts), strict=True))

    def _estimates(self, fit: RobustFit, wanted: Array) -> Iterator[Estimate | Undefined]:
        """`wanted` has a column for each contrast, on the scale of the standardised data."""
        source, subset = self.model.equation.regression.source, self.model.fit.subset
        columns = source.columns(subset)
        q, triangle, kept = fit.evidence.source.basis(subset)
        along = np.asarray(np.linalg.solve(triangle.T, wanted[kept]), dtype=np.float64)
        # The equation's own aliased columns have no slope, but any other must still be estimable.
        lost = np.isin(columns, self.model.equation.columns)
        lost[kept] = False
        missed = (q.T @ fit.evidence.source.r[:, columns[lost]]).T @ along - wanted[lost]
        bar = 1e-6 * np.abs(wanted).max(axis=0, initial=0)
        estimable = np.abs(missed).max(axis=0, initial=0) <= bar
        values = fit.effects @ along * source.y_scale
        margins = fit.margins(along, self.model.confidence) * source.y_scale
        for value, margin, known in zip(values.tolist(), margins.tolist(), estimable, strict=True):
            if not known:
                yield Undefined("dependent")
            elif margin == np.inf:
                yield Estimate(value, Undefined("leverage_one"), Undefined("leverage_one"))
            else:
                yield Estimate(value, value - margin, value + margin)
