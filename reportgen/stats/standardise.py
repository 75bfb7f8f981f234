"""Centring, scaling and one QR: the data reduced to a small factor that answers for every fit."""

from typing import NamedTuple

import numpy as np

from reportgen.stats.basis import MANY_COLUMNS, RANK_TOLERANCE, Array, basis, cholesky, residual

STORED_PRECISION = 1e-14
"""A spreadsheet saves 15 digits, so its numbers have less relative error than this."""

BLOCK_ROWS = 4096


class Standardised(NamedTuple):
    """rows = √w · ([X y] − centre) / scale, each column of unit length."""

    rows: Array
    unit: Array
    """This is the intercept's column, √w scaled to unit length, or zeros if there is none."""
    centre: Array
    scale: Array
    noise: Array
    """Rounding of the stored values could account for this much of each column's length."""


def standardise(x: Array, y: Array, weights: Array | None, intercept: bool) -> Standardised:
    n, k = x.shape
    rows = np.empty((n, k + 1), order="F")
    rows[:, :k], rows[:, k] = x, y
    # Powers of two divide exactly, and keep every square from overflow and underflow.
    magnitude = np.ldexp(1.0, np.frexp(np.maximum(rows.max(0), -rows.min(0)))[1] - 1)
    rows /= magnitude
    w = np.ones(n) if weights is None else weights
    centre = np.zeros(k + 1)
    for _ in range(2 if intercept else 0):
        mean = w @ rows / w.sum()
        rows -= mean
        centre += mean
    if weights is not None:
        rows *= np.sqrt(w)[:, None]
    length = np.sqrt(np.einsum("ij,ij->j", rows, rows))
    offset = np.abs(centre) * np.sqrt(w.sum())
    constant = length <= STORED_PRECISION * offset
    rows[:, constant], length[constant], offset[constant] = 0, 1, 0
    rows /= length
    unit = np.sqrt(w / w.sum()) if intercept else np.zeros(n)
    noise = STORED_PRECISION * (1 + offset / length)
    return Standardised(rows, unit, centre * magnitude, length * magnitude, noise)


def triangular(rows: Array) -> Array:
    """The R of a QR decomposition, by blocks that fit in the cache."""
    if len(rows) > rows.shape[1] >= MANY_COLUMNS and (r := cholesky(rows.T @ rows)) is not None:
        return r
    return _by_blocks(rows)


def _by_blocks(rows: Array) -> Array:
    step = max(BLOCK_ROWS, 8 * rows.shape[1])
    if len(rows) <= step:
        return np.asarray(np.linalg.qr(rows, mode="r"))
    return _by_blocks(
        np.vstack([_by_blocks(rows[i : i + step]) for i in range(0, len(rows), step)])
    )


def sharpen_dependencies(r: Array, noise: Array) -> Array:
    """Make exact each dependency that holds to the precision of the stored values.

    A sum of columns with large offsets misses its parts by more than RANK_TOLERANCE. Left so, the
    rounding error would enter models as a regressor.
    """
    columns, ceiling = r[:, :-1], 1e3 * noise[:-1].max(initial=0)
    if ceiling < 10 * RANK_TOLERANCE or np.all(np.abs(columns.diagonal()) > ceiling):
        return r
    q, triangle, kept = basis(columns)
    left = np.linalg.norm(residual(q, columns), axis=0)
    left[kept] = np.abs(triangle.diagonal())
    r = r.copy()
    for j in np.flatnonzero((left > RANK_TOLERANCE / 1e3) & (left < ceiling)):
        q, triangle, kept = basis(r[:, :j])
        parts = np.linalg.solve(triangle, q.T @ r[:, j])
        slack = noise[j] + np.abs(parts) @ noise[kept]
        if np.linalg.norm(residual(q, r[:, j])) <= slack:
            needed = np.abs(parts) > slack * np.linalg.norm(np.linalg.inv(triangle), axis=1)
            r[:, j] = r[:, kept[needed]] @ parts[needed]
    return r
