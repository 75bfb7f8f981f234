"""Lower bounds on the deviance of every subset of a model, with no further fit.

Any means μ + δ that satisfy a subset's likelihood equations bound its deviance from below, by
duality. Take δ = cΔ, where Δ is a change of the linear predictor and c is a share ρ of each row's
curvature. The bound is then that of least squares with the weights c, provided that the divergence
of μ + δ from μ is at most cΔ²/2 on every row. Let t be the share of its way to zero, or to the
number of trials, that δ takes a mean. For t ≤ 1 the divergence is at most

    ρ · (1 + t/3 + t²/6 + t³/2) · cΔ²/2.

The perspective bound of least squares gives each free column a multiplier v, and the Δ of a subset
is the sum of fixed parts, one for each column that it drops. So one interval for each row holds the
Δ of all subsets. A rough pass estimates the intervals and sets ρ. The bound is then made with those
weights and its own intervals are checked: v shrinks until t ≤ 1, and any excess is subtracted.
"""

from typing import NamedTuple

import numpy as np

from reportgen.stats.basis import Array
from reportgen.stats.glm.columns import ModelBatch
from reportgen.stats.glm.families import Family
from reportgen.stats.glm.newton import Flags, Iterate, cross_products, inverted, tolerance

SHORT_STEP = 0.7
"""Newton's step is short if it has no t above this."""

STEPS = 3
RELAXATION = 1.5

MOST_GAP = 30.0
"""A node that is further than this from being pruned is charged as if it were this far."""

MARGIN = 1.1
"""No term is charged more than this many times what it takes to rule out dropping it."""

ROUNDING = 1e-6
"""Each charge is lowered by this share, which is far more than rounding can add."""


class Quadratic(NamedTuple):
    """The free columns' coefficients b and covariance H, in a quadratic model of the deviance."""

    b: Array
    h: Array
    responses: Array
    """Each row is the covariance of one of them with all the coefficients of the batch's x."""


class Pricing(NamedTuple):
    """What a node's bound aims at. Arrays go by node, and then by free column."""

    price: Array
    """The deviance that one unit of a bin is worth."""
    room: Array
    """The node is pruned if its terms are charged this much in all, each up to its price."""
    shares: Array
    """A column's part in the weight of its term, and zero if it must not be charged."""
    siblings: Array | None
    """Marks pairs of columns of one term. It is None if no term has more than one."""

    def per_unit(self, values: Array) -> Array:
        """Sum over each term, and divide by its weight."""
        if self.siblings is None:
            return values
        return _times(self.siblings, values) / np.maximum(_times(self.siblings, self.shares), 0.5)


class Multipliers(NamedTuple):
    """The perspective bound, on columns that are scaled to put H under I.

    Dropping a column costs 2vu − v², and every subset is let off the `tangent`, zᵀ(I − H)z. That
    cost is greatest at v = u, but a strong term is ruled in by a small v, which moves Δ less.
    """

    scale: Array
    u: Array
    v: Array
    tangent: Array


def quadratic(batch: ModelBatch, coefficients: Array, covariance: Array, columns: int) -> Quadratic:
    """The free columns come first, after the intercept's."""
    rows = batch.inverse[:, 1 : columns + 1]
    responses = rows @ covariance
    return Quadratic(_times(rows, coefficients), responses @ rows.mT, responses)


def reach(family: Family, score: Array, low: Array, high: Array) -> Array:
    """Give each row's greatest t for ρ = 1, when its Δ lies between `low` and `high`."""
    rising = family.saturation(score)
    return np.asarray(np.maximum(rising * high, (rising - 1) * low))


def step_is_short(family: Family, batch: ModelBatch, at: Iterate) -> Flags:
    """Whether Newton's step keeps every mean well inside its range."""
    step = (at.step[:, None] @ batch.x)[:, 0]
    return np.asarray(reach(family, at.score, step, step).max(axis=1) < SHORT_STEP)


