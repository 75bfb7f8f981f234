"""Arithmetic on padded rows. What lies past a row's stated length is read but never counts."""

from reportgen.search.kernel.jit import compiled, inlined
from reportgen.search.kernel.lanes import LANES, Lanes, load, splat, splice, store, total
from reportgen.stats.basis import Array

PIVOT_TOLERANCE = 1e-9
"""Inner products cannot tell a squared length below this from zero."""

CACHED_COLUMNS = 60


@inlined
def slowdown(columns: int) -> float:
    """A pass over a matrix of so many columns takes so much longer, as it outgrows the cache."""
    return min(max(columns / CACHED_COLUMNS, 1.0), 3.5)


@inlined
def dot(left: Array, right: Array) -> float:
    """Both rows must be padded with zeros."""
    sums = splat(0.0)
    for j in range(0, len(left), LANES):
        sums = sums + load(left, j) * load(right, j)
    return total(sums)


@inlined
def scaled(target: Array, factor: float, source: Array, length: int) -> None:
    for j in range(0, length, LANES):
        store(target, j, splat(factor) * load(source, j))


@inlined
def added(target: Array, source: Array, factor: float, other: Array, length: int) -> None:
    """Set target to source + factor · other."""
    for j in range(0, length, LANES):
        store(target, j, load(source, j) + splat(factor) * load(other, j))


@inlined
def combination(factors: Array, rows: Array, count: int, j: int) -> Lanes:
    """Load factors[:count] @ rows[:count] from j onward. Two sums keep the processor busy."""
    even = odd = splat(0.0)
    for i in range(0, count - 1, 2):
        even = even + splat(factors[i]) * load(rows[i], j)
        odd = odd + splat(factors[i + 1]) * load(rows[i + 1], j)
    if count & 1:
        even = even + splat(factors[count - 1]) * load(rows[count - 1], j)
    return even + odd


@inlined
def skipping(row: Array, j: int, at: int) -> Lanes:
    """Load the row from j onward, as if its entry `at` were taken out."""
    return splice(at - j, load(row, j), load(row, j + 1))


@compiled
def explained(
    matrix: Array, response: Array, start: int, stop: int, factor: Array
) -> tuple[float, int]:
    """Return vᵀM⁻¹v and the rank of M, for one diagonal block M and that part v of `response`.

    `factor` is room for the Cholesky factor, with v as its last row.
    """
    width, amount, rank = stop - start, 0.0, 0
    for j in range(width):
        scale = 0.0
        for i in range(j, width + 1):
            value = matrix[start + i, start + j] if i < width else response[start + j]
            for earlier in range(j):
                value -= factor[i, earlier] * factor[j, earlier]
            if i == j and value > PIVOT_TOLERANCE:
                scale, rank = value**-0.5, rank + 1
            factor[i, j] = value * scale
        amount += factor[width, j] ** 2
    return amount, rank
