"""Stata and SPSS files, whose codes have labels."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import reportgen
from reportgen.data import read_table
from tests.data.farms import FARMS, assert_is_farms, design_of, kinds, refusal, with_cell

SCALE = np.resize([1, 2, 3, 4, 5, 3], 24)
AGREE = {1: "Never", 2: "Rarely", 3: "Sometimes", 4: "Often", 5: "Always"}


@pytest.fixture(params=["dta", "sav"])
def save(request, tmp_path):
    def write(frame, labels=None, described=None, name="a"):
        path = tmp_path / f"{name}.{request.param}"
        if request.param == "dta":
            frame.to_stata(path, write_index=False, value_labels=labels, variable_labels=described)
        else:
            pyreadstat.write_sav(frame, path, variable_value_labels=labels, column_labels=described)
        return path

    return write


def test_a_scale_with_labelled_ends_stays_numeric(save):
    design = design_of(save(FARMS.assign(s=SCALE), {"s": {1: "Not at all", 5: "Entirely"}}))
    assert design.rows.x[:, -1].tolist() == SCALE.tolist()
    assert kinds(design) == ["some_labels"]


def test_levels_follow_their_codes_unless_the_column_is_declared_numeric(save):
    path = save(FARMS.assign(s=SCALE), {"s": AGREE})
    assert list(design_of(path).variables[-1].levels) == list(AGREE.values())
    assert design_of(path, numeric="s").rows.x[:, -1].tolist() == SCALE.tolist()


def test_a_function_of_a_labelled_scale_takes_its_codes(save):
    design = design_of(save(FARMS.assign(s=SCALE), {"s": AGREE}), terms="log(s)")
    np.testing.assert_array_equal(design.rows.x[:, 0], np.log(SCALE))
    assert "days" not in kinds(design)


def test_a_labelled_response_gives_its_codes_without_those_for_no_answer(save):
    codes = np.r_[6, 9, SCALE[2:]]
    labels = AGREE | {6: "Don't know", 9: "Refused"}
    design = design_of(save(FARMS.assign(s=codes), {"s": labels}), "s")
    assert (design.rows.y.tolist(), design.dropped_rows) == (SCALE[2:].tolist(), (1, 2))


@pytest.mark.parametrize("first", ["No response", "Declined", "Refused", "Missing teeth"])
def test_a_point_of_the_scale_is_not_taken_for_no_answer(save, first):
    design = design_of(save(FARMS.assign(s=SCALE), {"s": AGREE | {1: first}}), "s")
    assert design.rows.y.tolist() == SCALE.tolist()


def test_two_codes_with_one_label_are_two_levels(save):
    path = save(FARMS.assign(job=[1, 2, 3] * 8), {"job": {1: "Clerk", 2: "Other", 3: "Other"}})
    assert list(design_of(path).variables[-1].levels) == ["Clerk", "Other (2)", "Other (3)"]


def test_a_code_with_an_unfamiliar_label_is_a_question(save):
    path = save(with_cell(3, "cover", 999).astype({"cover": int}), {"cover": {999: "vägrar"}})
    assert "999 in column cover" in refusal(design_of, path)
    assert_is_farms(design_of(path, missing="vägrar"), FARMS.drop(3))


def test_variable_labels_fill_labels_and_the_config_wins(save):
    described = {"rain": "Rainfall", "yield": "Crop", "income": "Same", "cover": "Same"}
    settings = {"response": "yield", "labels": {"yield": "Mine"}, "resample": False}
    report = reportgen.analyze(save(FARMS, described=described), **settings)
    assert report.labels == {"rain": "Rainfall", "yield": "Mine"}


def test_new_rows_may_give_a_level_by_code_or_by_label(save):
    path = save(FARMS.assign(s=SCALE), {"s": AGREE})
    report = reportgen.analyze(path, response="yield", terms="s", include="s", resample=False)
    means = FARMS["yield"].groupby(SCALE).mean()[[4, 1]]
    coded = pd.DataFrame({"s": [4, 1]})
    for new in (
        coded,
        pd.DataFrame({"s": ["often", "Never"]}),
        save(coded, {"s": AGREE}, name="b"),
    ):
        np.testing.assert_allclose(report.predict(new).predicted, means)


def test_test_rows_give_the_codes_of_a_labelled_response(save):
    path = save(FARMS.assign(s=SCALE), {"s": AGREE})
    report = reportgen.analyze(path, response="s", test=path, include="rain", resample=False)
    fit, error = report.test.errors[0].fit, report.test.errors[0].rmse
    assert error == pytest.approx(np.sqrt(fit.ss_res / 24))


def test_the_codes_that_spss_declares_missing_are_missing(tmp_path):
    frame = with_cell(5, "rain", 97.5, with_cell(3, "rain", 98)).astype({"rain": float})
    frame.loc[7, "tillage"] = "X"
    ranges = {"rain": [{"lo": 97, "hi": 99}], "tillage": ["X"]}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges=ranges)
    design = design_of(tmp_path / "a.sav")
    assert_is_farms(design, FARMS.drop([3, 5, 7]))
    assert design.ledger[0].facts == {"columns": ("rain",), "marks": ("97.5", "98")}


def test_a_stata_year_is_a_number(tmp_path):
    years = pd.to_datetime([f"{year}-01-01" for year in range(1990, 2014)])
    FARMS.assign(t=years).to_stata(tmp_path / "a.dta", convert_dates={"t": "ty"}, write_index=False)
    assert design_of(tmp_path / "a.dta").rows.x[:, -1].tolist() == list(range(1990, 2014))


@pytest.mark.parametrize("form", ["TIME8", "DTIME11"])
def test_an_spss_duration_keeps_its_whole_days(tmp_path, form):
    frame = pd.DataFrame({"y": [1.0, 2, 3, 4], "t": [90.0, 100_000, np.nan, -30]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_format={"t": form})
    pd.testing.assert_frame_equal(read_table(tmp_path / "a.sav").frame, frame)
