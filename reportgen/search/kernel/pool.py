"""The solution pool keeps the best subsets that the kernel has met in each bin."""

from math import inf

import numpy as np

from reportgen.search.kernel.jit import compiled
from reportgen.search.kernel.records import (
    FIXED,
    FREE,
    Flags,
    Pool,
    Span,
    Status,
    SubsetProblem,
)
from reportgen.search.kernel.span import has_redundant_term, project_out, span_fixed
from reportgen.stats.ties import TIE


@compiled
def offer(problem: SubsetProblem, span: Span, pool: Pool, status: Status, floor: float) -> None:
    """Keep the fixed terms if they are allowed and good enough.

    A subset's value is its SS_Res, or `floor` if that is greater. A floor on PRESS cannot show
    that one subset beats another, so for PRESS no subset may push another out.
    """
    params, rank = problem.params[0], span_fixed(problem, span, status)
    size, response = span.size[0], problem.columns[-1]
    ss = project_out(span, rank, response, span.residual)
    value = max(ss, floor) if ss > params.exact_below else 0.0
    bin = size if params.by_size else rank
    if size > params.max_size or rank > params.max_rank or value > pool.cutoffs[bin]:
        return
    place = _place(pool, bin, status, value)
    if place == pool.values.shape[1] or has_redundant_term(problem, span, status, rank):
        return
    span.work[0] += (pool.values.shape[1] - place) * len(span.held) / 8
    _insert(pool, bin, place, status, value, rank)
    if params.press:
        pool.full[0] |= pool.values[bin, -1] < inf
    else:
        pool.cutoffs[bin] = min(pool.cutoffs[bin], pool.values[bin, -1] / (1 - TIE))


@compiled
def _place(pool: Pool, bin: int, status: Status, value: float) -> int:
    """Find the subset's place in its bin, which is past the end if it is too poor or is there."""
    keep = pool.values.shape[1]
    for place in range(keep):
        other = pool.values[bin, place]
        if value < other * (1 - TIE):
            return place
        if value * (1 - TIE) <= other:
            order = compare(status, np.intp(0), pool.members[bin, place])
            if order <= 0:
                return place if order else keep
    return int(keep)


@compiled
def compare(status: Status, extra: int | np.intp, members: Flags) -> int:
    """This is negative if the fixed terms and the first `extra` free ones win the tie."""
    larger = earlier = 0
    for term in range(len(members)):
        taken = status[term] == FREE and extra > 0
        difference = int(taken or status[term] == FIXED) - int(members[term])
        extra -= taken
        larger += difference
        earlier = earlier or difference
    return larger or -earlier


@compiled
def _insert(pool: Pool, bin: int, place: int, status: Status, value: float, rank: int) -> None:
    values, ranks, members = pool.values[bin], pool.ranks[bin], pool.members[bin]
    for later in range(len(values) - 1, place, -1):
        values[later], ranks[later] = values[later - 1], ranks[later - 1]
        for term in range(members.shape[1]):
            members[later, term] = members[later - 1, term]
    values[place], ranks[place] = value, rank
    for term in range(members.shape[1]):
        members[place, term] = status[term] == FIXED
