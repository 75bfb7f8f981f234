"""The goal of finding one criterion's winner."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import exp, inf

import numpy as np

from reportgen.search.budget import Meter
from reportgen.search.goals import Goal, ScoredSubset, SizeGoal
from reportgen.search.results import Winner
from reportgen.stats.basis import Array
from reportgen.stats.fit import Fit, Subset, Undefined, Value
from reportgen.stats.observations import Observations
from reportgen.stats.sources import DataSource
from reportgen.stats.space import Space
from reportgen.stats.ties import TIE, by_criterion

PRESS_QUEUE = 16
"""The kernel may gather this many subsets of one rank before their PRESS is worked out."""

ROUNDING = 1e-14
PRECISION = 1e-8
"""A cutoff may be too high by this share of itself."""


class CriterionGoal(Goal):
    """Seeks the winner, and then rivals, by a criterion that worsens with the deviance and p."""

    def __init__(self, obs: DataSource, space: Space, key: str, rivals: int) -> None:
        ranks = range(min(obs.full.p, space.max_p) - obs.intercept + 1)
        super().__init__(obs, ranks, keep=1, length=obs.geometry.r.shape[1])
        self.space, self.key, self.criterion, self.rivals = space, key, obs.criteria[key], rivals
        self.fits: list[Fit] = []
        """These are the best fits so far, best first."""
        self.places = 1
        """The cutoffs let through any subset that could take one of this many first places."""
        self._cutoffs: dict[Fit | None, Array] = {}

    @contextmanager
    def seeking_rivals(self) -> Iterator[None]:
        self.places, self.keep = 1 + self.rivals, max(self.keep, 1 + self.rivals)
        yield
        self.places = 1

    def cutoffs(self) -> Array:
        last = self.fits[self.places - 1] if len(self.fits) >= self.places else None
        if last not in self._cutoffs:
            levels = self._tying_values(last)
            self._cutoffs[last] = np.append(levels, [-inf] * (len(self.floors) - len(levels)))
        return self._cutoffs[last]

    def update(self, found: Iterable[ScoredSubset], meter: Meter) -> None:
        self._rank_in([self.obs.as_fit(new.subset, new.rank, new.value) for new in found])

    def try_fits(self, fits: Iterable[Fit], meter: Meter) -> None:
        """Unless the winner is proven, try these allowed fits."""
        if self._limit() is not None:
            self.update_from_fits(fits, meter)

    def adopt_floors(self, table: SizeGoal) -> None:
        """Where each size is a rank, what is proven for the sizes holds for the criterion too.

        The table's fits must have been tried.
        """
        unproven = np.isin(np.arange(len(self.floors)), table.open_bins())
        self.floors = np.maximum(self.floors, np.where(unproven, table.floors, inf))

    def result(self, meter: Meter) -> Winner | Undefined:
        obs, value = self.obs, self.criterion.value
        meter.spend(sum(obs.fit_work(fit.subset) for fit in self.fits))
        refitted = [obs.fit(fit.subset) for fit in self.fits]
        fits = by_criterion(refitted, self.criterion, obs, len(refitted))
        if not fits:
            reason = value(obs.fit(self.space.forced), obs)
            assert isinstance(reason, Undefined), "the smallest model is always shown to the goal"
            return reason
        own, limit = value(fits[0], obs), self._limit()
        proven = limit is None
        limit = own if limit is None else limit
        return Winner(self.key, fits[0], own, proven, limit, tuple(fits[1:]), meter.spent)

    def _rank_in(self, fits: list[Fit]) -> None:
        distinct = {fit.subset: fit for fit in (*fits, *self.fits)}
        self.fits = by_criterion(distinct.values(), self.criterion, self.obs, 1 + self.rivals)

    def _tying_values(self, fit: Fit | None) -> list[float]:
        """Find the SS_Res that ties with this fit at each rank, while one is attainable."""
        if fit is None:
            return [inf if self._loss_at(rank, 1.0) < inf else -inf for rank in self.bins]
        if fit.ss_res == 0:
            return [0.0] * (fit.p - self.obs.intercept + 1)
        target = self.criterion.loss(fit, self.obs)
        least = self.scaled(self.obs.full.ss_res) * (1 - 1e-6)
        levels = [self.scaled(fit.ss_res)] * 2
        for rank in self.bins:
            if self._loss_at(rank, least) > target:
                break
            guess = levels[-1] ** 2 / levels[-2] if rank > 1 else levels[-1]
            levels.append(_crossing(partial(self._loss_at, rank), target, guess))
        return [level / (1 - TIE) for level in levels[2:]]

    def _limit(self) -> Value | None:
        """Give the best value that an unseen subset could have, or None if none could win."""
        if np.all(self.floors == inf):
            return None
        floors = [(rank, float(self.floors[rank])) for rank in self.open_bins()]
        return self._value_at(*min(floors, key=lambda at: self._loss_at(*at))) if floors else None

    def _loss_at(self, rank: int, value: float) -> float:
        return self.criterion.loss(self._fit_at(rank, value), self.obs)

    def _value_at(self, rank: int, value: float) -> Value:
        return self.criterion.value(self._fit_at(rank, value), self.obs)

    def _fit_at(self, rank: int, value: float) -> Fit:
        return Fit((), (), self.obs.n, rank + self.obs.intercept, self.unscaled(value))


class JointGoal(Goal):
    """Seeks the winners of several criteria at once, as their proofs cover much the same nodes."""

    def __init__(self, goals: Sequence[CriterionGoal]) -> None:
        super().__init__(goals[0].obs, goals[0].bins, keep=1, length=len(goals[0].floors))
        self.goals = goals

    def cutoffs(self) -> Array:
        return np.asarray(np.max([goal.cutoffs() for goal in self.goals], axis=0))

    def update(self, found: Iterable[ScoredSubset], meter: Meter) -> None:
        found = list(found)
        for goal in self.goals:
            goal.update(found, meter)


class LikelihoodGoal(CriterionGoal):
    """Its criterion is the deviance plus a penalty, so that even a perfect fit can lose."""

    def _tying_values(self, fit: Fit | None) -> list[float]:
        if fit is None:
            return super()._tying_values(fit)
        target = self.criterion.loss(fit, self.obs)
        levels = (target - self._loss_at(rank, 0.0) for rank in self.bins)
        return [level / (1 - TIE) + abs(target) * ROUNDING for level in levels]


class PressGoal(CriterionGoal):
    """Takes lower bounds on PRESS, and works out PRESS where a bound cannot rule a subset out."""

    obs: Observations

    def __init__(self, obs: Observations, space: Space, key: str, rivals: int) -> None:
        super().__init__(obs, space, key, rivals)
        self.keep = PRESS_QUEUE
        self._examined: set[Subset] = set()
        self._passed_over: list[ScoredSubset] = []

    def update(self, found: Iterable[ScoredSubset], meter: Meter) -> None:
        for new in sorted(found):
            if new.subset in self._examined or new.value > self.cutoffs()[new.rank]:
                continue
            if meter.left > 0 or len(self.fits) < self.places:
                self.examine(new.subset, meter)
            elif self.places == 1:
                self._passed_over.append(new)

    def try_fits(self, fits: Iterable[Fit], meter: Meter) -> None:
        """Each costs a pass over the rows, so the likeliest go first."""
        if self._limit() is not None:
            for fit in sorted(fits, key=lambda fit: fit.deviance / fit.df_res**2):
                if meter.left > 0:
                    self.update_from_fits([fit], meter)

    def examine(self, subset: Subset, meter: Meter) -> None:
        if subset not in self._examined:
            self._examined.add(subset)
            meter.spend(self.obs.press_work(subset))
            self._rank_in([self.obs.fit(subset)])

    def _limit(self) -> Value | None:
        for value, rank, subset in self._passed_over:
            if subset not in self._examined:
                self.floors[rank] = min(self.floors[rank], value)
        return super()._limit()

    def _tying_values(self, fit: Fit | None) -> list[float]:
        if fit is None or fit.ss_res == 0:
            return super()._tying_values(fit)
        press = exp(self.criterion.loss(fit, self.obs))
        return [self.scaled(press) * (1 + PRECISION)] * len(self.bins)

    def _loss_at(self, rank: int, value: float) -> float:
        return self.unscaled(value)

    _value_at = _loss_at


def _crossing(rising: Callable[[float], float], target: float, guess: float) -> float:
    """By Newton's method, find an x just above the one at which `rising` reaches `target`."""
    x, step = guess, PRECISION
    for _ in range(200):
        low, high = rising(x * (1 - step)), rising(x * (1 + step))
        if low <= target < high:
            return x * (1 + step)
        if high > low:
            x *= max(0.1, 1 + (2 * target - low - high) * step / (high - low))
        else:  # Rounding hides the slope, as it does that of Cp where SS_Res is tiny.
            step = min(10 * step, 0.5)
    return inf
