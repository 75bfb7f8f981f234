"""Describing each variable once, as a whole, whatever powers and interactions it is in.

Every figure is a contrast of the model's columns, averaged over the other variables as they occur.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import isfinite, log
from typing import Literal

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.meaning.records import (
    AdjustedMean,
    Comparison,
    Interaction,
    PartialEffect,
    Shape,
    VariableEffect,
)
from reportgen.meaning.scales import Scale
from reportgen.meaning.steps import UsualRange
from reportgen.meaning.variables import ModelVariable
from reportgen.stats.basis import Array
from reportgen.stats.fit import Undefined
from reportgen.stats.inference.claims import Claims
from reportgen.stats.inference.effects import Effects, Estimate

GRID = 41
LISTED_LEVELS = 3
"""Of more levels than this besides the baseline, only the lowest and the highest are told."""
FEWEST_ROWS = 5
"""A level with fewer rows is not held up as an extreme, if there are others."""
READABLE = 30
"""A step multiplies the odds, a count or a logged response by about this much at most."""
FAR_OFF, LARGE_SHARE = 1.2, 0.5
"""Two figures for one effect are far apart if one is so many times the other. That is told if the
interval rules out both zero and the equation's figure, or if the variable has a large share."""
VERDICTS = ("confirmed", "interchangeable", "doubtful")


@dataclass(frozen=True)
class Move:
    """A comparison that is yet to be estimated. A step along a line is a part of a longer move."""

    start: float
    end: float
    part: float = 1.0
    told_end: float | None = None


