"""Rows with a gap in a candidate: when they are kept, and what is checked when they are not."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import reportgen
from benchmarks.kinds_of_rows import normal


def gappy(share, seed=0):
    rng = np.random.default_rng(seed)
    frame = normal()(rng, 200).assign(kind=rng.choice(["u", "v"], 200))
    frame["y"] += 2 * frame.a + frame.b + 2 * (frame.kind == "v")
    return frame.assign(a=frame.a.mask(np.arange(200) < 200 * share)).sample(frac=1, random_state=0)


def analyze(frame, **settings):
    return reportgen.analyze(frame, response="y", resample=False, **settings)


@pytest.mark.parametrize(
    ("share", "incomplete", "rows"),
    [(0.33, None, 134), (0.34, None, 200), (0.5, "drop", 100), (0.1, "keep", 200)],
)
def test_rows_are_kept_where_over_a_third_would_be_lost(share, incomplete, rows):
    assert analyze(gappy(share), incomplete=incomplete).model.fit.n == rows


def test_a_number_gets_a_filled_value_with_a_marker_and_a_factor_a_level():
    frame = gappy(0.4)
    frame.loc[frame.index[:30], "kind"] = None
    report = analyze(frame, terms=["a", "b", "kind"])
    filled = frame.assign(gap=frame.a.isna()).fillna({"a": frame.a.mean(), "kind": "none"})
    theirs = smf.ols("y ~ a + gap + b + kind", filled).fit()
    assert report.terms == ("a", "b", "kind")
    assert report.model.fit.ss_res == pytest.approx(theirs.ssr)
    predicted = report.predict(frame.drop(columns="y")).predicted.to_numpy()
    assert predicted == pytest.approx(theirs.fittedvalues.to_numpy())


def dropped(report):
    return next((each for each in report.cautions if each.kind == "dropped_rows"), None)


def test_rows_that_are_dropped_at_random_are_not_said_to_differ():
    finding = dropped(analyze(gappy(0.2)))
    assert (finding.count, finding.response_differs, list(finding.differing)) == (40, False, [])


def test_a_different_response_in_the_dropped_rows_is_reported():
    frame = gappy(0)
    frame["e"] = frame.e.mask(frame.y > frame.y.quantile(0.8))
    finding = dropped(analyze(frame))
    assert finding.response_differs
    assert finding.mean_dropped == pytest.approx(frame.y[frame.e.isna()].mean())


def test_the_chosen_model_is_refitted_on_all_the_rows_that_it_can_use():
    frame = gappy(0)
    other = pd.Series(np.arange(200) % 4 == 0, frame.index)
    frame = frame.assign(y=frame.y + 4 * frame.b * other, e=frame.e.mask(other))
    report = analyze(frame)
    theirs = smf.ols(f"y ~ {' + '.join(report.terms)}", frame).fit()
    change = next(each for each in dropped(report).differing if each.name == "b")
    assert (dropped(report).regained, change.refitted) == (50, pytest.approx(theirs.params.b))
