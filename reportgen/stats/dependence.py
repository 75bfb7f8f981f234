"""How the rows depend on each other. Every test, fold and interval follows from this."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.stats.basis import Array, Indices

FEWEST_GROUPS = 8
"""With fewer, the variation between groups cannot be measured well enough to test anything."""
FEWEST_PERIODS = 8
"""With fewer, nothing can be learnt of how one period follows another."""


def numbered(values: Array | Indices) -> Indices:
    """Each value's rank among the distinct values, from 0."""
    return np.unique(values, return_inverse=True)[1]


def means_by(codes: Indices, values: Array, weights: Array | None = None) -> Array:
    """The mean of each column of `values` over the rows that share a code, a row for each code."""
    weights = np.ones(len(codes)) if weights is None else weights
    sums = [np.bincount(codes, weights * column) for column in values.T]
    return np.column_stack(sums) / np.bincount(codes, weights)[:, None]


def share_between(groups: Indices, values: Array) -> float:
    """The intraclass correlation: the share of the variance that lies between groups.

    It is the one-way analysis of variance's estimate, which is zero where groups differ no more
    than their rows' own scatter would make them.
    """
    sizes, rows = np.bincount(groups), len(values)
    if not 1 < len(sizes) < rows or np.ptp(values) == 0:
        return 0.0
    values = (values - values.mean()) / np.ptp(values)
    means = np.bincount(groups, values) / sizes
    between = sizes @ means**2 / (len(sizes) - 1)
    within = ((values - means[groups]) ** 2).sum() / (rows - len(sizes))
    size = (rows - sizes @ sizes / rows) / (len(sizes) - 1)
    return max(0.0, float((between - within) / (between + (size - 1) * within)))


@dataclass(frozen=True)
class Dependence:
    """Each array has a value for each row. With none of them, the rows are independent."""

    groups: Indices | None = None
    """The groups' codes count from 0, with none unused."""
    times: Array | None = None
    seasons: Indices | None = None
    """The month, quarter, weekday or hour, for a series that is sampled by one of them."""
    originals: Indices | None = None
    """A code that a row shares with its copies."""
    calendar: bool = False
    """Whether the times are dates, as against times since each group began."""

    def on(self, rows: Indices) -> "Dependence":
        def codes(values: Indices | None) -> Indices | None:
            return None if values is None else numbered(values[rows])

        originals = codes(self.originals)
        return Dependence(
            groups=codes(self.groups),
            times=None if self.times is None else self.times[rows],
            seasons=codes(self.seasons),
            originals=None if originals is None or originals.max() + 1 == len(rows) else originals,
            calendar=self.calendar,
        )

    @property
    def kind(self) -> Literal["independent", "groups", "series", "panel"]:
        if self.times is None:
            return "independent" if self.groups is None else "groups"
        return "series" if self.groups is None else "panel"

    @property
    def plain(self) -> bool:
        """Whether the rows are as the textbook assumes: independent, and with no copies."""
        return self.kind == "independent" and self.originals is None

    @cached_property
    def periods(self) -> Indices | None:
        return None if self.times is None else numbered(self.times)

    @property
    def group_count(self) -> int:
        return 0 if self.groups is None else int(self.groups.max()) + 1

    @property
    def period_count(self) -> int:
        return 0 if self.periods is None else int(self.periods.max()) + 1

    @property
    def copy_count(self) -> int:
        return 0 if self.originals is None else len(self.originals) - int(self.originals.max()) - 1

    @property
    def clusters(self) -> Indices | None:
        """The rows that must stay together."""
        return self.originals if self.groups is None else self.groups

    @property
    def serial(self) -> bool:
        """Whether the evidence has to come from the passage of time, and not from many groups."""
        return self.group_count < FEWEST_GROUPS and self.period_count >= FEWEST_PERIODS

    @property
    def forward(self) -> bool:
        """Whether new rows are later rows."""
        return self.serial or (self.calendar and self.period_count >= FEWEST_PERIODS)

    @property
    def too_few_groups(self) -> bool:
        return 0 < self.group_count < FEWEST_GROUPS and not self.serial

    def distinct_rows(self, rows: int) -> Indices:
        """The positions of the rows that copy no earlier one, of so many in all."""
        if self.originals is None:
            return np.arange(rows)
        return np.sort(np.unique(self.originals, return_index=True)[1])
