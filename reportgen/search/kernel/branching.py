"""A node branches on a term that would cost much to drop, so that one child is soon pruned.

Among collinear terms that cost misleads: each looks cheap to drop while the others can stand in for
it. So a term's stake is the geometric mean of two costs of zeroing its coefficient in the
relaxation: β²/H if the other terms are refitted, and β²G if they are not. Its score adds the
geometric mean of that stake and its gain when added to F. It also favours a term whose H is far
below 1, since that is where the perspective bound gives away the most. Both depend on how a
factor is coded, so a factor's stake is only β²/H, and a problem with factors favours no term.
"""

from math import sqrt

from reportgen.search.kernel.jit import compiled, inlined
from reportgen.search.kernel.perspective import COEFFICIENT
from reportgen.search.kernel.prune import GAINS, fixed_bin
from reportgen.search.kernel.records import DUAL, PRIMAL, Flags, Stack, SubsetProblem
from reportgen.stats.basis import Array, Indices

FORWARD_WEIGHT = 4.0
LOOSENESS_WEIGHT = 10.0


@inlined
def choose_branch(problem: SubsetProblem, stack: Stack, level: int, rows: Array) -> int:
    """Return a place among the free terms. `rows` is as the node's bounds left it."""
    params, node, edges = problem.params[0], stack.nodes[level], stack.edges[level]
    primal, dual = stack.tableau[level, PRIMAL], stack.tableau[level, DUAL]
    chosen, best = 0, 0.0
    gain_alone = node.collinear or node.high <= fixed_bin(params, node) + 2
    for place in range(node.terms):
        start, stop = edges[place], edges[place + 1]
        score, stake = rows[GAINS, place], 0.0
        if not gain_alone:
            for j in range(start, stop):
                h = dual[j + 1, j]
                cost = sqrt(primal[j + 1, j] / h) if stop == start + 1 else 1 / h
                stake += rows[COEFFICIENT, j] ** 2 * cost
            score = stake + FORWARD_WEIGHT * sqrt(stake * score)
            if params.widest == 1:
                score += LOOSENESS_WEIGHT * node.price * max(1 - dual[start + 1, start], 0.0)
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
