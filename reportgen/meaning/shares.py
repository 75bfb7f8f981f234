"""Dividing the variation that a model explains among its variables.

A variable's share is what it adds, averaged over the orders in which the variables could enter:
Lindeman, Merenda and Gold's measure, or Shapley's value. An interaction enters with the last of
its variables, so they share it equally.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from math import comb

import numpy as np

from reportgen.stats.basis import Array, basis
from reportgen.stats.fit import Source, Subset
from reportgen.stats.glm.model import GlmModel
from reportgen.stats.observations import Observations

EXACT_UP_TO = 10
MOST_ORDERS = 400
LIKELIHOOD_CELLS = 1e6
FLOPS = 3e9
"""The shares may take this much arithmetic, or else what one order and its reverse take."""


def shares_of(source: Observations, terms_of: Sequence[Subset]) -> list[float]:
    """`terms_of` has the model's terms that each variable is in. The shares sum to R²."""
    if not terms_of:
        return []
    columns = source.columns(sorted(set().union(*terms_of)))
    affordable = FLOPS / (4 * len(source.r) * len(columns) ** 2)
    if len(terms_of) <= EXACT_UP_TO and 2 ** len(terms_of) <= max(4, 3 * affordable):
        shares = _over_all_orders(source, terms_of)
    else:
        shares = _over_random_orders(source, terms_of, int(np.clip(affordable, 2, MOST_ORDERS)))
    return [max(0.0, share) for share in shares.tolist()]


def deviance_shares(model: GlmModel, terms_of: Sequence[Subset]) -> list[float]:
    """The shares sum to that of the deviance explained.

    Where fitting every set of variables would take long, the working regression divides it.
    """
    if terms_of and 2 ** len(terms_of) * (model.fit.n + 500) * model.fit.p <= LIKELIHOOD_CELLS:
        shares = np.maximum(_over_all_orders(model.source, terms_of), 0)
    else:
        shares = np.array(shares_of(model.equation.regression.source, terms_of))
    return list((shares * max(model.scores.r2, 0) / (shares.sum() or 1)).tolist())


def _over_all_orders(source: Source, terms_of: Sequence[Subset]) -> Array:
    count, everything = len(terms_of), set().union(*terms_of)
    sets = np.arange(1 << count)
    present = (sets[:, None] >> np.arange(count)) & 1 == 1
    left = np.empty(len(sets))
    for number, row in enumerate(present):
        subset = everything.difference(*compress(terms_of, ~row))
        left[number] = source.fit(tuple(sorted(subset))).deviance / source.null.deviance
    chances = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
    shares = np.empty(count)
    for j in range(count):
        before = sets[~present[:, j]]
        shares[j] = chances[present[before].sum(axis=1)] @ (left[before] - left[before | 1 << j])
    return shares


def _over_random_orders(source: Observations, terms_of: Sequence[Subset], orders: int) -> Array:
    """One QR gives all the sequential sums of squares of an order, and each has its reverse."""
    rng, shares = np.random.default_rng(0), np.zeros(len(terms_of))
    y = source.r[:, -1] / np.linalg.norm(source.r[:, -1])
    for forward in (rng.permutation(len(terms_of)) for _ in range(orders // 2)):
        for order in (forward, forward[::-1]):
            awaited = Counter(term for terms in terms_of for term in terms)
            entering = []
            for variable in order:
                awaited.subtract(terms_of[variable])
                entering += [(variable, t) for t in terms_of[variable] if not awaited[t]]
            variables, terms = zip(*entering, strict=True)
            q, _, kept = basis(source.r[:, source.columns(terms)])
            owners = np.repeat(variables, [source.widths[term] for term in terms])[kept]
            shares += np.bincount(owners, (y @ q) ** 2, len(shares))
    return shares / (orders // 2 * 2)
