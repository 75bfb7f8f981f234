"""An orthonormal basis for some columns, taken in order, passing over the dependent ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

RANK_TOLERANCE = 1e-10
"""A column of unit length is dependent when less than this is left after projection."""


class Basis(NamedTuple):
    """columns[:, kept] == q @ r"""

    q: Array
    r: Array
    kept: Indices


def basis(columns: Array) -> Basis:
    kept = np.arange(columns.shape[1])
    q, r = np.linalg.qr(columns)
    if len(r) == len(kept) and np.all(np.abs(r.diagonal()) > RANK_TOLERANCE):
        return Basis(q, r, kept)
    kept = _independent(r)
    rotation, r = np.linalg.qr(r[:, kept])
    return Basis(q @ rotation, r, kept)


def complement(columns: Array) -> Array:
    """An orthonormal basis for all that is orthogonal to the columns."""
    q = basis(columns).q
    return np.asarray(np.linalg.qr(q, mode="complete").Q[:, q.shape[1] :])


def residual(q: Array, vectors: Array) -> Array:
    """What is left of `vectors` outside the span of q. The second pass removes rounding."""
    once = vectors - q @ (q.T @ vectors)
    return once - q @ (q.T @ once)


def _independent(columns: Array) -> Indices:
    q = np.empty(columns.shape, order="F")
    kept: list[int] = []
    for j, column in enumerate(columns.T):
        rest = residual(q[:, : len(kept)], column)
        length = np.sqrt(rest @ rest)
        if length > RANK_TOLERANCE:
            q[:, len(kept)] = rest / length
            kept.append(j)
    return np.array(kept, dtype=np.intp)
