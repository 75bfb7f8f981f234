"""Telling a series that has no dates from a file that is merely sorted."""

from collections.abc import Sequence

import numpy as np

from reportgen.stats.basis import Array, Indices, basis, residual
from reportgen.stats.dependence import numbered

FEWEST_ROWS = 20
SAMPLED_ROWS = 5000
MOST_COLUMNS = 300
SORTED_SHARE = 0.9
"""A column is a sort key if this share of its changes go one way. The rest may start new blocks."""
ROWS_PER_COLUMN = 5
"""With fewer, unrelated series can fit each other so well that their residuals look like noise."""
KNOTS = 6
MOST_KEYS, FEWEST_STEPS = 5, 10
TIED_SHARE = 0.15
FACTOR_LEVELS, ROWS_PER_CELL, MOST_CELLS = 8, 3, 200

PERSISTENT, STRONG, WEAK = 0.55, 0.25, 0.1
CLEAR, LIKELY = 3.1, 1.3
"""In standard errors of a correlation."""


def serial_correlation(x: Array, y: Array, others: Sequence[Array], named: bool) -> float | None:
    """The correlation of neighbouring rows, if it is enough to treat them as a series.

    It is measured after taking out all that sorting could explain, by the response, a candidate
    or one of the table's `others`. A weak one counts only if the candidates share it, since it
    takes both to mislead a test, and only if the rows are not `named` things such as provinces.
    """
    n = len(y)
    if n < FEWEST_ROWS:
        return None
    x, y = _unit_columns(x[:, :MOST_COLUMNS]), _unit_columns(y[:, None])
    if not x.size or not y.size or _zeros_filed_apart(y[:, 0]):
        return None
    keys = np.array([_is_sort_key(column) for column in x.T])
    blocks = np.array([_is_blocked(column) for column in x.T])
    cells = _sorted_cells(x)
    # A file may be sorted by some factors or by one column, and then by the response.
    outer = (cells, *x.T[keys][:MOST_KEYS])
    by_response = _is_sort_key(y[:, 0]) or any(_is_sorted_within(y[:, 0], key) for key in outer)
    sorting = [(cells[:, None] == np.arange(cells[-1] + 1)) * 1.0, x[:, blocks]]
    # Of several columns that keep rising, only one can have been sorted by.
    if every_key := [*x.T[keys & ~blocks], *filter(_is_sort_key, others)]:
        sorting.append(_bends(max(every_key, key=_sortedness)))
    if by_response:
        sorting.append(_bends(y[:, 0]))
    free = x[:, ~keys & ~blocks]
    shared = np.sort(_lag_one(sorting, free if free.size else x[:, ~blocks]))
    # The more persistent half of the candidates, since a few are enough to mislead.
    shared = shared[len(shared) // 2 :]
    common = float(shared.mean()) if len(shared) else 0.0
    clearly_shared = common * np.sqrt(n) > 0.8 + CLEAR / np.sqrt(max(len(shared), 1))
    if by_response:
        return common if clearly_shared and common > STRONG else None
    if n < ROWS_PER_COLUMN * x.shape[1] and common > PERSISTENT:
        own = _lag_one(sorting, y)
        if len(own) and own[0] > PERSISTENT:
            return float(own[0])
    own = _lag_one([*sorting, x] if n > 2 * x.shape[1] else sorting, y)
    r = float(own[0]) if len(own) else 0.0
    if r > STRONG and r * np.sqrt(n) > CLEAR:
        return r
    misleads = clearly_shared and r > WEAK and r * np.sqrt(n) > LIKELY and r * common > 0.025
    return r if misleads and not named else None


def _unit_columns(values: Array) -> Array:
    values = values[:, np.ptp(values, axis=0) > 0]
    values = (values - values[0]) / np.ptp(values, axis=0)
    return np.asarray(values - values.mean(axis=0))


def _zeros_filed_apart(y: Array) -> bool:
    """Whether a file has all its zero counts apart. In a series, ones come with zeros."""
    some = y > y.min()
    counts = np.unique(y[some], return_counts=True)[1]
    apart = np.count_nonzero(np.diff(some)) == 1 and min(some.sum(), (~some).sum()) >= FEWEST_ROWS
    return bool(apart and len(counts) > 1 and counts[0] > 0.1 * some.sum())


def _is_sort_key(column: Array) -> bool:
    return _sortedness(column) >= SORTED_SHARE and bool(np.isfinite(column).all())


def _sorted_cells(x: Array) -> Indices:
    """Number the runs of rows that agree in all the factors by which the file is sorted."""
    changes = np.count_nonzero(np.diff(x, axis=0), axis=0)
    most = min(MOST_CELLS, len(x) / ROWS_PER_CELL)
    cells = np.zeros(len(x), dtype=np.intp)
    for j in np.argsort(changes, kind="stable")[: np.count_nonzero(changes < most)]:
        if (codes := numbered(x[:, j])).max() < FACTOR_LEVELS:
            patterns = cells * FACTOR_LEVELS + codes
            runs = np.cumsum(np.diff(patterns, prepend=patterns[0]) != 0)
            # A factor's column for one of its middle levels leaves that level and comes back.
            if runs[-1] < min(most, 1.5 * len(np.unique(patterns))):
                cells = runs
    return cells


def _is_sorted_within(column: Array, key: Array | Indices) -> bool:
    steps = np.diff(column)[np.diff(key) == 0]
    return int(np.count_nonzero(steps)) >= FEWEST_STEPS and _is_sort_key(np.cumsum(steps))


def _sortedness(column: Array) -> float:
    steps = np.diff(column)
    up, down = int((steps > 0).sum()), int((steps < 0).sum())
    return max(up, down) / max(up + down, 1)


def _is_blocked(column: Array) -> bool:
    """Whether it holds a few values in long runs, as a factor does in a file sorted by it."""
    return bool(8 * np.count_nonzero(np.diff(column)) < len(column))


def _bends(values: Array) -> Array:
    """A basis for smooth functions of the values: straight lines that join at their quantiles."""
    values = (values - values.min()) / np.ptp(values)
    knots = np.quantile(values, np.linspace(0, 1, min(KNOTS, len(values) // 15) + 2)[:-1])
    return np.asarray(np.maximum(values[:, None] - knots, 0))


def _lag_one(explaining: Sequence[Array], columns: Array) -> Array:
    """The serial correlation of the residuals of each column that is not explained whole.

    It is that of their ranks, so that a few extreme rows neither make a series nor hide one. But
    the residuals of tied values would be ranked by their fitted values, so they stay as they are.
    """
    known = np.hstack(explaining)
    rest = residual(basis(known / np.maximum(np.linalg.norm(known, axis=0), 1e-300)).q, columns)
    ordered, run = np.sort(columns, axis=0), int(TIED_SHARE * len(columns))
    tied = (ordered[run:] == ordered[:-run]).any(axis=0)
    values = np.where(tied, rest, rest.argsort(axis=0).argsort(axis=0) - (len(rest) - 1) / 2)
    values = values[:, np.linalg.norm(rest, axis=0) > 1e-7 * np.linalg.norm(columns, axis=0)]
    return np.asarray((values[1:] * values[:-1]).sum(axis=0) / (values * values).sum(axis=0))
