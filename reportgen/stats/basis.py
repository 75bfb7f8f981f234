"""An orthonormal basis for some columns, taken in order, passing over the dependent ones."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

RANK_TOLERANCE = 1e-10
"""A column of unit length is dependent when less than this is left after projection."""

MANY_COLUMNS = 100
"""From this many columns on, shorter ways are worth the checks that they need."""

GREATEST_CONDITION = 1e5
"""Inner products that are no worse conditioned than this keep eleven digits or more."""


class Basis:
    """columns[:, kept] == q @ r. It unpacks as q, r, kept."""

    def __init__(self, q: Array, r: Array, kept: Indices) -> None:
        self._q, self.r, self.kept = q, r, kept

    def __iter__(self) -> Iterator[Any]:
        return iter((self.q, self.r, self.kept))

    @property
    def q(self) -> Array:
        return self._q

    @cached_property
    def inverse(self) -> Array:
        """R⁻¹."""
        if len(self.r) < MANY_COLUMNS:
            return np.asarray(np.linalg.inv(self.r), dtype=np.float64)
        from scipy.linalg.lapack import dtrtri

        return np.asarray(dtrtri(self.r)[0])

    def effects(self, vectors: Array) -> Array:
        """Give qᵀ·vectors."""
        return self.q.T @ vectors

    def slopes(self, vector: Array) -> Array:
        return np.asarray(np.linalg.solve(self.r, self.effects(vector)), dtype=np.float64)

    def residual(self, vectors: Array) -> Array:
        return residual(self.q, vectors)


class CholeskyBasis(Basis):
    """Many well-conditioned columns of a matrix, whose r comes from their inner products.

    That takes a tenth of the work of a QR decomposition, so long as q is not asked for.
    """

    def __init__(self, matrix: Array, columns: Indices, r: Array) -> None:
        self.matrix, self.columns, self.r, self.kept = matrix, columns, r, np.arange(len(r))

    @cached_property
    def q(self) -> Array:
        from scipy.linalg.blas import dtrmm

        return np.asarray(dtrmm(1.0, self.inverse, self.matrix[:, self.columns], side=1))

    def effects(self, vectors: Array) -> Array:
        return self._solve((vectors.T @ self.matrix).T[self.columns], "T")

    def slopes(self, vector: Array) -> Array:
        return self._solve(self.effects(vector), "N")

    def residual(self, vectors: Array) -> Array:
        slopes = np.zeros((self.matrix.shape[1], *vectors.shape[1:]))
        for _ in range(2):
            slopes[self.columns] = self.slopes(vectors)
            vectors = vectors - self.matrix @ slopes
        return vectors

    def _solve(self, right: Array, transpose: Literal["N", "T"]) -> Array:
        from scipy.linalg import solve_triangular

        return np.asarray(solve_triangular(self.r, right, transpose, check_finite=False))


def cholesky(products: Array, trusted: bool = False) -> Array | None:
    """Give the R of the columns that have these inner products, unless it would lose digits."""
    from scipy.linalg.lapack import dpocon, dpotrf

    r, failed = dpotrf(products.T)
    if not (failed or trusted):
        failed = dpocon(r, np.abs(products).sum(axis=0).max())[0] * GREATEST_CONDITION < 1
    return None if failed else np.asarray(r)


def basis(columns: Array) -> Basis:
    kept = np.arange(columns.shape[1])
    q, r = np.linalg.qr(columns)
    if len(r) == len(kept) and np.all(np.abs(r.diagonal()) > RANK_TOLERANCE):
        return Basis(q, r, kept)
    kept = _independent(r)
    rotation, r = np.linalg.qr(r[:, kept])
    return Basis(q @ rotation, r, kept)


def orthonormal(columns: Array) -> Array:
    """Give the q of independent columns."""
    if columns.shape[1] >= MANY_COLUMNS and (r := cholesky(columns.T @ columns)) is not None:
        return CholeskyBasis(columns, np.arange(len(r)), r).q
    return np.asarray(np.linalg.qr(columns).Q)


def complement(columns: Array) -> Array:
    """An orthonormal basis for all that is orthogonal to the columns."""
    q = basis(columns).q
    return np.asarray(np.linalg.qr(q, mode="complete").Q[:, q.shape[1] :])


def residual(q: Array, vectors: Array) -> Array:
    """What is left of `vectors` outside the span of q. The second pass removes rounding."""
    once = vectors - q @ (q.T @ vectors)
    return once - q @ (q.T @ once)


def _independent(r: Array) -> Indices:
    """The diagonal of a triangular factor tells only as far as its first dependent column."""
    first = int(np.append(np.abs(r.diagonal()) > RANK_TOLERANCE, False).argmin())
    later = r[first:, first:]
    q = np.empty(later.shape, order="F")
    kept: list[int] = []
    for j in np.flatnonzero(np.linalg.norm(later, axis=0) > RANK_TOLERANCE).tolist():
        rest = residual(q[:, : len(kept)], later[:, j])
        length = np.sqrt(rest @ rest)
        if length > RANK_TOLERANCE:
            q[:, len(kept)] = rest / length
            kept.append(j)
    return np.append(np.arange(first), first + np.array(kept, dtype=np.intp))
