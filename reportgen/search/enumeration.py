"""Fits every subset of a few terms at once, in numpy.

Each optional term doubles a stack of matrices: one half passes over the term, and the other has it
projected out of the columns still to come. In the end only each subset's residual is left.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.basis import MANY_COLUMNS, RANK_TOLERANCE, Array, Indices, basis
from reportgen.stats.fit import Subset
from reportgen.stats.observations import Observations
from reportgen.stats.space import Space
from reportgen.stats.ties import TIE

CHUNK_CELLS = 1 << 18

Number = TypeVar("Number", bound=np.generic)


class Projection(NamedTuple):
    """The column operations that take one term into every model of the stack."""

    optional: bool
    normaliser: Array
    """Turns the term's columns into orthonormal ones, and dependent ones into zeros."""
    shares: Array
    """These are the later columns' coefficients on those orthonormal ones."""


class Enumeration:
    """Holds each subset's rank, and its SS_Res on the scale of `obs.r`.

    Model i holds the forced terms, and optional[j] if bit j of i is set.
    """

    def __init__(self, obs: Observations, space: Space) -> None:
        self.obs, self.space = obs, space
        # The stack is smallest at first, so the widest terms go first.
        optional = (term for term in range(len(obs.names)) if term not in space.forced)
        self.optional = sorted(optional, key=lambda term: -obs.widths[term])
        self.columns = np.append(obs.columns([*space.forced, *self.optional]), -1)
        self.steps: list[Projection] = []
        self.ss, self.rank = self._fit_all()
        self.holds = (np.arange(len(self.ss)) >> np.arange(len(self.optional))[:, None]) & 1
        self.size = self.holds.sum(0) + len(space.forced)
        self.allowed = np.flatnonzero(self._allowed())

    def subset(self, model: int) -> Subset:
        chosen = (term for bit, term in enumerate(self.optional) if model >> bit & 1)
        return tuple(sorted((*self.space.forced, *chosen)))

    def best(self, bins: Indices, count: int) -> Indices:
        """Find the `count` allowed models with the least SS_Res in each bin."""
        models = self.allowed[np.argsort(self.ss[self.allowed])]
        ss = self.ss[models]
        if (tied := ss[1:] * (1 - TIE) <= ss[:-1]).any():
            models = self.break_ties(models, np.append(0, np.cumsum(~tied)), bins)
        models = models[np.argsort(bins[models].astype(np.int16), kind="stable")]
        place = np.arange(len(models)) - np.searchsorted(bins[models], bins[models])
        return models[place < count]

    def break_ties(self, models: Indices, key: Indices | Array, bins: Indices) -> Indices:
        """Sort by `key`, then put lower bins, fewer terms and earlier columns first."""
        earliness = (1 << np.argsort(np.argsort(self.optional)[::-1])) @ self.holds[:, models]
        return models[np.lexsort((-earliness, self.size[models], bins[models], key))]

    def residuals_and_leverages(self, rows: Array) -> Iterator[tuple[slice, Array, Array]]:
        """For a few of `rows` at a time, yield each model's residuals and its terms' leverages."""
        widest = max((step.shares[..., 0].size for step in self.steps), default=1)
        step = max(16, CHUNK_CELLS // max(len(self.ss), widest))
        for start in range(0, len(rows), step):
            chunk = slice(start, start + step)
            yield chunk, *self._carry(rows[chunk, self.columns])

    def _carry(self, rows: Array) -> tuple[Array, Array]:
        stack, h = rows.T[None], np.zeros((1, len(rows)))
        for optional, normaliser, shares in self.steps:
            width = normaliser.shape[1]
            q, rest = _product(normaliser, stack[:, :width]), stack[:, width:]
            stack = _double(optional, rest, rest - _product(shares, q))
            h = _double(optional, h, h + np.einsum("swr,swr->sr", q, q))
        return stack[:, 0], h

    def _fit_all(self) -> tuple[Array, Indices]:
        stack, rank = self.obs.r[:, self.columns].T[None], np.zeros(1, dtype=np.intp)
        for term in (*self.space.forced, *self.optional):
            width, optional = self.obs.widths[term], term not in self.space.forced
            if stack.shape[2] > 1.5 * stack.shape[1] + 16:
                stack = np.asarray(np.linalg.qr(stack.mT, mode="r")).mT
            (q, normaliser), rest = _orthonormalise(stack[:, :width]), stack[:, width:]
            shares = rest @ q.mT
            self.steps.append(Projection(optional, normaliser, shares))
            stack = _double(optional, rest, rest - _product(shares, q))
            rank = _double(optional, rank, rank + (normaliser.diagonal(0, 1, 2) != 0).sum(1))
        ss = np.einsum("scr,scr->s", stack, stack)
        return np.where(ss > self.obs.exact_below, ss, 0), rank

    def _allowed(self) -> NDArray[np.bool_]:
        space, models = self.space, np.arange(len(self.ss))
        bits = {term: 1 << bit for bit, term in enumerate(self.optional)}
        needed = np.zeros_like(models)
        for term, holds in zip(self.optional, self.holds, strict=True):
            if space.parents[term]:
                needed |= holds * sum(bits.get(parent, 0) for parent in space.parents[term])
        removable = models & ~needed
        without = models & ~(1 << np.arange(len(bits)))[:, None]
        redundant = ((removable & ~without) != 0) & (self.rank[without] == self.rank)
        small = (self.size <= space.max_size) & (self.rank + self.obs.intercept <= space.max_p)
        allowed: NDArray[np.bool_] = small & ~redundant.any(0)
        allowed &= needed & ~models == 0
        allowed[0] = True
        return allowed


def _double(optional: bool, without: NDArray[Number], within: NDArray[Number]) -> NDArray[Number]:
    return np.concatenate([without, within]) if optional else within


def _product(left: Array, right: Array) -> Array:
    """Compute left @ right, by broadcasting for an outer product, where matmul is slow."""
    return left * right if left.shape[2] == 1 else left @ right


def _orthonormalise(block: Array) -> tuple[Array, Array]:
    """Make each stack of row vectors orthonormal, in order, so that q == normaliser @ block."""
    count, width, _ = block.shape
    if width >= MANY_COLUMNS:
        q, normaliser = np.zeros(block.shape), np.zeros((count, width, width))
        for model, each in enumerate(basis(vectors.T) for vectors in block):
            q[model, each.kept] = each.q.T
            normaliser[model][np.ix_(each.kept, each.kept)] = each.inverse.T
        return q, normaliser
    q, normaliser = block.copy(), np.tile(np.eye(width), (count, 1, 1))
    for j in range(width):
        for _ in range(2 if j else 0):
            shares = q[:, j, None] @ q[:, :j].mT
            q[:, j] -= (shares @ q[:, :j])[:, 0]
            normaliser[:, j] -= (shares @ normaliser[:, :j])[:, 0]
        length = np.sqrt(np.einsum("sr,sr->s", q[:, j], q[:, j]))[:, None]
        length[length <= RANK_TOLERANCE] = np.inf
        q[:, j] /= length
        normaliser[:, j] /= length
    return q, normaliser
