import pickle
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from reportgen.data import table_from_frame
from tests.data.farms import (
    FARMS,
    assert_is_farms,
    design_of,
    farms,
    kinds,
    names,
    read,
    refusal,
    with_cell,
)

RAIN, COVER = FARMS.rain.to_numpy(), FARMS.cover.to_numpy()
CROSSED = farms(48).rename(columns={"yield": "y"}).assign(site=np.repeat(["n", "s"], 24))


def parents(design):
    return {t.name: [design.terms[p].name for p in t.parents] for t in design.terms if t.parents}


def ss_res(design, terms, intercept):
    starts = np.cumsum([0, *(len(term.columns) for term in design.terms)])
    x = [design.rows.x[:, starts[t] : starts[t + 1]] for t in terms]
    x = np.column_stack([np.full(len(design.rows.y), float(intercept)), *x])
    return np.sum((design.rows.y - x @ np.linalg.lstsq(x, design.rows.y)[0]) ** 2)


def test_a_factor_is_one_term_whose_baseline_sorts_first():
    design = design_of(FARMS)
    assert design.terms[3].columns == ("tillage[Light]", "tillage[None]")
    assert list(design.variables[4].levels.items()) == [("Deep", 8), ("Light", 8), ("None", 8)]
    assert design.rows.x.flags.f_contiguous
    rain = design.variables[1]
    assert (rain.minimum, rain.maximum) == (RAIN.min(), RAIN.max())
    assert (rain.mean, rain.sd) == pytest.approx((RAIN.mean(), RAIN.std(ddof=1)))


@pytest.mark.parametrize(
    ("term", "name", "values"),
    [
        ("LOG( Rain )", "log(rain)", np.log(RAIN)),
        ("np.sqrt(rain+1)", "sqrt(rain + 1)", np.sqrt(RAIN + 1)),
        ("I(rain/cover)", "I(rain / cover)", RAIN / COVER),
        ("I(rain^-1)", "I(rain^(-1))", 1 / RAIN),
        ("I(rain > 60)", "I(rain > 60)", RAIN > 60),
        ("sin(2*pi*rain/1e+2)", "sin(2 * pi * rain / 100.0)", np.sin(2 * np.pi * RAIN / 100)),
        ("rain^0.5", "rain^0.5", RAIN**0.5),
        ("rain**2", "rain^2", RAIN**2),
        ("I(rain^2)", "I(rain^2)", RAIN**2),
        ("cover:rain", "rain:cover", RAIN * COVER),
    ],
)
def test_a_transformed_term_equals_the_column_computed_beforehand(term, name, values):
    design = design_of(FARMS, terms=term, hierarchy=False)
    assert names(design) == [name]
    np.testing.assert_allclose(design.rows.x[:, 0], values, rtol=1e-15)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("cover * rain", ["rain", "cover", "rain:cover"]),
        ("poly(rain, 3, raw = TRUE)", ["rain", "rain^2", "rain^3"]),
        (["rain^2", "I(rain ** 2)", "rain"], ["rain", "rain^2"]),
        ("(rain + cover)^2 + income", ["rain", "income", "cover", "rain:cover"]),
        (". - income", ["rain", "cover", "tillage"]),
        ([".", "log(rain)"], ["rain", "log(rain)", "income", "cover", "tillage"]),
    ],
)
def test_a_formula_expands_into_terms_in_column_order(terms, expected):
    assert names(design_of(FARMS, terms=terms)) == expected


@pytest.mark.parametrize(
    "name", ["unit price", "a-b", "Sepal.Length", "wt (kg)", "2020 x", "log", "雨", "class"]
)
def test_any_column_name_works_alone_and_in_formulas(name):
    frame = FARMS.rename(columns={"rain": name})
    design = design_of(frame, terms=[name.upper(), f"log({name})", f"`{name}`:cover"])
    assert names(design) == [name, f"log({name})", "cover", f"{name}:cover"]
    np.testing.assert_array_equal(design.rows.x.T, [RAIN, np.log(RAIN), COVER, RAIN * COVER])


