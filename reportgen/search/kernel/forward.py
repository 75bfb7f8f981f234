"""Bounds for subsets that add only one or two to the bin of F: try every term, and every pair.

With G and c the primal vectors' inner products, adding a set A takes c_Aᵀ G_AA⁻¹ c_A off SS_Res.
"""

from reportgen.search.kernel.jit import compiled, inlined
from reportgen.search.kernel.lanes import LANES, if_less, load, splat, splice, total
from reportgen.search.kernel.records import Record
from reportgen.search.kernel.vectors import explained
from reportgen.stats.basis import Array, Indices

DEPENDENT_PAIR = 1e-12
"""Taken off each pair's determinant, so that a pair lost in rounding is never ruled out."""


@inlined
def single_gains(node: Record, edges: Indices, primal: Array, gains: Array, room: Array) -> float:
    """Fill in what each free term would take off the SS_Res of F, and return the most."""
    most = 0.0
    for place in range(node.terms):
        j, stop = edges[place], edges[place + 1]
        if stop == j + 1:
            gains[place] = primal[0, j] ** 2 / primal[j + 1, j]
        else:
            gains[place] = explained(primal[1:], primal[0], j, stop, room)[0]
        most = max(most, gains[place])
    return most


@compiled
def some_pair_gains(primal: Array, m: int, amount: float, diagonal: Array) -> bool:
    """Whether two of the columns together take at least `amount` off the SS_Res of F."""
    for j in range(m):
        diagonal[j] = primal[j + 1, j] * (1 - DEPENDENT_PAIR)
    effects, zero, hits = primal[0], splat(0.0), splat(0.0)
    for i in range(1, m):
        row = primal[i + 1]
        inverse = 1 / row[i]
        slope = effects[i] * inverse
        wanted = splat(amount - slope * effects[i])
        for j in range(0, i, LANES):
            overlap = load(row, j)
            effect = load(effects, j) - splat(slope) * overlap
            length = load(diagonal, j) - splat(inverse) * overlap * overlap
            hit = if_less(effect * effect, wanted * length, zero, splat(1.0))
            hits = hits + splice(i - j, hit, zero)
        if i % 4 == 0 and total(hits) > 0:
            return True
    return total(hits) > 0
