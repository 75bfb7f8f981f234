"""Exact fits by Gram–Schmidt, which judge every subset before it is kept."""

from math import sqrt

from reportgen.search.kernel.jit import compiled
from reportgen.search.kernel.lanes import LANES, load, store
from reportgen.search.kernel.records import FIXED, FREE, Span, Status, SubsetProblem
from reportgen.search.kernel.vectors import combination, dot, scaled
from reportgen.stats.basis import RANK_TOLERANCE, Array


@compiled
def project_out(span: Span, rank: int, source: Array, target: Array) -> float:
    """Leave in `target` what the first `rank` vectors miss of `source`, and return its SS."""
    scaled(target, 1.0, source, len(source))
    after = dot(target, target)
    for _ in range(3):
        for i in range(rank):
            span.shares[i] = dot(span.q[i], target)
        for j in range(0, len(target), LANES):
            store(target, j, load(target, j) - combination(span.shares, span.q, rank, j))
        span.work[0] += 30 + rank * (2 + len(target) / 4)
        before, after = after, dot(target, target)
        if after >= before / 16:  # Little cancelled, so another pass would change nothing.
            break
    return after


@compiled
def append(span: Span, rank: int, vector: Array, tolerance: float) -> float:
    """Put the new direction of `vector` at q[rank]. Returns its length, or 0 if it has none."""
    length = sqrt(project_out(span, rank, vector, span.q[rank]))
    if length <= tolerance:
        return 0.0
    scaled(span.q[rank], 1 / length, span.q[rank], len(vector))
    return length


@compiled
def append_term(problem: SubsetProblem, span: Span, rank: int, term: int) -> int:
    """Add the term's columns to the basis, and return the new rank."""
    for column in range(problem.starts[term], problem.starts[term + 1]):
        if append(span, rank, problem.columns[column], RANK_TOLERANCE):
            rank += 1
    return rank


@compiled
def span_fixed(problem: SubsetProblem, span: Span, status: Status) -> int:
    """Make the basis span the fixed terms, keeping what it can of the last. Returns the rank."""
    size = 0
    while size < span.size[0] and status[span.terms[size]] == FIXED:
        size += 1
    for place in range(size, span.size[0]):
        span.held[span.terms[place]] = False
    for term in range(len(span.held)):
        if status[term] == FIXED and not span.held[term]:
            span.ranks[size + 1] = append_term(problem, span, span.ranks[size], term)
            span.terms[size], span.held[term] = term, True
            size += 1
    span.size[0] = size
    return int(span.ranks[size])


@compiled
def is_removable(problem: SubsetProblem, status: Status, term: int) -> bool:
    if problem.forced[term]:
        return False
    for other in range(len(problem.forced)):
        if status[other] == FIXED and problem.needs[other, term]:
            return False
    return True


@compiled
def has_redundant_term(problem: SubsetProblem, span: Span, status: Status, rank: int) -> bool:
    """Whether a removable term adds nothing to this rank of the fixed terms."""
    columns = 0
    for term in range(len(span.held)):
        columns += (status[term] == FIXED) * (problem.starts[term + 1] - problem.starts[term])
    for term in range(len(span.held) if rank < columns else 0):
        if (
            status[term] == FIXED
            and problem.dependent[term]
            and is_removable(problem, status, term)
        ):
            status[term] = FREE
            without = span_fixed(problem, span, status)
            status[term] = FIXED
            if without == rank:
                return True
    return False