def test_hierarchy_adds_what_is_missing_and_says_so():
    design = design_of(FARMS, terms=["rain^2:tillage"], include="rain:tillage")
    assert parents(design) == {
        "rain^2": ["rain"],
        "rain:tillage": ["rain", "tillage"],
        "rain^2:tillage": ["rain", "rain^2", "tillage", "rain:tillage"],
    }
    assert design.ledger[0].facts == {"terms": ("rain", "rain^2", "tillage")}
    assert [design.terms[t].name for t in design.forced] == ["rain", "tillage", "rain:tillage"]


def test_a_centred_power_needs_the_column_and_the_lower_powers():
    assert parents(design_of(FARMS, terms="I((rain - 60)^3)")) == {
        "I((rain - 60)^2)": ["rain"],
        "I((rain - 60)^3)": ["rain", "I((rain - 60)^2)"],
    }


def test_an_excluded_term_takes_those_that_need_it():
    design = design_of(FARMS, terms=["rain*cover", "log(rain)"], exclude="rain")
    assert (names(design), kinds(design)) == (["log(rain)", "cover"], ["orphans"])
    assert "`exclude`" in refusal(design_of, FARMS, include="rain^2", exclude="rain")


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("hierarchy", [True, False])
def test_every_allowed_model_fits_as_its_formula_does_in_statsmodels(intercept, hierarchy):
    terms = ["rain", "tillage", "site", "rain:tillage", "tillage:site"]
    design = design_of(CROSSED, "y", terms=terms, intercept=intercept, hierarchy=hierarchy)
    subsets = [s for size in range(1, 6) for s in combinations(range(5), size)]
    for subset in subsets:
        if all(set(design.terms[t].parents) <= set(subset) for t in subset):
            formula = " + ".join([f"y ~ {intercept:d}", *(terms[t] for t in subset)])
            expected = smf.ols(formula, CROSSED).fit().ssr
            assert ss_res(design, subset, intercept) == pytest.approx(expected), formula


def test_c_makes_a_factor_in_place_of_the_slope():
    design = design_of(FARMS.assign(dose=[10, 2, 5] * 8), include="C(dose)")
    assert names(design)[-2:] == ["tillage", "C(dose)"]
    assert design.terms[-1].columns == ("C(dose)[5]", "C(dose)[10]")
    assert design.rows.x[:3, -2:].tolist() == [[0, 1], [0, 0], [1, 0]]


def test_the_columns_of_a_transformed_response_are_not_candidates():
    design = design_of(FARMS, "log(yield / cover)")
    assert (design.response, names(design)) == ("log(yield / cover)", ["rain", "income", "tillage"])
    np.testing.assert_array_equal(design.rows.y, np.log(FARMS["yield"] / COVER))


@pytest.mark.parametrize(
    "formula",
    [
        "__import__('os').getcwd()",
        "I(rain.__class__)",
        "I(open(rain))",
        "I([rain for rain in cover])",
        "I((lambda: rain)())",
        "I(rain(cover))",
        "I((rain)(cover))",
        "log(rain, 10)",
        "log(x=rain)",
        "{rain + 1}",
        "I(9**9**9**9 * rain)",
        "rain / cover",
        "rain - 1",
        "yield ~ rain",
        "log(rain",
        "log()",
        "log(.)",
        "log(tillage)",
        "C(log(rain))",
        "tillage^2",
        "rain^99",
        "poly(rain, 99999999999)",
        "(" * 3000 + "rain" + ")" * 2999,
        "I(" + "-" * 5000 + "rain)",
        "",
    ],
    ids=lambda formula: formula[:30],
)
def test_anything_but_the_listed_arithmetic_is_refused(formula):
    assert refusal(design_of, FARMS, terms=[formula])


def test_a_slip_in_a_formula_gets_the_nearest_name():
    assert 'Did you mean "sqrt"?' in refusal(design_of, FARMS, terms="sqr(rain)")
    assert 'Did you mean "rain"?' in refusal(design_of, FARMS, terms="log(rian)")


