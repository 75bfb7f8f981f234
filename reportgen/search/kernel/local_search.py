"""Local search, for a good subset quickly: add a term, remove one, or swap one for another.

It runs on the swept Gram matrix of [X y], whose rounding can at worst lose it a good move.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from reportgen.search.kernel.jit import compiled, entry
from reportgen.search.kernel.pool import offer
from reportgen.search.kernel.records import (
    DROPPED,
    FIXED,
    FREE,
    Flags,
    Pool,
    Span,
    Status,
    SubsetProblem,
)
from reportgen.search.kernel.span import is_removable
from reportgen.search.kernel.vectors import PIVOT_TOLERANCE, added, explained, scaled
from reportgen.stats.basis import Array

LEAST_SS = 1e-13
"""An SS_Res from inner products that is smaller than this is noise."""

LEAST_PROGRESS = 1e-9


class SweptGram(NamedTuple):
    """The Gram matrix, swept on one model's columns. Its last diagonal entry is SS_Res."""

    matrix: Array
    swept: Flags
    status: Status


@entry
def local_search(
    problem: SubsetProblem,
    span: Span,
    pool: Pool,
    model: SweptGram,
    trial: SweptGram,
    room: Array,
    divisors: Array,
    allowance: float,
) -> None:
    """Lower SS_Res ÷ divisors[bin] move by move, and offer the last subset to the pool.

    `model` starts as the plain Gram matrix with the first subset's status. Swaps, which cost the
    most, are tried only while there is work left.
    """
    span.work[0] += _sweep_fixed(problem, model)
    for _ in range(4 * len(model.status)):
        merit = _merit(problem, model, divisors) * (1 - LEAST_PROGRESS)
        best, first = _best_toggle(problem, model, divisors, room, np.True_)
        second = -1
        span.work[0] += len(model.swept) * (20 + 2 * problem.params[0].widest)
        if best >= merit:
            best, first, second = _best_swap(
                problem, span, pool, model, trial, divisors, room, allowance
            )
        if best >= merit:
            break
        span.work[0] += _toggle(problem, model, first)
        if second >= 0:
            span.work[0] += _toggle(problem, model, second)
    offer(problem, span, pool, model.status, 0.0)


@compiled
def _best_swap(
    problem: SubsetProblem,
    span: Span,
    pool: Pool,
    model: SweptGram,
    trial: SweptGram,
    divisors: Array,
    room: Array,
    allowance: float,
) -> tuple[float, int, int]:
    """Return the best merit, the term to take out, and the term to put in or else −1."""
    params, columns, size = problem.params[0], len(model.swept), _size(model)
    best, leaving, entering = inf, -1, -1
    for term in range(len(model.status)):
        if span.work[0] > allowance:
            break
        if model.status[term] == FIXED and is_removable(problem, model.status, term):
            _copy(model, trial)
            span.work[0] += _toggle(problem, trial, term)
            trial.status[term] = DROPPED
            span.work[0] += columns * (20 + 2 * params.widest + columns / 5)
            merit, other = _best_toggle(problem, trial, divisors, room, np.False_)
            if _rank(trial) == _rank(model) and not params.by_size:
                return 0.0, term, -1  # The term is redundant.
            if params.by_size and other >= 0 and merit * divisors[size] <= pool.cutoffs[size]:
                trial.status[other] = FIXED  # It may be a runner-up.
                offer(problem, span, pool, trial.status, 0.0)
            if merit < best:
                best, leaving, entering = merit, term, other
    return best, leaving, entering


@compiled
def _best_toggle(
    problem: SubsetProblem, model: SweptGram, divisors: Array, room: Array, may_remove: np.bool_
) -> tuple[float, int]:
    matrix, status, starts = model.matrix, model.status, problem.starts
    response = matrix[len(model.swept)]
    ss, size, rank = response[len(model.swept)], _size(model), _rank(model)
    best, chosen = inf, -1
    for term in range(len(status)):
        sign = -1 if status[term] == FIXED else 1
        if status[term] == DROPPED or (sign < 0 and not may_remove):
            continue
        change, ranks = explained(matrix, response, starts[term], starts[term + 1], room)
        merit = _ratio(problem, divisors, ss - sign * change, size + sign, rank + sign * ranks)
        if merit < best and (sign < 0 or ranks) and _may_toggle(problem, status, term):
            best, chosen = merit, term
    return best, chosen


@compiled
def _may_toggle(problem: SubsetProblem, status: Status, term: int) -> bool:
    if status[term] == FIXED:
        return is_removable(problem, status, term)
    for parent in range(len(status)):
        if problem.needs[term, parent] and status[parent] != FIXED:
            return False
    return True


@compiled
def _merit(problem: SubsetProblem, model: SweptGram, divisors: Array) -> float:
    last = len(model.swept)
    return _ratio(problem, divisors, model.matrix[last, last], _size(model), _rank(model))


@compiled
def _ratio(problem: SubsetProblem, divisors: Array, ss: float, size: int, rank: int) -> float:
    params = problem.params[0]
    if size > params.max_size or not 0 <= rank <= params.max_rank:
        return inf
    scale = divisors[size if params.by_size else rank]
    return max(ss, LEAST_SS) / scale if scale > 0 else inf


@compiled
def _toggle(problem: SubsetProblem, model: SweptGram, term: int) -> float:
    """Add the term if it is out, and remove it if it is in. Returns the work."""
    work = 0.0
    model.status[term] = FREE if model.status[term] == FIXED else FIXED
    for column in range(problem.starts[term], problem.starts[term + 1]):
        if model.swept[column]:
            work += _sweep(model, column)
    return work + _sweep_fixed(problem, model)


@compiled
def _sweep_fixed(problem: SubsetProblem, model: SweptGram) -> float:
    """Sweep in each column of the fixed terms that the others do not account for."""
    work = 0.0
    for term in range(len(model.status)):
        for column in range(problem.starts[term], problem.starts[term + 1]):
            waiting = model.status[term] == FIXED and not model.swept[column]
            if waiting and model.matrix[column, column] > PIVOT_TOLERANCE:
                work += _sweep(model, column)
    return work


@compiled
def _sweep(model: SweptGram, column: int) -> float:
    """Apply Goodnight's sweep, which is its own inverse."""
    matrix, count = model.matrix, len(model.swept) + 1
    pivot_row, inverse = matrix[column], 1 / matrix[column, column]
    scaled(pivot_row, inverse, pivot_row, count)
    for i in range(count):
        if i != column:
            factor = matrix[i, column]
            added(matrix[i], matrix[i], -factor, pivot_row, count)
            matrix[i, column] = -factor * inverse
    pivot_row[column] = inverse
    model.swept[column] = not model.swept[column]
    return count * (4 + count / 6)


@compiled
def _copy(source: SweptGram, target: SweptGram) -> None:
    for i in range(len(source.swept) + 1):
        scaled(target.matrix[i], 1.0, source.matrix[i], len(source.swept) + 1)
    for column in range(len(source.swept)):
        target.swept[column] = source.swept[column]
    for term in range(len(source.status)):
        target.status[term] = source.status[term]


@compiled
def _size(model: SweptGram) -> int:
    size = 0
    for status in model.status:
        size += status == FIXED
    return size


@compiled
def _rank(model: SweptGram) -> int:
    rank = 0
    for swept in model.swept:
        rank += swept
    return rank
