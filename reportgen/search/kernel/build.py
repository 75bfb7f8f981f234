"""Makes a task's first node by QR, so that it owes nothing to earlier rounding."""

from math import inf, sqrt

import numpy as np

from reportgen.search.kernel.diagonal import dominate
from reportgen.search.kernel.jit import compiled, spliced
from reportgen.search.kernel.records import (
    DROPPED,
    DUAL,
    FREE,
    HIGH,
    LOW,
    PRIMAL,
    Record,
    Scratch,
    Span,
    Stack,
    Status,
    SubsetProblem,
)
from reportgen.search.kernel.span import append, append_term, project_out, span_fixed
from reportgen.search.kernel.vectors import added, dot, scaled
from reportgen.stats.basis import Array, Indices

ROUNDING = 16 * float(np.finfo(float).eps)

MOST_INFLATION = 5e4
"""Where Σ√VIF of the free columns is above this, their inverse Gram matrix is not trusted."""

NO_DIRECTION = 1e-13
"""This is far below the tolerance for rank, since a direction too many only weakens a bound."""


@spliced
def build(problem: SubsetProblem, span: Span, stack: Stack, scratch: Scratch, task: Status) -> None:
    """Set the first level of the stack, all but its tableau."""
    params, node, status = problem.params[0], stack.nodes[0], stack.status[0]
    primal, dual = scratch.vectors[PRIMAL], scratch.vectors[DUAL]
    for term in range(len(status)):
        status[term] = task[term]
    node.low, node.high = task[LOW], task[HIGH]
    node.rank = span_fixed(problem, span, status)
    node.size = span.size[0]
    ss = project_out(span, node.rank, problem.columns[-1], primal[0])
    if ss <= params.exact_below:
        ss = 0.0
        scaled(primal[0], 0.0, primal[0], len(primal[0]))
    node.ss_fixed = node.ss_built = ss
    node.price = 0  # The last task's price would make the work depend on which thread ran it.
    _gather_free(problem, span, node, status, stack.terms[0], stack.edges[0], primal[1:])
    condition = _dualise(span, node, stack.edges[0], primal, dual)
    node.collinear = condition > MOST_INFLATION
    condition = min(condition, MOST_INFLATION)
    node.slack = ROUNDING * condition * (condition * ss + sqrt(ss)) + params.exact_below
    span.work[0] += 500


@spliced
def tabulate(stack: Stack, scratch: Scratch) -> float:
    """Make the first node's tableau, with no eigenvalue of H above 1. Returns the work."""
    node, tableau, diagonal = stack.nodes[0], stack.tableau[0], scratch.rows[0]
    primal, dual, m, work = scratch.vectors[PRIMAL], scratch.vectors[DUAL], node.columns, 0.0
    if not node.collinear:
        _whiten(node, stack.edges[0], primal[1:], dual[1:])
        work += _fill(tableau[DUAL], primal[0], dual[1:], m)
        work += dominate(tableau[DUAL, 1:], m, diagonal, scratch.directions, scratch.square)
        for j in range(m):
            _rescale(primal[j + 1], dual[j + 1], sqrt(diagonal[j]))
            stack.multipliers[0, j] = 0
        work += _fill(tableau[DUAL], primal[0], dual[1:], m)
        node.threshold = 0
    return work + _fill(tableau[PRIMAL], primal[0], primal[1:], m)


@compiled
def _gather_free(
    problem: SubsetProblem,
    span: Span,
    node: Record,
    status: Status,
    terms: Indices,
    edges: Indices,
    primal: Array,
) -> None:
    """List the free terms, each with an orthonormal basis for what it adds to F."""
    count = columns = edges[0] = 0
    for term in range(len(status)):
        if status[term] != FREE:
            continue
        width = append_term(problem, span, node.rank, term) - node.rank
        if width == 0 and not _is_parent(problem, status, term):
            status[term] = DROPPED
            continue
        for j in range(width):
            scaled(primal[columns + j], 1.0, span.q[node.rank + j], primal.shape[1])
        terms[count] = term
        count, columns = count + 1, columns + width
        edges[count] = columns
    node.terms, node.columns = count, columns


@compiled
def _is_parent(problem: SubsetProblem, status: Status, term: int) -> bool:
    for other in range(len(status)):  # noqa: SIM110 (numba compiles no generators)
        if status[other] == FREE and problem.needs[other, term]:
            return True
    return False


@compiled
def _dualise(span: Span, node: Record, edges: Indices, primal: Array, dual: Array) -> float:
    """Find the dual vectors and the residual of U, and return Σ√VIF, infinite if there is no dual.

    The term that does most to make it large is noted as the most collinear.
    """
    rank, width, condition, worst = node.rank, primal.shape[1], 0.0, 0.0
    for place in range(node.terms):
        if edges[place] == edges[place + 1]:
            condition, node.most_collinear = inf, place
        for j in range(edges[place] + 1, edges[place + 1] + 1):
            length = append(span, rank, primal[j], NO_DIRECTION)
            if length * MOST_INFLATION < 1 and condition < inf:
                condition, node.most_collinear = inf, place
            if condition < inf:
                scaled(dual[j], 1 / length, span.q[rank], width)
                for i in range(1, j):
                    added(dual[i], dual[i], -dot(dual[i], primal[j]), dual[j], width)
                span.work[0] += j * (3 + width / 4)
            rank += length > 0
    node.ss_all = project_out(span, rank, primal[0], dual[0])
    for place in range(node.terms if condition < inf else 0):
        for j in range(edges[place] + 1, edges[place + 1] + 1):
            length = sqrt(dot(dual[j], dual[j]))
            condition += length
            if length > worst:
                worst, node.most_collinear = length, place
    return condition


@compiled
def _whiten(node: Record, edges: Indices, primal: Array, dual: Array) -> None:
    """Recode each term so that its dual vectors are orthonormal."""
    width = primal.shape[1]
    for place in range(node.terms):
        for j in range(edges[place], edges[place + 1]):
            for i in range(edges[place], j):
                share = dot(dual[i], dual[j])
                added(dual[j], dual[j], -share, dual[i], width)
                added(primal[i], primal[i], share, primal[j], width)
            _rescale(primal[j], dual[j], sqrt(dot(dual[j], dual[j])))


@compiled
def _rescale(primal: Array, dual: Array, factor: float) -> None:
    scaled(primal, factor, primal, len(primal))
    scaled(dual, 1 / factor, dual, len(dual))


@compiled
def _fill(tableau: Array, response: Array, vectors: Array, count: int) -> float:
    for i in range(count):
        tableau[0, i] = dot(vectors[i], response)
        for j in range(i + 1):
            tableau[i + 1, j] = tableau[j + 1, i] = dot(vectors[i], vectors[j])
    return count * count * (1.5 + len(response) / 16)
