"""The search for logistic and count models, against fitting every subset by plain IRLS.

The variable SEARCH_SEEDS sets the number of random problems.
"""

import os
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import inf, log

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import expit

from reportgen.search import search, winner
from reportgen.search.budget import Meter
from reportgen.search.driver import best_by_size
from reportgen.search.glm import branching
from reportgen.stats.glm import newton
from reportgen.stats.glm.families import FAMILIES
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.space import Space
from tests.search.brute import Case, Model, random_case, simulated

KEYS = ("aic", "aicc", "bic", "ebic")
FEATURES = ("factors", "forced", "hierarchy", "weights", "no_intercept", "cap", "dependent")
FEATURES += ("lone_row", "short")


@dataclass
class LikelihoodCase(Case):
    """A model's `ss_res` is its −2 ln L here."""

    family: str = "binomial"
    offset: np.ndarray | None = None
    trials: np.ndarray | None = None

    def source(self):
        family = FAMILIES[self.family](self.y, self.weights, self.offset, self.trials)
        obs = self.observations()
        return GlmSource(np.hstack(self.blocks), family, obs.names, obs.widths, self.intercept)

    @cached_property
    def w(self):
        return np.ones(len(self.y)) if self.weights is None else self.weights

    def fit(self, subset):
        ones = np.ones((len(self.y), int(self.intercept)))
        u, singular, _ = np.linalg.svd(np.hstack([ones, *(self.blocks[t] for t in subset)]), False)
        u = u[:, singular > 1e-9]
        least = self.least(u, 0.0)
        if self.family == "negative_binomial":
            profile = optimize.minimize_scalar(lambda t: self.least(u, np.exp(t)), bounds=(-9, 6))
            least = min(least, profile.fun)
        return Model(subset, u.shape[1], least, inf)

    def least(self, u, alpha):
        """Iterate reweighted least squares, halving steps, until the likelihood stands still."""
        eta = self.offset
        value, residual, variance = self.at(eta, alpha)
        for _ in range(300):
            root = np.sqrt(self.w * variance) + 1e-150
            step = u @ np.linalg.lstsq(u * root[:, None], self.w * residual / root, 1e-9)[0]
            while not self.at(eta + step, alpha)[0] <= value + 1e-13:
                step /= 2
            eta, last = eta + step, value
            value, residual, variance = self.at(eta, alpha)
            if last - value < 1e-12:
                break
        return value

    def at(self, eta, alpha):
        y, m = self.y, self.trials
        if self.family == "binomial":
            logs = -y * np.logaddexp(0, -eta) - (m - y) * np.logaddexp(0, eta)
            residual = y * expit(-eta) - (m - y) * expit(eta)
            return self.constant - 2 * self.w @ logs, residual, m * expit(eta) * expit(-eta)
        mu = np.exp(np.minimum(eta, 100))
        logs = y * eta - mu
        if alpha:
            rising = np.append(0, np.log1p(alpha * np.arange(y.max())).cumsum())[y]
            logs = rising + y * eta - (y + 1 / alpha) * np.log1p(alpha * mu)
        damping = 1 + alpha * mu
        curvature = mu * (1 + alpha * y) / damping**2
        return self.constant - 2 * self.w @ logs, (y - mu) / damping, curvature

    @cached_property
    def constant(self):
        if self.family == "binomial":
            return (
                -2 * self.w @ (stats.binom.logpmf(self.y, self.trials, 0.5) + self.trials * log(2))
            )
        return -2 * self.w @ (stats.poisson.logpmf(self.y, 1) + 1)

    def loss(self, key, model):
        n, k = len(self.y), model.p + (self.family == "negative_binomial")
        charge = (model.p - self.intercept) * log(len(self.blocks))
        penalties = {
            "aic": 2 * k,
            "aicc": 2 * k * n / (n - k - 1) if n - k > 1 else inf,
            "bic": k * log(n),
            "ebic": k * log(n) + 2 * charge if charge <= n else inf,
        }
        return model.ss_res + penalties[key]


def likelihood_case(seed, terms=6):
    rng = np.random.default_rng([seed, 1])
    family = "negative_binomial" if seed % 10 == 9 else ("binomial", "poisson")[seed % 3 == 0]
    features = set(rng.choice(FEATURES[:-1] if seed % 10 else FEATURES, seed % 4))
    case = random_case(seed, features, terms - (family == "negative_binomial"))
    n = len(case.y)
    offset = rng.normal(size=n) * rng.choice([0, 0.5])
    eta = stats.zscore(case.y) * rng.choice([0, 0.7, 1.5]) + rng.choice([-1.5, 0, 1]) + offset
    trials = rng.integers(1, rng.choice([2, 2, 6]), n)
    if family == "binomial":
        y = rng.binomial(trials, expit(eta * rng.choice([1, 3])))
    else:
        y, trials = rng.poisson(np.exp(eta) * rng.gamma(2, 0.5, n)), None
    return LikelihoodCase(
        case.blocks, y, case.space, case.weights, case.intercept, family, offset, trials
    )


