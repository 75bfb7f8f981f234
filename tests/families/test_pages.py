"""The pages of logistic and count reports, and the commands that make them."""

import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import reportgen
from reportgen.cli import main
from reportgen.render.round_numbers import printed_chance, printed_ratio
from reportgen.stats.criteria import LIKELIHOOD_CRITERIA
from reportgen.stats.inference.effects import Estimate
from tests.families.samples import CASES, analysed, by_statsmodels, record, simulated
from tests.reading import page_of
from tests.render.test_prose import assert_well_formed
from tests.tables import awkward

LEAST_SQUARES = r"SSRes|MSRes|\bF\b|R2|R²|R\^2|\bCp\b|sum of squares|(?<!of )PRESS|σ|\\sigma"
AWKWARD = {
    name: (frame, settings)
    for name, (frame, settings) in awkward().items()
    if {settings.get("rule"), settings.get("choose")}.isdisjoint({"cp", "adj_r2", "press"})
}


def assert_in_its_own_terms(report):
    page = page_of(report)
    assert_well_formed(page)
    text = page.text.replace("as the residual sum of squares does", "") + repr(report)
    assert re.findall(f".{{0,30}}(?:{LEAST_SQUARES})", text) == []
    assert record(report)["model"]["family"] == report.design.family
    return page


@pytest.mark.parametrize(("number", "case"), list(enumerate(CASES)))
def test_a_whole_report_is_true_as_printed_and_in_its_own_terms(number, case):
    rule = ["f", "p", *LIKELIHOOD_CRITERIA][number]
    fresh = simulated(case, 20, seed=1)
    settings = {"rule": rule, "test": fresh, "predict": fresh, "resample": True, "subsamples": 10}
    page = assert_in_its_own_terms(analysed(case, **settings))
    assert len(list(page.calculations())) >= 12


@pytest.mark.parametrize(("number", "case"), list(enumerate(AWKWARD)))
def test_awkward_data_give_a_whole_report(number, case):
    frame, settings = AWKWARD[case]
    family = ["binomial", "poisson", "negative_binomial"][number % 3]
    ranks = frame.y.rank(pct=True)
    y = ranks > ranks.median() if family == "binomial" else np.floor(8 * ranks**2)
    frame = frame.assign(y=y.astype(float))
    assert_in_its_own_terms(
        reportgen.analyze(frame, response="y", family=family, subsamples=10, budget=500, **settings)
    )


def test_the_first_page_gives_the_odds_ratio_and_the_chances_of_a_fit_by_statsmodels():
    frame = simulated("binomial", 400).assign(a=lambda f: 1 * (f.a > 0))
    fit = by_statsmodels("binomial", frame, ["a"])
    without, with_it = fit.predict(pd.DataFrame({"a": [0, 1]}))
    words = frame.assign(y=frame.y.map({0: "lived", 1: "died"}))
    text = page_of(reportgen.analyze(words, response="y", terms="a", event="died")).text
    assert "What goes with the chance that y is “died”" in text
    assert f"1 rather than 0 goes with {np.exp(fit.params.a):.1f} times the odds" in text
    assert f"a chance of {with_it:.0%} against {without:.0%}" in text


def test_a_separated_report_names_the_term_and_prints_no_huge_figure():
    frame = simulated("binomial").assign(y=lambda f: f.y * (f.soil != "loam"))
    text = assert_in_its_own_terms(analysed("binomial", frame)).text
    assert f"no events in the {(frame.soil == 'loam').sum()} rows where soil is “loam”" in text
    assert "“loam” goes with lower odds (by too much to estimate)" in text
    assert not re.search(r"×10|\d{6}", text[: text.index("Settings:")])


@pytest.mark.parametrize(
    ("chance", "printed"),
    [(0.5, "50%"), (0.031, "3.1%"), (0.9996, "99.96%"), (1e-9, "under 0.01%"), (1, "over 99.99%")],
)
def test_a_chance_is_never_printed_as_certain(chance, printed):
    assert printed_chance(chance) == printed


def test_a_ratio_that_is_not_one_is_not_printed_as_one():
    found = printed_ratio(Estimate(1.26, 0.004, 11.3))
    assert (found.size, found.ends) == ("2.3", ("1.004", "12"))


def test_init_report_and_batch_take_a_family(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = simulated("binomial").assign(y=lambda f: f.y.map({0: "No", 1: "Yes"}))
    words.to_csv("words.csv", index=False)
    simulated("poisson").to_csv("counts.csv", index=False)

    def run(*arguments):
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == 0, result.output
        return result.output

    run("init", "words.csv")
    assert '# event = "Yes"' in (tmp_path / "words.toml").read_text(encoding="utf-8")
    quick = ("-f", "json", "--no-resample")
    assert "This logistic regression" in run("report", "words.toml", *quick)
    run("batch", "counts.csv", "-y", "y", "--family", "poisson", "-o", "many", *quick)
    assert pd.read_csv("many/summary.csv").family.tolist() == ["poisson"]


def test_a_handout_fits_least_squares_to_any_response_and_says_so(tmp_path, caplog):
    simulated("binomial", 30)[["a", "b", "y"]].to_csv(tmp_path / "d.csv", index=False)
    config = '[givens.g]\ndata = "d.csv"\nresponse = "y"\n{}\n[[problem]]\ntype = "selection"\n'
    (tmp_path / "h.toml").write_text(config.format(""), encoding="utf-8")
    reportgen.make_handout(tmp_path / "h.toml", tmp_path / "out", formats="html")
    assert "SS" in (tmp_path / "out" / "practice.html").read_text(encoding="utf-8")
    assert "handouts always use least squares" in caplog.text
    (tmp_path / "h.toml").write_text(config.format('family = "binomial"'), encoding="utf-8")
    with pytest.raises(reportgen.ReportgenError, match="least squares"):
        reportgen.make_handout(tmp_path / "h.toml", tmp_path / "out", formats="html")


def test_a_group_that_holds_only_two_of_a_columns_values_keeps_the_files_family(tmp_path):
    frame = simulated("poisson", 80).assign(site=np.repeat(["north", "south"], 40))
    frame.loc[40:, "y"] = 1 * (frame.y[40:] > 2)
    frame.to_csv(tmp_path / "sites.csv", index=False)
    arguments = ["batch", str(tmp_path / "sites.csv"), "-y", "y", "--by", "site", "-j1"]
    CliRunner().invoke(main, [*arguments, "-f", "json", "--no-resample", "-o", str(tmp_path / "o")])
    assert pd.read_csv(tmp_path / "o" / "summary.csv").family.tolist() == ["normal"] * 2
