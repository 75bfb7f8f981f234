"""The sandwiches and summaries behind the claims, against refits and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.stattools import durbin_watson

import reportgen
from benchmarks.kinds_of_rows import autoregression, fanning, grouped, series
from reportgen.stats.dependence import Dependence, share_between
from reportgen.stats.folds import Units
from reportgen.stats.inference.evidence import evidence_for
from reportgen.stats.inference.robust import RobustFit
from reportgen.stats.inference.whitening import Lags, error_process
from tests.tables import observations

TERMS = list("abcde")


def slope_covariance(frame, dependence):
    source = observations(frame[[*TERMS, "y"]])
    (evidence,) = evidence_for(source, dependence)
    _, triangle, _ = source.basis(source.full.subset)
    contrasts = np.linalg.inv(triangle).T / source.data.scale[:-1] * source.y_scale
    fit = RobustFit(evidence, source.full.subset)
    scores = evidence.sums(fit.q @ contrasts * fit.deleted[:, None])
    return scores.T @ scores


def test_for_single_rows_the_sandwich_is_hc3_scaled_by_the_share_of_free_rows():
    frame = fanning(np.random.default_rng(0), 50)
    theirs = sm.OLS(frame.y, sm.add_constant(frame[TERMS])).fit().cov_HC3[1:, 1:]
    assert slope_covariance(frame, Dependence()) == pytest.approx(theirs * 44 / 50)


@pytest.mark.parametrize("size", [3, 12])
def test_for_groups_the_sandwich_equals_refitting_without_each_group(size):
    frame = grouped(size, 0.5, "g")(np.random.default_rng(0), 150)

    def slopes(rows):
        return sm.OLS(rows.y, sm.add_constant(rows[TERMS])).fit().params.to_numpy()[1:]

    changes = np.array([slopes(frame[frame.g != g]) - slopes(frame) for g in frame.g.unique()])
    ours = slope_covariance(frame, Dependence(groups=frame.g.to_numpy() - 1))
    assert ours == pytest.approx(changes.T @ changes)


def test_students_sleep_data_get_the_paired_test_and_not_the_unpaired():
    first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
    second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
    frame = pd.DataFrame({"y": first + second, "drug": [0] * 10 + [1] * 10, "id": [*range(10)] * 2})
    report = reportgen.analyze(frame, response="y", group="id", resample=False)
    paired = stats.ttest_rel(second, first)
    assert report.claims.confirmed == ("drug",)
    assert paired.pvalue <= report.claims.p_values["drug"] < 2 * paired.pvalue
    # The jackknife's error is the paired test's times √(10/9).
    margin = (paired.confidence_interval().high - 1.58) * (10 / 9) ** 0.5
    expected = [1.58, 1.58 - margin, 1.58 + margin]
    assert report.claims.coefficients["drug"].figures == pytest.approx(expected)


@pytest.mark.parametrize("family", ["normal", "poisson"])
def test_an_interval_leaves_out_zero_just_when_the_test_rejects(family):
    outcomes = set()
    for rng in map(np.random.default_rng, range(25)):
        x = rng.lognormal(0, 0.8, 25)
        y = rng.poisson(np.exp(1 + 0.15 * x)) if family == "poisson" else rng.normal(0.5 * x)
        frame = pd.DataFrame({"x": x, "y": y})
        settings = {"include": ["x"], "family": family, "time": False, "resample": False}
        report = reportgen.analyze(frame, response="y", **settings)
        _, lower, upper = report.claims.coefficients["x"].figures
        (p_value,) = report.effects.fits[0].p_values([(0,)])
        assert (lower * upper > 0) == (p_value < 0.05)
        outcomes.add(p_value < 0.05)
    assert outcomes == {True, False}


def test_no_corrected_p_value_is_below_holms_for_the_usual_t_tests():
    frame = fanning(np.random.default_rng(1), 80)
    frame["y"] += frame.b + 0.3 * frame.c
    usual = sm.OLS(frame.y, sm.add_constant(frame[TERMS])).fit().pvalues[TERMS]
    holm = dict(zip(TERMS, multipletests(usual, method="holm")[1], strict=True))
    ours = reportgen.analyze(frame, response="y", resample=False).claims.p_values
    assert "b" in ours
    assert all(p_value >= holm[term] * (1 - 1e-9) for term, p_value in ours.items())


@pytest.mark.parametrize("persistence", [0, 0.5, 0.8])
def test_whitening_finds_the_errors_autoregression(persistence):
    rng = np.random.default_rng(0)
    x = np.column_stack([np.ones(2000), autoregression(rng, 0.9, 2000)])
    y = x @ [3, 2] + autoregression(rng, persistence, 2000)
    process = error_process(x, y, Lags(np.arange(2000), None), intercept=True)
    assert process.coefficients.sum() == pytest.approx(persistence, abs=0.08)


def test_unequal_weights_do_not_make_a_series_seem_a_random_walk():
    for rng in map(np.random.default_rng, range(20)):
        driver = autoregression(rng, 0.7, 300)
        x = np.exp(0.2 * driver)[:, None] * np.column_stack([np.ones(300), driver])
        y = 2 * x[:, 1] + autoregression(rng, 0.6, 300)
        process = error_process(x, y, Lags(np.arange(300), None), intercept=True)
        assert process.coefficients.sum() == pytest.approx(0.6, abs=0.25)


def test_durbin_watson_is_that_of_the_residuals_in_time_order():
    frame = series(0.7)(np.random.default_rng(0), 60)
    report = reportgen.analyze(frame.sample(frac=1, random_state=0), response="y", include=["a"])
    residuals = sm.OLS(frame.y, sm.add_constant(frame[list(report.terms)])).fit().resid
    assert report.likeness.durbin_watson == pytest.approx(durbin_watson(residuals))


def test_the_share_between_groups_is_shrout_and_fleiss_s_first_correlation():
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    share = share_between(np.repeat(np.arange(6), 4), np.ravel(ratings) * 1.0)
    assert share == pytest.approx(0.17, abs=0.005)


def test_folds_test_every_group_once_and_whole():
    frame = grouped(5, 0.5, "g")(np.random.default_rng(0), 150)
    groups = frame.g.to_numpy() - 1
    units = Units(observations(frame), Dependence(groups=groups), False, np.random.default_rng(0))
    folds = list(units.folds(10))
    tested = [g for fold in folds for g in set(groups[fold.tested])]
    assert sorted(tested) == sorted(set(groups))
    assert all(fold.trained.source.n + len(fold.tested) == 150 for fold in folds)


def test_forecasts_and_their_rival_learn_from_earlier_rows_alone():
    frame = series(1)(np.random.default_rng(0), 75)
    report = reportgen.analyze(frame[["date", "a", "y"]], response="y", include=["a"])
    errors, of_last = [], []
    for origin in range(30, 61, 5):
        past, ahead = frame[:origin], frame[origin : origin + 15]
        errors += [*(ahead.y - np.polyval(np.polyfit(past.a, past.y, 1), ahead.a))]
        of_last += [*(ahead.y - past.y.iloc[-1])]
    assert report.validation.rmse == pytest.approx(np.mean(np.square(errors)) ** 0.5)
    assert report.validation.rmse_last_value == pytest.approx(np.mean(np.square(of_last)) ** 0.5)
