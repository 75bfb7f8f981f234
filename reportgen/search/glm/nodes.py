"""The nodes of the search, and the terms' places in bins and in columns.

A node has fixed and free terms, and stands for every subset between the fixed ones and U, which is
all of them. In each bin it has a floor under their deviance, infinite where none can be wanted.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from reportgen.stats.basis import Array, Indices
from reportgen.stats.glm.columns import PADDING
from reportgen.stats.glm.newton import Flags
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.space import Space


class Nodes(NamedTuple):
    """Arrays that go by node."""

    fixed: Flags
    free: Flags
    floors: Array
    start: Array
    """Newton's method starts from these coefficients, which go by position."""
    dispersion: Array

    def at(self, which: Indices | Flags | slice) -> "Nodes":
        return Nodes._make(field[which] for field in self)


def narrow(floors: Array, cutoffs: Array) -> Flags:
    """Close each bin whose floor is above its cutoff, and mark the nodes that have any left."""
    floors[floors > cutoffs] = inf
    return np.asarray(floors.min(axis=1, initial=inf) < inf)


class TermLayout:
    """Arrays that go by term, for a search whose bins are sizes or else ranks."""

    def __init__(self, source: GlmSource, space: Space, by_size: bool) -> None:
        self.source, self.space, self.by_size = source, space, by_size
        terms = np.arange(len(source.names))
        self.widths = np.array(source.widths)
        self.owners = np.repeat(terms, self.widths)
        self.forced = np.zeros(len(terms), dtype=np.bool_)
        self.forced[list(space.forced)] = True
        self.needs = np.zeros((len(terms), len(terms)), dtype=np.bool_)
        """needs[term, parent] says whether hierarchy requires the parent beside the term."""
        for term, parents in enumerate(space.parents):
            if parents:
                self.needs[term, list(parents)] = True
        self.has_hierarchy = any(space.parents)
        self.aliased = self._aliased()
        """Marks the terms that other terms may replace, in whole or in part."""
        self.weights = np.ones(len(terms)) if by_size else self.widths.astype(float)
        """Dropping a term lowers the bin by this much at most."""
        self.units = terms if by_size else self.owners
        self.bins = np.arange(len(self.units) + 1)
        # A term that can be removed from an allowed subset adds at least one to its rank.
        self._least_ranks = np.where(self.aliased, ~self.needs.any(axis=0), self.widths)
        self._least_ranks[self.forced] = 0
        self._forced_rank = len(source.design.independent(space.forced)) - 1

    def positions(self, fixed: Flags, free: Flags) -> Indices:
        """List the independent columns of each U: the intercept's, the free, and then the fixed."""
        order = (2 - fixed - 2 * free)[:, self.owners]
        for row, held in zip(order, fixed | free, strict=True) if self.aliased.any() else ():
            kept = self.source.design.independent(tuple(held.nonzero()[0].tolist()))
            row[~np.isin(np.arange(len(row)), kept - 1)] = 2
        counts = (order < 2).sum(axis=1, keepdims=True)
        positions = np.zeros((len(order), 1 + counts.max()), dtype=np.intp)
        columns = np.argsort(order, axis=1, kind="stable")[:, : positions.shape[1] - 1]
        positions[:, 1:] = np.where(np.arange(columns.shape[1]) < counts, columns + 1, PADDING)
        return positions

    def members(self, positions: Indices, free: Flags) -> Array:
        """For each node, mark the free term that each of its leading columns belongs to."""
        columns = positions[:, 1 : 1 + (free @ self.widths).max()]
        owners = np.where(columns > 0, self.owners[columns - (columns > 0)], -1)
        return np.asarray((owners[..., None] == np.arange(free.shape[1])) & free[:, None], float)

    def bins_of(self, held: Flags, positions: Indices) -> Indices:
        return np.asarray((held if self.by_size else positions > 0).sum(axis=1))

    def bin_range(self, fixed: Flags, free: Flags) -> tuple[Indices, Indices]:
        """Bound the bins of the allowed subsets of each node. The range is empty if it has none."""
        size, rank = fixed.sum(axis=1), self._forced_rank + fixed @ self._least_ranks
        allowed = (size <= self.space.max_size) & (rank + self.source.intercept <= self.space.max_p)
        if self.by_size:
            return size, np.where(allowed, size + free.sum(axis=1), -1)
        more = np.minimum(free @ self.widths, (self.space.max_size - size) * self.widths.max())
        return rank, np.where(allowed, fixed @ self.widths + more, -1)

    def _aliased(self) -> Flags:
        geometry = self.source.geometry
        if self.source.full.p - self.source.intercept == len(self.owners):
            return np.zeros(len(self.widths), dtype=np.bool_)
        full = geometry.full
        losses = [full.p - fit.p for fit in geometry.removals(full.subset, full.subset)]
        return np.asarray(losses < self.widths)
