"""The chosen model of each family, against statsmodels and against fits made the long way."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reportgen import ReportgenError
from tests.families.samples import CASES, analysed, by_statsmodels, record, simulated

UNWEIGHTED = [case for case in CASES if case != "weighted"]


def in_our_order(values, report):
    names = {
        name.replace("[T.", "[").replace("Intercept", "(Intercept)"): name for name in values.index
    }
    return values[[names[name] for name in report.coefficients.index]].to_numpy()


@pytest.mark.parametrize("case", CASES)
def test_coefficients_errors_and_criteria_match_statsmodels(case):
    report = analysed(case, include=["a", "b", "soil"], max_size=3)
    theirs, ours = by_statsmodels(case, simulated(case), report.terms), report.coefficients
    for column, values in (("estimate", theirs.params), ("standard_error", theirs.bse)):
        assert ours[column].to_numpy() == pytest.approx(in_our_order(values, report), rel=1e-5)
    assert ours.p_value.to_numpy() == pytest.approx(in_our_order(theirs.pvalues, report), rel=1e-3)
    equation = report.model.equation
    assert [equation.constant, *equation.slopes] == pytest.approx(ours.estimate.tolist())
    model, k = record(report)["model"], 5 + (case == "negative_binomial")
    assert model["log_likelihood"] == pytest.approx(theirs.llf)
    assert model["aic"] == pytest.approx(-2 * theirs.llf + 2 * k)
    assert model["aicc"] - model["aic"] == pytest.approx(2 * k * (k + 1) / (150 - k - 1))
    assert model["bic"] == pytest.approx(-2 * theirs.llf + k * np.log(150))
    assert model["ebic"] - model["bic"] == pytest.approx(2 * 4 * np.log(5))
    assert model["r2"] == pytest.approx(1 - theirs.deviance / theirs.null_deviance, rel=1e-5)
    assert "cp" not in model


@pytest.mark.parametrize("case", CASES)
def test_each_step_is_a_likelihood_ratio_test_held_to_the_tail_of_four(case):
    frame = simulated(case)
    for step in analysed(case).selection.paths["forward"].steps:
        before, after = (
            by_statsmodels(case, frame, fit.terms).llf for fit in (step.before, step.best.after)
        )
        test = step.best.test
        assert test.statistic == pytest.approx(2 * (after - before), rel=1e-5, abs=1e-7)
        assert step.bar == pytest.approx(stats.chi2.isf(stats.chi2.sf(4, 1), test.df1))
        assert step.made == (test.statistic > step.bar)


@pytest.mark.parametrize("case", UNWEIGHTED)
def test_leverages_residuals_and_cooks_distances_match_statsmodels(case):
    report = analysed(case)
    theirs = by_statsmodels(case, simulated(case), report.terms)
    h, ours = theirs.get_influence(observed=False).hat_matrix_diag, report.residuals
    assert ours.leverage.to_numpy() == pytest.approx(h, rel=1e-5)
    standardised = theirs.resid_deviance.to_numpy() / np.sqrt(1 - h)
    assert ours.standardised.to_numpy() == pytest.approx(standardised, rel=1e-5, abs=1e-6)
    cooks = theirs.resid_pearson.to_numpy() ** 2 * h / (1 - h) ** 2 / 5
    assert ours.cooks.to_numpy() == pytest.approx(cooks, rel=1e-4, abs=1e-9)


@pytest.mark.parametrize("case", UNWEIGHTED)
def test_quantile_residuals_of_the_right_model_are_normal(case):
    residuals = analysed(case, simulated(case, 2000)).residuals["quantile"]
    assert stats.kstest(residuals, "norm").pvalue > 0.01


@pytest.mark.parametrize("case", ["binomial", "poisson"])
def test_the_leave_one_out_deviance_is_close_to_refitting_without_each_row(case):
    frame = simulated(case, 80)
    report = analysed(case, frame, terms=["a", "b"], include=["a", "b"])
    fits = [by_statsmodels(case, frame.drop(row), "ab") for row in frame.index]
    means = np.array([fit.predict(frame.loc[[row]]).item() for row, fit in enumerate(fits)])
    parts = fits[0].family.resid_dev(frame.y.to_numpy(), means) ** 2
    optimism = parts.sum() - report.model.fit.deviance
    assert report.model.scores.press == pytest.approx(parts.sum(), abs=0.05 * optimism)
    refit = report.refit
    assert (refit.predicted, refit.deviance) == pytest.approx(
        (means[refit.position], parts[refit.position])
    )


@pytest.mark.parametrize("case", ["binomial", "exposure"])
def test_changes_in_the_mean_are_averages_of_predictions_even_with_an_interaction(case):
    frame, terms = simulated(case), ["a", "soil", "a:soil"]
    report = analysed(case, frame, terms=terms, include=terms)
    theirs = by_statsmodels(case, frame, terms)
    for variable in report.meaning.variables:
        span = variable.span
        rows = [frame.assign(**{variable.name: value}) for value in (span.start, span.end)]
        means = [np.average(theirs.predict(each), weights=frame.get("size")) for each in rows]
        assert [span.mean.before, span.mean.after] == pytest.approx(means)


def test_an_odds_ratio_and_its_change_in_probability_have_about_the_textbook_intervals():
    frame = simulated("binomial", 3000).assign(a=lambda f: 1 * (f.a > 0))
    report = analysed("binomial", frame, terms=["a", "b"])
    theirs = by_statsmodels("binomial", frame, "ab")
    (found,) = next(v for v in report.meaning.variables if v.name == "a").comparisons
    ratios = np.exp([theirs.params.a, *theirs.conf_int().loc["a"]])
    assert np.add(found.change.figures, 1) == pytest.approx(ratios, rel=0.01)
    margins = theirs.get_margeff(dummy=True)
    expected = [margins.margeff[0], *margins.conf_int()[0]]
    assert found.mean.change.figures == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("key", ["rule", "choose"])
def test_a_criterion_of_least_squares_is_refused(key):
    with pytest.raises(ReportgenError, match=f'{key} = "cp" belongs to least squares'):
        analysed("poisson", **{key: "cp"})


def test_in_a_series_the_mean_counts_are_in_the_ratio_that_is_told():
    rng, trend = np.random.default_rng(0), np.arange(150) / 50
    a = trend + rng.normal(0, 0.4, 150)
    frame = pd.DataFrame({"a": a, "y": rng.poisson(np.exp(2 + 2 * trend - a))})
    frame["date"] = pd.date_range("2020-01-01", periods=150)
    (variable,) = analysed("poisson", frame, terms=["a"], include=["a"]).meaning.variables
    assert variable.in_equation == "reversed"
    span = variable.span
    assert span.mean.after / span.mean.before == pytest.approx(1 + span.change.value)


def test_a_step_is_cut_until_its_odds_ratio_can_be_read():
    rng = np.random.default_rng(0)
    a = rng.lognormal(0, 2.5, 300)
    frame = pd.DataFrame({"a": a, "y": 1 * (rng.logistic(size=300) < 2 * a - 3)})
    (step,) = analysed("binomial", frame).meaning.variables[0].comparisons
    slope = by_statsmodels("binomial", frame, ["a"]).params["a"]
    assert 1 + step.change.value == pytest.approx(np.exp(slope * (step.end - step.start)))
    assert 1.3 < 1 + step.change.value < 31
