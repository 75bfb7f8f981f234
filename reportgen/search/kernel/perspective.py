"""The bound that does most of the pruning, from the dual of the perspective relaxation.

Let b be the coefficients of the free columns in U and H their inverse Gram matrix, scaled so that
I − H is positive definite. Dropping the columns D adds to SS_Res

    max over v that vanish outside D of  2vᵀb − vᵀHv  =  2vᵀb − vᵀv + vᵀ(I − H)v.

The last term is convex, so it is at least its tangent at any z. With u = b + (I − H)z, that leaves

    Σ over D of u_j²  −  zᵀ(I − H)z.

A subset that keeps terms of total weight a (1 each by size, else their widths) therefore has, for
any μ ≥ 0 and with s the sum of u_j² over a term,

    SS_Res  ≥  SS_Res(U)  −  zᵀ(I − H)z  +  Σ over terms of min(s, μ · weight)  −  μa.

This holds for any z and μ, so they need not be exact. Each node takes them from its parent and
improves them by a step or two of Douglas–Rachford splitting, each one product with H.
"""

from math import sqrt

from reportgen.search.kernel.jit import inlined
from reportgen.search.kernel.lanes import (
    LANES,
    Lanes,
    if_less,
    load,
    root,
    splat,
    splice,
    store,
    total,
)
from reportgen.search.kernel.records import Record
from reportgen.search.kernel.vectors import combination
from reportgen.stats.basis import Array, Indices

RELAXATION = 1.5

SHARE, LEVEL, PULL, COEFFICIENT = range(4)
"""These rows of scratch hold weight ÷ width, s ÷ weight, the same for u + β, and β = b − Hz."""


@inlined
def lay_out_shares(node: Record, edges: Indices, by_size: bool, rows: Array) -> None:
    for j in range(0, node.columns, LANES):
        store(rows[SHARE], j, splice(node.columns - j, splat(1.0), splat(0.0)))
    for place in range(node.terms if by_size and node.columns > node.terms else 0):
        for j in range(edges[place], edges[place + 1]):
            rows[SHARE, j] = 1 / (edges[place + 1] - edges[place])


@inlined
def bound(node: Record, edges: Indices, dual: Array, z: Array, rows: Array) -> None:
    """Set the node's floor and price from the present z and μ."""
    m, zero, sums = node.columns, splat(0.0), splat(0.0)
    for j in range(0, m, LANES):
        product = splice(m - j, combination(z, dual[1:], m, j), zero)
        multiplier = splice(m - j, load(z, j), zero)
        beta = splice(m - j, load(dual[0], j), zero) - product
        u = beta + multiplier
        store(rows[COEFFICIENT], j, beta)
        store(rows[LEVEL], j, u * u)
        store(rows[PULL], j, (u + beta) * (u + beta))
        sums = sums + multiplier * (product - multiplier)
    if m > node.terms:
        _pool_terms(node, edges, rows)
    node.price = node.threshold**2
    for j in range(0, m, LANES):
        sums = sums + load(rows[SHARE], j) * _least(load(rows[LEVEL], j), splat(node.price))
    node.floor = node.ss_all + total(sums)


@inlined
def improve(node: Record, kept: float, z: Array, rows: Array) -> None:
    """Move μ and z toward the best bound for subsets that keep this weight of free terms."""
    for j in range(0, node.columns, LANES):
        store(rows[PULL], j, root(load(rows[PULL], j)))
    node.threshold = _next_threshold(node, kept, rows)
    threshold, zero, half = splat(node.threshold), splat(0.0), splat(0.5)
    for j in range(0, node.columns, LANES):
        pull, beta = load(rows[PULL], j), load(rows[COEFFICIENT], j)
        shrinkage = if_less(threshold, pull, _least(splat(1.0) - threshold / pull, half), zero)
        target = (beta + beta + load(z, j)) * shrinkage
        store(z, j, load(z, j) - splat(RELAXATION) * (target - beta))


@inlined
def _next_threshold(node: Record, kept: float, rows: Array) -> float:
    """Take a Newton step toward Σ weight · clip(pull/√μ − 1, 0, 1) = kept."""
    old, zero = node.threshold, splat(0.0)
    whole = partial = pulls = zero
    for j in range(0, node.columns, LANES):
        pull, share = load(rows[PULL], j), load(rows[SHARE], j)
        above = if_less(splat(2 * old), pull, share, zero)
        between = if_less(splat(old), pull, share, zero) - above
        whole, partial, pulls = whole + above, partial + between, pulls + between * pull
    if old == 0:
        return _typical_pull(node, rows)
    missing = kept - total(whole)
    if total(partial) == 0 or missing + total(partial) <= 0:
        return float(old * (0.7 if missing > 0 else 1.4))
    return float(min(max(total(pulls) / (missing + total(partial)), 0.7 * old), 1.4 * old))


@inlined
def _typical_pull(node: Record, rows: Array) -> float:
    """Guess a first √μ. The mean of square roots is little moved by a few strong terms."""
    mean = 0.0
    for j in range(node.columns):
        mean += sqrt(rows[PULL, j]) / node.columns
    return mean * mean


@inlined
def _pool_terms(node: Record, edges: Indices, rows: Array) -> None:
    """Give each column of a wide term the whole term's level and pull."""
    for place in range(node.terms):
        start, stop = edges[place], edges[place + 1]
        if stop > start + 1:
            level = pull = 0.0
            for j in range(start, stop):
                level, pull = level + rows[LEVEL, j], pull + rows[PULL, j]
            weight = rows[SHARE, start] * (stop - start)
            for j in range(start, stop):
                rows[LEVEL, j], rows[PULL, j] = level / weight, pull / weight


@inlined
def _least(left: Lanes, right: Lanes) -> Lanes:
    return if_less(left, right, left, right)
