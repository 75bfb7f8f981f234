"""How rows are divided for resampling, so that no fold learns from the rows that it predicts."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from reportgen.stats.basis import Array, Indices
from reportgen.stats.dependence import Dependence
from reportgen.stats.samples import reduced, sample_of_blocks
from reportgen.stats.sources import AnySample, DataSource

BLOCKS = 30
ROWS_FOR_BLOCKS = 3000
"""With more rows than this, resampling draws whole blocks of rows, each reduced once."""
STRETCHES = 15
"""A series is cut into this many stretches of time."""
FIRST_ORIGIN, HORIZON = 0.4, 0.2
"""Forecasts start when this share of a series is known, and cover this share more."""
PANEL_FOLDS = 4
SUBSAMPLE_SHARE = 0.632
"""The share of distinct rows in a bootstrap sample, so that the two schemes can be compared."""

Scheme = Literal["rows", "groups", "forward", "groups_forward"]


class Fold(NamedTuple):
    trained: AnySample
    tested: Indices
    past: Indices | None = None
    """For a forecast, these are all the rows that come before it."""


class Units:
    """What resampling draws: rows with their copies, whole groups, or stretches of time.

    Where rows are many, these are merged into a few random blocks.
    """

    def __init__(
        self, whole: DataSource, dependence: Dependence, needs_rows: bool, rng: np.random.Generator
    ) -> None:
        self.whole, self.dependence, self.rng = whole, dependence, rng
        large = whole.n > ROWS_FOR_BLOCKS and not needs_rows
        clusters = np.arange(whole.n) if dependence.clusters is None else dependence.clusters
        self.of_row = _stretches(dependence) if dependence.serial else clusters
        self.merged = large and int(self.of_row.max()) >= BLOCKS
        if self.merged:
            self.of_row = (rng.permutation(int(self.of_row.max()) + 1) % BLOCKS)[self.of_row]
        self.count = int(self.of_row.max()) + 1
        self.sizes = np.bincount(self.of_row)
        self.reduces = large and not whole.iterates
        """Whether a small factor stands for each unit's rows."""
        self.eventful = None
        if (strata := whole.strata) is not None and not dependence.serial:
            self.eventful = np.bincount(self.of_row, strata) / self.sizes > strata.mean()

    @property
    def scheme(self) -> Scheme:
        if self.dependence.forward:
            return "forward" if self.dependence.serial else "groups_forward"
        return "rows" if self.dependence.groups is None else "groups"

    @property
    def height(self) -> int:
        """A sample of every unit would reduce a matrix with this many rows."""
        most = self.whole.geometry.r.shape[1] + 1 if self.reduces else self.whole.n
        return int(np.minimum(self.sizes, most).sum())

    @cached_property
    def _factors(self) -> list[Array]:
        return [reduced(self.whole.geometry, self.positions([unit])) for unit in range(self.count)]

    def positions(self, units: Indices | list[int]) -> Indices:
        drawn = np.zeros(self.count, dtype=bool)
        drawn[units] = True
        return np.flatnonzero(drawn[self.of_row])

    def sample(self, units: Indices) -> AnySample:
        if not self.reduces:
            return self.whole.sample(self.positions(units))
        factors = [self._factors[unit] for unit in units]
        return sample_of_blocks(self.whole.geometry, factors, int(self.sizes[units].sum()))

    def subsamples(self, count: int) -> Iterator[AnySample]:
        size = round(SUBSAMPLE_SHARE * self.count)
        for _ in range(count):
            order, places = self._shuffled(), np.arange(size)
            if self.eventful is not None:
                places = ((places + self.rng.uniform()) * self.count / size).astype(np.intp)
            yield self.sample(order[places])

    def fold_count(self, wanted: int) -> int:
        if self.scheme == "groups_forward":
            return PANEL_FOLDS * len(self._origins()[::3])
        return len(self._origins()) if self.scheme == "forward" else min(wanted, self.count)

    def folds(self, wanted: int) -> Iterator[Fold]:
        if self.dependence.forward:
            yield from self._forecasts()
            return
        order = self._shuffled()
        fold = (order if self.eventful is None else np.argsort(order)) % min(wanted, self.count)
        for left_out in range(self.fold_count(wanted)):
            tested = self.positions(np.flatnonzero(fold == left_out))
            yield Fold(self.sample(np.flatnonzero(fold != left_out)), tested)

    def _shuffled(self) -> Indices:
        """List the units at random, but stratum by stratum."""
        order = self.rng.permutation(self.count)
        return (
            order if self.eventful is None else order[self.eventful[order].argsort(kind="stable")]
        )

    def _origins(self) -> list[range]:
        """The stretches that each forecast covers."""
        count = min(STRETCHES, self.dependence.period_count)
        first, length = int(np.ceil(FIRST_ORIGIN * count)), max(1, round(HORIZON * count))
        return [range(start, start + length) for start in range(first, count - length + 1)]

    def _forecasts(self) -> Iterator[Fold]:
        """A panel's forecasts are of groups that the fit has not seen either."""
        stretch, serial = _stretches(self.dependence), self.dependence.serial
        fold = (self.rng.permutation(self.count) % PANEL_FOLDS)[self.of_row]
        for ahead in self._origins()[:: 1 if serial else 3]:
            past, next_up = stretch < ahead.start, (ahead.start <= stretch) & (stretch < ahead.stop)
            if serial:
                trained = self.sample(np.arange(ahead.start))
                yield Fold(trained, np.flatnonzero(next_up), np.flatnonzero(past))
                continue
            for own in (fold == left_out for left_out in range(PANEL_FOLDS)):
                if len(before := np.flatnonzero(past & ~own)) > 1:
                    tested = np.flatnonzero(next_up & own)
                    yield Fold(self.whole.sample(before), tested, np.flatnonzero(past))


def _stretches(dependence: Dependence) -> Indices:
    assert dependence.periods is not None
    periods = dependence.period_count
    return dependence.periods * min(STRETCHES, periods) // periods
