import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import reportgen


def prices(n=40, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    return pd.DataFrame({"x": x, "y": np.exp(5 + x + 0.2 * rng.normal(size=n))})


def left_out(formula, frame):
    fits = (smf.ols(formula, frame.drop(index=row)).fit() for row in frame.index)
    return np.array([fit.predict(frame[row : row + 1]).iloc[0] for row, fit in enumerate(fits)])


def rmse(errors):
    return np.mean(np.square(errors)) ** 0.5


@pytest.mark.parametrize("response", ["y", "log(y)"])
def test_a_skewed_response_and_its_logarithm_are_compared_in_the_same_units(response):
    frame = prices()
    found = reportgen.analyze(frame, response=response, subsamples=10).meaning.log_comparison
    assert found.rmse_plain == pytest.approx(rmse(frame.y - left_out("y ~ x", frame)))
    logs = left_out("np.log(y) ~ x", frame)
    assert found.rmse_log == pytest.approx(rmse(frame.y - np.exp(logs)))
    assert found.better == "log"


def test_a_skew_that_comes_from_a_candidate_is_better_left_alone():
    frame = prices().assign(x=lambda f: f.y + np.random.default_rng(1).normal(0, 40, len(f)))
    assert reportgen.analyze(frame, response="y").meaning.log_comparison.better == "plain"


def test_a_symmetric_response_is_not_compared():
    frame = prices().assign(y=lambda f: np.log(f.y))
    assert reportgen.analyze(frame, response="y", subsamples=10).meaning.log_comparison is None


@pytest.mark.parametrize(
    ("response", "undo"), [("log(y)", np.exp), ("sqrt(y)", np.square), ("y^-0.1", lambda v: v**-10)]
)
def test_predictions_and_test_errors_are_given_in_the_original_units_too(response, undo):
    frame, new = prices(), prices(8, seed=1)
    report = reportgen.analyze(frame, response=response, test=new, subsamples=10)
    found = report.predict(new[["x"]])
    assert found.predicted_original.to_numpy() == pytest.approx(undo(found.predicted.to_numpy()))
    ends = np.sort(undo(found[["lower", "upper"]].to_numpy().clip(0)), axis=1)
    assert found[["lower_original", "upper_original"]].to_numpy() == pytest.approx(ends)
    errors = new.y.to_numpy() - found.predicted_original.to_numpy()
    assert report.test.original_rmse == pytest.approx(rmse(errors))
