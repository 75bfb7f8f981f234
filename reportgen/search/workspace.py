"""The arrays that the kernel needs, made from observations and a space."""

from math import inf, prod

import numpy as np

from reportgen.search.kernel.lanes import LANES
from reportgen.search.kernel.local_search import SweptGram
from reportgen.search.kernel.records import (
    DROPPED,
    FIXED,
    FREE,
    NODE,
    PARAMS,
    Flags,
    Pool,
    Scratch,
    Span,
    Stack,
    Status,
    SubsetProblem,
)
from reportgen.search.rows import PressRows
from reportgen.stats.basis import Array, residual
from reportgen.stats.fit import Subset
from reportgen.stats.observations import Observations
from reportgen.stats.space import Space

STACK_CELLS = 1 << 23
"""Each thread's stack has this many cells. A search that goes deeper starts afresh from there."""


def padded(length: int) -> int:
    return -(-length // LANES) * LANES


def aligned(*shape: int) -> Array:
    """Make an uninitialised array that starts on a boundary of whole lanes."""
    cells = np.empty(prod(shape) + LANES)
    start = -cells.ctypes.data // cells.itemsize % LANES
    return cells[start : start + prod(shape)].reshape(shape)


def problem_for(obs: Observations, space: Space) -> SubsetProblem:
    """Lay out the problem for the kernel, with a bin for each rank."""
    terms = len(obs.names)
    needs = np.zeros((terms, terms), dtype=np.bool_)
    for term, parents in enumerate(space.parents):
        if parents:
            needs[term, list(parents)] = True
    params = np.zeros(1, PARAMS)
    params["hierarchy"], params["dimensions"] = needs.any(), obs.n - obs.intercept
    params["max_size"], params["max_rank"] = space.max_size, space.max_p - obs.intercept
    params["widest"], params["exact_below"] = max(obs.widths), obs.exact_below
    forced, columns = _flags(terms, space.forced), _side_by_side(obs.r)
    lift, leverage = np.empty((0, 0, LANES)), np.empty(0)
    dependent = _flags(terms, tuple(obs.replaceable))
    return SubsetProblem(params, columns, obs.starts, needs, forced, dependent, lift, leverage)


def by_size(problem: SubsetProblem) -> SubsetProblem:
    params = problem.params.copy()
    params["by_size"] = True
    return problem._replace(params=params)


def with_rows(problem: SubsetProblem, obs: Observations, rows: PressRows) -> SubsetProblem:
    params, columns = problem.params.copy(), _side_by_side(rows.exact, rows.summary)
    params["press"], params["exact_rows"] = True, padded(len(rows.exact))
    params["ss_full"] = obs.full.ss_res / obs.y_scale / obs.y_scale
    params["bulk_moment"], params["bulk_leverage"] = rows.bulk_moment, rows.bulk_leverage
    leverage = np.zeros(columns.shape[1])
    leverage[: len(rows.exact)] = rows.leverage
    lift = aligned(len(leverage) // LANES, len(obs.r), LANES)
    lift[:] = _lift(obs, columns).reshape(len(obs.r), -1, LANES).swapaxes(0, 1)
    return problem._replace(params=params, lift=lift, leverage=leverage)


def _lift(obs: Observations, columns: Array) -> Array:
    """Find the matrix L for which obs.r.T @ L == columns."""
    q, triangle, kept = obs.basis(obs.full.subset)
    lift = q @ np.linalg.solve(triangle.T, columns[kept])
    if obs.full.ss_res > 0:
        e = residual(q, obs.r[:, -1])
        lift += np.outer(e / (e @ e), columns[-1] - obs.r[:, -1] @ lift)
    return np.asarray(lift)


def _side_by_side(*blocks: Array) -> Array:
    """Join the transposed blocks, each padded with zeros."""
    columns = aligned(blocks[0].shape[1], sum(padded(len(block)) for block in blocks))
    columns[:], start = 0, 0
    for block in blocks:
        columns[:, start : start + len(block)] = block.T
        start += padded(len(block))
    return columns


def _flags(terms: int, subset: Subset) -> Flags:
    flags = np.zeros(terms, dtype=np.bool_)
    flags[list(subset)] = True
    return flags


def status_of(terms: int, fixed: Subset, dropped: Subset = ()) -> Status:
    status = np.full(terms, FREE, dtype=np.int16)
    status[list(dropped)], status[list(fixed)] = DROPPED, FIXED
    return status


def new_span(problem: SubsetProblem) -> Span:
    terms, (count, width) = len(problem.forced), problem.columns.shape
    rank = min(count, width + 1)
    return Span(
        q=aligned(rank, width),
        terms=np.zeros(terms, dtype=np.intp),
        ranks=np.zeros(terms + 1, dtype=np.intp),
        size=np.zeros(1, dtype=np.intp),
        held=np.zeros(terms, dtype=np.bool_),
        residual=np.empty(width),
        shares=np.empty(rank),
        work=np.zeros(1),
    )


def new_pool(cutoffs: Array, keep: int, terms: int) -> Pool:
    shape = (len(cutoffs), keep)
    return Pool(
        cutoffs=cutoffs.copy(),
        values=np.full(shape, inf),
        ranks=np.zeros(shape, dtype=np.intp),
        members=np.zeros((*shape, terms), dtype=np.bool_),
        full=np.zeros(1, dtype=np.bool_),
    )


def new_swept(problem: SubsetProblem) -> SweptGram:
    terms, count = len(problem.forced), len(problem.columns)
    return SweptGram(aligned(count, padded(count)), _flags(count - 1, ()), status_of(terms, ()))


def new_stack(problem: SubsetProblem) -> tuple[Stack, Scratch]:
    terms, (count, width), rows = len(problem.forced), problem.columns.shape, len(problem.leverage)
    stride = padded(count)
    carried = width if rows else 0
    levels = max(2, min(terms + 1, STACK_CELLS // (2 * count * (stride + carried) + 3 * rows)))
    stack = Stack(
        nodes=np.zeros(levels, NODE),
        status=np.zeros((levels, terms), dtype=np.int16),
        terms=np.zeros((levels, terms), dtype=np.intp),
        edges=np.zeros((levels, terms + 1), dtype=np.intp),
        tableau=aligned(levels, 2, count, stride),
        multipliers=aligned(levels, stride),
        carried=aligned(levels, 2, count, carried),
        on_rows=aligned(levels, 3, rows),
    )
    scratch = Scratch(
        vectors=aligned(2, count, width),
        square=aligned(count, stride),
        directions=aligned(count, LANES),
        factors=np.empty(stride + LANES),
        lifted=aligned(rows),
        rows=aligned(6, padded(max(count, terms))),
    )
    return stack, scratch
