"""Each script repeats the rows set aside, the coding and the fit, from the user's own file."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.render.scripts.running import (
    assert_repeats_the_report,
    check,
    has_copy,
    plots,
    run_python,
    run_r,
)
from tests.tables import EXAMPLES

PLOTS = plots()


def forced(*terms, **settings):
    return {"terms": [*terms, "noise"], "include": terms, **settings}


def with_gaps(share, *columns):
    rng = np.random.default_rng(2)
    return PLOTS.assign(**{c: PLOTS[c].mask(rng.random(len(PLOTS)) < share) for c in columns})


def test_the_cement_data_give_the_published_model_under_its_own_names(tmp_path):
    out = check(tmp_path, EXAMPLES / "cement" / "cement.csv", response="y")
    for output in (run_r(out), run_python(out)):
        lines = {line.split()[0]: line.split()[1] for line in output.splitlines() if line}
        assert [float(lines[k]) for k in ("x1", "x2", "Cp")] == pytest.approx(
            [1.4683, 0.6623, 2.678], abs=3e-4
        )
    assert not has_copy(out)
    assert len((out / "report.R").read_text().splitlines()) < 40


@pytest.mark.parametrize(
    "settings",
    [
        {"baseline": {"tillage": "None"}, "weights": "area"},
        {"holdout": 0.3, "choose": "ebic"},
        {"response": "log(yield)", "weights": "area"},
        forced("rain", response="yield / area - 1"),
        forced("poly(rain, 3)", "dose^5", "rain^2*tillage", "tillage*soil"),
        forced(
            "I(dose > 100)", "ln(dose)", "I(dose^-1)", "I(-rain^2 / (1 + dose))", "sin(pi * rain)"
        ),
        forced("I((rain - 65)^2)", "I(dose * dose * dose * dose * dose)", "I(2 * (rain <= 50))"),
        forced("rain", "tillage", "soil", intercept=False, weights="area"),
        forced("rain:tillage", "tillage:soil", "I(dose - 3):rain:soil", hierarchy=False),
        {"terms": ["rain", "I(2 * rain)", "tillage"]},
        {"terms": ["noise", "dose"]},
        {"terms": "noise", "intercept": False},
    ],
    ids=str,
)
def test_a_model_is_repeated(tmp_path, settings):
    assert not has_copy(check(tmp_path, PLOTS, digits=6, **settings))


def test_rows_with_gaps_or_no_weight_are_set_aside_even_for_a_term_that_is_not_chosen(tmp_path):
    frame = with_gaps(0.05, "noise", "tillage", "yield", "area")
    frame.loc[[3, 4], "area"] = 0
    out = check(tmp_path, frame, weights="area", holdout=0.2)
    assert not has_copy(out)
    assert "complete.cases" in (out / "report.R").read_text()


@pytest.mark.parametrize(
    "settings",
    [
        {"holdout": 0.2, "include": "rain + tillage"},
        forced("rain^2", "rain*tillage", "I(dose > 100)", "log(dose)", weights="area"),
        forced("rain:tillage", "rain^2", "dose", hierarchy=False),
    ],
    ids=str,
)
def test_gaps_that_are_kept_are_filled_and_marked(tmp_path, settings):
    frame = with_gaps(0.2, "rain", "dose", "tillage", "yield")
    assert not has_copy(check(tmp_path, frame, incomplete="keep", **settings))


def test_an_empty_cell_of_an_interaction_and_a_nested_factor_lose_the_same_columns(tmp_path):
    frame = PLOTS[(PLOTS.tillage != "Deep") | (PLOTS.soil != "clay")]
    check(
        tmp_path,
        frame.assign(ploughed=np.where(frame.tillage == "None", "no", "yes")),
        terms="tillage*soil + ploughed",
        include="tillage*soil",
    )


def test_codes_are_a_factor_beside_a_function_of_them(tmp_path):
    frame = PLOTS.assign(site=np.resize([10, 2, 3.5], 90))
    assert not has_copy(check(tmp_path, frame, **forced("C(site)", "rain")))
    assert has_copy(check(tmp_path, frame, **forced("C(site)", "I(site * rain)")))


def test_a_column_that_r_would_take_for_a_copy_of_the_intercept_is_kept(tmp_path):
    frame = PLOTS.assign(rain=PLOTS.rain + 2e9)
    reportgen.analyze(frame, response="yield", include="rain", resample=False).write(
        tmp_path, "json,r"
    )
    assert_repeats_the_report(tmp_path, run_r(tmp_path), digits=5)


def test_the_latest_rows_of_a_series_are_held_out_as_one_range(tmp_path):
    out = check(tmp_path, PLOTS.assign(date=pd.date_range("2020-01-01", periods=90)), holdout=0.2)
    assert "73:90" in (out / "report.R").read_text()


def test_many_held_out_rows_are_marked_in_a_copy_and_not_listed(tmp_path):
    out = check(tmp_path, plots(3000), holdout=0.4)
    assert has_copy(out)
    assert len((out / "report.py").read_text()) < 3000


def test_a_formula_may_have_hundreds_of_columns_and_data_more_terms_than_rows(tmp_path):
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.normal(size=(20, 30)).round(3)).add_prefix("x")
    check(tmp_path, wide.assign(y=3 * wide.x1 + rng.normal(size=20)), response="y", budget=10)
    frame = plots(900).assign(
        kind=np.resize([f"{a} {b} z" for a in "abcdefghijklmno" for b in "abcdefghijklmno"], 900)
    )
    check(tmp_path, frame, terms="kind + rain", include="kind", intercept=False, group=False)