def agrees_with_brute_force(case):
    source = case.source()
    found = search(source, case.space, keep=2)
    assert found.subsets.proven
    for size, expected in zip(found.subsets.sizes, case.by_size(2), strict=True):
        least = pytest.approx([model.ss_res for model in expected], abs=1e-6)
        assert [-2 * fit.log_likelihood for fit in size.fits] == least
        assert [case.models[fit.subset].ss_res for fit in size.fits] == least
        assert all(case.allows(case.models[fit.subset]) for fit in size.fits)
    for key in KEYS:
        least = sorted(case.loss(key, model) for model in case.allowed)
        if least[0] < inf:
            for best in (found.winners[key], winner(case.source(), case.space, key)):
                assert best.proven
                assert best.value == pytest.approx(least[0], abs=1e-6)
                assert case.allows(case.models[best.fit.subset])
            rivals = [case.loss(key, case.models[fit.subset]) for fit in found.winners[key].rivals]
            assert rivals == pytest.approx([v for v in least[1:5] if v < inf], abs=1e-6)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEARCH_SEEDS", 60))))
def test_every_size_and_criterion_agrees_with_brute_force(seed):
    agrees_with_brute_force(likelihood_case(seed))


def logistic(seed, n, terms, true, rho=0.0):
    x, signal = simulated(seed, n, terms, true, rho, sigma=0)
    y = np.random.default_rng(seed + 1).random(n) < expit(signal / 2)
    return x, y


def plain(x, y, family="binomial"):
    source = GlmSource(x, FAMILIES[family](y), [f"x{j}" for j in range(x.shape[1])])
    return source, Space.unconstrained(x.shape[1], len(y))


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEARCH_SEEDS", 12))))
def test_no_subset_is_below_its_nodes_bound_even_with_heavy_tails(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    x = rng.standard_t(rng.choice([1.5, 3, 30]), (rng.choice([40, 300]), 8))
    x += x[:, :1] * rng.choice([0, 1])
    eta = np.clip(x @ rng.normal(size=8) * rng.choice([0.1, 0.5]) + rng.choice([-2, 0]), -30, 5)
    y = rng.poisson(np.exp(eta)) if seed % 2 else rng.random(len(x)) < expit(eta)
    source, space = plain(x, y, ("binomial", "poisson")[seed % 2])
    bounds, charges = [], branching._charges

    def recorded(layout, fitted, *rest):
        base, charged = charges(layout, fitted, *rest)
        bounds.extend(zip(fitted.nodes.fixed, fitted.nodes.free, base, charged, strict=True))
        return base, charged

    monkeypatch.setattr(branching, "_charges", recorded)
    search(source, space, keep=1, criteria=["bic"])
    subsets = [subset for size in range(9) for subset in combinations(range(8), size)]
    deviances = np.array([fit.deviance for fit in source.fits(subsets, source.cold)])
    holds = np.array([np.isin(range(8), subset) for subset in subsets])
    assert bounds
    for fixed, free, base, charged in bounds:
        inside = ((holds == fixed) | free).all(axis=1)
        assert np.all((base + ~holds @ charged <= deviances * (1 + 1e-11) + 1e-9)[inside])


@pytest.mark.parametrize("seed", range(6))
def test_rounding_loses_no_tie_among_perfect_fits(seed):
    x, _ = logistic(seed, 60, 14, 3)
    subsets = best_by_size(*plain(x, x[:, 13] > 0), 1, Meter(5000), None)
    assert [fit.subset for fit in subsets.by_size[1:3]] == [(13,), (0, 13)]
    assert subsets.by_size[3].subset == (0, 1, 13)


def test_among_perfect_fits_the_earliest_terms_win_and_the_proof_is_short():
    x, _ = logistic(0, 60, 25, 3)
    subsets = best_by_size(*plain(x, x[:, 20] > 0), 1, Meter(5000), None)
    assert subsets.proven
    assert [fit.subset for fit in subsets.by_size[1:4]] == [(20,), (0, 20), (0, 1, 20)]
    assert winner(*plain(x, x[:, 20] > 0), "bic").fit.subset == (20,)


def test_a_term_that_separates_some_rows_does_not_lengthen_the_proof():
    x, y = logistic(3, 300, 16, 4)
    x[:, 0] = (np.arange(300) % 5 == 0) & ~y
    best = winner(*plain(x, y), "bic", budget=40)
    assert best.proven
    assert 0 in best.fit.subset


@pytest.mark.parametrize("budget", [1, 10, 60])
def test_a_small_budget_gives_true_floors_and_the_same_result_each_time(budget):
    x, y = logistic(1, 200, 22, 6, 0.7)
    exact = search(*plain(x, y), keep=1, criteria=["aic"])
    cut, again = (search(*plain(x, y), keep=1, budget=budget, criteria=["aic"]) for _ in "ab")
    assert cut == again
    assert exact.subsets.proven
    assert not cut.subsets.proven
    for size, best in zip(cut.subsets.sizes, exact.subsets.by_size, strict=True):
        assert size.floor - 1e-8 <= best.deviance <= size.fits[0].deviance + 1e-8
    aic = cut.winners["aic"]
    assert aic.limit - 1e-8 <= exact.winners["aic"].value <= aic.value + 1e-8


def test_fits_that_do_not_converge_prove_nothing(monkeypatch):
    monkeypatch.setattr(newton, "MOST_ITERATIONS", 0)
    assert not winner(*plain(*logistic(2, 100, 5, 3)), "bic").proven
