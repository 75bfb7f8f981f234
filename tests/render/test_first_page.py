"""The sentences of page 1 are results, and are tested against figures from elsewhere."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pypdf import PdfReader

import reportgen
from benchmarks.kinds_of_rows import grouped, normal, series
from tests.meaning.test_effects import TERMS, fields
from tests.reading import page_of
from tests.tables import EXAMPLES, awkward, cement


def first_page(frame, response="y", **settings):
    report = reportgen.analyze(frame, response=response, **{"subsamples": 20} | settings)
    text = page_of(report).text
    return text[: text.index("\nContents")]


def numbers(pattern, text):
    found = re.search(pattern.replace("N", r"([\d,]*\.?\d+)"), text)
    assert found, text
    return [float(group.replace(",", "")) for group in found.groups()]


@pytest.fixture(scope="module")
def crops():
    return first_page(fields(), terms=TERMS, units={"rain": "mm", "y": "t/ha", "dose": "kg/ha"})


def test_a_slope_is_told_in_a_round_step_with_its_units_and_interval():
    frame = fields()
    fit = smf.ols("y ~ rain + wet", frame).fit()
    text = first_page(frame, terms=["rain", "wet"], units={"rain": "mm", "y": "t/ha"})
    told = numbers(r"each extra 100 mm goes with N t/ha higher y \(N to N\)", text)
    assert told[0] == pytest.approx(100 * fit.params.rain, abs=0.005)
    assert told[1:] == pytest.approx(100 * fit.conf_int().loc["rain"].to_numpy(), abs=0.04)


def test_a_variable_with_a_square_is_described_once_as_a_whole(crops):
    (peak,) = numbers("y rises up to about N kg/ha, then falls", crops)
    assert peak == pytest.approx(190, abs=10)
    assert "dose²" not in crops


def test_a_factor_is_set_against_its_named_baseline(crops):
    assert re.search(r"soil \(\d+%\): against “clay”, “loam” goes with", crops)


def test_an_interaction_is_spelt_out_once(crops):
    assert crops.count("which depends on soil") == 1
    assert "That is on average over rain" in crops
    assert "the interaction of rain with soil" in crops


def test_a_logarithm_is_told_by_doublings(crops):
    assert numbers("each doubling goes with N t/ha higher", crops) == pytest.approx(
        [0.35], abs=0.06
    )


def test_the_shares_add_up_to_the_variation_explained(crops):
    shares = [int(share) for share in re.findall(r"\((\d+)%\):", crops)]
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) == pytest.approx(numbers("accounts for N%", crops)[0], abs=2)


def test_no_sentence_claims_a_cause(crops):
    assert not re.search(r"\b(raises|lowers|increases|reduces|leads to|drives)\b", crops)


def test_a_logged_response_gets_percentages_and_its_original_units():
    frame = fields()
    text = first_page(frame, "log(y)", terms=["wet", "rain"], units={"y": "t/ha"})
    expected = 100 * np.expm1(smf.ols("np.log(y) ~ wet + rain", frame).fit().params.wet)
    assert numbers("1 rather than 0 goes with N% higher y", text) == pytest.approx([expected], 0.05)
    _, error = numbers("typical error of N%, or N t/ha", text)
    assert error == pytest.approx(smf.ols("y ~ wet + rain", frame).fit().scale ** 0.5, 0.1)


def test_every_row_is_accounted_for():
    text = page_of(reportgen.analyze(EXAMPLES / "farms" / "report.toml", subsamples=10)).text
    assert (
        "Of the 120 rows, 94 were used to choose and fit the model, 24 were kept back to test it "
        "and 2 were set aside for missing values."
    ) in text


def test_terms_that_stand_in_for_each_other_are_not_called_established():
    text = first_page(cement())
    assert "no single one is established. At least one of x1 and x3 matters" in text
    assert "It may be standing in for x4." in text


def test_where_no_model_is_stable_the_core_is_named():
    frame = normal(12)(np.random.default_rng(3), 100)
    frame["y"] += 2 * frame.a + 0.25 * frame[["b", "c", "d", "e"]].sum(axis=1)
    assert "The stable core, chosen at least four times in five, is a" in first_page(frame)


def test_one_row_that_makes_an_effect_is_a_serious_caution_and_the_next_step():
    frame = normal()(np.random.default_rng(0), 60).eval("y = y + a")
    frame.loc[7, ["c", "y"]] = 25, 25
    text = first_page(frame)
    assert "Serious. The effect of c rests on row 8." in text
    assert "Next: check that row 8 was recorded correctly" in text


def test_a_skewed_response_is_advised_to_take_its_logarithm():
    frame = normal()(np.random.default_rng(0), 80).eval("y = exp(a + 0.2 * y)")
    assert "Next: analyse the logarithm of y, which predicts better." in first_page(frame)


@pytest.mark.parametrize(
    ("draw", "sentence"),
    [
        (normal(), "taken to be independent, as no groups or order in time were found"),
        (grouped(6, 0.5, "subject"), "groups by subject, and only the groups to be independent"),
        (grouped(30, 0.5, "subject"), "Too few groups to tell"),
        (series(1), "Simply repeating the last known value"),
        (series(0.8, dated=False), "as in a series or in a file kept by place or group"),
    ],
)
def test_it_says_how_the_rows_were_taken_to_hang_together(draw, sentence):
    assert sentence in first_page(draw(np.random.default_rng(0), 120))


@pytest.mark.parametrize("seed", range(12))
def test_no_two_sentences_contradict_each_other(seed):
    draw = [normal(), series(0.9), grouped(6, 0.6, "subject")][seed % 3]
    frame = draw(np.random.default_rng(seed), 60)
    text = first_page(frame.assign(y=frame.y + 0.05 * seed * frame.a))
    if re.search("Nothing beats chance|do not establish it", text):
        assert not re.search("data establish|What goes with|It accounts for", text)
    elif "no better than the mean" in text:
        assert re.search("A relation can be real|A few large misses", text)


def test_a_short_rising_series_is_said_to_show_a_pattern_that_drift_could_make():
    steps = np.random.default_rng(1).normal(0.25, 1, 26)
    frame = pd.DataFrame({"year": 1990 + np.arange(26), "y": steps.cumsum()})
    text = first_page(frame)
    told = numbers("show a pattern, but do not establish it. The model accounts for N%", text)
    assert told == pytest.approx([100 * frame.corr().y.year ** 2], abs=0.5)
    assert "a series can drift" in text
    assert not re.search("Nothing beats chance|other candidates|true values", text)


def test_a_relation_that_a_few_giants_carry_is_not_called_nothing_and_logarithms_are_advised():
    rng = np.random.default_rng(0)
    body = np.append(rng.lognormal(0, 2, 58), [2500, 6600])
    frame = pd.DataFrame({"body": body, "y": body**0.75 * rng.lognormal(0, 0.3, 60)})
    frame.loc[58:, "y"] = 460, 570
    text = first_page(frame)
    assert "a few rows carry most of the evidence" in text
    assert "repeat the analysis with its logarithm" in text


def test_an_error_that_one_wild_row_makes_comes_with_the_median_miss():
    frame = normal()(np.random.default_rng(0), 20).eval("y = y + 5 * a")[["a", "y"]]
    assert "large misses" not in first_page(frame, include=["a"])
    frame.loc[3, "a"] = 60
    report = reportgen.analyze(frame, response="y", include=["a"], subsamples=10)
    assert report.resampling.plan.each_left_out
    deleted = smf.ols("y ~ a", frame).fit().get_influence().resid_press
    told = numbers("half of all misses are under N", page_of(report).text)
    assert told == pytest.approx([np.median(np.abs(deleted))], rel=0.05)


def test_a_forecast_says_that_it_was_given_its_variables():
    frame = series(0.5)(np.random.default_rng(0), 80).eval("y = y + 2 * a")
    assert "given the true values of its variables, expect" in first_page(frame)


def test_where_a_trend_reverses_an_effect_the_equation_is_said_to_differ():
    rng, trend = np.random.default_rng(0), np.arange(120) / 10
    a = trend + rng.normal(size=120)
    frame = pd.DataFrame({"a": a, "y": 3 * trend - a + rng.normal(size=120)})
    frame["date"] = pd.date_range("2020-01-01", periods=120)
    assert smf.ols("y ~ a", frame).fit().params.a > 1
    text = first_page(frame, terms=["a"])
    assert re.search("goes with [\\d.]+ lower y .* has it the other way", text)


@pytest.mark.parametrize("seed", range(8))
def test_no_level_is_said_to_be_passed_over_where_all_are_common(seed):
    rng = np.random.default_rng(seed)
    codes = np.arange(72) % 6
    frame = pd.DataFrame({"feed": np.array(list("abcdef"))[codes], "a": rng.normal(size=72)})
    text = first_page(frame.assign(y=codes + frame.a + rng.normal(size=72)), resample=False)
    assert "the other 5 levels range" in text
    assert "commoner" not in text


def test_numbers_that_may_be_codes_are_said_to_be_taken_as_amounts():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"diet": rng.integers(1, 5, 80)})
    text = first_page(frame.assign(y=frame.diet + rng.normal(size=80)))
    assert "The numbers in diet are taken as amounts" in text


def test_no_page_advises_on_a_setting_and_the_terminal_does():
    report = reportgen.analyze(fields().assign(id=np.arange(150)), response="y", holdout=0.2)
    assert not re.search("Set “|in “terms”|“categorical”", page_of(report).text)
    assert "Set “holdout”" in repr(report)


def crowded(paper):
    rng = np.random.default_rng(0)
    names = [f"average winter rainfall at weather station number {j}" for j in range(10)]
    frame = pd.DataFrame(rng.normal(size=(150, 10)), columns=names)
    frame["y"] = np.exp(0.3 * frame.sum(axis=1)) + rng.normal(size=150) / 10
    frame.iloc[:30, 9] = np.nan
    return frame, {"paper": paper, "holdout": 0.2, "title": "A long title, " * 5}


@pytest.mark.parametrize(
    ("frame", "settings"),
    [
        crowded("a4"),
        crowded("letter"),
        (fields(), {"terms": TERMS, "paper": "letter"}),
        (normal(12)(np.random.default_rng(0), 99).eval("y = y + a + b + c + d + e + x6 + x7"), {}),
        awkward()["level seen once"],
    ],
)
def test_it_fits_on_one_page(frame, settings):
    report = reportgen.analyze(frame, response="y", subsamples=20, sections=["methods"], **settings)
    pages = PdfReader(io.BytesIO(report.files("pdf")["report.pdf"])).pages
    assert "were found." in " ".join(pages[0].extract_text().split())
