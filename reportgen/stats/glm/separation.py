"""Separation: the likelihood has no maximum, because some rows can be fitted ever more closely.

That is so exactly when a direction d of the coefficients has xᵀd ≥ 0 on the rows that have all
events, xᵀd ≤ 0 on those that have none, xᵀd = 0 on the rest, and xᵀd ≠ 0 somewhere. A level with no
events is the commonest case, and the only kind that counts can have is rows of zeros.

A converged fit leaves next to no residual on a row that d moves. So d lies in the null space of the
other rows, which is nearly always empty. Where it is not, a linear programme decides.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reportgen.stats.basis import Array, Indices, cholesky
from reportgen.stats.fit import Subset, minus
from reportgen.stats.glm.newton import tolerance
from reportgen.stats.standardise import triangular

if TYPE_CHECKING:
    from reportgen.stats.glm.source import GlmSource

SUSPECT_MULTIPLE = 1e6
"""A row may be separated if its residual is within this multiple of the fit's tolerance."""

NEGLIGIBLE = 1e-8
"""On orthonormal columns, a direction that moves rows by less than this does not move them."""

MANY_CELLS = 100_000

FEW_TERMS, NARROWING_WORK = 30, 3000.0
"""Among more terms than this, the search for those that separate ends after this much work."""


@dataclass(frozen=True)
class Separation:
    rows: tuple[int, ...]
    """The positions of the rows that are fitted perfectly in the limit."""
    complete: bool
    """Whether those are all the rows."""
    subset: Subset
    """Terms that separate all those rows. Unless they are many, none of them can be spared."""
    terms: tuple[str, ...]


def separation(source: GlmSource, subset: Subset) -> Separation | None:
    if not len(rows := separated_rows(source, subset)):
        return None
    # Terms are tried from the last, many at a time, since one or two are usually the whole cause.
    groups, end = [subset], source.work + NARROWING_WORK
    while groups and (source.work < end or len(subset) <= FEW_TERMS):
        group = groups.pop()
        if len(separated_rows(source, minus(subset, *group))) == len(rows):
            subset = minus(subset, *group)
        elif half := len(group) // 2:
            groups += [group[:half], group[half:]]
    return Separation(tuple(rows.tolist()), len(rows) == source.n, subset, source.named(subset))


def separated_rows(source: GlmSource, subset: Subset) -> Indices:
    """The positions of all the rows that some direction of separation moves."""
    family, fit, eta = source.family, source.fit(subset), source.linear_predictor(subset)
    residuals = family.weights * np.abs(family.y - family.trials * family.mean(eta))
    small = SUSPECT_MULTIPLE * tolerance(family, np.array(fit.deviance))
    suspect = (family.extremes != 0) & ((residuals < small) | (not fit.converged))
    if not suspect.any():
        return np.flatnonzero(suspect)
    if quick_factor(source.design.values[source.design.estimated(subset)].T[~suspect]) is not None:
        return np.empty(0, dtype=np.intp)
    q = orthonormal_columns(source, subset)[0]
    directions = row_and_null_space(q[~suspect])[1]
    moves = family.extremes[suspect, None] * (q[suspect] @ directions)
    movable = np.linalg.norm(moves, axis=1) > NEGLIGIBLE
    rows, moves = np.flatnonzero(suspect)[movable], moves[movable]
    moves /= np.linalg.norm(moves, axis=1, keepdims=True)
    taken = directions.T @ (q.T @ (eta - family.offset))
    if np.all(moves @ taken > NEGLIGIBLE * np.linalg.norm(taken)):
        return np.asarray(rows)
    return np.asarray(rows[_most_rows_moved(moves)])


def quick_factor(columns: Array) -> Array | None:
    """Give a large matrix's R by its inner products, if its columns are clearly independent."""
    return cholesky(columns.T @ columns) if columns.size > MANY_CELLS else None


def orthonormal_columns(source: GlmSource, subset: Subset) -> tuple[Array, Array]:
    """A basis for the model's columns, and for each of its vectors the coefficients by position."""
    positions = source.design.estimated(subset)
    q, triangle = np.linalg.qr(source.design.values[positions].T)
    coefficients = np.zeros((len(positions), len(source.design.values)))
    coefficients[:, positions] = np.linalg.inv(triangle).T
    return q, coefficients


def row_and_null_space(rows: Array) -> tuple[Array, Array]:
    """Bases for the directions that move some of these rows, and for those that move none."""
    _, lengths, directions = np.linalg.svd(triangular(rows))
    rank = np.count_nonzero(lengths > NEGLIGIBLE)
    return directions[:rank].T, directions[rank:].T


def _most_rows_moved(moves: Array) -> Indices:
    """Maximise Σt subject to moves @ d ≥ t and 0 ≤ t ≤ 1. Each t is then 0 or 1."""
    from scipy import sparse
    from scipy.optimize import linprog

    count, width = moves.shape
    found = linprog(
        np.append(np.zeros(width), -np.ones(count)),
        A_ub=sparse.hstack([sparse.csr_array(-moves), sparse.eye_array(count)], format="csr"),
        b_ub=np.zeros(count),
        bounds=[(-1 / NEGLIGIBLE, 1 / NEGLIGIBLE)] * width + [(0, 1)] * count,
    )
    assert found.x is not None, "d = 0 is feasible, and the objective is bounded"
    return np.flatnonzero(found.x[width:] > 0.5)
