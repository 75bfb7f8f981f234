"""Fits against statsmodels, and against values from R's glm and MASS's glm.nb."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from reportgen.stats.glm import newton
from reportgen.stats.glm.estimate import estimate
from reportgen.stats.glm.families import Binomial, NegativeBinomial, Poisson
from reportgen.stats.glm.source import GlmSource


def source_of(x, family, **options):
    return GlmSource(x, family, [f"x{j}" for j in range(x.shape[1])], **options)


def draw(seed, n=120):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, 4))
    offset, weights = rng.normal(size=n) / 3, rng.integers(1, 4, n).astype(float)
    eta = 0.3 + z @ [0.8, -0.5, 0, 0.2] + offset
    return rng, z * [1, 100, 0.01, 5] + [0, 1000, 0, -20], eta, weights, offset


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("kind", ["yes/no", "trials", "counts"])
@pytest.mark.parametrize("seed", range(3))
def test_a_fit_equals_that_of_statsmodels(seed, kind, intercept):
    rng, x, eta, weights, offset = draw(seed)
    trials = rng.integers(1, 9 if kind == "trials" else 2, len(x)).astype(float)
    if kind == "counts":
        y = rng.poisson(np.exp(eta))
        family, response, theirs = Poisson(y, weights, offset), y, sm.families.Poisson()
    else:
        y = rng.binomial(trials.astype(int), 1 / (1 + np.exp(-eta)))
        family, theirs = Binomial(y, weights, offset, trials), sm.families.Binomial()
        response = np.column_stack([y, trials - y])
    columns = sm.add_constant(x) if intercept else x
    expected = sm.GLM(response, columns, theirs, offset=offset, freq_weights=weights).fit(tol=1e-13)
    source = source_of(x, family, intercept=intercept)
    found, eta = estimate(source, (0, 1, 2, 3)), source.linear_predictor((0, 1, 2, 3))
    assert found.fit.converged
    assert found.separation is None
    assert found.fit.log_likelihood == pytest.approx(expected.llf, rel=1e-11)
    assert found.fit.deviance == pytest.approx(expected.deviance, rel=1e-10)
    assert found.coefficients == pytest.approx(expected.params, rel=1e-7)
    assert found.covariance == pytest.approx(expected.cov_params(), rel=1e-5)
    assert weights @ family.log_likelihoods(eta) == pytest.approx(expected.llf, rel=1e-11)
    assert weights @ family.unit_deviances(eta) == pytest.approx(expected.deviance, rel=1e-10)


COUNTS = np.array([0, 3, 1, 9, 2, 0, 14, 5, 4, 31, 2, 17, 8, 44, 6, 25.0])


def test_a_negative_binomial_fit_equals_that_of_r():
    """glm.nb(y ~ x + offset(log(e)), weights = w), with x = 1:16, e = 1:2 and w = 1:4 repeated."""
    weights, offset = np.tile([1.0, 2, 3, 4], 4), np.log(np.tile([1, 2], 8))
    source = source_of(np.arange(1.0, 17)[:, None], NegativeBinomial(COUNTS, weights, offset))
    found, eta = estimate(source, (0,)), source.linear_predictor((0,))
    assert found.fit.log_likelihood == pytest.approx(-126.78906051, rel=1e-10)
    assert found.fit.theta == pytest.approx(2.11951087167, rel=1e-6)
    assert found.coefficients == pytest.approx([0.589856908416, 0.131038208311], rel=1e-6)
    assert found.covariance.diagonal() ** 0.5 == pytest.approx(
        [0.2881026592657, 0.0272301614641], rel=1e-6
    )
    deviance = weights @ source.family.unit_deviances(eta, found.fit.theta)
    assert deviance == pytest.approx(45.9906319086, rel=1e-6)


@pytest.mark.parametrize(("theta", "mean"), [(0.1, 1), (2, 3), (300, 2000), (5, 1e7)])
def test_no_other_theta_has_a_greater_likelihood(theta, mean):
    rng, x, eta, _, _ = draw(1, 300)
    y = rng.negative_binomial(theta, theta / (theta + mean * np.exp(eta - np.mean(eta))))
    source = source_of(x, NegativeBinomial(y))
    fit, mu = source.full, np.exp(source.linear_predictor((0, 1, 2, 3)))
    at = [stats.nbinom.logpmf(y, t, t / (t + mu)).sum() for t in fit.theta * np.r_[0.999, 1, 1.001]]
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(at[1], rel=1e-8)
    assert np.argmax(at) == 1


def test_counts_that_vary_too_little_have_the_poisson_fit_and_an_infinite_theta():
    rng, x, _, _, _ = draw(2)
    y = rng.binomial(6, 0.5, len(x))
    fit = source_of(x, NegativeBinomial(y)).full
    assert fit.theta == np.inf
    poisson = sm.GLM(y, sm.add_constant(x), sm.families.Poisson()).fit()
    assert fit.log_likelihood == pytest.approx(poisson.llf, rel=1e-11)


@pytest.mark.parametrize("kind", [Binomial, Poisson, NegativeBinomial])
def test_warm_starts_and_samples_give_the_fits_that_cold_starts_give(kind):
    rng, x, eta, weights, offset = draw(3)
    y = rng.poisson(np.exp(eta)).clip(0, 1 if kind is Binomial else None)
    rows = np.arange(0, len(x), 2)
    part = source_of(x, kind(y, weights, offset)).take(rows)
    for fit in [part.full, *part.additions((1,), [0, 3]), *part.removals((0, 1, 2), [0, 2])]:
        fresh = source_of(x[rows], kind(y[rows], weights[rows], offset[rows])).fit(fit.subset)
        assert fit.deviance == pytest.approx(fresh.deviance, rel=1e-10)


def test_an_aliased_column_has_no_coefficient_and_changes_nothing():
    rng, x, eta, _, _ = draw(4)
    y = rng.poisson(np.exp(eta))
    wider = np.column_stack([x[:, :2], x[:, 0] - 2 * x[:, 1], x[:, 2:]])
    found = estimate(source_of(wider, Poisson(y)), (0, 1, 2, 3, 4))
    expected = sm.GLM(y, sm.add_constant(x), sm.families.Poisson()).fit(tol=1e-13)
    assert found.fit.p == 5
    assert found.aliased.tolist() == [False, False, False, True, False, False]
    assert found.coefficients[~found.aliased] == pytest.approx(expected.params, rel=1e-7)
    assert np.isnan(found.coefficients[3])


def test_raw_powers_of_a_year_fit_as_well_as_orthogonal_ones():
    rng = np.random.default_rng(5)
    year = rng.uniform(1980, 2020, 200)
    y = rng.random(200) < 1 / (1 + np.exp(-np.sin(year / 5)))
    fit = source_of(year[:, None] ** [1, 2, 3, 4], Binomial(y)).full
    expected = sm.Logit(y, ((year[:, None] - 2000) / 20) ** range(5)).fit(disp=0)
    assert fit.log_likelihood == pytest.approx(expected.llf, rel=1e-7)


def test_a_fit_that_runs_out_of_iterations_says_so(monkeypatch):
    monkeypatch.setattr(newton, "MOST_ITERATIONS", 1)
    rng, x, eta, _, _ = draw(6)
    assert not source_of(x, Poisson(rng.poisson(np.exp(eta)))).full.converged


def test_criteria_count_theta_as_r_does():
    """AIC and BIC of glm.nb(y ~ x), with x = 1:16, and anova against glm.nb(y ~ 1)."""
    source = source_of(np.arange(1.0, 17)[:, None], NegativeBinomial(COUNTS))
    values = [source.criteria[key].value(source.full, source) for key in ("aic", "bic", "aicc")]
    assert values == pytest.approx(
        [106.397849472, 108.715615639, 106.397849472 + 24 / 12], rel=1e-9
    )
    assert source.test(source.null, source.full).p_value == pytest.approx(
        0.00415403764276, rel=1e-7
    )
