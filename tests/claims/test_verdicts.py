"""What is established, and results that rest on one column or one row."""

from itertools import combinations
from math import log

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import reportgen
from benchmarks.kinds_of_rows import grouped, normal, series
from tests.reading import page_of


def frame_of(n=80, terms=5, seed=0):
    frame = normal(terms)(np.random.default_rng(seed), n)
    return frame.assign(y=frame.y + frame.a + frame.b)


def analyze(frame, **settings):
    return reportgen.analyze(frame, response="y", resample=False, **settings)


def cautions(report, kind):
    return [each for each in report.cautions if each.kind == kind]


def test_twins_matter_as_a_set_and_neither_is_confirmed():
    frame = frame_of()
    claims = analyze(frame.assign(c=frame.b + 0.02 * frame.c)).claims
    assert (claims.confirmed, claims.interchangeable) == (("a",), (("b", "c"),))


def test_a_forced_term_with_no_effect_is_not_confirmed():
    assert analyze(frame_of(), include=["e"]).claims.confirmed == ("a", "b")


def test_with_too_few_groups_nothing_is_claimed():
    frame = grouped(30, 0.5, "subject")(np.random.default_rng(0), 150)
    report = analyze(frame.assign(y=frame.y + 2 * frame.a))
    assert "a" in report.terms
    assert not report.chance.beats_chance
    assert report.claims.confirmed == ()


def test_extended_bic_picks_what_brute_force_does():
    frame = frame_of(30, 8)
    names = frame.columns.drop("y")

    def ebic(terms):
        ss_res = sm.OLS(frame.y, sm.add_constant(frame[list(terms)])).fit().ssr
        return 30 * log(ss_res / 30) + (len(terms) + 1) * log(30) + 2 * len(terms) * log(8)

    best = min((t for size in range(1, 9) for t in combinations(names, size)), key=ebic)
    report = analyze(frame, choose="ebic")
    assert report.terms == best
    assert report.model.scores.criteria["ebic"] == pytest.approx(ebic(best))


@pytest.mark.parametrize(("rows", "terms", "method"), [(80, 10, "bic"), (50, 25, "ebic")])
def test_extended_bic_chooses_where_candidates_are_many_for_the_rows(rows, terms, method):
    assert analyze(frame_of(rows, terms), budget=100).method == method


def test_repeated_rows_do_not_lift_the_cap_on_size():
    frame = frame_of(24, 40)
    report = analyze(pd.concat([frame, frame[:4]]), budget=100, choose="bic")
    assert report.model.fit.ss_res > 0
    assert report.model.fit.p <= 13


@pytest.mark.parametrize(
    "copy", [lambda y: (y / 1000).round(3), np.log, lambda y: y.rank()], ids=["k", "log", "rank"]
)
def test_a_candidate_that_restates_the_response_is_named_with_the_result_without_it(copy):
    frame = frame_of()
    frame["y"] = 1000 * (frame.y + 8)
    (finding,) = cautions(analyze(frame.assign(leak=copy(frame.y))), "restatement")
    assert (finding.terms, finding.chosen) == (("leak",), ("a", "b"))
    assert finding.r2 == pytest.approx(smf.ols("y ~ a + b", frame).fit().rsquared)


def test_a_strong_honest_predictor_is_no_restatement():
    frame = frame_of()
    assert not cautions(analyze(frame.assign(y=frame.y + 4 * frame.a)), "restatement")


def test_a_coefficient_that_one_row_makes_is_given_without_it_and_not_confirmed():
    frame = frame_of()
    frame.loc[7, ["c", "y"]] = 25, 25
    report = analyze(frame)
    (finding,) = cautions(report, "one_row")
    without = smf.ols(f"y ~ {' + '.join(report.terms)}", frame.drop(index=7)).fit()
    assert (finding.term, finding.position) == ("c", 7)
    assert finding.estimate_without == pytest.approx(without.params.c)
    assert "c" not in report.claims.confirmed


def test_test_rows_that_are_much_harder_contradict_cross_validation():
    alike, harder = frame_of(seed=1), frame_of(seed=1).eval("y = y + 3 * c")
    tests = [reportgen.analyze(frame_of(), response="y", test=t).test for t in (alike, harder)]
    assert [test.against_validation for test in tests] == [None, "larger"]


def test_in_a_series_only_a_candidate_that_shares_its_steps_restates_the_response():
    frame = series(0.5)(np.random.default_rng(0), 80)
    frame = frame.assign(y=frame.y + 50 + np.arange(80), a=frame.a + np.arange(80))
    assert not cautions(analyze(frame), "restatement")
    (finding,) = cautions(analyze(frame.assign(leak=frame.y.round(1))), "restatement")
    assert finding.terms == ("leak",)


@pytest.mark.parametrize("rate", [1.5, 3, 6])
@pytest.mark.parametrize("noise", [1e-4, 1e-3, 1e-2])
def test_a_smooth_decay_is_said_to_fall_with_time(rate, noise):
    time = np.arange(50) / 50
    y = np.exp(-rate * time) + noise * np.random.default_rng(0).normal(size=50)
    (variable,) = analyze(pd.DataFrame({"time": time, "y": y})).meaning.variables
    slope = variable.span.change.value / (variable.span.end - variable.span.start)
    assert slope == pytest.approx((y[-1] - y[0]) / time[-1], rel=0.3)


@pytest.mark.parametrize("include", [[], ["x"]])
def test_page_one_tells_of_a_factor_that_beats_chance_though_bic_passes_it_over(include):
    rng, level = np.random.default_rng(0), np.arange(240) % 12
    frame = pd.DataFrame({"soil": np.array(list("abcdefghijkl"))[level], "x": rng.normal(size=240)})
    frame = frame.assign(y=rng.normal(size=240) + 0.8 * (level % 2)).sample(frac=1, random_state=0)
    frame["y"] += len(include) * frame.x
    smaller, larger = (
        smf.ols("+".join(["y ~ 1", *include, *more]), frame).fit() for more in ([], ["soil"])
    )
    assert larger.compare_f_test(smaller)[1] < 0.001
    assert larger.bic > smaller.bic
    assert larger.aic < smaller.aic

    report = analyze(frame, include=include)
    first_page = " ".join(page_of(report).text.partition("Contents")[0].split())
    assert report.terms == tuple(include)
    assert "more of y than chance would, though BIC takes none of them" in first_page
    assert (
        "choose the model by AIC, which asks less of each coefficient and takes soil" in first_page
    )
    assert "Try --choose aic" in repr(report)
