"""Random problems, and their answers by fitting every subset with numpy's SVD."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import inf, log

import numpy as np

from reportgen.stats.observations import Observations
from reportgen.stats.space import Space


@dataclass(frozen=True)
class Model:
    subset: tuple
    p: int
    ss_res: float
    press: float


@dataclass
class Case:
    blocks: list
    y: np.ndarray
    space: Space
    weights: np.ndarray | None = None
    intercept: bool = True

    def observations(self):
        names = [f"t{term}" for term in range(len(self.blocks))]
        widths = [block.shape[1] for block in self.blocks]
        x = np.hstack(self.blocks)
        return Observations.of(x, self.y, names, widths, self.weights, self.intercept)

    def fit(self, subset):
        n = len(self.y)
        root = np.ones(n) if self.weights is None else np.sqrt(self.weights)
        x = np.hstack([np.ones((n, int(self.intercept))), *(self.blocks[t] for t in subset)])
        u, singular, _ = np.linalg.svd(x * root[:, None], full_matrices=False)
        u, y = u[:, singular > 1e-9], self.y * root
        e, rest = y - u @ (u.T @ y), 1 - (u * u).sum(axis=1)
        if e @ e < 1e-20 * (y @ y):
            e[:] = 0
        press = ((e / rest) ** 2).sum() if rest.min() > 1e-9 else inf
        return Model(subset, u.shape[1], e @ e, press)

    @cached_property
    def models(self):
        terms = range(len(self.blocks))
        subsets = (s for size in range(len(terms) + 1) for s in combinations(terms, size))
        return {subset: self.fit(subset) for subset in subsets}

    @cached_property
    def allowed(self):
        return [model for model in self.models.values() if self.allows(model)]

    def allows(self, model):
        subset, space = model.subset, self.space
        needed = set(space.forced) | {parent for t in subset for parent in space.parents[t]}
        without = (tuple(t for t in subset if t != out) for out in set(subset) - needed)
        return (
            needed <= set(subset)
            and len(subset) <= space.max_size
            and model.p <= space.max_p
            and all(self.models[smaller].p < model.p for smaller in without)
        )

    def loss(self, key, model):
        """As a sum of squares times a factor, so that ties have one meaning for every criterion."""
        n, p, ss = len(self.y), model.p, model.ss_res
        if key == "cp":
            full = self.models[tuple(range(len(self.blocks)))]
            return ss + 2 * p * full.ss_res / (n - full.p) if full.ss_res else inf
        if key == "aicc":
            return ss * np.exp(2 * (p + 1) / (n - p - 2)) if n - p - 2 > 0 else inf
        if key == "press":
            return model.press
        if key == "ebic":
            charge = (p - self.models[()].p) * log(len(self.blocks))
            return ss * np.exp((p * log(n) + 2 * charge) / n) if charge <= n else inf
        return ss * {"aic": np.exp(2 * p / n), "bic": np.exp(p * log(n) / n)}.get(key, 1 / (n - p))

    def ranking(self, key):
        models = [model for model in self.allowed if self.loss(key, model) < inf]
        return in_order(
            models, lambda m: self.loss(key, m), lambda m: (m.p, len(m.subset), m.subset)
        )

    def by_size(self, keep):
        sizes = sorted({len(model.subset) for model in self.allowed})
        groups = ([m for m in self.allowed if len(m.subset) == size] for size in sizes)
        return [in_order(group, lambda m: m.ss_res, lambda m: m.subset)[:keep] for group in groups]


def in_order(models, loss, precedence):
    order, rest = [], sorted(models, key=loss)
    while rest:
        end = next((i for i, m in enumerate(rest) if loss(m) * (1 - 1e-10) > loss(rest[0])), None)
        order += sorted(rest[:end], key=precedence)
        rest = rest[end:] if end else []
    return order


FEATURES = (
    "factors",
    "forced",
    "hierarchy",
    "weights",
    "no_intercept",
    "cap",
    "dependent",
    "short",
    "exact",
    "lone_row",
)


def random_case(seed, features, terms=8):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(5, terms + 3) if "short" in features else rng.integers(25, 60))
    common = rng.normal(size=(n, 1)) * rng.choice([0, 1, 3])
    blocks = [rng.normal(size=(n, 1)) + common for _ in range(terms)]
    if "factors" in features:
        for term in rng.choice(terms, 3, replace=False):
            levels = int(rng.integers(3, 6))
            blocks[term] = np.eye(levels)[rng.integers(levels, size=n)][:, 1:]
    if "lone_row" in features:
        term = rng.integers(terms)
        blocks[term] = np.hstack([blocks[term][:, 1:], np.eye(n)[:, :1]])
    if "dependent" in features:
        a, b, c, d, e = rng.choice(terms, 5, replace=False)
        blocks[a] = np.hstack([blocks[a][:, 1:], blocks[b][:, :1] - 2 * blocks[c][:, -1:]])
        blocks[d] = blocks[e][:, :1].copy()
    y = sum(blocks[t] @ rng.normal(size=blocks[t].shape[1]) for t in rng.choice(terms, 3))
    if "exact" not in features or np.ptp(y) < 1e-9:
        y = y + rng.normal(size=n) * rng.choice([0.01, 1, 3])
    parents = [set() for _ in blocks]
    if "hierarchy" in features:
        order = rng.permutation(terms).tolist()
        for place in sorted(rng.choice(range(2, terms), 3, replace=False)):
            for parent in rng.choice(order[:place], 2).tolist():
                parents[order[place]] |= {parent, *parents[parent]}
    forced = set()
    if "forced" in features and "short" not in features:
        forced = {term := int(rng.integers(terms)), *parents[term]}
    cap = max(len(forced), int(rng.integers(1, 6))) if "cap" in features else terms
    space = Space(tuple(tuple(sorted(p)) for p in parents), tuple(sorted(forced)), cap, n - 1)
    weights = rng.uniform(0.2, 5, n) if "weights" in features else None
    return Case(blocks, y, space, weights, "no_intercept" not in features)


def simulated(seed, n, terms, true, rho=0.0, sigma=1.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, terms))
    for j in range(1, terms):
        x[:, j] = rho * x[:, j - 1] + np.sqrt(1 - rho**2) * x[:, j]
    return x, x[:, rng.choice(terms, true, replace=False)].sum(axis=1) + sigma * rng.normal(size=n)


def plain(x, y):
    """Observations and a space with no constraints."""
    terms = x.shape[1]
    obs = Observations.of(x, y, [f"x{j}" for j in range(terms)])
    return obs, Space.unconstrained(terms, len(y))
