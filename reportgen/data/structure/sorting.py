"""Finding the columns by which a file is sorted."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from reportgen.stats.basis import Array, Indices
from reportgen.stats.dependence import numbered

MOST_KEYS = 8
FACTOR_LEVELS = 10
"""So few values may be filed in any order. Runs of more are groups of rows, and no mere sorting."""
STRAY_SHARE = 0.1
"""This share of a key's changes may break its order, as when several sorted files were joined."""
RARE_SHARE = 0.01
"""Of the changes of level that chance would add, so few may remain in any sorted file."""
FEWEST_STEPS = 8
"""It takes so many changes one way, or so many fewer than chance gives, to show an order."""
SMALLEST_PART = 20
NEAR = 0.05
"""Rows within this share of the file lie together."""


class SortKey(NamedTuple):
    values: Array
    cells: Indices
    """This numbers the runs of rows that agree in this key and in all the earlier ones."""


def sort_keys(columns: Array) -> Iterator[SortKey]:
    """Yield the keys, outermost first. Each is in order among rows that agree in the earlier ones.

    A key is a column, or whether a column is above some value. Of several that are in order, the
    one that changes least often is the outermost.
    """
    possible = [*columns.T, *(part for column in columns.T for part in _parts(column))]
    cells = np.zeros(len(columns), dtype=np.intp)
    for _ in range(MOST_KEYS):
        keys = [_key(values, cells) for values in possible if in_order(values, cells)]
        if not keys:
            return
        key = min(keys, key=lambda key: (key.cells[-1], np.abs(np.diff(key.values)).sum()))
        cells = key.cells
        yield key


def in_order(values: Array, cells: Indices) -> bool:
    """Whether, within each cell, the values run one way or each of a few values fills one run."""
    steps = np.diff(values)[np.diff(cells) == 0]
    against, along = sorted((int((steps > 0).sum()), int((steps < 0).sum())))
    changes = along + against
    if along >= FEWEST_STEPS and against <= STRAY_SHARE * changes:
        return True
    if not 0 < changes <= len(steps) - FEWEST_STEPS:
        return False
    if (levels := numbered(values)).max() >= FACTOR_LEVELS:
        return False
    pairs, counts = np.unique(cells * FACTOR_LEVELS + levels, return_counts=True)
    fewest = len(pairs) - (cells[-1] + 1)
    by_chance = len(values) - (counts**2 / np.bincount(cells)[pairs // FACTOR_LEVELS]).sum()
    spare = by_chance - fewest
    strays = np.clip(fewest / 2, RARE_SHARE * spare, STRAY_SHARE * spare)
    return bool(changes <= min(fewest + strays, by_chance - FEWEST_STEPS))


def follows_the_values(columns: Array) -> bool:
    """Whether rows that are equal lie together, as in a file sorted by a score that it omits."""
    n = len(columns)
    kinds = pd.util.hash_pandas_object(pd.DataFrame(columns), index=False)
    places = pd.Series(np.arange(n)).groupby(kinds).agg(["min", "max", "size"])
    twins = places[places["size"] > 1]
    together = twins["max"] - twins["min"] < twins["size"] + NEAR * n
    enough = len(twins) >= FEWEST_STEPS and twins["size"].sum() > n / 2
    return bool(enough and together.mean() > 1 - STRAY_SHARE)


def _key(values: Array, outer: Indices) -> SortKey:
    starts = (np.diff(values) != 0) | (np.diff(outer) != 0)
    return SortKey(values, np.append(0, np.cumsum(starts)))


def _parts(values: Array) -> Iterator[Array]:
    """A file may have all its low values before its high ones, or its zeros after the rest."""
    for signed in (values, -values):
        apart = np.maximum.accumulate(signed)[:-1] < np.minimum.accumulate(signed[::-1])[-2::-1]
        if len(cuts := np.flatnonzero(apart[SMALLEST_PART - 1 : 1 - SMALLEST_PART])) == 1:
            yield (np.arange(len(values)) >= cuts[0] + SMALLEST_PART) * 1.0
