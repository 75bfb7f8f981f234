import numpy as np
import pytest

from reportgen.search import search, winner
from reportgen.search.budget import Meter
from reportgen.search.driver import best_by_size
from reportgen.stats.criteria import CRITERIA, Criterion
from tests.search.brute import plain, simulated


@pytest.fixture(scope="module")
def hard():
    return plain(*simulated(1, 130, 60, 10, rho=0.8, sigma=3))


@pytest.fixture(scope="module")
def proven(hard):
    subsets = best_by_size(*hard, 1, Meter(1e5), None)
    assert subsets.proven
    return subsets


def test_a_short_budget_gives_true_floors_and_claims_no_proof(hard, proven):
    meter = Meter(40)
    short = best_by_size(*hard, 1, meter, None)
    assert meter.spent < 60
    assert not short.proven
    assert short.sizes[1].proven
    for found, truth in zip(short.sizes, proven.sizes, strict=True):
        assert found.floor <= truth.fits[0].ss_res <= found.fits[0].ss_res
        assert found.fits[0].ss_res < 1.06 * truth.fits[0].ss_res
        assert not found.proven or found == truth
    assert short.sizes[10].floor > 1.05 * hard[0].full.ss_res


def test_threads_change_nothing_even_when_the_budget_runs_out(hard):
    alone, together = (best_by_size(*hard, 2, Meter(100), threads) for threads in (1, 4))
    assert not alone.proven
    assert alone == together
    alone, together = (winner(*hard, "press", budget=150, threads=threads) for threads in (1, 4))
    assert not alone.proven
    assert alone == together


def test_no_result_is_worse_than_a_start(hard, proven):
    obs, space = hard
    starts = [proven.sizes[size].fits[0] for size in (8, 17)]
    found = search(obs, space, keep=1, budget=1e-3, starts=[fit.subset for fit in starts])
    for start in starts:
        assert start in found.subsets.by_size
        for key, criterion in CRITERIA.items():
            assert criterion.loss(found.winners[key].fit, obs) <= criterion.loss(start, obs)


def test_a_start_that_is_not_allowed_is_passed_over():
    x, y = simulated(0, 60, 15, 4)
    x[:, 1] = x[:, 0]
    everything = tuple(range(15))
    found = search(*plain(x, y), keep=1, starts=[everything])
    assert max(fit.size for fit in found.subsets.by_size) == 14


def test_almost_no_budget_still_gives_a_good_winner(hard):
    quick, best = winner(*hard, "bic", budget=1), winner(*hard, "bic")
    assert best.proven
    assert not quick.proven
    assert quick.limit <= best.value <= quick.value < best.value + 5
    assert quick.work < 3


def test_a_criterion_needs_only_its_record(monkeypatch, hard, proven):
    def generalised_cv(fit, source):
        return fit.ss_res / (1 - 2 * fit.p / fit.n) ** 2

    monkeypatch.setitem(CRITERIA, "gcv", Criterion("ss / (1 - 2 * p / n) ** 2"))
    expected = min(proven.by_size, key=lambda fit: generalised_cv(fit, None))
    found = winner(*hard, "gcv")
    assert (found.fit, found.proven) == (expected, True)


@pytest.mark.parametrize(
    ("n", "terms", "true", "key", "budget"),
    [(200, 25, 0, "press", 200), (200, 35, 8, "press", 1000), (1000, 100, 30, "bic", 50)],
)
def test_the_bounds_prove_large_problems_with_little_work(n, terms, true, key, budget):
    assert winner(*plain(*simulated(4, n, terms, true)), key, budget=budget).proven


@pytest.mark.parametrize("terms", [10, 14])
def test_press_on_many_rows_is_the_least_of_every_likely_subset(terms):
    x, y = simulated(6, 20_000, terms, 0)
    y = y * np.exp(x[:, -1] / 2) + x[:, : terms - 7].sum(axis=1)
    obs, space = plain(x, y)
    rest = [[terms - 1 - j for j in range(7) if bits >> j & 1] for bits in range(128)]
    likely = [tuple(sorted([*range(terms - 7), *extra])) for extra in rest]
    found = winner(obs, space, "press", budget=150)
    assert (found.fit.subset, found.proven) == (min(likely, key=obs.press), True)
