"""Applies the bounds, which narrow the range of bins that a node can improve."""

from reportgen.search.kernel.forward import single_gains, some_pair_gains
from reportgen.search.kernel.jit import compiled, inlined
from reportgen.search.kernel.perspective import (
    LEVEL,
    SHARE,
    bound,
    improve,
    lay_out_shares,
)
from reportgen.search.kernel.pool import compare
from reportgen.search.kernel.records import (
    DUAL,
    PRIMAL,
    Pool,
    Record,
    Scratch,
    Stack,
    Status,
)
from reportgen.search.kernel.vectors import slowdown
from reportgen.stats.basis import Array

GAINS, SPARE = 4, 5
"""These rows of scratch follow those of the perspective bound."""

STEPS = 2
FIRST_STEPS = 8

AIM = 0.2
"""The perspective bound is tightest this far up a node's range, or with factors half-way up."""


@inlined
def fixed_bin(params: Record, node: Record) -> int:
    return int(node.size if params.by_size else node.rank)


@inlined
def narrow(params: Record, node: Record, cutoffs: Array, least: float, floor: float) -> bool:
    """Give up end bins that `least` or the line through `floor` rules out. True if any is left."""
    least, floor = least - node.slack, floor - node.slack + node.price * fixed_bin(params, node)
    low, high = node.low, node.high
    while low <= high and max(least, floor - node.price * low) > cutoffs[low]:
        low += 1
    while low <= high and max(least, floor - node.price * high) > cutoffs[high]:
        high -= 1
    node.low, node.high = low, high
    return bool(low <= high)


@inlined
def apply_bounds(params: Record, stack: Stack, level: int, pool: Pool, scratch: Scratch) -> float:
    """Narrow the range, to nothing if the node can be closed. Returns the work."""
    node, cutoffs, rows = stack.nodes[level], pool.cutoffs, scratch.rows
    edges, primal, m = stack.edges[level], stack.tableau[level, PRIMAL], node.columns
    own, ss, work = fixed_bin(params, node), node.ss_fixed - node.slack, 40.0
    _clip_range(params, node)
    if params.by_size and node.ss_all <= node.slack:
        _prune_lost_ties(node, pool, stack.status[level])
    if not narrow(params, node, cutoffs, node.ss_all, 0.0):
        return work
    most = single_gains(node, edges, primal, rows[GAINS], scratch.square)
    work += 2 * m + (m - node.terms) * (10 + params.widest)
    if node.low == own + 1 and ss - most > cutoffs[node.low]:
        node.low += 1
    if not node.collinear:
        work += _apply_perspective(params, stack, level, cutoffs, rows)
    # Two more in the bin are two more columns, unless terms are counted and some are wide.
    pairs = not params.by_size or params.widest == 1 or (m == node.terms and not node.collinear)
    if pairs and node.low == own + 2 <= node.high:
        work += 20 + m * (3 + m / 12)
        node.low += not some_pair_gains(primal, m, ss - cutoffs[node.low], rows[SPARE])
    return float(work)


@inlined
def _apply_perspective(
    params: Record, stack: Stack, level: int, cutoffs: Array, rows: Array
) -> float:
    """Aim the bound at one bin. It holds for the whole range. Returns the work."""
    node, edges, z = stack.nodes[level], stack.edges[level], stack.multipliers[level]
    m, work = node.columns, 0.0
    lay_out_shares(node, edges, params.by_size, rows)
    for _ in range(FIRST_STEPS if level == 0 and node.threshold == 0 else STEPS):
        if node.low <= node.high:
            work += 60 + m * (1 + m * slowdown(m) / 16) + (m - node.terms) * 4
            bound(node, edges, stack.tableau[level, DUAL], z, rows)
        if narrow(params, node, cutoffs, node.ss_all, node.floor):
            aim = node.low + (AIM if params.widest == 1 else 0.5) * (node.high - node.low)
            improve(node, aim - fixed_bin(params, node), z, rows)
    return work


@inlined
def _clip_range(params: Record, node: Record) -> None:
    more = min(node.terms, params.max_size - node.size) if node.rank < params.max_rank else 0
    if params.by_size:
        node.high = min(node.high, node.size + more)
    else:
        node.high = min(node.high, node.rank + min(node.columns, more * params.widest))
    node.low = max(node.low, fixed_bin(params, node) + 1)


@compiled
def _prune_lost_ties(node: Record, pool: Pool, status: Status) -> None:
    """Exact fits tie by the million. Give up a size that is full of ones that win the tie."""
    while node.low <= node.high and _loses_tie(node, pool, status, node.low):
        node.low += 1
    while node.low <= node.high and _loses_tie(node, pool, status, node.high):
        node.high -= 1


@compiled
def _loses_tie(node: Record, pool: Pool, status: Status, size: int) -> bool:
    if pool.values[size, -1] > 0:
        return False
    return compare(status, size - node.size, pool.members[size, -1]) >= 0


@inlined
def drop_is_open(params: Record, stack: Stack, level: int, cutoffs: Array, rows: Array) -> bool:
    """Narrow the node's range to that of the child that drops its branch, before that is made."""
    node, dual, edges = stack.nodes[level], stack.tableau[level, DUAL], stack.edges[level]
    cost = excess = 0.0
    for j in range(edges[node.branch], edges[node.branch + 1]):
        cost = max(cost, dual[0, j] ** 2 / dual[j + 1, j])
        excess += rows[SHARE, j] * max(rows[LEVEL, j] - node.price, 0.0)
    return narrow(params, node, cutoffs, node.ss_all + cost, node.floor + excess)