@dataclass(frozen=True)
class Describer:
    effects: Effects
    claims: Claims
    scale: Scale
    variables: Sequence[ModelVariable]

    def describe(self, variable: ModelVariable, share: float) -> VariableEffect:
        terms = self.effects.model.equation.regression.source.named(variable.terms)
        verdict = min(map(self.claims.verdict, terms), key=VERDICTS.index)
        bare = VariableEffect(variable.name, terms, verdict, share)
        try:
            return self._factor(variable, bare) if variable.factor else self._number(variable, bare)
        except ReportgenError:  # An expression such as log(a − b) has no value for some pairs.
            return bare

    def _factor(self, variable: ModelVariable, bare: VariableEffect) -> VariableEffect:
        grid = np.arange(len(variable.levels), dtype=np.float64)
        columns = variable.columns_at(grid)
        rows = np.bincount(variable.values.astype(np.intp), minlength=len(grid))
        changes = [self.scale.told(each) for each in self._estimates(columns[1:] - columns[0])]
        partial = self._partial_effect(variable, grid, columns)
        means = map(AdjustedMean, variable.levels, rows.tolist(), partial.values, [None, *changes])
        listed = list(range(1, len(grid)))
        if len(common := [j for j in listed if rows[j] >= FEWEST_ROWS]) < 2:
            common = listed
        if len(listed) > LISTED_LEVELS:
            ranked = sorted(common, key=lambda j: changes[j - 1].value)
            listed = [ranked[0], ranked[-1]]
        furthest = Move(0, max(common, key=lambda j: abs(changes[j - 1].value)))
        described = replace(bare, shape="levels", means=tuple(means), partial_effect=partial)
        return self._told(described, variable, [Move(0, j) for j in listed], furthest, furthest)

    def _number(self, variable: ModelVariable, bare: VariableEffect) -> VariableEffect:
        usual = UsualRange.of(variable.values)
        if usual.least == usual.most:
            return bare
        span = Move(usual.low, usual.high)
        shape: Shape = "two_values"
        grid, moves = np.array([usual.least, usual.most]), [span]
        if not usual.two_values:
            shape, moves, span = self._shape(variable, usual)
            spaced = np.geomspace if shape == "logarithm" and usual.least > 0 else np.linspace
            grid = spaced(usual.least, usual.most, 3 if shape == "line" else GRID)
            if shape == "line":  # The band of a line is narrowest, and bends, at the mean.
                grid[1] = np.clip(np.nanmean(variable.values), usual.least, usual.most)
        partial = self._partial_effect(variable, grid, variable.columns_at(grid))
        described = replace(bare, shape=shape, partial_effect=partial, gaps=self._gaps(variable))
        own = [variable.design.terms[term] for term in variable.terms]
        own = [term for term in own if term.variables == (variable.name,)]
        if bends := [t.name for t in own if len(own) > 1 and not t.factors[0].is_column]:
            sure = not set(bends).isdisjoint(self.claims.confirmed)
            described = replace(described, curve_established=sure)
        main = moves[0] if len(moves) == 1 else span
        return self._told(described, variable, moves, span, main)

    def _shape(self, variable: ModelVariable, usual: UsualRange) -> tuple[Shape, list[Move], Move]:
        """The shape, the moves that tell it, and the greatest move within the usual range."""
        low, high = usual.low, usual.high
        across, everywhere = Move(low, high), np.linspace(usual.least, usual.most, GRID)
        columns = variable.columns_at(everywhere)
        if _is_straight(everywhere, columns):
            step = self._step(usual, (columns[-1] - columns[0]) / (usual.most - usual.least))
            return "line", [Move(low, high, step / (high - low), low + step)], across
        if usual.least > 0 and _is_straight(np.log(everywhere), columns):
            part = log(usual.ratio) / log(high / low)
            return "logarithm", [Move(low, high, part, low * usual.ratio)], across
        grid = np.linspace(low, high, 5 * GRID)
        columns = variable.columns_at(grid)
        curve = np.array([each.value for each in self._estimates(columns - columns[0], False)])
        rising = np.sign(np.diff(curve))
        turns = np.flatnonzero(rising[1:] * rising[:-1] < 0) + 1
        ends = sorted(usual.rounded(float(grid[j])) for j in (curve.argmin(), curve.argmax()))
        span = Move(*ends) if ends[0] < ends[1] else across
        middle = usual.rounded(float(grid[turns[0]]) if len(turns) else (low + high) / 2)
        if not low < middle < high:
            middle = usual.rounded((low + high) / 2)
        if len(turns) > 1 or not rising.all() or not low < middle < high:
            return "irregular", [span], span
        return "curve", [Move(*ends) for ends in pairwise((low, middle, high))], span

    def _step(self, usual: UsualRange, per_unit: Array) -> float:
        """A ratio of thousands cannot be read, so such a step is cut to a tenth, and so on."""
        step, slope = usual.step, abs(self._estimates(per_unit[None], False)[0].value)
        while self.scale.kind in ("ratio", "odds") and self.scale.change(slope * step) > READABLE:
            if usual.whole and step == 1:
                break
            step = max(float(f"{step / 10:.0e}"), 1.0 * usual.whole)
        return step

    def _told(
        self,
        described: VariableEffect,
        variable: ModelVariable,
        moves: list[Move],
        span: Move,
        main: Move,
    ) -> VariableEffect:
        *comparisons, greatest = self._compare(variable, [*moves, span])
        if not all(isfinite(each.change.value) for each in (*comparisons, greatest)):
            return replace(described, shape="unknown")
        return replace(
            described,
            comparisons=tuple(comparisons),
            span=greatest,
            in_equation=self._in_equation(variable, span, described.share),
            interaction=self._interaction(variable, main),
        )

    def _in_equation(
        self, variable: ModelVariable, move: Move, share: float
    ) -> Literal["reversed", "smaller", "larger"] | None:
        if not self.claims.refitted:
            return None
        before, after = variable.columns_at(np.array([move.start, move.end], dtype=np.float64))
        equation, (told,) = self.effects.model.equation, self._estimates((after - before)[None])
        own = float((after - before)[equation.columns] @ equation.slopes)
        value, lower, upper = told.figures
        contradicts = lower * upper > 0 and not lower <= own <= upper
        if not value or not (contradicts or share >= LARGE_SHARE):
            return None
        if (ratio := own / value) < 0:
            return "reversed"
        return "smaller" if ratio < 1 / FAR_OFF else "larger" if ratio > FAR_OFF else None

    def _compare(
        self,
        variable: ModelVariable,
        moves: Sequence[Move],
        partner: tuple[ModelVariable, Array] | None = None,
    ) -> list[Comparison]:
        ends = np.array([(move.start, move.end) for move in moves], dtype=np.float64)
        before, after = (variable.columns_at(values, partner) for values in ends.T)
        contrasts = (after - before) * np.array([[move.part] for move in moves])
        return [
            Comparison(
                variable.spoken(move.start),
                variable.spoken(move.end if move.told_end is None else move.told_end),
                self.scale.told(estimate),
            )
            for move, estimate in zip(moves, self._estimates(contrasts), strict=True)
        ]

    def _interaction(self, variable: ModelVariable, move: Move) -> Interaction | None:
        names = self.effects.model.equation.regression.source.names

        def established(other: ModelVariable) -> bool:
            shared = set(other.terms) & set(variable.terms)
            return any(names[term] in self.claims.confirmed for term in shared)

        others = (v for v in self.variables if v is not variable)
        partners = [v for v in others if not set(v.terms).isdisjoint(variable.terms)]
        if not partners:
            return None
        sure = [other for other in partners if established(other)]
        first = (partners := sure or partners)[0]
        if first.factor:
            rows = np.bincount(first.values.astype(np.intp))
            enough = min(FEWEST_ROWS, int(np.sort(rows)[-2]))
            values = np.flatnonzero(rows >= enough).astype(np.float64)
        else:
            usual = UsualRange.of(first.values)
            values = np.array([usual.low, usual.high])
        found = self._compare(variable, [move] * len(values), (first, values))
        ranked = np.argsort([comparison.change.value for comparison in found], kind="stable")
        extremes = tuple((first.spoken(values[j]), found[j]) for j in sorted(ranked[[0, -1]]))
        if not all(isfinite(comparison.change.value) for _, comparison in extremes):
            extremes = ()
        return Interaction(tuple(other.name for other in partners), bool(sure), extremes)

    def _gaps(self, variable: ModelVariable) -> Comparison | None:
        if not np.isnan(variable.values).any():
            return None
        mean = float(np.nanmean(variable.values))
        return self._compare(variable, [Move(mean, np.nan)])[0]

    def _partial_effect(
        self, variable: ModelVariable, grid: Array, columns: Array
    ) -> PartialEffect:
        """The band is that of the difference from the mean prediction."""
        equation = self.effects.model.equation
        contrasts = columns - variable.mean_columns()
        mean, residuals = self._mean_and_residuals
        estimates = self._estimates(contrasts)
        values, lower, upper = mean + np.array([each.figures for each in estimates]).T
        own = np.interp(variable.values, grid, contrasts[:, equation.columns] @ equation.slopes)
        return PartialEffect(
            grid,
            self.scale.original(values),
            *self.scale.interval(lower, upper),
            variable.values,
            self.scale.original(mean + own + residuals),
        )

    @cached_property
    def _mean_and_residuals(self) -> tuple[float, Array]:
        equation = self.effects.model.equation
        regression = equation.regression
        fitted = equation.predict(regression.x)
        return float(np.average(fitted, weights=regression.weights)), regression.y - fitted

    def _estimates(self, contrasts: Array, intervals: bool = True) -> list[Estimate]:
        """Where nothing can be tested, the equation's own figure stands, with no interval."""
        equation = self.effects.model.equation
        plain = (contrasts[:, equation.columns] @ equation.slopes).tolist()
        if not intervals and not self.claims.refitted:
            return [Estimate(value, value, value) for value in plain]
        return [
            Estimate(value, found, found) if isinstance(found, Undefined) else found
            for value, found in zip(plain, self.effects.of_each(contrasts), strict=True)
        ]


def _is_straight(grid: Array, columns: Array) -> bool:
    """Whether every column is a straight line in the grid."""
    changes = columns - columns[0]
    along = (grid - grid[0]) / (grid[-1] - grid[0])
    off = np.abs(changes - np.outer(along, changes[-1])).max(axis=0)
    return bool((off <= 1e-7 * np.abs(changes).max(axis=0) + 1e-13 * np.abs(columns[0])).all())
