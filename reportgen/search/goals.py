"""A goal keeps the incumbents, the best subsets so far, and says what would beat them.

Subsets compete in bins, by size or by rank. In least squares, their values are on the scale of
`obs.r`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from math import inf
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from reportgen.search.budget import Meter
from reportgen.search.results import SizeResult, Subsets
from reportgen.search.sources import has_full_rank, root_of_unit
from reportgen.stats.basis import Array
from reportgen.stats.fit import Fit, Subset
from reportgen.stats.glm.newton import Flags
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.sources import DataSource
from reportgen.stats.space import Space
from reportgen.stats.ties import TIE, ranked

SUBSET = attrgetter("subset")
REFIT_WORK = 2.0


class ScoredSubset(NamedTuple):
    """An allowed subset. Its value is its deviance, or a lower bound on its PRESS."""

    value: float
    rank: int
    subset: Subset


class Goal(ABC):
    def __init__(self, obs: DataSource, bins: range, keep: int, length: int) -> None:
        """Arrays that go by bin have this `length`, one more than the bin of the full model."""
        self.obs, self._root = obs, root_of_unit(obs)
        self.bins = bins
        """These are the bins that may hold an allowed subset."""
        self.keep = keep
        """The kernel reports up to this many subsets of each bin at a time."""
        doubtful = isinstance(obs, GlmSource) and not obs.fit(obs.full.subset).converged
        self.floors = np.full(length, 0.0 if doubtful else self.scaled(obs.full.deviance))
        """In each bin, no unseen subset that could beat the incumbents has a lower value."""

    @abstractmethod
    def cutoffs(self) -> Array:
        """For each bin, give the value above which a subset cannot beat the incumbents."""

    @abstractmethod
    def update(self, found: Iterable[ScoredSubset], meter: Meter) -> None: ...

    def update_from_fits(self, fits: Iterable[Fit], meter: Meter) -> None:
        intercept = self.obs.intercept
        self.update(
            [ScoredSubset(self.scaled(f.deviance), f.p - intercept, f.subset) for f in fits], meter
        )

    def close_lost_ties(self, fixed: Flags, free: Flags, floors: Array) -> None:  # noqa: B027
        """Make infinite the nodes' floors in each bin where they could only lose a tie."""

    def open_bins(self) -> list[int]:
        """List the bins in which an unseen subset could still beat the incumbents."""
        is_open = (self.floors <= self.cutoffs()) & (self.floors < inf)
        return [int(bin) for bin in np.flatnonzero(is_open)]

    def scaled(self, ss: float) -> float:
        return ss / self._root / self._root

    def unscaled(self, value: float) -> float:
        return value * self._root * self._root


class SizeGoal(Goal):
    """Seeks the `keep` subsets of each size that have the least deviance."""

    def __init__(self, obs: DataSource, space: Space, keep: int) -> None:
        # Only a term that cannot be removed may be in a model without adding to its rank.
        exempt = set(space.forced).union(*space.parents)
        most = min(obs.full.p, space.max_p) - obs.intercept + len(exempt)
        sizes = range(len(space.forced), min(space.max_size, most, len(obs.names)) + 1)
        super().__init__(obs, sizes, keep, len(obs.names) + 1)
        self.best: dict[int, list[ScoredSubset]] = {}

    def cutoffs(self) -> Array:
        cutoffs = np.full(len(self.floors), -inf)
        cutoffs[self.bins.start : self.bins.stop] = inf
        for size, best in self.best.items():
            if len(best) == self.keep:
                cutoffs[size] = best[-1].value / (1 - TIE)
        return cutoffs

    def update(self, found: Iterable[ScoredSubset], meter: Meter) -> None:
        by_size: dict[int, dict[Subset, ScoredSubset]] = {}
        for new in found:
            by_size.setdefault(len(new.subset), {})[new.subset] = new
        for size, candidates in by_size.items():
            candidates |= {old.subset: old for old in self.best.get(size, ())}
            best = ranked(candidates.values(), lambda f, scale: f.value * scale, SUBSET, self.keep)
            self.best[size] = best

    def close_lost_ties(self, fixed: Flags, free: Flags, floors: Array) -> None:
        """Perfect fits tie by the million, and the one with the earliest terms wins."""
        sizes = fixed.sum(axis=1, keepdims=True) + free.cumsum(axis=1)
        for size in np.flatnonzero((floors < inf).any(axis=0)).tolist():
            if len(best := self.best.get(size, [])) == self.keep and best[-1].value == 0:
                earliest = fixed | (free & (sizes <= size))
                differs = earliest.copy()
                differs[:, best[-1].subset] ^= True
                wins = (earliest & differs)[np.arange(len(free)), differs.argmax(axis=1)]
                floors[~wins, size] = inf

    def fits(self) -> list[Fit]:
        kept = (found for best in self.best.values() for found in best)
        return [self.obs.as_fit(found.subset, found.rank, found.value) for found in kept]

    def result(self, meter: Meter) -> Subsets:
        sizes, unproven = [], self.open_bins()
        for size, best in sorted(self.best.items()):
            refits = [self._refit(found, meter) for found in best]
            fits = ranked(refits, lambda f, scale: f.deviance * scale, SUBSET, self.keep)
            floor = min(self.unscaled(float(self.floors[size])), fits[0].deviance)
            sizes.append(SizeResult(tuple(fits), size not in unproven, floor))
        return Subsets(tuple(sizes))

    def _refit(self, found: ScoredSubset, meter: Meter) -> Fit:
        """Fit the subset as a report does. A large one keeps its value, which is as accurate."""
        if (work := self.obs.fit_work(found.subset)) > REFIT_WORK:
            return self.obs.as_fit(found.subset, found.rank, found.value)
        meter.spend(work)
        return self.obs.fit(found.subset)


def is_allowed(obs: DataSource, space: Space, subset: Subset) -> bool:
    """Whether the subset keeps the constraints, and each removable term adds to its rank."""
    required = set(space.forced).union(*(space.parents[term] for term in subset))
    if len(subset) > space.max_size or not required.issubset(subset):
        return False
    if has_full_rank(obs):
        return obs.intercept + obs.geometry.width(subset) <= space.max_p
    obs = obs.geometry
    p = obs.fit(subset).p
    if p > space.max_p:
        return False
    if p == obs.intercept + obs.width(subset):
        return True
    suspects = [term for term in space.removable(subset) if term in obs.replaceable]
    return not suspects or all(fit.p < p for fit in obs.removals(subset, suspects))
