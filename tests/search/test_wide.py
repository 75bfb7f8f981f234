"""The shorter ways that hundreds of columns take give the answers of plain least squares."""

import numpy as np
import pytest

from reportgen.config.report import Settings
from reportgen.search import search
from reportgen.search.budget import Meter
from reportgen.search.driver import best_by_size
from reportgen.selection import stepping
from reportgen.stats.space import Space
from tests.search.brute import Case, plain, simulated


def factors(levels, weighted=False, intercept=True, aliased=False):
    rng = np.random.default_rng(0)
    codes = [rng.permutation(700) % count for count in levels]
    codes[-1] = codes[0] % levels[-1] if aliased else codes[-1]
    blocks = [np.eye(count)[code][:, 1:] for count, code in zip(levels, codes, strict=True)]
    y = blocks[0] @ rng.normal(size=levels[0] - 1) * 3 + rng.normal(size=700)
    weights = rng.uniform(0.5, 2, 700) if weighted else None
    return Case(blocks, y, Space.unconstrained(len(levels), 700), weights, intercept)


@pytest.mark.parametrize(
    "case",
    [
        factors([150, 140, 130]),
        factors([150, 140, 130], weighted=True),
        factors([150, 140, 130], intercept=False),
        factors([120, 110, 4], aliased=True),
    ],
)
def test_factors_of_many_levels_agree_with_brute_force(case):
    obs = case.observations()
    found = search(obs, case.space, keep=3)
    expected = [model for size in case.by_size(3) for model in size]
    assert found.subsets.proven
    assert [(f.subset, f.p) for f in found.subsets.by_size] == [(m.subset, m.p) for m in expected]
    for fit, model in zip(found.subsets.by_size, expected, strict=True):
        assert fit.ss_res == pytest.approx(model.ss_res, rel=1e-11)
        assert obs.press(fit.subset) == pytest.approx(model.press, rel=1e-10)
    for key, best in found.winners.items():
        assert (best.fit.subset, best.proven) == (case.ranking(key)[0].subset, True)
    for moved in (*obs.removals((0, 1, 2), [0, 1, 2]), *obs.additions((0,), [1, 2])):
        model = case.models[moved.subset]
        assert (moved.p, moved.ss_res) == (model.p, pytest.approx(model.ss_res, rel=1e-10))


def test_many_nearly_dependent_columns_keep_their_digits():
    x, y = simulated(0, 300, 120, 5)
    mixed = x.copy()
    mixed[:, 1] = x[:, 0] + 1e-6 * x[:, 1]
    least = np.linalg.lstsq(np.column_stack([np.ones(300), x]), y)[1][0]
    assert plain(mixed, y)[0].full.ss_res == pytest.approx(least, rel=1e-9)


@pytest.mark.parametrize("procedure", ["forward", "backward", "stepwise"])
@pytest.mark.parametrize("aliased", [False, True])
def test_a_shortlist_changes_no_step(procedure, aliased, monkeypatch):
    x, y = simulated(1, 400, 125, 10, rho=0.6)
    x[:, 7] = x[:, 5] - x[:, 6] if aliased else x[:, 7]
    rule = Settings.of({"response": "y"}).stepping_rule
    short = stepping.run(procedure, *plain(x, y), rule)
    monkeypatch.setattr(stepping._Walk, "_shortlist", lambda self, terms: terms)
    whole = stepping.run(procedure, *plain(x, y), rule)
    for ours, theirs in zip(short.steps, whole.steps, strict=True):
        assert (ours.tried, ours.ties, ours.outcome) == (theirs.tried, theirs.ties, theirs.outcome)
        assert {c.term for c in ours.candidates} == {c.term for c in theirs.candidates}


def test_every_size_of_a_wide_problem_gets_a_true_fit_within_the_budget():
    x, y = simulated(2, 600, 300, 30, rho=0.5)
    subsets = best_by_size(*plain(x, y), 1, meter := Meter(300), 1)
    assert [fit.size for fit in subsets.by_size] == list(range(301))
    assert meter.spent < 1.5 * 300
    for fit in subsets.by_size[::60]:
        least = np.linalg.lstsq(np.column_stack([np.ones(600), x[:, fit.subset]]), y)[1][0]
        assert fit.ss_res == pytest.approx(least, rel=1e-10)


def test_squares_and_products_of_collinear_columns_are_proven_within_a_small_budget():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(300, 8))
    z[:, 1] = z[:, 0] + 0.4 * z[:, 1]
    z[:, 3] = z[:, 1] + z[:, 2] + 0.15 * z[:, 3]
    first, second = np.triu_indices(8)
    x = np.column_stack([z, z[:, first] * z[:, second]])
    found = search(*plain(x, z[:, ::2].sum(axis=1) + 3 * rng.normal(size=300)), keep=1, budget=600)
    assert found.subsets.proven
    assert all(best.proven for key, best in found.winners.items() if key != "press")
