"""A node branches on a term that would cost much to drop, so that one child is soon pruned."""

from math import sqrt

from reportgen.search.kernel.jit import compiled, inlined
from reportgen.search.kernel.perspective import COEFFICIENT
from reportgen.search.kernel.prune import GAINS, fixed_bin
from reportgen.search.kernel.records import DUAL, Flags, Stack, SubsetProblem
from reportgen.stats.basis import Array, Indices

FORWARD_WEIGHT = 0.2
"""A term's gain when added has this weight, beside its cost when dropped."""


@inlined
def choose_branch(problem: SubsetProblem, stack: Stack, level: int, rows: Array) -> int:
    """Return a place among the free terms. `rows` is as the node's bounds left it."""
    params, node, edges = problem.params[0], stack.nodes[level], stack.edges[level]
    dual, chosen, best = stack.tableau[level, DUAL], 0, 0.0
    gain_alone = node.collinear or node.high <= fixed_bin(params, node) + 2
    for place in range(node.terms):
        start, stop = edges[place], edges[place + 1]
        score = FORWARD_WEIGHT * rows[GAINS, place]
        for j in range(start, start if gain_alone else stop):
            score += rows[COEFFICIENT, j] ** 2 / dual[j + 1, j]
        if stop > start + 1:  # Settling a wide term also makes the nodes below cheaper.
            score *= sqrt(stop - start)
        if score > best:
            chosen, best = place, score
    # Branching on its cause soon ends a dependency, unless there are more columns than rows.
    if node.collinear and node.rank + node.columns <= params.dimensions:
        chosen = node.most_collinear
    if params.hierarchy:
        chosen = _ancestor(problem.needs, stack.terms[level, : node.terms], chosen)
    return chosen


@compiled
def _ancestor(needs: Flags, terms: Indices, chosen: int) -> int:
    """Return the chosen term or one that it needs, which itself needs none of `terms`."""
    for place in range(len(terms)):
        if needs[terms[chosen], terms[place]]:
            chosen = place
    return chosen
