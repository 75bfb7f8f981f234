"""A subset of every size for the work of one decomposition, as a start for wide problems."""

import numpy as np

from reportgen.search.goals import ScoredSubset, is_allowed
from reportgen.stats.basis import basis
from reportgen.stats.observations import Observations
from reportgen.stats.space import Space

LEAST_LENGTH = 1e-9
"""Inner products cannot tell a squared length below this from zero."""


def nested_subsets(obs: Observations, space: Space) -> list[ScoredSubset]:
    """Give the allowed subsets on the path of forward selection."""
    order = _forward_order(obs, space)
    model, y = basis(obs.r[:, obs.columns(order)]), obs.r[:, -1]
    e, gains = model.residual(y), model.effects(y) ** 2
    ss = e @ e + np.append(np.cumsum(gains[::-1])[::-1], 0)
    found, width, rank = [], 0, 0
    exempt = set(space.forced).union(*space.parents)
    for size, term in enumerate(order, 1):
        width, earlier = width + obs.widths[term], rank
        subset, rank = tuple(sorted(order[:size])), int(np.searchsorted(model.kept, width))
        if rank == earlier and term not in exempt:  # It is redundant in all that follow too.
            break
        if size < len(space.forced) or rank + obs.intercept > space.max_p:
            continue
        if rank == width or obs.replaceable.isdisjoint(subset) or is_allowed(obs, space, subset):
            value = float(ss[rank]) if ss[rank] > obs.exact_below else 0.0
            found.append(ScoredSubset(value, rank, subset))
    return found


def _forward_order(obs: Observations, space: Space) -> list[int]:
    """Pivot a Cholesky factorisation on the term whose columns, each alone, would gain the most."""
    products, starts = obs.r.T @ obs.r, obs.starts
    lengths, overlaps = products.diagonal().copy(), products[-1].copy()
    factor, rank = np.zeros((len(obs.r), len(products))), 0
    order: list[int] = []
    while len(order) < space.max_size and rank < min(len(factor), space.max_p):
        if len(order) < len(space.forced):
            term = space.forced[len(order)]
        else:
            gains = np.where(lengths > LEAST_LENGTH, overlaps**2 / lengths.clip(LEAST_LENGTH), 0)
            by_term = np.add.reduceat(gains[:-1], starts[:-1])
            if not (addable := space.addable(tuple(order))):
                break
            term = addable[int(by_term[addable].argmax())]
        order.append(term)
        for j in range(starts[term], starts[term + 1]):
            if lengths[j] > LEAST_LENGTH and rank < len(factor):
                row = (products[j] - factor[:rank, j] @ factor[:rank]) / np.sqrt(lengths[j])
                factor[rank], rank = row, rank + 1
                lengths, overlaps = lengths - row * row, overlaps - row * row[-1]
    return order
