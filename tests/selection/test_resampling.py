from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import reportgen
from reportgen.stats.dependence import Dependence
from reportgen.stats.fit import Undefined
from reportgen.stats.folds import Units
from reportgen.stats.observations import Observations
from reportgen.stats.samples import sample
from tests.tables import observations, simulated


def test_nested_r2_equals_selecting_anew_without_each_row():
    frame = simulated(3, n=14, slopes=(1, 0.6, 0))
    w = np.random.default_rng(0).uniform(0.5, 2, 14)
    x, y = sm.add_constant(frame[["x1", "x2", "x3"]].to_numpy()), frame.y.to_numpy()
    models = [[0, *terms] for size in range(4) for terms in combinations((1, 2, 3), size)]
    total = 0
    for i, rest in enumerate(~np.eye(14, dtype=bool)):
        fits = [(sm.WLS(y[rest], x[rest][:, m], w[rest]).fit(), m) for m in models]
        fit, model = min(fits, key=lambda pair: pair[0].bic)
        total += w[i] * (y[i] - x[i, model] @ fit.params) ** 2
    expected = 1 - total / (w * (y - np.average(y, weights=w)) ** 2).sum()
    report = reportgen.analyze(frame.assign(w=w), response="y", weights="w")
    assert report.validation.r2_nested == pytest.approx(expected)


def test_on_noise_nested_r2_is_below_zero_though_predicted_r2_is_not():
    frames = [simulated(seed, 40, [0] * 8, rho=0) for seed in range(20)]
    reports = [reportgen.analyze(f, response="y", choose="aic", subsamples=10) for f in frames]
    assert np.mean([report.validation.r2_nested for report in reports]) < 0
    assert np.mean([report.model.scores.r2_pred for report in reports]) > 0


def test_nested_r2_tracks_fresh_data_more_closely_than_predicted_r2():
    slopes, misses = [0.8, 0.5, 0.3] + [0] * 7, []
    fresh = simulated(999, 5000, slopes, rho=0)
    for seed in range(40):
        report = reportgen.analyze(
            simulated(seed, 30, slopes, rho=0),
            response="y",
            test=fresh,
            choose="aic",
            subsamples=10,
        )
        (error,) = (found.rmse for found in report.test.errors if found.fit.terms == report.terms)
        truth = 1 - 30 * error**2 / report.selection.source.null.ss_res
        misses.append((report.validation.r2_nested - truth, report.model.scores.r2_pred - truth))
    bias, error = np.abs(np.mean(misses, axis=0)), np.abs(misses).mean(axis=0)
    assert bias[0] < bias[1] / 2
    assert error[0] < error[1]


def test_real_effects_are_always_included_and_their_spread_holds_the_estimate():
    report = reportgen.analyze(simulated(0, 200, (3, -2, 0, 0)), response="y")
    inclusion, spread = report.stability.inclusion, report.stability.spreads[1]
    assert inclusion["x1"] == inclusion["x2"] == 1
    assert max(inclusion["x3"], inclusion["x4"]) < 0.5
    assert spread.quantiles[0] < report.coefficients.estimate["x2"] < spread.quantiles[2]
    assert sum(model.share for model in report.stability.models) == pytest.approx(1)


def test_resampling_is_seeded_and_can_be_turned_off():
    def nested(**settings):
        frame = simulated(0, 80)
        return reportgen.analyze(frame, response="y", subsamples=10, **settings).validation

    assert nested() == nested() != nested(seed=2)
    assert nested(resample=False) is None


def test_a_small_budget_cuts_the_subsamples_and_a_tiny_one_says_so():
    frame = simulated(0, 300, [1] * 10)
    plan = reportgen.analyze(frame, response="y", budget=5).resampling.plan
    assert plan.reduced
    assert plan.subsamples < 100
    assert reportgen.analyze(frame, response="y", budget=1e-3).resampling == Undefined(
        "over_budget"
    )


def test_a_level_missing_from_the_fold_gets_the_average_effect():
    level = np.array([0] * 3 + [1] * 5 + [2] * 9)
    y = np.array([7.0, 1.0, 4.0])[level]
    source = Observations.of(np.eye(3)[level][:, 1:], y, ["g"], [2])
    errors = sample(source, np.arange(3, 17)).errors((0,), np.arange(3))
    assert errors * source.y_scale == pytest.approx([7 - y[3:].mean()] * 3)


def test_a_sample_of_blocks_fits_and_predicts_as_its_rows_do():
    frame = simulated(0, 4000)
    source = observations(frame)
    units = Units(source, Dependence(), False, np.random.default_rng(0))
    kept, rest = units.positions(np.arange(20)), units.positions(np.arange(20, 30))
    part, theirs = units.sample(np.arange(20)), smf.ols("y ~ x1 + x3", frame.iloc[kept]).fit()
    assert part.source.fit((0, 2)).ss_res == pytest.approx(theirs.ssr)
    errors = frame.y.iloc[rest] - theirs.predict(frame.iloc[rest])
    assert part.errors((0, 2), rest) * source.y_scale == pytest.approx(errors.to_numpy())
