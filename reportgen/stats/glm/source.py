"""Fits of any subset of the terms by maximum likelihood."""

import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.budget import NANOSECOND
from reportgen.stats.basis import Array, Indices
from reportgen.stats.fit import Fit, Subset, Value, minus, plus
from reportgen.stats.glm.columns import PADDING, ModelBatch, ModelColumns
from reportgen.stats.glm.families import Family
from reportgen.stats.glm.neighbours import Neighbours
from reportgen.stats.glm.newton import Flags, Iterate, WarmStart, maximise
from reportgen.stats.glm.samples import GlmSample
from reportgen.stats.glm.working import leave_one_out_deviance
from reportgen.stats.likelihood import MaximumLikelihood
from reportgen.stats.observations import Observations

FEW_COLUMNS = 30
"""Up to this many columns, Newton's method is the quickest way to a model's neighbours."""

HUGE_SLOPE, MODEST_SLOPE = 10.0, 3.0

LEAST_WEIGHT = 1e-8
EXACT_MULTIPLE = 100
"""A deviance of less than this many times its rounding error is zero."""


@dataclass(frozen=True, slots=True)
class GlmFit(Fit):
    """Where the data are separated, the likelihood is its supremum. p does not count θ."""

    log_likelihood: float
    theta: float
    """The negative binomial's θ. It is infinite in the other families."""
    converged: bool


