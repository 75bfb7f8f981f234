"""Terms carry their factors, so that a column's label reaches every term that is made from it."""

import pytest

from tests.data.farms import FARMS, design_of, with_cell

LABELS = {"rain": "Rainfall", "tillage": "Plough", "yield": "Crop"}


@pytest.mark.parametrize(
    ("formula", "name", "text"),
    [
        ("rain^2", "rain^2", "Rainfall²"),
        ("rain^12", "rain^12", "Rainfall¹²"),
        ("rain^0.5", "rain^0.5", "Rainfall^0.5"),
        ("cover^2", "cover^2", "cover²"),
        ("log(rain)", "log(rain)", "log(Rainfall)"),
        ("I(rain / cover)", "I(rain / cover)", "I(Rainfall / cover)"),
        ("I((rain - 5)^2)", "I((rain - 5)^2)", "I((Rainfall - 5)²)"),
        ("C(tillage)", "C(tillage)[None]", "Plough[None]"),
        ("rain:tillage", "rain:tillage", "Rainfall:Plough"),
        ("rain^2:tillage", "rain^2:tillage[Light]", "Rainfall²:Plough[Light]"),
        ("rain", "log(yield)", "log(Crop)"),
    ],
)
def test_a_label_reaches_every_name_that_holds_its_column(formula, name, text):
    assert design_of(FARMS, "log(yield)", terms=[formula]).labelled(LABELS)[name] == text


def test_a_label_for_a_whole_term_or_a_level_wins_and_reaches_interactions():
    labels = LABELS | {"rain^2": "Curve", "tillage[Light]": "Harrowed", "rain:tillage": "Both"}
    words = design_of(FARMS, terms=["rain^2*tillage"]).labelled(labels)
    assert words["rain^2:tillage[Light]"] == "Curve:Harrowed"
    assert words["rain:tillage"] == "Both"


def test_signs_in_names_and_labels_are_not_taken_for_formulas():
    frame = FARMS.rename(columns={"rain": "m^2 {0}", "cover": "log"})
    design = design_of(frame, terms=["`m^2 {0}`^2", "log(log)"])
    words = design.labelled({"log": "{1} ** 2"})
    assert "m^2 {0}" not in words
    assert words["m^2 {0}^2"] == "m^2 {0}²"
    assert words["log(log)"] == "log({1} ** 2)"


def test_a_term_gives_the_level_of_each_factor_for_each_coefficient():
    *_, term = design_of(FARMS, terms=["rain*tillage"]).terms
    assert [factor.name for factor in term.factors] == ["rain", "tillage"]
    assert term.levels == ((None, "Light"), (None, "None"))
    assert term.columns == ("rain:tillage[Light]", "rain:tillage[None]")


def test_the_marker_of_a_gap_takes_its_columns_label():
    design = design_of(with_cell(2, "rain", None), incomplete="keep")
    assert design.labelled(LABELS)["rain[(missing)]"] == "Rainfall[(missing)]"
