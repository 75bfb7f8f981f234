import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf

import reportgen
from tests.data.farms import FARMS, design_of, farms, kinds, refusal


def levels(design, name="tillage"):
    return list(next(variable.levels for variable in design.variables if variable.name == name))


def with_counts(**counts):
    return FARMS.assign(
        tillage=np.random.default_rng(1).permutation(np.repeat([*counts], [*counts.values()]))
    )


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"Clay": 1, "Felt": 8, "Slate": 15}, ["Slate", "Clay", "Felt"]),
        ({"Clay": 2, "Felt": 11, "Slate": 11}, ["Felt", "Clay", "Slate"]),
        ({"Clay": 3, "Felt": 1, "Slate": 20}, ["Clay", "Felt", "Slate"]),
    ],
)
def test_the_first_level_is_the_baseline_unless_it_has_one_or_two_rows(counts, expected):
    design = design_of(with_counts(**counts))
    assert levels(design) == expected
    assert ("rare_baseline" in kinds(design)) == (expected[0] != "Clay")


def test_a_level_is_rare_by_the_rows_that_are_used():
    frame = with_counts(Clay=4, Felt=8, Slate=12)
    frame.loc[frame.index[frame.tillage == "Clay"][:2], "rain"] = np.nan
    assert levels(design_of(frame))[0] == "Slate"


def test_the_rows_without_a_level_are_the_baseline_only_as_a_last_resort():
    frame = with_counts(Clay=1, Felt=10, NA=13)
    assert levels(design_of(frame, terms="tillage")) == ["Felt", "Clay", "(missing)"]


@pytest.mark.parametrize("spelling", ["None", "none", " None "])
def test_a_named_baseline_gives_the_coefficients_of_statsmodels_and_the_same_fit(spelling):
    frame = farms(60).rename(columns={"yield": "crop"})
    settings = {
        "response": "crop",
        "terms": "rain*tillage",
        "include": "rain*tillage",
        "resample": False,
    }
    report = reportgen.analyze(frame, baseline={"Tillage": spelling}, **settings)
    fit = smf.ols("crop ~ rain * C(tillage, Treatment('None'))", frame).fit()
    ours = {c.name: c.estimate for c in report.model.coefficients}
    for level in ("Deep", "Light"):
        theirs = f"C(tillage, Treatment('None'))[T.{level}]"
        assert ours[f"tillage[{level}]"] == pytest.approx(fit.params[theirs])
        assert ours[f"rain:tillage[{level}]"] == pytest.approx(fit.params[f"rain:{theirs}"])
    assert report.predict(frame).predicted.to_numpy() == pytest.approx(fit.fittedvalues.to_numpy())


@pytest.mark.parametrize(
    ("values", "named", "settings", "expected"),
    [
        ([1, 2, 3], 3, {"categorical": "site"}, "3"),
        ([1, 2, 3], 2.0, {"terms": "C(site)"}, "2"),
        ([True, False, True], True, {}, "True"),
        (["TRUE", "FALSE", "TRUE"], True, {}, "TRUE"),
    ],
)
def test_a_baseline_may_be_a_number_or_a_truth_value(values, named, settings, expected):
    design = design_of(FARMS.assign(site=values * 8), baseline={"site": named}, **settings)
    assert levels(design, "site")[0] == expected


@pytest.mark.parametrize("named", [2, "Hill"])
def test_a_labelled_level_is_named_by_its_label_or_its_code(tmp_path, named):
    labels = {"site": {1: "Vale", 2: "Hill", 3: "Fen"}}
    pyreadstat.write_sav(
        FARMS.assign(site=[1.0, 2, 3] * 8), tmp_path / "a.sav", variable_value_labels=labels
    )
    design = design_of(tmp_path / "a.sav", baseline={"site": named})
    assert levels(design, "site") == ["Hill", "Vale", "Fen"]


def test_a_baseline_that_no_row_in_use_has_gives_way_and_the_ledger_says_so():
    frame = FARMS.assign(**{"yield": FARMS["yield"].mask(FARMS.tillage == "None")})
    design = design_of(frame, baseline={"tillage": "None"})
    assert levels(design) == ["Deep", "Light"]
    assert "absent_baseline" in kinds(design)


def test_a_group_of_a_batch_may_lack_the_baseline(tmp_path):
    frame = farms(90).assign(region=np.repeat(["east", "west"], 45))
    frame[(frame.region == "east") | (frame.tillage != "None")].to_csv(
        tmp_path / "a.csv", index=False
    )
    settings = {
        "response": "yield",
        "by": "region",
        "formats": "json",
        "resample": False,
        "workers": 1,
    }
    done = reportgen.run_batch(
        tmp_path / "a.csv", tmp_path / "out", baseline={"tillage": "None"}, **settings
    )
    assert not done.failures
    east, west = (
        pd.read_json(p, typ="series").model["coefficients"]
        for p in sorted(tmp_path.glob("out/*/report.json"))
    )
    assert "tillage[Deep]" in east
    assert "tillage[Light]" in west


@pytest.mark.parametrize(
    ("baseline", "words"),
    [
        ({"tillage": "Ligth"}, 'Did you mean "Light"?'),
        ({"tilage": "Light"}, 'Did you mean "tillage"?'),
        ({"cover": 5}, "List it in `categorical`"),
        ({"tillage": ["Light"]}, "`baseline.tillage`"),
    ],
)
def test_a_baseline_that_cannot_be_one_is_refused(baseline, words):
    assert words in refusal(design_of, FARMS, baseline=baseline)
