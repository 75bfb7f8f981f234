import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import linprog

from reportgen.stats.glm.estimate import estimate
from reportgen.stats.glm.families import Binomial, NegativeBinomial, Poisson
from reportgen.stats.glm.separation import separated_rows
from reportgen.stats.glm.source import GlmSource


def test_complete_separation_has_a_likelihood_of_one_and_names_the_term():
    x = np.random.default_rng(0).normal(size=(60, 3))
    found = estimate(GlmSource(x, Binomial(x[:, 1] > 0.2), "abc"), (0, 1, 2))
    assert (found.fit.log_likelihood, found.fit.converged) == (0, True)
    assert (found.separation.terms, found.separation.complete) == (("b",), True)
    assert np.isnan(found.coefficients).all()


@pytest.mark.parametrize("kind", [Binomial, Poisson, NegativeBinomial])
@pytest.mark.parametrize("empty", [0, 2])
def test_a_level_with_no_events_leaves_the_fit_of_the_other_rows(kind, empty):
    rng = np.random.default_rng(1)
    level, age = np.arange(90) % 3, rng.normal(50, 10, 90)
    y = rng.negative_binomial(1, 0.4, 90).clip(0, 1 if kind is Binomial else None)
    y[level == empty] = 0
    x, others = np.column_stack([age, level == 1, level == 2]), level != empty
    found = estimate(GlmSource(x, kind(y), ["age", "level"], [1, 2]), (0, 1))
    rest = estimate(GlmSource(x[others, :2], kind(y[others]), ["age", "level"]), (0, 1))
    assert found.separation.terms == ("level",)
    assert found.separation.rows == tuple(np.flatnonzero(~others))
    assert found.diverging.tolist() == [empty == 0, False, empty == 0, True]
    assert found.fit.log_likelihood == pytest.approx(rest.fit.log_likelihood, rel=1e-10)
    assert found.coefficients[1] == pytest.approx(rest.coefficients[1], rel=1e-5)
    assert found.covariance[1, 1] == pytest.approx(rest.covariance[1, 1], rel=1e-5)


def test_a_far_row_that_is_fitted_almost_perfectly_is_no_separation():
    x, y = np.array([[-2.0, -1, 0, 1, 2, 3, 500]]).T, np.array([0, 0, 1, 0, 1, 1, 1])
    found = estimate(GlmSource(x, Binomial(y), "x"), (0,))
    assert found.separation is None
    expected = sm.Logit(y[:-1], sm.add_constant(x[:-1])).fit(disp=0)
    assert found.coefficients == pytest.approx(expected.params, rel=1e-6)


def rows_that_can_move(x, sign):
    """By the definition, with a linear programme for each row."""
    x = np.column_stack([np.ones(len(x)), x])
    signed, fixed = sign[:, None] * x, x[sign == 0]
    limits = (-signed, np.zeros(len(x)), fixed, np.zeros(len(fixed)), (-1, 1))
    return [i for i, row in enumerate(signed) if linprog(-row, *limits).fun < -1e-7]


@pytest.mark.parametrize("seed", range(40))
def test_the_separated_rows_are_those_of_the_definition(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 2 + seed % 3, (14, 4)).astype(float)
    y = rng.poisson(np.exp((x - x.mean(axis=0)) @ rng.normal(size=4) - 1))
    kind = (Binomial, Poisson, Binomial, NegativeBinomial)[seed % 4]
    sign = np.where(y > 0, 1.0 if kind is Binomial else 0.0, -1.0)
    source = GlmSource(x, kind(y > 0 if kind is Binomial else y), "abcd")
    assert source.full.converged
    assert separated_rows(source, (0, 1, 2, 3)).tolist() == rows_that_can_move(x, sign)
