import json
import re

import pytest

import reportgen
from tests.reading import page_of, true_as_printed
from tests.tables import awkward, cement, simulated

AWKWARD = awkward()
SLIPS = [
    r"\b(nan|inf|None|Undefined)\b(?!:| of)",
    r"[a-z)]\.[A-Z]",
    r" [.,;:]( |$)",
    r"\.\.|,,",
    r"−0(\.0+)?(?![.\d])",
]


def assert_well_formed(page):
    for arithmetic, result in page.calculations():
        assert true_as_printed(arithmetic, result), f"{arithmetic} = {result}"
    prose = re.sub(r"\$.*?\$", "X", page.text)
    slips = [found[0] for found in re.finditer(f".{{0,20}}({'|'.join(SLIPS)}).{{0,20}}", prose)]
    assert slips == []


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_give_a_whole_report_whose_equations_are_true(case):
    frame, settings = AWKWARD[case]
    report = reportgen.analyze(frame, response="y", subsamples=10, **settings)
    assert_well_formed(page_of(report))
    assert json.loads(report.files("json")["report.json"])["model"]["terms"] == list(report.terms)
    assert "chooses" in repr(report)


@pytest.mark.parametrize("seed", range(24))
def test_every_printed_equation_is_true_as_printed(seed):
    rule = ["f", "p", "aic", "bic", "cp", "aicc", "adj_r2", "press"][seed % 8]
    frame = simulated(seed, n=[12, 40, 3000][seed % 3], rho=0.8, sigma=10.0 ** -(seed % 4))
    frame["y"] *= 10.0 ** (seed - 9)
    report = reportgen.analyze(frame, response="y", rule=rule, digits=2 + seed % 5, subsamples=10)
    page = page_of(report)
    assert len(list(page.calculations())) >= 10
    assert_well_formed(page)


def test_the_calculator_can_tell_a_false_equation():
    assert true_as_printed(r"\frac{883.867 - 74.762}{74.762/10}", "108.2")
    assert not true_as_printed(r"\frac{884 - 75}{75/10}", "108.2")


def test_cement_is_told_as_the_textbook_tells_it():
    text = page_of(reportgen.analyze(cement(), response="y")).text
    assert "With x4 in the model, SSRes = 883.867. Adding x1 lowers it most, to 74.762" in text
    assert r"\frac{883.867 - 74.762}{74.762/10} = 108.22" in text
    assert "x4 stands in for x2. The two carry nearly the same information (r = −0.97)" in text
    assert "Once x1 and x2 are present it adds little (F = 1.86)" in text


def test_noise_is_called_noise_before_anything_else():
    lines = page_of(reportgen.analyze(AWKWARD["noise"][0], response="y")).text.splitlines()
    assert lines[2].startswith("Nothing beats chance")


@pytest.mark.parametrize(
    ("case", "sentence"),
    [
        ("nothing enters", "no terms: the mean alone"),
        ("exact", "The fit is exact"),
        ("sum", "total is an exact linear combination of x1 and x2"),
        ("more terms than rows", "Backward elimination does not apply here, because the full"),
        ("more terms than rows", "Cp picks no model, because the full model"),
        ("more terms than rows", "no model may have more than 4 coefficients"),
        ("level seen once", "no PRESS, because row 7 has a leverage of 1"),
        ("ties", "x2 ties with it"),
        ("capped", "No model may have more than 1 term."),
        ("cycle", "lead back to an earlier model"),
        ("weights", "weighted by w"),
    ],
)
def test_the_report_says_what_is_special(case, sentence):
    frame, settings = AWKWARD[case]
    assert (
        sentence in page_of(reportgen.analyze(frame, response="y", resample=False, **settings)).text
    )


def test_values_that_decide_a_step_are_printed_apart():
    frame = cement()
    forward = reportgen.analyze(frame, response="y", resample=False).selection.paths["forward"]
    threshold = round(forward.steps[2].best.test.f, 4) + 0.0001
    text = page_of(reportgen.analyze(frame, response="y", enter=threshold, resample=False)).text
    assert re.search(r"= 5.0259 *\. *\$ That is below 5.026,", text)


def test_a_name_that_is_a_number_does_not_run_into_its_coefficient():
    frame = cement().rename(columns={"x1": "2001"})
    report = reportgen.analyze(frame, response="y", sections=["model"])
    assert r"1.468 \times \text{2001} + 0.6623\,x_{2}" in page_of(report).formulas[0]
