"""Columns of 1, 2, 3 and 4: a factor where the data rule out a slope, and only there."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.stats.turns import profile_of
from tests.data.farms import design_of, kinds


def trial(means, values=None, name="g", each=15):
    rng = np.random.default_rng(2)
    values = np.arange(1, len(means) + 1) if values is None else np.array(values)
    group, x = (
        rng.permutation(np.repeat(range(len(means)), each)),
        rng.normal(size=each * len(means)),
    )
    y = np.array(means)[group] + 10 * x + rng.normal(size=len(x))
    return pd.DataFrame({"yield": y, name: values[group], "x": x})


@pytest.mark.parametrize(
    "means", [[0, 6, 0, 4], [0, 5, 0], [0, 5, 1, 7, 2, 6], [0, 0, 6, 0, 0], [9, 2, 3, 8]]
)
def test_means_that_rise_and_fall_make_a_factor(means):
    frame = trial(means)
    design = design_of(frame)
    dummies = [frame.g == code for code in range(2, len(means) + 1)]
    np.testing.assert_array_equal(design.rows.x, np.column_stack([*dummies, frame.x]))
    assert kinds(design) == ["group_codes"]


@pytest.mark.parametrize(
    ("name", "values", "means"),
    [
        ("dose", [1, 2, 3, 4], [0, 6, 7, 1]),
        ("u", [0, 10, 20, 40], [0, 6, 7, 1]),
        ("u", range(1, 8), [0, 5, 8, 9, 8, 5, 0]),
        ("u", range(1, 9), 6 * np.sin(np.arange(8) * np.pi / 4)),
        ("month", range(1, 7), [0, 6, 0, 6, 0, 6]),
    ],
)
def test_a_curve_on_a_real_scale_stays_a_number_and_is_pointed_out(name, values, means):
    design = design_of(trial(means, values, name))
    assert (design.terms[0].categorical, kinds(design)) == (False, ["curved"])


@pytest.mark.parametrize(
    "options", [{"numeric": "g"}, {"terms": ["x", "g^2"]}, {"terms": ["x", "g", "log(g)"]}]
)
def test_a_column_that_the_user_treats_as_a_number_stays_one(options):
    design = design_of(trial([0, 6, 0, 4]), **options)
    assert (design.terms[0].categorical, kinds(design).count("group_codes")) == (False, 0)


def test_new_rows_are_coded_as_the_groups_were():
    frame = trial([0, 30, 0, 20], each=40)
    report = reportgen.analyze(frame, response="yield", terms="g", resample=False)
    predicted = report.predict(pd.DataFrame({"g": [2, 3]})).predicted
    np.testing.assert_allclose(predicted, frame.groupby("g")["yield"].mean()[[2, 3]])


@pytest.mark.parametrize(("means", "hinted"), [([0, 2, 4, 6], True), ([0, 0, 0, 0], False)])
def test_the_report_asks_about_codes_only_among_the_chosen_terms(means, hinted):
    report = reportgen.analyze(trial(means), response="yield", resample=False)
    assert ("Column g holds a few whole numbers" in repr(report)) == hinted


def test_subjects_that_differ_are_no_evidence_about_their_groups():
    rng = np.random.default_rng(1)
    subject = rng.permutation(np.repeat(range(12), 40))
    effects = np.array([0, -3, 2, 3, 0, 5, 1, -3, 0, 4, 0, 3])
    frame = pd.DataFrame({"yield": effects[subject] + rng.normal(size=480), "g": subject // 3 + 1})
    assert "group_codes" in kinds(design_of(frame))
    assert "group_codes" not in kinds(design_of(frame.assign(subject_id=subject)))


NOISE = {
    "skewed": lambda rng, x: rng.lognormal(0, 1.5, len(x)),
    "heavy tails": lambda rng, x: rng.standard_cauchy(len(x)),
    "unequal variances": lambda rng, x: rng.normal(size=len(x)) * np.where(x == 2, 10, 1),
    "random walk": lambda rng, x: rng.normal(size=len(x)).cumsum(),
    "clusters": lambda rng, x: np.repeat(rng.normal(size=16), 15) + rng.normal(size=len(x)),
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_does_not_rise_and_fall(kind):
    rng, x = np.random.default_rng(0), np.repeat([1.0, 2, 3, 4], 60)
    draws = (NOISE[kind](rng, x) for _ in range(200))
    assert not any(profile_of(x, y / np.abs(y).max(), []).turns for y in draws)