class GlmSource(MaximumLikelihood):
    """Keeps every fit that it makes, and starts each from a neighbour's where it has one."""

    iterates = True
    very_many = 100

    def __init__(
        self,
        x: Array,
        family: Family,
        names: Sequence[str],
        widths: Sequence[int] | None = None,
        intercept: bool = True,
    ) -> None:
        self.x, self.family, self.intercept = x, family, intercept
        self.saturated_log_likelihood = family.saturated
        self.extra_parameters = family.extra_parameters
        self.geometry = Observations.of(x, family.y, names, widths, None, intercept)
        """Unweighted least squares on the same columns, which answers for ranks and positions."""
        self.n, self.names, self.widths = len(x), self.geometry.names, self.geometry.widths
        self.design = ModelColumns(self.geometry)
        self.cold = WarmStart(np.zeros(len(self.design.values)), 0.0)
        self.cold.coefficients[0] = intercept * family.first_guess()
        self.guess = self.cold
        """The full model starts from here."""
        self._known: dict[Subset, tuple[GlmFit, WarmStart]] = {}
        self._neighbours: Neighbours | None = None

    @property
    def strata(self) -> Array | None:
        return self.family.strata

    @property
    def slope_units(self) -> Array:
        """Multiplying a sample's standardised slopes by these puts them in the data's units."""
        return np.asarray(1 / self.design.scale)

    def sample(self, positions: Indices) -> GlmSample:
        return GlmSample(self, self.take(positions))

    def fit_work(self, subset: Subset) -> float:
        """The search asks only for fits that it has already made, and those are kept."""
        return 0.0

    def newton_work(self, width: int, evaluations: Array) -> float:
        """Estimate the work of a batch of fits, each of which took so many evaluations."""
        each = self.n * (self.family.row_work + width * (0.6 + width / 40))
        each += width * width * (9 + width / 20) + 2000
        calls = (1 + evaluations.max(initial=0)) * (1 if self.family.concave else 3)
        return float(each * evaluations.sum() + 70_000 * calls) * NANOSECOND

    def take(self, rows: Indices) -> "GlmSource":
        """A source for some of the rows."""
        family = self.family.take(rows)
        part = GlmSource(self.x[rows], family, self.names, self.widths, self.intercept)
        coefficients, dispersion = self.solution(self.full.subset)
        part.guess = WarmStart(
            part.design.standardised(self.design.in_units(coefficients)), dispersion
        )
        return part

    def fit(self, subset: Subset) -> GlmFit:
        return self.fits([subset], self.guess if len(subset) == len(self.names) else self.cold)[0]

    def additions(self, subset: Subset, terms: Sequence[int]) -> list[Fit]:
        return self._moves(subset, {term: plus(subset, term) for term in terms})

    def removals(self, subset: Subset, terms: Sequence[int]) -> list[Fit]:
        return self._moves(subset, {term: minus(subset, term) for term in terms})

    def shortlist(self, subset: Subset, terms: Sequence[int], count: int) -> list[int]:
        """Fit the likeliest terms of one column, and leave out those that a bound puts behind."""
        single = np.array([term for term in terms if self.widths[term] == 1])
        if len(single) <= count or not (self.family.concave and (near := self._near(subset))):
            return list(terms)
        estimates, floors = near.changes(single.tolist())
        likeliest = np.argsort(estimates, kind="stable")[:count]
        if np.isnan(estimates[likeliest]).any():
            return list(terms)
        move = self.removals if terms[0] in subset else self.additions
        deviance = self.fit(subset).deviance
        bar = max(fit.deviance for fit in move(subset, single[likeliest].tolist())) - deviance
        losers = single[floors > bar + 1e-6 * abs(bar) + 1e-9 * deviance + self.exact_below]
        return list(minus(tuple(terms), *losers.tolist()))

    def _moves(self, subset: Subset, moves: dict[int, Subset]) -> list[Fit]:
        new = [t for t, after in moves.items() if self.widths[t] == 1 and after not in self._known]
        if new and self.geometry.width(subset) > FEW_COLUMNS and (near := self._near(subset)):
            for term, found in zip(new, near.fits(new), strict=True):
                if found:
                    self._keep(moves[term], self.geometry.width(moves[term]), *found, True)
        return [*self.fits(list(moves.values()), self.solution(subset))]

    def _near(self, subset: Subset) -> Neighbours | None:
        if not self._neighbours or self._neighbours.subset != subset:
            self._neighbours = Neighbours(weakref.proxy(self), subset)
        return self._neighbours if self._neighbours.usable else None

    def r2(self, fit: Fit, deviance: float | None = None) -> float:
        """Give the share of the deviance explained, with both deviances at this model's θ."""
        if (theta := self.fit(fit.subset).theta) == np.inf and self.fit(()).theta == np.inf:
            return super().r2(fit, deviance)
        eta = np.array([self.linear_predictor(fit.subset), self.linear_predictor(())])
        left, total = self.family.unit_deviances(eta, theta) @ self.family.weights
        return float(1 - (left if deviance is None else left + deviance - fit.deviance) / total)

    def press(self, subset: Subset) -> Value:
        return leave_one_out_deviance(self, subset)

    def solution(self, subset: Subset) -> WarmStart:
        self.fit(subset)
        return self._known[subset][1]

    def linear_predictor(self, subset: Subset) -> Array:
        """Each row's η, with its offset."""
        return self.solution(subset).coefficients @ self.design.values + self.family.offset

    def coefficients(self, subset: Subset) -> Array:
        """The constant and every column's slope in the data's units, zero for those not used.

        They predict well even for separated data, but only `estimate` gives figures to print.
        """
        return self.design.in_units(self.solution(subset).coefficients)

    def working_problem(self, subset: Subset) -> Observations:
        """The least squares whose SS_Res moves as the deviance does, near this subset's fit."""
        eta, dispersion = self.linear_predictor(subset), self.solution(subset).dispersion
        at = self.family.expand(eta[None], np.array([dispersion]))
        weights = at.curvature[0] + LEAST_WEIGHT * self.family.weights
        response = eta - self.family.offset + at.score[0] / weights
        return Observations.of(self.x, response, self.names, self.widths, weights, self.intercept)

    def fits(self, subsets: Sequence[Subset], start: WarmStart) -> list[GlmFit]:
        """Fit several subsets at once."""
        if new := [subset for subset in subsets if subset not in self._known]:
            columns = [self.design.independent(subset) for subset in new]
            positions = np.full((len(new), max(map(len, columns))), PADDING)
            for row, kept in zip(positions, columns, strict=True):
                row[: len(kept)] = kept
            step = self.design.batch_size(positions.shape[1])
            for first in range(0, len(new), step):
                part = positions[first : first + step]
                batch, dispersion = self.design.batch(part), np.full(len(part), start.dispersion)
                found = self.maximise(batch, start.coefficients[part], dispersion)
                self.keep(dict(enumerate(new[first : first + step])), part, batch, found)
        return [self._known[subset][0] for subset in subsets]

    def maximise(
        self,
        batch: ModelBatch,
        start: Array,
        dispersion: Array,
        suffices: Callable[[Iterate], Flags] | None = None,
    ) -> Iterate:
        """Run Newton's method from `start`, and where that fails, from no terms at all."""
        start = self._drawn_in(batch.x, batch.inward(start), dispersion)
        found = maximise(self.family, batch.x, start, dispersion, suffices)
        if len(failed := (~found.settled).nonzero()[0]):
            cold = np.zeros((len(failed), start.shape[1]))
            cold[:, 0] = self.cold.coefficients[0]
            again = maximise(self.family, batch.x[failed], cold, np.zeros(len(failed)))
            again.evaluations[:] += found.evaluations[failed]
            found.put(failed, again, again.converged | (again.deviance < found.deviance[failed]))
        width = start.shape[1]
        if self.design.collinear:
            size = (len(self.geometry.r) + width) * width
            self.spend(len(start) * (60_000 + size * (20 + width / 3)) * NANOSECOND)
        self.spend(self.newton_work(width, found.evaluations))
        return found

    def _drawn_in(self, x: Array, start: Array, dispersion: Array) -> Array:
        """Shrink each start that separation has made huge, if it no longer fits the rows well.

        So far out the likelihood is all but straight, and Newton's steps lead nowhere.
        """
        largest = np.abs(start[:, 1:]).max(axis=1, initial=0)
        if len(far := np.flatnonzero(largest > HUGE_SLOPE)):
            eta = (start[far, None] @ x[far])[:, 0] + self.family.offset
            far = far[self.family.expand(eta, dispersion[far]).deviance > self.null.deviance]
            start[far] *= MODEST_SLOPE / largest[far, None]
        return start

    def keep(
        self, subsets: dict[int, Subset], positions: Indices, batch: ModelBatch, found: Iterate
    ) -> None:
        """Record the fits of these models of a batch."""
        converged = found.converged
        # The last step costs nothing and doubles the digits, unless the likelihood is flat.
        last = converged & ~found.flat
        coefficients = batch.outward(found.coefficients + last[:, None] * found.step)
        for model, subset in subsets.items():
            solution = WarmStart(np.zeros(len(self.design.values)), float(found.dispersion[model]))
            solution.coefficients[positions[model]] = coefficients[model]
            deviance = float(found.deviance[model] - converged[model] * found.gain[model])
            rank = int(np.count_nonzero(positions[model] > 0))
            self._keep(subset, rank, deviance, solution, bool(converged[model]))

    def _keep(
        self, subset: Subset, rank: int, deviance: float, solution: WarmStart, converged: bool
    ) -> None:
        fit = self.as_fit(subset, rank, deviance, self.family.theta(solution.dispersion), converged)
        self._known.setdefault(subset, (fit, solution))

    def as_fit(
        self,
        subset: Subset,
        rank: int,
        deviance: float,
        theta: float = np.inf,
        converged: bool = True,
    ) -> GlmFit:
        """The fit with this rank, without the intercept, and this deviance."""
        deviance = deviance if deviance > self.exact_below else 0.0
        log_likelihood, p = self.family.saturated - deviance / 2, rank + self.intercept
        return GlmFit(
            subset, self.named(subset), self.n, p, deviance, log_likelihood, theta, converged
        )

    @cached_property
    def exact_below(self) -> float:
        return EXACT_MULTIPLE * self.family.rounding
