"""Ill-conditioned data, against exact rational arithmetic."""

from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from statsmodels.datasets import longley

from reportgen import analyze, best_subset
from reportgen.search import driver, search, winner
from tests.search.brute import plain, simulated


def exact_ss_res(x, y):
    """Of every subset, by elimination on the exact Gram matrix."""
    columns = [[Fraction(v) for v in column] for column in (np.ones(len(y)), *x.T, y)]
    gram = np.array([[np.dot(a, b) for b in columns] for a in columns])

    def take(matrix):
        return matrix[1:, 1:] - np.outer(matrix[1:, 0], matrix[0, 1:]) / matrix[0, 0]

    matrices = {(): take(gram)}
    for term in range(x.shape[1]):
        taken = {(*subset, term): take(matrix) for subset, matrix in matrices.items()}
        matrices = {subset: matrix[1:, 1:] for subset, matrix in matrices.items()} | taken
    return {subset: float(matrix[0, 0]) for subset, matrix in matrices.items()}


def powers(seed):
    """Like NIST's Filip data."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-8.8, -3.1, 82).round(6)
    return x[:, None] ** np.arange(1, 10), np.tanh(2 * (x + 6)) + 0.01 * rng.normal(size=82)


def near_copies(seed):
    x, y = simulated(seed, 40, 9, 3)
    for j, distance in ((1, 1e-3), (4, 1e-5), (7, 1e-7)):
        y = y + x[:, j]
        x[:, j] = x[:, j - 1] + distance * x[:, j]
    return x, y


def nearly_exact(seed):
    return simulated(seed, 40, 9, 3, rho=0.9, sigma=1e-8)


def longley_data(seed):
    data = longley.load()
    return data.exog.to_numpy(), data.endog.to_numpy()


@pytest.mark.parametrize("make", [powers, near_copies, nearly_exact, longley_data])
@pytest.mark.parametrize("most_terms", [12, -1], ids=["enumerating", "branching"])
def test_the_best_subsets_are_those_of_exact_arithmetic(make, most_terms):
    x, y = make(3)
    exact, n = exact_ss_res(x, y), len(y)
    with patch.object(driver, "MOST_TERMS", most_terms):
        found = search(*plain(x, y), keep=2)
    for size in found.subsets.sizes:
        expected = sorted((s for s in exact if len(s) == size.fits[0].size), key=exact.get)[:2]
        assert [fit.subset for fit in size.fits] == expected
        assert size.fits[0].ss_res == pytest.approx(exact[expected[0]], rel=1e-6)
    assert found.winners["bic"].fit.subset == min(exact, key=lambda s: exact[s] * n ** (len(s) / n))


@pytest.mark.parametrize("make", [powers, near_copies, nearly_exact])
def test_bounds_lose_no_winner_among_ill_conditioned_and_plain_columns(make):
    x, y = make(5)
    x = np.hstack([x, np.random.default_rng(5).normal(size=(len(y), 6))])
    bounded = search(*plain(x, y), keep=1)
    with patch.object(driver, "MOST_TERMS", 15):
        enumerated = search(*plain(x, y), keep=1)
    assert enumerated.exhaustive
    assert not bounded.exhaustive
    assert bounded.subsets == enumerated.subsets
    for key, best in enumerated.winners.items():
        assert (bounded.winners[key].fit, bounded.winners[key].proven) == (best.fit, True)


def test_an_exact_fit_among_many_terms_is_proven_at_once():
    x, _ = simulated(0, 100, 40, 0)
    found = search(*plain(x, x[:, 7] - x[:, 30]), keep=2, budget=1000)
    assert found.subsets.proven
    assert [fit.subset for fit in found.subsets.sizes[4].fits] == [(0, 1, 7, 30), (0, 2, 7, 30)]
    for key in ("aic", "bic", "adj_r2", "press"):
        best = found.winners[key]
        assert (best.fit.subset, best.fit.ss_res, best.proven) == ((7, 30), 0, True)
    assert found.winners["cp"].reason == "exact_fit"


@pytest.mark.parametrize("scale", [1e-150, 1e150])
@pytest.mark.parametrize("key", ["bic", "cp", "adj_r2", "press"])
def test_the_units_of_the_response_change_nothing(scale, key):
    x, y = simulated(2, 60, 16, 4)
    assert winner(*plain(x, y * scale), key).terms == winner(*plain(x, y), key).terms


@pytest.mark.parametrize("terms", [9, 13], ids=["enumerating", "branching"])
@pytest.mark.parametrize("seed", range(3))
def test_adjusted_r2_picks_the_least_mean_square_where_it_rounds_to_one(terms, seed):
    x, y = simulated(seed, 40, terms, 3, sigma=1e-8)
    exact = exact_ss_res(x, y)
    found = best_subset(x, y, "adj_r2")
    assert found.proven
    assert found.fit.subset == min(exact, key=lambda subset: exact[subset] / (39 - len(subset)))


@pytest.mark.parametrize("rule", ["adj_r2", "press"])
def test_stepping_by_a_criterion_sees_gains_however_small_the_residuals_are(rule):
    x, _ = simulated(0, 40, 6, 1)
    y = 1e-7 * (x[:, 0] + 1e-6 * x[:, 1] + 1e-8 * x[:, 5])
    frame = pd.DataFrame(x[:, :2], columns=["a", "b"]).assign(y=y)
    found = analyze(frame, response="y", rule=rule, choose="forward", resample=False)
    assert found.terms == ("a", "b")
