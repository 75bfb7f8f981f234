"""The effects of a logistic or count model as probabilities and counts.

An odds ratio is the same for every row, but a change in probability is not. So each figure is the
average over the rows of what the model predicts when the variable alone is set to some value.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot, sqrt

import numpy as np
from numpy.typing import NDArray

from reportgen.meaning.records import Comparison, MeanChange, PartialEffect, VariableEffect
from reportgen.meaning.shapes import GRID, Describer, Move
from reportgen.meaning.variables import ModelVariable
from reportgen.stats.basis import Array, Indices
from reportgen.stats.fit import Undefined, Value
from reportgen.stats.glm.model import GlmModel, sizes_of
from reportgen.stats.inference.effects import Effects, Estimate

FAR_BEYOND = 100
"""A mean that is this many times the greatest in the data is not told."""
MOST_ROWS = 2000
MOST_CELLS = 1 << 21
MOST_BINS, ROWS_IN_A_BIN = 10, 15


@dataclass(frozen=True)
class GlmDescriber(Describer):
    model: GlmModel
    effective_rows: float

    def describe(self, variable: ModelVariable, share: float) -> VariableEffect:
        """Moving one of two variables that always move together can give an absurd count."""
        with np.errstate(over="ignore", invalid="ignore"):
            found = super().describe(variable, share)
        means = found.span and found.span.mean
        most = FAR_BEYOND * float((self.model.family.y / sizes_of(self.model.family)).max())
        if means and not (means.before <= most and means.after <= most):
            return VariableEffect(found.name, found.terms, found.verdict, found.share)
        return found

    def _compare(
        self,
        variable: ModelVariable,
        moves: Sequence[Move],
        partner: tuple[ModelVariable, Array] | None = None,
    ) -> list[Comparison]:
        found = super()._compare(variable, moves, partner)
        if partner:
            return found
        ends = [(m.start, m.end if m.told_end is None else m.told_end) for m in moves]
        return [
            replace(each, mean=self._mean_change(variable, pair, each.change.lower))
            for each, pair in zip(found, ends, strict=True)
        ]

    def _mean_change(
        self, variable: ModelVariable, ends: tuple[float, float], relative_end: Value
    ) -> MeanChange:
        """The interval is by the delta method. The columns are centred, so that the error of the
        intercept is independent of that of the slopes."""
        model, equation = self.model, self.model.equation
        working, (rows, shares) = equation.regression, self._rows
        x = np.array([variable.rows_at(value, rows) for value in ends])
        eta = equation.constant + x[..., equation.columns] @ equation.slopes
        if self.claims.refitted:
            eta += self._refitting(variable, variable.columns_at(np.array(ends)))[0, :, None]
        means = self.scale.original(eta)
        pulls = shares * (means * (1 - means) if self.scale.kind == "odds" else means)
        before, after = (means @ shares).tolist()
        sums = np.einsum("er,erc->ec", pulls, x - working.source.data.centre[:-1])
        # The gradient moves every column a little, so it has an interval where the contrast has.
        estimate = Effects.of_each(self.effects, (sums[1] - sums[0])[None])[0]
        if isinstance(estimate, Undefined):
            return MeanChange(before, after, Estimate(after - before, estimate, estimate))
        for lost in (end for end in (relative_end, estimate.lower) if isinstance(end, Undefined)):
            return MeanChange(before, after, Estimate(after - before, lost, lost))
        assert working.weights is not None
        inflation = model.excess_variance * model.fit.n / self.effective_rows
        constant = model.intercept * model.t_critical * sqrt(inflation / working.weights.sum())
        own, most = estimate.value - estimate.figures[1], self._greatest_mean
        margin = hypot(own, constant * float((pulls[1] - pulls[0]).sum()))
        interval = max(after - before - margin, -most), min(after - before + margin, most)
        return MeanChange(before, after, Estimate(after - before, *interval))

    def _refitting(self, variable: ModelVariable, columns: Array) -> Array:
        """How far the robust estimate and its two ends lie from the equation, at each value."""
        equation, contrasts = self.model.equation, columns - variable.mean_columns()
        figures = np.array([each.figures for each in self._estimates(contrasts)]).T
        return np.asarray(figures - contrasts[:, equation.columns] @ equation.slopes)

    @property
    def _greatest_mean(self) -> float:
        return 1.0 if self.scale.kind == "odds" else np.inf

    def _partial_effect(
        self, variable: ModelVariable, grid: Array, columns: Array
    ) -> PartialEffect:
        """A straight line on the model's scale is a curve here. Its points are bins of rows."""
        if not variable.factor and len(grid) == 3:
            grid = np.linspace(grid[0], grid[-1], GRID)
            columns = variable.columns_at(grid)
        equation, (rows, shares) = self.model.equation, self._rows
        eta = variable.predictions_at(grid, rows, equation)
        shifts = self._refitting(variable, columns)[..., None]
        values, lower, upper = self.scale.original(eta + shifts) @ shares
        # A level's rows average out at just what the model gives them, which would show nothing.
        bins = (
            (grid[:0], grid[:0])
            if variable.factor or len(grid) == 2
            else self._bins(variable, grid, values)
        )
        return PartialEffect(grid, values, lower, upper, *bins)

    def _bins(self, variable: ModelVariable, grid: Array, curve: Array) -> tuple[Array, Array]:
        """Each bin lies as far from the curve as its rows' outcomes lie from their predictions."""
        family, known = self.model.family, ~np.isnan(variable.values)
        values, totals = variable.values[known], (family.weights * sizes_of(family))[known]
        surplus = family.y - family.trials * family.mean(self.model.finite.at.eta)
        count = int(np.clip(family.trials.sum() // ROWS_IN_A_BIN, 3, MOST_BINS))
        codes: NDArray[np.number] = values
        if len(np.unique(values)) > count:
            codes = np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)
        bins = np.unique(codes, return_inverse=True)[1]
        weights = np.bincount(bins, totals)
        own = totals * np.interp(values, grid, curve) + (family.weights * surplus)[known]
        heights = np.clip(np.bincount(bins, own) / weights, 0, self._greatest_mean)
        return np.bincount(bins, totals * values) / weights, heights

    @cached_property
    def _rows(self) -> tuple[Indices, Array]:
        """Averages are over these rows, evenly spaced by their predictions, with these weights."""
        family, (n, width) = self.model.family, self.model.source.x.shape
        count = min(n, MOST_ROWS, MOST_CELLS // width)
        order = np.argsort(self.model.finite.at.eta, kind="stable")
        rows = order[((np.arange(count) + 0.5) * n / count).astype(np.intp)]
        totals = (family.weights * sizes_of(family))[rows]
        return rows, totals / totals.sum()
