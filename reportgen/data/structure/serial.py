"""Telling a series that has no dates from a file that is merely sorted."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from reportgen.data.structure.sorting import (
    FACTOR_LEVELS,
    SortKey,
    follows_the_values,
    in_order,
    sort_keys,
)
from reportgen.stats.basis import Array, basis, residual
from reportgen.stats.dependence import numbered

FEWEST_ROWS = 20
SAMPLED_ROWS = 5000
MOST_COLUMNS = 300
ROWS_PER_COLUMN = 5
"""With fewer, unrelated series can fit each other so well that their residuals look like noise."""
KNOTS, ROWS_PER_KNOT = 6, 15
TIED_SHARE = 0.15
ROWS_PER_CELL, MOST_CELLS = 3, 200

PERSISTENT, STRONG, WEAK = 0.55, 0.25, 0.1
CLEAR, LIKELY = 3.1, 1.3
"""In standard errors of a correlation."""


def serial_correlation(x: Array, y: Array, columns: Array, named: bool) -> float | None:
    """The correlation of neighbouring rows, if it is enough to treat them as a series.

    It is measured after taking out all that sorting could explain, by the response or by any of
    the table's `columns`. A weak one counts only if the candidates share it, since it
    takes both to mislead a test, and only if the rows are not `named` things such as provinces.
    """
    n = len(y)
    if n < FEWEST_ROWS:
        return None
    x, y = _unit_columns(x[:, :MOST_COLUMNS]), _unit_columns(y[:, None])
    if not x.size or not y.size:
        return None
    columns = _unit_columns(np.hstack([y, columns]))
    keys = list(sort_keys(columns))
    if _is_crossed_table(keys) or follows_the_values(columns):
        return None
    whole_file = np.zeros(n, dtype=np.intp)
    by_response = any(in_order(y[:, 0], cells) for cells in (whole_file, *(k.cells for k in keys)))
    blocks = 8 * np.count_nonzero(np.diff(x, axis=0), axis=0) < n
    sorting = [*_effects_of(keys, n), x[:, blocks], *([_bends(y[:, 0])] if by_response else [])]
    rising = np.array([in_order(column, whole_file) for column in x.T])
    free = x[:, ~rising & ~blocks]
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


def _is_crossed_table(keys: Sequence[SortKey]) -> bool:
    """Whether three or more factors fix each row's place. Two may be a year and its quarters."""
    factors = list(takewhile(lambda key: numbered(key.values).max() < FACTOR_LEVELS, keys))
    return len(factors) > 2 and factors[-1].cells[-1] > 0.9 * len(factors[-1].cells)


def _effects_of(keys: Sequence[SortKey], n: int) -> Iterator[Array]:
    """Give a mean to each combination of the keys that are factors, and a curve to the others."""
    cells = np.zeros(n, dtype=np.intp)
    for key in keys:
        levels = numbered(key.values)
        crossed = numbered(cells * n + levels)
        if levels.max() < FACTOR_LEVELS and crossed.max() < min(MOST_CELLS, n / ROWS_PER_CELL):
            cells = crossed
        else:
            yield _bends(key.values)
    yield (cells[:, None] == np.arange(cells.max() + 1)) * 1.0


def _bends(values: Array) -> Array:
    """A basis for smooth functions of the values: straight lines that join at their quantiles."""
    shares = np.linspace(0, 1, min(KNOTS, len(values) // ROWS_PER_KNOT) + 2)[:-1]
    return np.asarray(np.maximum(values[:, None] - np.quantile(values, shares), 0))


def _lag_one(explaining: Sequence[Array], columns: Array) -> Array:
    """The serial correlation of the residuals of each column that is not explained whole.

    It is that of their ranks, so that a few extreme rows neither make a series nor hide one. But
    the residuals of tied values would be ranked by their fitted values, so they stay as they are.
    """
    if not columns.size:
        return np.empty(0)
    known = np.hstack(explaining)
    rest = residual(basis(known / np.maximum(np.linalg.norm(known, axis=0), 1e-300)).q, columns)
    ordered, run = np.sort(columns, axis=0), int(TIED_SHARE * len(columns))
    tied = (ordered[run:] == ordered[:-run]).any(axis=0)
    values = np.where(tied, rest, rest.argsort(axis=0).argsort(axis=0) - (len(rest) - 1) / 2)
    values = values[:, np.linalg.norm(rest, axis=0) > 1e-7 * np.linalg.norm(columns, axis=0)]
    return np.asarray((values[1:] * values[:-1]).sum(axis=0) / (values * values).sum(axis=0))
