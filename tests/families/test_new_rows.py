"""Cross-validation, test rows and predictions of logistic and count models."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import reportgen
from reportgen.analysis import count_model
from reportgen.stats.dependence import Dependence
from reportgen.stats.folds import Units
from tests.families.samples import CASES, analysed, by_statsmodels, record, simulated


def test_test_rows_get_the_auc_and_brier_score_of_their_definitions():
    frame, fresh = simulated("binomial"), simulated("binomial", 90, seed=1)
    words = [each.assign(y=each.y.map({0: "no", 1: "yes"})) for each in (frame, fresh)]
    report = analysed("binomial", words[0], test=words[1])
    p = by_statsmodels("binomial", frame, report.terms).predict(fresh).to_numpy()
    found, events = report.test.performance, fresh.y.to_numpy() == 1
    assert found.auc == pytest.approx(np.mean(p[events, None] > p[~events]))
    assert found.brier == pytest.approx(np.mean((events - p) ** 2))
    assert found.brier_of_mean == pytest.approx(np.mean((events - frame.y.mean()) ** 2))
    assert found.deviance == pytest.approx(-2 * stats.bernoulli.logpmf(events, p).sum())
    bins = found.calibration
    assert sum(each.rows * each.observed for each in bins) == pytest.approx(events.sum())


def test_cross_validation_equals_selecting_and_fitting_without_each_row():
    frame, names = simulated("poisson", 30), ["a", "c"]
    report = analysed("poisson", frame, terms=names, resample=True, subsamples=10)
    means = []
    for row in frame.index:
        subsets = ([], ["a"], ["c"], names)
        fits = [by_statsmodels("poisson", frame.drop(row), terms) for terms in subsets]
        means.append(min(fits, key=lambda fit: fit.bic_llf).predict(frame.loc[[row]]).item())
    assert report.validation.rmse == pytest.approx(np.sqrt(np.mean((frame.y - means) ** 2)))
    deviance = fits[0].family.deviance(frame.y.to_numpy(), np.array(means))
    assert report.validation.performance.deviance == pytest.approx(deviance)


def test_a_model_with_no_terms_has_an_auc_of_one_half_in_any_folds():
    report = analysed("binomial", simulated("binomial", 40), resample=True, max_size=0)
    assert report.validation.performance.auc == 0.5


def test_rows_that_the_model_cannot_tell_apart_tie_though_their_folds_differ():
    frame = pd.DataFrame({"a": [1] * 35 + [0] * 13, "y": [1] * 21 + [0] * 24 + [1] * 3})
    report = analysed("binomial", frame, include=["a"], time=False, resample=True, subsamples=10)
    wins, ties = 21 * 10, 21 * 14 + 3 * 10
    assert report.validation.performance.auc == pytest.approx((wins + ties / 2) / 24**2)


def test_every_fold_and_subsample_has_its_share_of_rare_events():
    frame = simulated("binomial", 200).assign(y=np.arange(200) % 20 == 3)
    source = analysed("binomial", frame).selection.source
    units = Units(source, Dependence(), False, np.random.default_rng(0))
    assert [frame.y[fold.tested].sum() for fold in units.folds(10)] == [1] * 10
    assert {part.source.family.y.sum() for part in units.subsamples(20)} == {6, 7}


@pytest.mark.parametrize("case", CASES)
def test_predictions_match_statsmodels_with_intervals_that_are_never_narrower(case):
    frame, fresh = simulated(case), simulated(case, 12, seed=1)
    fresh.loc[0, "a"] = np.nan
    report = analysed(case, frame)
    ours, fresh = report.predict(fresh.drop(columns="y")), fresh[1:]
    assert np.isnan(ours.predicted.iloc[0])
    exposure = {"exposure": fresh["size"]} if case == "exposure" else {}
    theirs = by_statsmodels(case, frame, report.terms).get_prediction(fresh, **exposure)
    ours, (lower, upper) = ours[1:], theirs.conf_int().T
    assert ours.predicted.to_numpy() == pytest.approx(theirs.predicted_mean, rel=1e-5)
    assert (ours.mean_lower <= lower * 1.00001).all()
    assert (ours.mean_upper >= upper * 0.99999).all()
    assert ("lower" in ours) == (report.design.family != "binomial")


def test_with_many_rows_a_counts_interval_is_that_of_its_distribution():
    frame = simulated("negative_binomial", 20_000)
    report = analysed("negative_binomial", frame, terms=["a", "b", "soil"])
    ours, theta = report.predict(frame[:30]), report.model.fit.theta
    counts = stats.nbinom(theta, theta / (theta + ours.predicted.to_numpy()))
    assert ours.lower.tolist() == counts.ppf(0.025).tolist()
    assert ours.upper.to_numpy() == pytest.approx(counts.ppf(0.975), abs=1)


def test_rows_to_predict_need_their_exposure():
    with pytest.raises(reportgen.ReportgenError, match='no column "size"'):
        analysed("exposure").predict(simulated("poisson"))


def test_a_test_row_with_a_fractional_count_is_refused():
    with pytest.raises(reportgen.ReportgenError, match="whole number"):
        analysed("poisson", test=simulated("poisson").assign(y=0.5))


def test_a_skewed_count_under_least_squares_is_compared_with_a_count_model():
    frame = simulated("poisson", 300).assign(
        y=lambda f: np.random.default_rng(0).poisson(np.exp(1 + f.a))
    )
    report = reportgen.analyze(frame, response="y", subsamples=10)
    found = record(report)["validation"]["count_model"]
    assert (found["verdict"], found["family"]) == ("better", "poisson")
    assert found["rmse"] == pytest.approx(frame.y.mean() ** 0.5, rel=0.25)
    assert found["rmse_least_squares"] == report.validation.rmse
    assert reportgen.analyze(frame, response="a", subsamples=10).count_comparison is None


def test_ample_rows_give_the_same_comparison_with_the_terms_chosen_once(monkeypatch):
    frame = simulated("poisson", 4000)
    monkeypatch.setattr(count_model, "MOST_CELLS", 0)
    once = reportgen.analyze(frame, response="y", subsamples=10).count_comparison
    means = by_statsmodels("poisson", frame, ["a", "b", "soil"]).fittedvalues
    assert once.rmse == pytest.approx(np.mean((frame.y - means) ** 2) ** 0.5, rel=0.005)
    monkeypatch.setattr(count_model, "AMPLE_ROWS", np.inf)
    each_time = reportgen.analyze(frame, response="y", subsamples=10).count_comparison
    assert once.rmse == pytest.approx(each_time.rmse, rel=0.001)