def test_plain_names_do_not_import_the_formula_parser():
    script = (
        "import sys; from tests.data.farms import *;"
        "design_of(FARMS, terms=['rain', '.'], exclude='cover'); print('formulaic' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout == "False\n"


def test_a_value_outside_the_domain_names_its_row_unless_that_row_is_dropped():
    frame = with_cell(6, "rain", 0)
    assert "row 7: log(rain) has no finite value, since rain is 0" in refusal(
        design_of, frame, terms="log(rain)"
    )
    assert design_of(with_cell(6, "yield", None, frame), terms="log(rain)").dropped_rows == (7,)


def test_rows_are_dropped_once_with_the_columns_that_cost_them():
    frame = FARMS.assign(rain=FARMS.rain.drop([1, 4]), tillage=FARMS.tillage.drop([4, 5, 8]))
    design = design_of(frame)
    assert_is_farms(design, FARMS.drop([1, 4, 5, 8]))
    assert design.dropped_rows == (2, 5, 6, 9)
    facts = design.ledger[0].facts
    assert (facts["costly"], facts["counts"]) == (("tillage", "rain"), (3, 2))
    assert design_of(frame, terms="cover").dropped_rows == ()


def test_a_column_that_is_empty_in_most_rows_is_used_only_when_named():
    frame = FARMS.assign(depth=FARMS.rain[:8] ** 2, nothing=np.nan)
    assert_is_farms(design_of(frame))
    assert kinds(design_of(frame)) == ["sparse", "empty"]
    assert len(design_of(frame, include="depth").rows.y) == 24
    assert len(design_of(frame, include="depth", incomplete="drop").rows.y) == 8


def test_constant_columns_are_set_aside_and_cost_no_rows():
    frame = FARMS.assign(one=[np.nan] + [1] * 23, kind="wheat")
    design = design_of(frame, terms=[".", "one:rain", "log(one)"], include="kind")
    assert_is_farms(design)
    assert (design.ledger[0].facts, design.forced) == ({"columns": ("one", "kind")}, ())


def test_a_column_that_varies_only_on_dropped_rows_is_constant():
    frame = with_cell(0, "rain", None).assign(rare=[1] + [0] * 23)
    assert_is_farms(design_of(frame), FARMS.drop(0))


def test_a_column_of_ones_is_kept_when_there_is_no_intercept():
    assert names(design_of(FARMS.assign(one=1, zero=0), intercept=False))[-1] == "one"


def test_weights_are_no_candidate_and_a_zero_sets_its_row_aside():
    frame = FARMS.assign(w=[0, *range(1, 24)])
    design = design_of(frame, weights="W")
    assert_is_farms(design, FARMS.drop(0))
    assert (design.rows.weights.tolist(), design.dropped_rows) == ([*range(1, 24)], (1,))
    assert "row 3: the weight" in refusal(design_of, with_cell(2, "w", -1, frame), weights="w")


@pytest.mark.parametrize(
    ("frame", "settings", "words"),
    [
        (FARMS.assign(**{"yield": 3}), {}, "nothing to explain"),
        (FARMS.assign(**{"yield": [0.1 + 0.2, 0.3] * 12}), {}, "nothing to explain"),
        (FARMS.assign(**{"yield": RAIN * 1e160}), {}, "too large"),
        (FARMS.assign(**{"yield": RAIN * 1e-170}), {}, "too small"),
        (FARMS.assign(**{"yield": np.nan}), {}, "yield has no values"),
        (FARMS, {"response": "tillage"}, "must be numeric"),
        (FARMS, {"weights": "tillage"}, "must be numeric"),
        (FARMS, {"terms": "log(yield)"}, "made from the response"),
        (FARMS[:2], {}, "2 usable rows"),
        (FARMS[:1], {}, "1 usable row,"),
        (FARMS[["yield"]], {}, "no candidate"),
        (FARMS[["yield"]].assign(c=1), {}, "c cannot serve"),
        (
            FARMS.assign(rain=RAIN * 1e200, cover=COVER * 1e200),
            {"terms": "rain:cover"},
            "too large",
        ),
        (FARMS, {"holdout": 0.01}, "`holdout"),
        (FARMS, {"holdout": 0.99}, "`holdout"),
    ],
)
def test_data_that_cannot_be_fitted_is_refused(frame, settings, words):
    assert words in refusal(design_of, frame, **settings)


def test_the_hold_out_is_seeded_and_leaves_every_level_for_training():
    frame = with_cell(5, "tillage", "Rare").assign(flag=[1] + [0] * 23)
    splits = set()
    for seed in range(12):
        design = design_of(frame, holdout=0.5, seed=seed)
        training, testing = design.rows.numbers.tolist(), design.held_out.numbers.tolist()
        assert (len(testing), sorted(training + testing)) == (12, list(range(1, 25)))
        assert {1, 6} <= set(training)
        assert design.held_out.x[:, 0].tolist() == RAIN[design.held_out.numbers - 1].tolist()
        splits.add(tuple(testing))
    assert len(splits) == 12
    assert tuple(design_of(frame, holdout=0.5, seed=3).held_out.numbers) in splits


def test_new_rows_are_coded_as_the_data_was():
    design = design_of(FARMS, "log(yield)", terms=["tillage*rain^2"])
    shuffled = FARMS[::-1].iloc[:, ::-1].rename(columns=str.upper)
    encode = pickle.loads(pickle.dumps(design.encode))
    rows = encode(table_from_frame(shuffled), tuple(range(len(design.terms))))
    np.testing.assert_array_equal(rows.x[::-1], design.rows.x)
    np.testing.assert_array_equal(rows.y[::-1], design.rows.y)


def test_new_rows_need_only_the_columns_of_the_model(tmp_path):
    new = read(tmp_path, "farm,tillage,rain\nA,none,50\nB,NA,60\nC,Deep,\n")
    rows = design_of(FARMS).encode(new, (0, 3))
    expected = [[50, 0, 0, 0, 1], [60, 0, 0, np.nan, np.nan], [np.nan, 0, 0, 0, 0]]
    np.testing.assert_array_equal(rows.x, expected)
    assert (rows.y, rows.weights, rows.names[2]) == (None, None, "C")
    assert 'no column "cover"' in refusal(design_of(FARMS).encode, new, (2,))


@pytest.mark.parametrize("cell", ["007", "7.0"])
def test_one_new_row_matches_a_level_that_looks_like_a_number(tmp_path, cell):
    design = design_of(FARMS.assign(site=["002", "007", "x"] * 8), terms="site")
    assert design.encode(read(tmp_path, f"site\n{cell}\n"), (0,)).x.tolist() == [[1, 0]]


def test_an_unseen_level_or_a_typo_in_new_rows_is_named(tmp_path):
    encode = design_of(FARMS).encode
    message = refusal(encode, read(tmp_path, "tillage\nDeep\nLigth\n"), (3,))
    assert 'row 2: column tillage has the level "Ligth"' in message
    assert '"5o.2"' in refusal(encode, read(tmp_path, "rain,cover\n5o.2,4\n"), (0,))


def test_a_long_column_is_held_once_and_keeps_its_values():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 3)), columns=list("aby"))
    frame.loc[::2, "b"] = np.nan
    design = design_of(frame, "y", incomplete="keep")
    assert np.shares_memory(design.probe.numbers("a"), design.rows.x)
    pd.testing.assert_frame_equal(design.probe.table.frame, frame)


def test_no_class_of_three_common_ones_is_called_stray():
    assert "Three or more classes are not modelled" in refusal(design_of, FARMS, "tillage")


def test_the_name_that_the_command_line_has_for_the_response_is_corrected():
    assert 'Did you mean "response"?' in refusal(design_of, FARMS, y="yield")


def test_years_are_no_possible_codes():
    design = design_of(FARMS.assign(year=[2007, 2008, 2009, 2008] * 6, k=[1, 2, 3, 2, 1, 3] * 4))
    assert design.possible_codes == ("k",)
