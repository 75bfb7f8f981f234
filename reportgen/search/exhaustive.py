"""With few terms, the search fits every subset and reads its answers off the enumeration."""

from collections.abc import Sequence
from math import inf

import numpy as np

from reportgen.budget import NANOSECOND
from reportgen.search.budget import Meter, rows_work
from reportgen.search.enumeration import Enumeration
from reportgen.search.goals import ScoredSubset, SizeGoal
from reportgen.search.rows import PressRows, bulk_floor, press_rows
from reportgen.search.winners import CriterionGoal, PressGoal
from reportgen.stats.basis import Array, Indices
from reportgen.stats.fit import Fit
from reportgen.stats.observations import LEVERAGE_TOLERANCE, Observations
from reportgen.stats.space import Space

MOST_TERMS = 12
"""Up to this many terms are enumerated, not counting the forced ones."""

FIXED_WORK = 0.3
CARRYING_WORK = 2000.0
"""PRESS spends at most this much work on the rows that it treats one by one."""


class Exhaustive:
    def __init__(self, obs: Observations, space: Space) -> None:
        self.obs, self.fits = obs, Enumeration(obs, space)
        shares = [step.shares for step in self.fits.steps]
        self.row_work = (100 + sum(s.size / 8 + 9 * s[..., 0].size for s in shares)) * NANOSECOND
        """It takes this much work to carry one row through every subset."""

    def by_size(self, goal: SizeGoal, known: Sequence[Fit], meter: Meter) -> None:
        goal.update(self._found(self.fits.best(self.fits.size, goal.keep), self.fits.ss), meter)
        goal.floors[:] = inf

    def by_criterion(self, goal: CriterionGoal, known: Sequence[Fit], meter: Meter) -> None:
        meter.spend(FIXED_WORK + len(self.obs.r) * self.row_work)
        models = self.fits.best(self.fits.rank, 1 + goal.rivals)
        goal.update(self._found(models, self.fits.ss), meter)
        goal.floors[:] = inf

    def by_press(self, goal: PressGoal, known: Sequence[Fit], meter: Meter) -> None:
        rows = press_rows(self.obs, max(64, int(CARRYING_WORK / self.row_work)))
        meter.spend(FIXED_WORK + rows_work(self.obs, rows) + len(rows.exact) * self.row_work)
        floors = self._press_floors(rows)
        models = self.fits.allowed[floors[self.fits.allowed] < inf]
        goal.floors[:] = inf
        with goal.seeking_rivals():
            for model in self.fits.break_ties(models, floors[models], self.fits.rank)[:, None]:
                (found,) = self._found(model, floors)
                cutoff = goal.cutoffs()[found.rank]
                if found.value > cutoff or cutoff == 0:
                    break
                if meter.left <= 0 and cutoff < inf:
                    goal.floors[:] = found.value
                    break
                goal.examine(found.subset, meter)

    def _press_floors(self, rows: PressRows) -> Array:
        """Bound each subset's PRESS from below. If every row is exact, the bound is PRESS."""
        ss = self.fits.ss
        floors, moment = ss.copy(), np.full(len(ss), rows.bulk_moment)
        for chunk, e, h in self.fits.residuals_and_leverages(rows.exact):
            rest = np.maximum(1 - rows.leverage[chunk] - h, LEVERAGE_TOLERANCE)
            deleted = e / rest
            floors += np.einsum("sr,sr->s", deleted - e, deleted + e)
            floors[rest.min(axis=1) == LEVERAGE_TOLERANCE] = inf
        for _, _, h in self.fits.residuals_and_leverages(rows.summary):
            moment += h.sum(axis=1)
        floors += bulk_floor(moment, rows.bulk_leverage, ss - ss[-1])
        return np.where((ss == 0) & (floors < inf), 0, floors)

    def _found(self, models: Indices, values: Array) -> list[ScoredSubset]:
        subsets = map(self.fits.subset, models.tolist())
        return list(
            map(ScoredSubset, values[models].tolist(), self.fits.rank[models].tolist(), subsets)
        )