def charges(
    family: Family, batch: ModelBatch, at: Iterate, newton: Quadratic, pricing: Pricing
) -> tuple[Array, Array]:
    """Give each node a base, and each free column a charge.

    No subset has a deviance below the base plus the charges of the columns that it drops. The score
    counts as zero where `at.step` is, since there the fit has converged.
    """
    x, multipliers = batch.x, _perspective(newton, pricing)
    step = (at.step[:, None] @ x)[:, 0]
    low, high = _intervals(x, multipliers, newton)
    rough = np.abs(reach(family, at.score, low + step, high + step))
    # This ρ leaves no excess and keeps t under 0.9, so the intervals may grow a little.
    rho = 1 / (1 + rough * (0.38 + 0.15 * rough))

    weights = rho * at.curvature
    covariance = inverted(cross_products(x, weights))
    gradient = _times(at.information, at.step)
    shift = _times(covariance, gradient)
    model = quadratic(batch, at.coefficients + shift, covariance, newton.b.shape[1])
    multipliers = _perspective(model, pricing)

    step = (shift[:, None] @ x)[:, 0]
    low, high = _intervals(x, multipliers, model)
    spare = 1 - rho * reach(family, at.score, step, step)
    used = rho * reach(family, at.score, low, high)
    shrink = 1 / np.maximum((used / np.maximum(spare, 1e-9)).max(axis=1, keepdims=True), 1)
    t = np.minimum(1 - spare + shrink * used, 1)
    overshoot = np.maximum(rho * (1 + t * (1 / 3 + t * (1 / 6 + t / 2))) - 1, 0)
    widest = np.abs(step) + shrink * np.maximum(high, -low)
    excess = np.vecdot(weights * overshoot, widest * widest)

    base = at.deviance - np.vecdot(gradient, shift) - excess
    base -= multipliers.tangent * shrink[:, 0] ** 2
    # A score that is only nearly zero counts for more where separation makes coefficients large.
    base -= 10 * tolerance(family, at.deviance) * (1 + np.abs(at.coefficients).sum(axis=1)) ** 2
    b, feasible = model.b * multipliers.scale, spare.min(axis=1) > 0
    u = b + shrink * (multipliers.u - b)
    v = np.clip(multipliers.v * shrink * feasible[:, None], np.minimum(u, 0), np.maximum(u, 0))
    return base * feasible, (1 - ROUNDING) * v * (2 * u - v)


def _perspective(model: Quadratic, pricing: Pricing) -> Multipliers:
    """Take a few steps of the splitting that the kernel's perspective.py describes."""
    charged = pricing.shares > 0
    scale = charged / np.sqrt(np.abs(model.h.diagonal(0, 1, 2)))
    scale /= np.sqrt(_top_eigenvalues(_scaled(model.h, scale), 2) + ~charged)
    scale /= np.sqrt(_top_eigenvalues(_scaled(model.h, scale), 4, whole=True) + 1e-100)
    h, b, price = _scaled(model.h, scale), model.b * scale, pricing.price[:, None]
    threshold, z, beta = np.sqrt(price), np.zeros(b.shape), b
    for _ in range(STEPS):
        pull = 2 * beta + z
        size = np.maximum(np.sqrt(pricing.per_unit(pull * pull)), threshold)
        z = z - RELAXATION * (pull * np.minimum(1 - threshold / size, 0.5) - beta)
        beta = b - _times(h, z)
    u = beta + z
    tangent, levels = np.vecdot(z, u - b + ROUNDING * z), pricing.per_unit(u * u)
    gap = pricing.room + tangent - np.vecdot(np.minimum(levels, price), pricing.shares)
    enough = MARGIN * (price + np.clip(gap, 0, MOST_GAP)[:, None])
    return Multipliers(
        scale, u, u * (1 - np.sqrt(1 - enough / np.maximum(levels, enough))), tangent
    )


def _top_eigenvalues(h: Array, squarings: int, whole: bool = False) -> Array:
    """Estimate the greatest eigenvalue in which each column has a part, or bound that of all."""
    for _ in range(squarings):
        h = h @ h
    squares = np.vecdot(h, h)
    squares = squares.sum(axis=1, keepdims=True) if whole else squares
    return np.asarray(squares ** (0.5 ** (squarings + 1)))


def _intervals(x: Array, multipliers: Multipliers, model: Quadratic) -> tuple[Array, Array]:
    """Give each row's least and greatest Δ over all sets of dropped columns."""
    v = multipliers.v * multipliers.scale
    parts = model.responses * (v[..., None] / -2) @ x
    ones = np.ones(v.shape[1])
    middle = ones @ parts
    radius = ones @ np.abs(parts, out=parts)
    return middle - radius, middle + radius


def _scaled(h: Array, scale: Array) -> Array:
    return h * scale[:, None] * scale[..., None]


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]
