"""Makes the children of nodes that have been fitted.

The free terms are put in order, strongest first. Each child drops one of them and fixes those
before it, so every subset is the U of one node. Each unit of a bin has a price. Dropping a term
costs what its charge exceeds its price by, and keeping it costs what its charge falls short by. A
child is made only if it can afford its costs, and it drops each term that it cannot afford to keep.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from reportgen.search.glm.bounds import Pricing, Quadratic, charges, quadratic
from reportgen.search.glm.nodes import Nodes, TermLayout, narrow
from reportgen.stats.basis import Array, Indices
from reportgen.stats.glm.columns import ModelBatch
from reportgen.stats.glm.newton import Flags, Iterate, inverted

PRICES = (1e-6, 1e6)

ROUNDING = 1e-12
"""Prices cancel only to this share, and a perfect fit's cutoff of zero has no room for error."""

MOST_PULLED = 48

SEPARATING_WEIGHT = 4.0
"""The square of a standardised coefficient has this weight beside its Wald statistic."""


class FittedNodes(NamedTuple):
    nodes: Nodes
    positions: Indices
    tops: Indices
    """The bin of each U."""
    batch: ModelBatch
    fits: Iterate

    def at(self, which: Flags) -> "FittedNodes":
        nodes, positions, tops, batch, fits = self
        return FittedNodes(
            nodes.at(which), positions[which], tops[which], batch.at(which), fits.at(which)
        )


def children(layout: TermLayout, fitted: FittedNodes, cutoffs: Array) -> Nodes:
    nodes, positions, tops, batch, fits = fitted
    members = layout.members(positions, nodes.free)
    best = fits.coefficients + fits.step
    newton = quadratic(batch, best, inverted(fits.information), members.shape[1])
    price = _prices(cutoffs, nodes.floors)
    line = price[:, None] * (tops[:, None] - layout.bins)
    base, charged = _charges(
        layout, fitted, newton, members, price, _gaps(nodes.floors, cutoffs, line)
    )
    _raise_floors(layout, fitted, base, charged, cutoffs)

    surplus = charged - price[:, None] * layout.weights * nodes.free
    keeping = np.maximum(-surplus, 0)
    line += (base - keeping.sum(axis=1) - ROUNDING * price * len(layout.bins))[:, None]
    by_column = strength(newton.b, newton.h.diagonal(0, 1, 2))
    places = _places(layout, (by_column[:, None] @ members)[:, 0] / layout.weights)
    before = (places[:, None] < places[..., None]) & nodes.free[:, None]
    costs = surplus + keeping + (before @ keeping[..., None])[..., 0]
    spare = _gaps(nodes.floors, cutoffs, line)[:, None] - costs
    parents, terms = np.nonzero(nodes.free & (spare >= 0))
    order = np.lexsort((places[parents, terms], parents))
    parents, terms = parents[order], terms[order]

    fixed = nodes.fixed[parents] | before[parents, terms]
    dropped = (keeping[parents] > spare[parents, terms, None]) & ~fixed
    dropped[np.arange(len(terms)), terms] = True
    if layout.has_hierarchy:
        dropped |= dropped @ layout.needs.T
    free = nodes.free[parents] & ~fixed & ~dropped
    floors = np.maximum(nodes.floors[parents], line[parents] + costs[parents, terms, None])
    low, high = layout.bin_range(fixed, free)
    floors[(layout.bins < low[:, None]) | (layout.bins > high[:, None])] = inf
    live = narrow(floors, cutoffs)
    # A child that can add nothing to the bin of its fixed terms is only those terms.
    free &= ((floors < inf) & (layout.bins > low[:, None])).any(axis=1, keepdims=True)

    parents, terms, fixed, free = parents[live], terms[live], fixed[live], free[live]
    owners, is_free = members.argmax(axis=2)[parents], members.max(axis=2)[parents] > 0
    gone = is_free & ~np.take_along_axis(fixed | free, owners, axis=1)
    pulls = np.zeros(members.mT.shape)
    pulls[parents, terms] = _pulls(newton, parents, gone)
    moved = best[parents] - (pulls @ newton.responses)[parents, terms]
    start = np.zeros((len(parents), nodes.start.shape[1]))
    start[np.arange(len(parents))[:, None], positions[parents]] = batch.outward(moved, parents)
    start[:, -1] = 0
    return Nodes(fixed, free, floors[live], start, fits.dispersion[parents])


