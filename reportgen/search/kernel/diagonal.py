"""Finds a small diagonal matrix Δ for which Δ − H is positive definite.

The least trace of such a Δ is the dual of the max-cut relaxation. A few sweeps of coordinate ascent
on unit vectors come close to it, and a Cholesky factorisation proves the result.
"""

from math import sin, sqrt

from reportgen.search.kernel.jit import compiled
from reportgen.search.kernel.lanes import LANES, splat, store, total
from reportgen.search.kernel.vectors import added, combination, scaled
from reportgen.stats.basis import Array

SWEEPS = 6
FIRST_MARGIN = 0.02


@compiled
def dominate(h: Array, m: int, diagonal: Array, directions: Array, square: Array) -> float:
    """Fill `diagonal`, for an H with a unit diagonal. Returns the work."""
    _estimate(h, m, diagonal, directions)
    margin, work = FIRST_MARGIN, SWEEPS * m * (m / 2 + 30) + 100 * m
    while True:
        work += m * m * (2 + m / 30)
        if _dominates(h, m, diagonal, 1 + margin, square):
            scaled(diagonal, 1 + margin, diagonal, m)
            return work
        margin *= 1.6


@compiled
def _estimate(h: Array, m: int, diagonal: Array, directions: Array) -> None:
    for i in range(m):
        for lane in range(LANES):
            directions[i, lane] = sin((i * LANES + lane + 1) ** 2) / 2
    for _ in range(SWEEPS):
        for i in range(m):
            store(directions[i], 0, splat(0.0))
            pull = combination(h[i], directions, m, 0)
            length = sqrt(total(pull * pull))
            store(directions[i], 0, pull * splat(1 / (length + 1e-100)))
            diagonal[i] = 1 + length


@compiled
def _dominates(h: Array, m: int, diagonal: Array, factor: float, square: Array) -> bool:
    for i in range(m):
        scaled(square[i], -1.0, h[i], i + 1)
        square[i, i] += factor * diagonal[i]
    for last in range(m - 1, -1, -1):
        pivot = square[last]
        if pivot[last] < 1e-6:
            return False
        for i in range(last):
            added(square[i], square[i], -pivot[i] / pivot[last], pivot, i + 1)
    return True
