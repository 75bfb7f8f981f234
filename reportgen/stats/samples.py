"""Sources for parts of the rows, made without touching every row each time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reportgen.stats.basis import RANK_TOLERANCE, Array, Indices
from reportgen.stats.fit import Subset
from reportgen.stats.standardise import triangular

if TYPE_CHECKING:
    from reportgen.stats.observations import Observations


@dataclass(frozen=True)
class Sample:
    """A sample is some rows of `whole`. Their `means` are multiples of its intercept column."""

    whole: Observations
    source: Observations
    means: Array

    def errors(self, subset: Subset, positions: Indices) -> Array:
        """Give the weighted errors on other rows, on the scale on which the whole's SS_T is 1."""
        data, columns = self.whole.data, np.append(self.whole.columns(subset), -1)
        rows = data.rows[np.ix_(positions, columns)]
        rows -= np.outer(data.unit[positions], self.means[columns])
        average_unseen_levels(self.source, subset, rows)
        return np.asarray(rows[:, -1] - rows[:, :-1] @ self.slopes(subset)[columns[:-1]])

    def slopes(self, subset: Subset) -> Array:
        return self.source.slopes(subset)


def unseen(source: Observations, term: int) -> Array:
    """Find the directions in a term's columns along which the source's rows do not vary."""
    if source.widths[term] == 1:
        return np.empty((0, 1))
    _, lengths, directions = np.linalg.svd(source.r[:, source.columns((term,))])
    return directions[np.count_nonzero(lengths > RANK_TOLERANCE) :]


def average_unseen_levels(source: Observations, subset: Subset, rows: Array) -> None:
    """In these centred rows, give a level that the source lacks its term's average effect."""
    owner = source.owners(subset)
    for term in subset:
        if len(directions := unseen(source, term)):
            own = np.flatnonzero(owner == term)
            strange = np.abs(rows[:, own] @ directions.T).max(axis=1) > 1e-8
            rows[np.ix_(strange, own)] = 0


def sample(whole: Observations, positions: Indices) -> Sample:
    """A sample that holds its rows, as PRESS needs."""
    rows = _with_intercept(whole, positions)
    r, means = _centre(rows, whole.intercept)
    unit = rows[:, 0]
    data = whole.data._replace(
        rows=rows[:, 1:] - np.outer(unit, means), unit=unit / (np.linalg.norm(unit) or 1)
    )
    return Sample(whole, whole.like(data, r, len(rows)), means)


def reduced(whole: Observations, positions: Indices) -> Array:
    """Reduce a block of rows to a small triangular factor that stands for it in any sample."""
    return triangular(_with_intercept(whole, positions))


def sample_of_blocks(whole: Observations, factors: Sequence[Array], rows: int) -> Sample:
    """A sample that holds no rows, made from the `reduced` blocks that have so many in all."""
    r, means = _centre(np.vstack(factors), whole.intercept)
    no_rows = whole.data._replace(rows=whole.data.rows[:0], unit=whole.data.unit[:0])
    return Sample(whole, whole.like(no_rows, r, rows), means)


def _with_intercept(whole: Observations, positions: Indices) -> Array:
    return np.column_stack([whole.data.unit[positions], whole.data.rows[positions]])


def _centre(rows: Array, intercept: bool) -> tuple[Array, Array]:
    """Give the triangular factor with the intercept's column projected out, and the means."""
    if not intercept:
        return triangular(rows[:, 1:]), np.zeros(rows.shape[1] - 1)
    r = triangular(rows)
    return r[1:, 1:], r[0, 1:] / r[0, 0]