def strength(coefficients: Array, variances: Array) -> Array:
    """This is Wald's statistic, with a part for a column that separates and so has next to none."""
    return coefficients**2 * (1 / variances + SEPARATING_WEIGHT)


def _charges(
    layout: TermLayout,
    fitted: FittedNodes,
    newton: Quadratic,
    members: Array,
    price: Array,
    ceiling: Array,
) -> tuple[Array, Array]:
    """Give each node's base and its terms' charges. The bound needs a concave likelihood."""
    family, free = layout.source.family, fitted.nodes.free
    shares = members @ (layout.weights / layout.widths * ~layout.aliased)
    if not (family.concave and shares.any()):
        return fitted.nodes.floors.min(axis=1), np.zeros(free.shape)
    room = ceiling + price * (free @ layout.weights) - fitted.fits.deviance
    siblings = members @ members.mT if layout.widths.max() > 1 else None
    pricing = Pricing(price, room, shares, siblings)
    base, by_column = charges(family, fitted.batch, fitted.fits, newton, pricing)
    return base, (by_column[:, None] @ members)[:, 0]


def _raise_floors(
    layout: TermLayout, fitted: FittedNodes, base: Array, charged: Array, cutoffs: Array
) -> None:
    """To come down to a bin, a subset pays at least for the cheapest units that it could drop."""
    floors = fitted.nodes.floors
    rates = np.where(fitted.nodes.free, charged / layout.weights, inf)[:, layout.units]
    paid = np.zeros(floors.shape)
    np.cumsum(np.sort(rates, axis=1), axis=1, out=paid[:, 1:])
    fallen = np.maximum(fitted.tops[:, None] - layout.bins, 0)
    np.maximum(floors, base[:, None] + paid[np.arange(len(paid))[:, None], fallen], out=floors)
    floors[(layout.bins > fitted.tops[:, None]) | (floors > cutoffs)] = inf


def _prices(cutoffs: Array, floors: Array) -> Array:
    """Give the slope of the cutoffs in the middle of each node's open bins."""
    known, is_open = np.flatnonzero(np.isfinite(cutoffs)), floors < inf
    if len(known) < 2:
        return np.ones(len(floors))
    slopes = np.clip((cutoffs[known[:-1]] - cutoffs[known[1:]]) / (known[1:] - known[:-1]), *PRICES)
    middle = is_open @ np.arange(len(cutoffs)) / is_open.sum(axis=1)
    return np.asarray(np.interp(middle, known[1:] - 0.5, slopes))


def _gaps(floors: Array, cutoffs: Array, line: Array) -> Array:
    """Say how far each node's line would have to rise to close all its bins."""
    return np.asarray(np.where(floors < inf, cutoffs - line, -inf).max(axis=1))


def _places(layout: TermLayout, strengths: Array) -> Indices:
    """Rank the terms, with each ahead of those that need it."""
    if not layout.has_hierarchy:
        return np.argsort(np.argsort(-strengths, axis=1, kind="stable"), axis=1)
    strengths = np.maximum(strengths, (strengths[..., None] * layout.needs).max(axis=1))
    depths = np.broadcast_to(layout.needs.sum(axis=1), strengths.shape)
    return np.argsort(np.lexsort((depths, -strengths)), axis=1)


def _pulls(model: Quadratic, parents: Indices, gone: Flags) -> Array:
    """Give the multipliers that zero each child's marked coefficients in its parent's model.

    They serve only for a start, so of very many columns only the first few are taken.
    """
    count = min(MOST_PULLED, gone.sum(axis=1).max(initial=0))
    columns = np.argsort(~gone, axis=1, kind="stable")[:, :count]
    marked = np.take_along_axis(gone, columns, axis=1)[..., None]
    h = model.h[parents[:, None, None], columns[..., None], columns[:, None]] * marked * marked.mT
    diagonal = np.einsum("mjj->mj", h)
    diagonal += 1e-10 * diagonal + ~marked[..., 0]
    solved = np.linalg.solve(h, model.b[parents[:, None], columns][..., None] * marked)
    pulls = np.zeros(gone.shape)
    np.put_along_axis(pulls, columns, solved[..., 0], axis=1)
    return pulls
