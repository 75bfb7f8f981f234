"""Stepping among very many terms takes shorter ways, and keeps to the budget."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.search import winner
from reportgen.selection import methods, stepping
from reportgen.selection.rule import Rule
from reportgen.stats.fit import Undefined, minus, plus
from reportgen.stats.glm.families import FAMILIES
from reportgen.stats.glm.neighbours import Neighbours
from reportgen.stats.glm.separation import separation
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.space import Space
from tests.search.brute import Case, plain, simulated


def glm(family, seed, rows, terms, strength=0.4):
    x, eta = simulated(seed, rows, terms, 3, rho=0.5, sigma=0)
    rng, mean = np.random.default_rng(seed), np.exp(strength * eta)
    y = rng.binomial(1, mean / (1 + mean)) if family == "binomial" else rng.poisson(mean)
    y = rng.poisson(mean * rng.gamma(2, size=rows)) if family == "negative_binomial" else y
    return GlmSource(x, FAMILIES[family](y), [f"x{j}" for j in range(terms)])


def by_statsmodels(source, subset):
    x, y = np.column_stack([np.ones(source.n), source.x[:, subset]]), source.family.y
    if source.family.name == "negative_binomial":
        return sm.NegativeBinomial(y, x).fit(method="newton", disp=0)
    family = sm.families.Binomial() if source.family.name == "binomial" else sm.families.Poisson()
    return sm.GLM(y, x, family).fit(tol=1e-12)


@pytest.mark.parametrize("gap", [1, 1e-6, 0])
def test_backward_elimination_keeps_its_digits_among_dependent_terms_and_factors(gap):
    x, y = simulated(3, 260, 130, 10, rho=0.6)
    for j in range(0, 24, 4):
        x[:, 100 + j] = x[:, j] - x[:, j + 1] + gap * x[:, 100 + j]
    levels = np.eye(6)[np.arange(260) % 6]
    blocks = [levels[:, 1:], *x.T[:, :, None], levels[:, :2] + gap * x[::-1, :2]]
    case = Case(blocks, y + 2 * levels[:, 3], Space.unconstrained(132, 260))
    path = stepping.run("backward", case.observations(), case.space, Rule())
    assert path.fit.size < 40
    for step in path.steps[:45:6]:
        for candidate in (step.best, step.candidates[-1]):
            model = case.fit(candidate.after.subset)
            assert candidate.after.p == model.p
            assert candidate.after.ss_res == pytest.approx(model.ss_res, rel=1e-8)
    step = path.steps[25]
    x = np.hstack([np.ones((260, 1)), *(blocks[term] for term in step.before.subset)])
    inverse = np.linalg.pinv(x)
    rises = (inverse @ case.y) ** 2 / (inverse**2).sum(axis=1)
    widths = [1, *(blocks[term].shape[1] for term in step.before.subset)]
    singles = np.repeat(widths, widths) == 1
    least = case.fit(step.before.subset).ss_res + rises[singles][1:].min()
    assert step.best.after.ss_res == pytest.approx(least, rel=1e-9)


def test_backward_elimination_does_not_decompose_each_large_model_anew(monkeypatch):
    source, space = plain(*simulated(0, 400, 200, 5))
    sizes, basis = set(), source.basis
    monkeypatch.setattr(source, "basis", lambda subset: sizes.add(len(subset)) or basis(subset))
    assert stepping.run("backward", source, space, Rule()).fit.size < 100
    assert {size for size in sizes if size >= 100} == {200}


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 10_000), st.sampled_from(["binomial", "poisson"]), st.floats(0, 1))
def test_no_move_changes_the_deviance_by_less_than_its_floor(seed, family, strength):
    source, subset = glm(family, seed, 90, 10, strength), (0, 2, 4, 6, 8)
    if (near := Neighbours(source, subset)).usable:
        for terms, move in (([0, 2, 4, 6, 8], minus), ([1, 3, 5, 7, 9], plus)):
            after = np.array([source.fit(move(subset, term)).deviance for term in terms])
            assert not (near.changes(terms)[1] > after - source.fit(subset).deviance + 1e-7).any()


@pytest.mark.parametrize("family", FAMILIES)
def test_the_neighbours_of_a_large_model_are_those_of_statsmodels(family):
    source, subset = glm(family, 1, 900, 38), tuple(range(35))
    assert sum(found is not None for found in Neighbours(source, subset).fits(subset)) > 25
    for fit in (*source.removals(subset, [0, 17, 34]), *source.additions(subset, [35, 37])):
        theirs = by_statsmodels(source, fit.subset)
        assert fit.log_likelihood == pytest.approx(theirs.llf, rel=1e-10)
        ours = source.coefficients(fit.subset)[[0, *(term + 1 for term in fit.subset)]]
        assert ours == pytest.approx(theirs.params[: fit.p], abs=1e-6)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
@pytest.mark.parametrize("move", [minus, plus])
def test_a_shortlist_holds_the_best_moves_of_a_likelihood(family, move):
    source, subset = glm(family, 2, 600, 80), tuple(range(40))
    terms = list(range(40) if move is minus else range(40, 80))
    best = sorted(terms, key=lambda term: by_statsmodels(source, move(subset, term)).deviance)[:5]
    assert set(best) <= set(listed := source.shortlist(subset, terms, 5))
    assert len(listed) < 20


def test_a_procedure_that_the_budget_stops_has_no_model_unless_it_chooses(monkeypatch):
    monkeypatch.setattr(methods, "LEAST_STEPPING_BUDGET", 100)
    x, y = simulated(0, 300, 120, 2)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
    report = reportgen.analyze(frame, response="y", budget=200, resample=False)
    assert report.selection.paths["backward"] == Undefined("over_budget")
    assert {"forward", "stepwise"} <= report.selection.picks.keys()
    files = report.files(["html", "json"])
    assert json.loads(files["report.json"])["paths"]["backward"]["undefined"] == "over_budget"
    assert "Backward elimination was not finished" in files["report.html"].decode()
    chosen = reportgen.analyze(frame, response="y", budget=200, resample=False, choose="backward")
    assert chosen.selection.paths["backward"].stop == "refused"


def test_the_children_of_a_wide_likelihoods_node_share_its_matrices():
    source = glm("poisson", 0, 500, 250)
    tracemalloc.start()
    try:
        winner(source, Space.unconstrained(250, 500), "aic", budget=150)
        assert tracemalloc.get_traced_memory()[1] < 60e6
    finally:
        tracemalloc.stop()


def test_a_procedure_stops_within_one_step_that_is_too_long():
    source = glm("negative_binomial", 0, 1000, 100)
    assert source.full.converged
    before = source.work
    found = stepping.run("backward", source, Space.unconstrained(100, 1000), Rule(), budget=30)
    assert found == Undefined("over_budget")
    assert source.work - before < 60


def test_one_separating_term_among_many_is_found_with_few_fits():
    x, _ = simulated(0, 800, 120, 1)
    y = np.random.default_rng(0).binomial(1, 0.5, 800)
    x[:, 57], y[:6] = np.arange(800) < 6, 0
    source = GlmSource(x, FAMILIES["binomial"](y), [f"x{j}" for j in range(120)])
    found = separation(source, source.full.subset)
    assert (found.terms, found.rows) == (("x57",), tuple(range(6)))
    assert len(source._known) < 20
