"""Separation, rare events, overdispersion and the other faults that a report must name."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit

from reportgen.stats.glm import newton
from tests.families.samples import analysed, caution, kinds, record, simulated


def test_separated_data_name_the_term_and_get_the_maximum_of_firths_penalised_likelihood():
    frame = simulated("binomial", 24, seed=2).assign(y=lambda f: 1 * (f.a > 0))
    report = analysed("binomial", frame, resample=True, subsamples=10)
    found, model = caution(report, "separation"), record(report)["model"]
    assert (found.terms, found.complete, report.claims.confirmed) == (("a",), True, ("a",))
    assert model["coefficients"] == {"(Intercept)": None, "a": None}
    x = np.column_stack([np.ones(24), frame.a])

    def penalised(beta):
        p = expit(x @ beta)
        jeffreys = np.linalg.slogdet(x.T * p * (1 - p) @ x)[1] / 2
        return np.logaddexp(0, x @ beta).sum() - frame.y @ x @ beta - jeffreys

    best = minimize(
        penalised, [0, 1], method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-14}
    )
    assert list(model["firth_coefficients"].values()) == pytest.approx(best.x, rel=1e-5)
    assert np.isfinite(report.validation.performance.deviance)


@pytest.mark.parametrize("case", ["binomial", "poisson"])
def test_a_level_with_no_events_is_given_half_of_one(case):
    frame = simulated(case).assign(y=lambda f: f.y * (f.soil != "loam"))
    report = analysed(case, frame, terms=["soil"])
    found, groups = caution(report, "separation"), frame.groupby("soil").y
    assert (found.diverging, found.rows, found.events) == (("soil[loam]",), groups.size().loam, 0)
    expected = (groups.sum() + 0.5) / (groups.size() + (case == "binomial"))
    predicted = report.predict(pd.DataFrame({"soil": expected.index})).predicted
    assert predicted.tolist() == pytest.approx(expected.tolist())
    link = logit if case == "binomial" else np.log
    assert report.coefficients.estimate.iloc[0] == pytest.approx(link(groups.mean().clay))
    assert report.claims.confirmed == ("soil",)


def test_a_column_that_gives_the_outcome_away_is_named_with_the_result_without_it():
    frame = simulated("binomial").assign(score=lambda f: 10 * f.y + f.c)
    found = caution(analysed("binomial", frame), "restatement")
    assert (found.terms, found.chosen) == (("score",), ("a", "b", "soil"))


@pytest.mark.parametrize("events", [1, 2, 5])
def test_very_few_events_get_a_caution_and_no_claim(events):
    frame = simulated("binomial").assign(y=1 * (np.arange(150) * 7 % 150 < events))
    report = analysed("binomial", frame, resample=True, subsamples=10)
    assert (caution(report, "few_events").count, report.claims.confirmed) == (events, ())


def test_a_fit_that_does_not_converge_is_reported_and_proves_nothing(monkeypatch):
    monkeypatch.setattr(newton, "MOST_ITERATIONS", 1)
    report = analysed("binomial")
    assert caution(report, "not_converged").in_chosen
    assert report.coefficients.estimate.isna().all()
    assert not report.selection.proven("bic")


def test_overdispersion_is_named_and_its_noise_is_not_confirmed():
    rng = np.random.default_rng(3)
    frame = simulated("poisson").assign(y=rng.negative_binomial(0.7, 0.01, 150))
    report = analysed("poisson", frame)
    assert len(report.terms) >= 2
    assert (report.claims.confirmed, report.chance.beats_chance) == ((), False)
    found = caution(report, "overdispersion")
    assert found.negative_binomial_aic < report.model.scores.criteria["aic"] - 1000


def test_excess_zeros_a_bend_and_a_wild_count_are_each_found():
    frame, rng = simulated("poisson", 400), np.random.default_rng(1)
    zeros = frame.assign(y=rng.poisson(6, 400) * (rng.uniform(size=400) < 0.7))
    assert caution(analysed("poisson", zeros), "excess_zeros").observed == (zeros.y == 0).sum()
    bent = frame.assign(y=rng.poisson(np.exp(1 + frame.a - 0.4 * frame.a**2)))
    assert caution(analysed("poisson", bent), "link_curvature").term == "a"
    frame.loc[7, "y"] += 11
    assert caution(analysed("poisson", frame), "unlikely_row").position == 7


def test_a_term_that_one_row_makes_is_not_confirmed():
    frame = simulated("poisson")
    frame.loc[5, ["c", "y"]] = 25, 60
    report = analysed("poisson", frame)
    assert (caution(report, "one_row").term, caution(report, "one_row").position) == ("c", 5)
    assert "c" not in report.claims.confirmed


@pytest.mark.parametrize("case", ["binomial", "trials", "poisson", "negative_binomial"])
def test_the_right_model_seldom_gets_a_caution_about_its_fit(case):
    misfits = {"overdispersion", "excess_zeros", "link_curvature", "unlikely_row", "one_row"}
    reports = [analysed(case, simulated(case, 200, seed)) for seed in range(20)]
    assert sum(not misfits.isdisjoint(kinds(report)) for report in reports) <= 2


def test_rows_dropped_for_a_gap_are_refitted_in_the_same_family():
    frame = simulated("exposure")
    found = caution(analysed("exposure", frame.assign(d=frame.d.mask(frame.c > 1))), "dropped_rows")
    whole = analysed("exposure", frame).coefficients.estimate[1:]
    assert [change.refitted for change in found.changes] == pytest.approx(whole.tolist())


def test_one_extreme_group_does_not_hide_a_plain_effect():
    rng = np.random.default_rng(0)
    a = np.repeat(np.append(rng.normal(size=49), 4.5), 4)
    frame = pd.DataFrame({"subject": np.arange(200) // 4, "a": a, "b": rng.normal(size=200)})
    frame["y"] = rng.poisson(np.exp(1 + a + np.repeat(rng.normal(0, 0.3, 50), 4)))
    assert analysed("poisson", frame).claims.confirmed == ("a",)


@pytest.mark.parametrize("seed", range(3))
def test_firths_fit_gives_a_lone_row_a_quarter_however_sure_the_other_terms_are(seed):
    rng = np.random.default_rng(seed)
    a = np.round(rng.lognormal(1, 1, 400))
    frame = pd.DataFrame({"a": a, "lone": 0, "y": 1 * (rng.uniform(size=400) < expit(2 * a))})
    frame.loc[0] = 10 * seed, 1, 0
    found = dict(analysed("binomial", frame, include=["a", "lone"]).model.estimates)
    # Its leverage is 1, so it counts as half an event in two trials.
    eta = found["(Intercept)"] + 10 * seed * found["a"] + found["lone"]
    assert expit(eta) == pytest.approx(0.25, abs=1e-6)
