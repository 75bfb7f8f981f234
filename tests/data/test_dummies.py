"""Dummy columns, joined into one term, give what the factor that they code would give."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

import reportgen
from reportgen.data.survey import survey
from tests.data.farms import (
    FARMS,
    assert_is_farms,
    csv,
    design_of,
    names,
    refusal,
    saved,
    with_cell,
)

CODED = pd.get_dummies(FARMS, dtype=int)
SET = {"tillage": "tillage_*"}


def analysis(frame=CODED, **settings):
    return reportgen.analyze(
        frame, **{"response": "yield", "dummies": SET, "resample": False} | settings
    )


@pytest.mark.parametrize(
    "spelling", [(0, 1), (False, True), ("no", "Yes"), ("FALSE", "TRUE"), ("0.0", "1.0")]
)
def test_a_complete_set_is_the_factor_itself(tmp_path, spelling):
    frame = CODED.assign(
        **{name: CODED[name].map(dict(enumerate(spelling))) for name in CODED.columns[4:]}
    )
    for source in (frame, saved(tmp_path, csv(frame))):
        design = design_of(source, dummies=SET)
        assert_is_farms(design)
        assert design.terms[-1].columns == ("tillage[Light]", "tillage[None]")


def test_a_set_without_its_baseline_keeps_the_coefficients_of_its_columns():
    frame = CODED.drop(columns="tillage_Light").rename(
        columns={"tillage_Deep": "plough", "tillage_None": "idle"}
    )
    report = analysis(
        frame, dummies={"tillage": ["plough", "Idle"]}, terms="tillage", include="rain + tillage"
    )
    fit = sm.OLS(frame["yield"], sm.add_constant(frame[["rain", "plough", "idle"]])).fit()
    assert [c.estimate for c in report.model.coefficients] == pytest.approx(list(fit.params))
    assert report.design.variables[-1].levels == {"(other)": 8, "plough": 8, "idle": 8}


@given(st.permutations(list(CODED.columns)), st.sampled_from([None, *CODED.columns[4:]]))
def test_the_fit_is_the_same_in_any_order_and_with_any_one_dummy_left_out(order, dropped):
    design = design_of(CODED[[name for name in order if name != dropped]], dummies=SET)
    ours, theirs = (
        sm.OLS(d.rows.y, sm.add_constant(d.rows.x)).fit() for d in (design, design_of(FARMS))
    )
    assert (ours.ssr, ours.df_resid) == pytest.approx((theirs.ssr, theirs.df_resid))


def test_a_pattern_forgives_case_and_spacing_but_takes_no_longer_word():
    frame = CODED.rename(columns=lambda name: name.replace("tillage_", "Tillage "))
    design = design_of(frame.assign(tillageless=[0, 1] * 12), dummies=SET)
    assert [term.columns for term in design.terms[3:]] == [
        ("tillage[Light]", "tillage[None]"),
        ("tillageless",),
    ]


def test_other_settings_know_the_set_by_its_name():
    design = design_of(
        CODED, dummies=SET, terms="rain*tillage", baseline={"tillage": "tillage_None"}
    )
    assert design.terms[-1].columns == ("rain:tillage[Deep]", "rain:tillage[Light]")
    hidden = design_of(CODED, dummies=SET, exclude="tillage")
    assert names(hidden) == ["rain", "income", "cover"]
    assert "Deep" not in repr(hidden.ledger)
    assert "Name tillage in its place" in refusal(
        design_of, CODED, dummies=SET, exclude="tillage_Deep"
    )


def test_a_gap_loses_its_row_only_if_no_other_dummy_is_1():
    frame = with_cell(1, "tillage_Deep", None, with_cell(0, "tillage_Deep", None, CODED))
    assert design_of(frame, dummies=SET).dropped_rows == (2,)


def test_value_labels_stand_for_their_codes(tmp_path):
    labels = {name: {0: "Elsewhere", 1: "Here"} for name in CODED.columns[4:]}
    pyreadstat.write_sav(CODED, tmp_path / "a.sav", variable_value_labels=labels)
    assert_is_farms(design_of(tmp_path / "a.sav", dummies=SET))


def test_new_rows_may_hold_the_dummies_only_those_that_occur_or_the_levels():
    report = analysis()
    expected = (
        reportgen.analyze(FARMS, response="yield", resample=False).predict(FARMS[:2]).predicted
    )
    for new in (
        CODED[:2],
        CODED[:2].rename(columns=str.upper),
        pd.get_dummies(FARMS[:2]),
        FARMS[:2],
    ):
        assert report.predict(new).predicted.to_numpy() == pytest.approx(expected.to_numpy())


def test_new_rows_whose_level_is_not_known_are_refused_if_the_model_needs_it():
    lacking = CODED.drop(columns="tillage_Deep")
    assert "no column tillage_Deep" in refusal(analysis().predict, lacking)
    assert len(analysis(terms=["rain"]).predict(lacking)) == 24
    strange = CODED.rename(columns={"tillage_Deep": "tillage_Ridge"})
    assert 'the level "Ridge"' in refusal(analysis().predict, strange)


@pytest.mark.parametrize(
    ("frame", "dummies", "words"),
    [
        (
            with_cell(0, "tillage_Deep", 1, CODED),
            SET,
            "line 2: tillage_Deep and tillage_Light are both 1",
        ),
        (
            with_cell(3, "tillage_Deep", 2, CODED),
            SET,
            'line 5: "2" in column tillage_Deep is neither',
        ),
        (CODED, {"tillage": ["tilage_Deep"]}, 'Did you mean "tillage_Deep"?'),
        (CODED, {"rain": "tillage_*"}, "already has a column rain"),
        (CODED, SET | {"deep": "tillage_Deep"}, "under both tillage and deep"),
        (CODED, {"tillage": []}, "at least 1"),
    ],
)
def test_columns_that_code_no_factor_are_refused(tmp_path, frame, dummies, words):
    assert words in refusal(design_of, saved(tmp_path, csv(frame)), dummies=dummies)


def test_init_offers_the_sets_whose_columns_exclude_each_other(tmp_path):
    frame = CODED.assign(has_barn=[0, 1] * 12, has_well=np.arange(24) % 3 == 1)
    found = survey(saved(tmp_path, csv(frame)), "yield", None)
    assert found.dummies == {"tillage": ["tillage_Deep", "tillage_Light", "tillage_None"]}
