"""Depth-first branch and bound over a queue of tasks, for a set amount of work.

A node splits into a child that fixes one term and a child that drops it, so each subset is met as
the fixed terms of some node. When the work runs out, the open nodes go back on the queue, and
nothing but the queue lives from one call to the next.
"""

from math import inf

import numpy as np

from reportgen.search.kernel.branching import choose_branch
from reportgen.search.kernel.build import build, tabulate
from reportgen.search.kernel.jit import compiled, entry, spliced
from reportgen.search.kernel.moves import fix_or_drop
from reportgen.search.kernel.pool import offer
from reportgen.search.kernel.press import press_floors, start_rows
from reportgen.search.kernel.prune import apply_bounds, drop_is_open, fixed_bin, narrow
from reportgen.search.kernel.records import (
    DROPPED,
    DUAL,
    FIXED,
    HIGH,
    LOW,
    PRIMAL,
    Flags,
    Pool,
    Scratch,
    Span,
    Stack,
    Status,
    SubsetProblem,
)
from reportgen.search.kernel.span import has_redundant_term, span_fixed

REBUILD_SHARE = 1e-3
"""When SS_Res falls to this share of what it was at the last QR, too many digits have cancelled."""


@entry
def explore(
    problem: SubsetProblem,
    span: Span,
    pool: Pool,
    stack: Stack,
    scratch: Scratch,
    queue: Status,
    count: int,
    allowance: float,
) -> int:
    """Work through the first `count` tasks of the queue, last first. Returns how many are left."""
    while 0 < count <= len(queue) - len(stack.nodes) and span.work[0] < allowance:
        count -= 1
        if _start(problem, span, pool, stack, scratch, queue[count]):
            depth = _descend(problem, span, pool, stack, scratch, allowance)
            count = _requeue(problem.needs, stack, depth, queue, count)
        if pool.full[0]:
            break
    return count


@spliced
def _start(
    problem: SubsetProblem, span: Span, pool: Pool, stack: Stack, scratch: Scratch, task: Status
) -> bool:
    """Make the task's first node, unless none of its subsets is allowed and good enough."""
    params, node = problem.params[0], stack.nodes[0]
    # A term stays redundant as others join it, and only one that needs it could excuse that.
    if not params.hierarchy and has_redundant_term(
        problem, span, task, span_fixed(problem, span, task)
    ):
        return False
    build(problem, span, stack, scratch, task)
    own_is_open = node.ss_fixed - node.slack <= pool.cutoffs[fixed_bin(params, node)]
    if not (narrow(params, node, pool.cutoffs, node.ss_all, 0.0) or own_is_open):
        return False
    span.work[0] += tabulate(stack, scratch)
    if params.press:
        basis, vectors = span.q[: node.rank], scratch.vectors
        span.work[0] += start_rows(
            problem.lift, problem.leverage, basis, vectors, stack.carried[0], stack.on_rows[0]
        )
    return True


@spliced
def _descend(
    problem: SubsetProblem, span: Span, pool: Pool, stack: Stack, scratch: Scratch, allowance: float
) -> int:
    """Search below the first node. Returns how many levels are left open.

    The deepest of these has still to make both its children, and the others the one that drops.
    """
    params, fixed_is_new = problem.params[0], True
    level = int(np.intp(0))  # For a literal 0, numba would compile all that follows a second time.
    while True:
        node = stack.nodes[level]
        _evaluate(problem, span, pool, stack, level, fixed_is_new)
        span.work[0] += apply_bounds(params, stack, level, pool, scratch)
        if node.low > node.high:
            if level == 0:
                return 0
            level, fixed_is_new = level - 1, False
            span.work[0] += _drop_branch(problem, stack, level, scratch)
            continue
        node.branch = choose_branch(problem, stack, level, scratch.rows)
        span.work[0] += 6 * node.columns
        needs_qr = node.collinear or node.ss_fixed < REBUILD_SHARE * node.ss_built
        if needs_qr or level + 1 == len(stack.nodes) or span.work[0] > allowance or pool.full[0]:
            return level + 1
        low, high = node.low, node.high
        child = level + drop_is_open(params, stack, level, pool.cutoffs, scratch.rows)
        span.work[0] += fix_or_drop(stack, scratch, problem.lift, level, child, node.branch, PRIMAL)
        stack.nodes[child].low, stack.nodes[child].high = low, high
        level, fixed_is_new = child, True


@spliced
def _evaluate(
    problem: SubsetProblem, span: Span, pool: Pool, stack: Stack, level: int, fixed_is_new: bool
) -> None:
    """Offer the fixed terms to the pool if they may belong there, and apply the PRESS bound."""
    params, node = problem.params[0], stack.nodes[level]
    floor, cutoff = node.ss_fixed - node.slack, pool.cutoffs[fixed_bin(params, node)]
    if params.press:
        floor, below = press_floors(params, node, stack.on_rows[level], cutoff)
        span.work[0] += 30 + len(problem.leverage) / 3
        if below > cutoff or below == inf:
            node.high = -1
    if fixed_is_new and floor <= cutoff and floor < inf:
        offer(problem, span, pool, stack.status[level], floor)


@spliced
def _drop_branch(problem: SubsetProblem, stack: Stack, level: int, scratch: Scratch) -> float:
    """Drop the node's branch term in place, with the terms that need it. Returns the work."""
    node, terms = stack.nodes[level], stack.terms[level]
    term = terms[node.branch]
    work = fix_or_drop(stack, scratch, problem.lift, level, level, node.branch, DUAL)
    for place in range(node.terms - 1 if problem.params[0].hierarchy else -1, -1, -1):
        if problem.needs[terms[place], term]:
            work += fix_or_drop(stack, scratch, problem.lift, level, level, place, DUAL)
    return work


@compiled
def _requeue(needs: Flags, stack: Stack, depth: int, queue: Status, count: int) -> int:
    """Put the children that `_descend` left unmade on the queue. Returns its new height."""
    for child in range(depth + (depth > 0)):
        level, task = min(child, depth - 1), queue[count]
        node = stack.nodes[level]
        branch = stack.terms[level, node.branch]
        for term in range(len(needs)):
            dropped = child < depth and needs[term, branch]
            task[term] = DROPPED if dropped else stack.status[level, term]
        task[branch] = DROPPED if child < depth else FIXED
        task[LOW], task[HIGH] = node.low, node.high
        count += 1
    return count
