"""Moves from a node to a child, by fixing or dropping a free term.

The two moves mirror each other. Fixing a column projects it out of the other primal vectors, and
only deletes it from the dual side. Dropping it does the reverse.
"""

from reportgen.search.kernel.jit import compiled, inlined
from reportgen.search.kernel.lanes import LANES, load, splat, store
from reportgen.search.kernel.press import fix_on_rows, lift_vector
from reportgen.search.kernel.records import DROPPED, DUAL, FIXED, PRIMAL, Scratch, Stack
from reportgen.search.kernel.vectors import scaled, skipping, slowdown
from reportgen.stats.basis import Array


@compiled
def fix_or_drop(
    stack: Stack, scratch: Scratch, lift: Array, level: int, child: int, place: int, side: int
) -> float:
    """Fix (PRIMAL) or drop (DUAL) the free term at `place`, in place or onto another level.

    Returns the work.
    """
    at, work = stack.edges[level, place], 0.0
    width = stack.edges[level, place + 1] - at
    _remove_from_free(stack, level, child, place, FIXED if side == PRIMAL else DROPPED)
    node, factors, on_rows = stack.nodes[child], scratch.factors, stack.on_rows
    for _ in range(width):
        m, tableau = node.columns, stack.tableau[level, side]
        effect, pivot = tableau[0, at], tableau[at + 1, at]
        factors[0] = effect / pivot
        scaled(factors[1:], 1 / pivot, tableau[at + 1], m)
        if len(lift) and side == PRIMAL:
            work += lift_vector(lift, stack.carried[level, side, at + 1], scratch.lifted)
            fix_on_rows(on_rows[level], on_rows[child], scratch.lifted, factors[0], 1 / pivot)
        if len(lift):
            _carry(stack.carried[level], stack.carried[child], m, at, side, factors)
        _project(tableau, stack.tableau[child, side], m, at, factors)
        _delete(stack.tableau[level, 1 - side], stack.tableau[child, 1 - side], m, at)
        for j in range(0, m - 1, LANES):
            store(stack.multipliers[child], j, skipping(stack.multipliers[level], j, at))
        if side == PRIMAL:
            node.ss_fixed, node.rank = node.ss_fixed - effect * factors[0], node.rank + 1
        else:
            node.ss_all += effect * factors[0]
        node.columns, level = m - 1, child
        work += 40 + m * (4 + (m * slowdown(m) + stack.carried.shape[3]) / 6)
    if len(lift) and side == DUAL:
        work += lift_vector(lift, stack.carried[child, side, 0], on_rows[child, side])
    return work


@inlined
def _remove_from_free(stack: Stack, level: int, child: int, place: int, status: int) -> None:
    """Make the child's lists of terms."""
    if child != level:
        stack.nodes[child] = stack.nodes[level]
        for term in range(stack.status.shape[1]):
            stack.status[child, term] = stack.status[level, term]
    node, edges = stack.nodes[child], stack.edges[level]
    width = edges[place + 1] - edges[place]
    stack.status[child, stack.terms[level, place]] = status
    node.terms, node.size = node.terms - 1, node.size + (status == FIXED)
    for new in range(node.terms):
        old = new + (new >= place)
        stack.terms[child, new] = stack.terms[level, old]
        stack.edges[child, new + 1] = edges[old + 1] - (new >= place) * width


@inlined
def _project(source: Array, target: Array, m: int, at: int, factors: Array) -> None:
    for j in range(0, m - 1, LANES):
        pivot_row = skipping(source[at + 1], j, at)
        for new in range(m):
            old = new + (new > at)
            store(target[new], j, skipping(source[old], j, at) - splat(factors[old]) * pivot_row)


@inlined
def _delete(source: Array, target: Array, m: int, at: int) -> None:
    for j in range(0, m - 1, LANES):
        for new in range(m):
            store(target[new], j, skipping(source[new + (new > at)], j, at))


@compiled
def _carry(source: Array, target: Array, m: int, at: int, side: int, factors: Array) -> None:
    """Make the same move on the vectors themselves."""
    for j in range(0, source.shape[2], LANES):
        vector = load(source[side, at + 1], j)
        for new in range(m):
            old = new + (new > at)
            store(target[side, new], j, load(source[side, old], j) - splat(factors[old]) * vector)
            store(target[1 - side, new], j, load(source[1 - side, old], j))
