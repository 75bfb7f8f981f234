"""Reading a yes/no response, and counts with their trials or exposure."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from reportgen.config.design import DataSettings
from reportgen.data import make_design, read_table, table_from_frame
from reportgen.errors import ReportgenError

X = [1.5, 2.25, 0.5, 4.0, 3.5, 2.0, 6.5, 5.25]
PATTERN = [0, 1, 0, 1, 1, 0, 0, 1]


def table_of(settings, **columns):
    return table_from_frame(pd.DataFrame({"x": X, **columns}), settings)


def design_of(y, columns=None, **keys):
    settings = DataSettings.of({"response": "y", "family": "binomial", **keys})
    return make_design(table_of(settings, y=y, **(columns or {})), settings)


def written_as(other, event):
    return [event if happened else other for happened in PATTERN]


@pytest.mark.parametrize(
    ("other", "event"),
    [(0, 1), (2, 1), (False, True), ("No", "Yes"), ("nein", "ja"), ("alive", "dead"), (3, 7)],
)
def test_the_event_is_one_true_or_yes_or_else_the_second_value(other, event):
    assert design_of(written_as(other, event)).rows.y.tolist() == PATTERN


@pytest.mark.parametrize(
    ("y", "family"),
    [
        (PATTERN, "binomial"),
        (written_as(1, 2), "binomial"),
        (written_as("alive", "dead"), "binomial"),
        (written_as(False, True), "binomial"),
        (written_as(3, 7), "normal"),
        ([*PATTERN[:7], 2], "normal"),
    ],
)
def test_two_words_or_the_usual_codes_are_binomial_by_default(y, family):
    assert design_of(y, family=None).family == family


@pytest.mark.parametrize(
    ("other", "event", "given"),
    [(1, 0, 0), (1, 2, "2"), (1, 2, 2.0), (True, False, False), ("dead", "alive", "Alive")],
)
def test_event_names_the_value_that_is_modelled(other, event, given):
    assert design_of(written_as(other, event), event=given).rows.y.tolist() == PATTERN


def test_a_labelled_response_goes_by_its_labels(tmp_path):
    frame = pd.DataFrame({"x": X, "y": written_as(1.0, 2.0)})
    labels = {"y": {1.0: "No", 2.0: "Yes"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    settings = DataSettings.of({"response": "y", "family": "binomial"})
    design = make_design(read_table(tmp_path / "a.sav", settings), settings)
    assert (design.outcomes.event, design.rows.y.tolist()) == ("Yes", PATTERN)


def test_a_comparison_is_a_yes_or_no_response():
    design = design_of([10 * happened + 1 for happened in PATTERN], response="I(y > 5)")
    assert design.rows.y.tolist() == PATTERN


def test_test_rows_are_coded_as_the_data_were_even_with_one_value():
    design, settings = design_of(written_as("No", "Yes")), DataSettings.of({"response": "y"})
    assert design.encode(table_of(settings, Y=["no"] * 8), (0,)).y.tolist() == [0] * 8
    with pytest.raises(ReportgenError, match="Maybe"):
        design.encode(table_of(settings, y=["No"] * 7 + ["Maybe"]), (0,))


def test_the_exposure_is_no_candidate_and_rows_with_none_are_set_aside():
    years = {"years": [0, 2, 1, 3, 2, 1, np.nan, 4]}
    design = design_of([0, 3, 0, 2, 5, 1, 0, 4], years, family="poisson", exposure="years")
    assert [term.name for term in design.terms] == ["x"]
    assert (design.dropped_rows, design.rows.sizes.tolist()) == ((1, 7), [2, 1, 3, 2, 1, 4])


@pytest.mark.parametrize(
    ("y", "keys", "words"),
    [
        ([*PATTERN[:7], 2], {}, 'two values, but y has "0", "1", "2"'),
        (["No", "Yes"] * 3 + ["No", "Maybe"], {}, '"Maybe", "No", "Yes"'),
        (["No", "Yes"] * 3 + ["No", "Maybe"], {"family": None}, "three values"),
        ([1] * 8, {}, 'only "1"'),
        (PATTERN, {"event": "yes"}, 'values of y are "0" and "1"'),
        ([*PATTERN[:7], -1], {"family": "poisson"}, "row 8: .* is -1, .* cannot be negative"),
        ([*PATTERN[:7], 2.5], {"family": "negative_binomial"}, "row 8: .* 2.5, .* whole number"),
        ([*PATTERN[:7], 9], {"trials": "n"}, "row 8: .* more than the row's trials"),
        ([0.25, *PATTERN[1:]], {"trials": "n"}, "successes, not their share"),
        (PATTERN, {"trials": "x"}, "row 1: x is 1.5, but a number of trials is a whole"),
        (PATTERN, {"family": "poisson", "exposure": "t"}, "row 2: .* exposure, t, is 0"),
        (PATTERN, {"family": "poisson", "exposure": "y"}, "its own trials or exposure"),
        (PATTERN, {"exposure": "t"}, "`exposure` has no meaning"),
        (PATTERN, {"family": "normal", "trials": "n"}, "`trials` has no meaning"),
        (PATTERN, {"family": "logistic"}, "binomial"),
    ],
)
def test_a_response_that_the_family_cannot_have_is_refused_with_the_reason(y, keys, words):
    with pytest.raises(ReportgenError, match=words):
        design_of(y, {"n": [4, 5] * 4, "t": [1, 0, 2, 3, 1, 2, 1, 5]}, **keys)
