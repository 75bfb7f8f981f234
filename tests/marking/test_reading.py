"""One table of typed answers, for the marker and for the practice page's script."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.marking.judging import Marker
from reportgen.marking.typed import read_number, read_terms
from tests.handout.making import TABLE, documents, problems

OWN = {
    "a": "answer = -3.82",
    "b": "answer = 1234.0",
    "c": "answer = 0.0015\nmistakes = [{ answer = 0.003, hint = 'Twice that.', credit = 0.5 }]",
    "d": "answer = 5",
    "e": r"choices = ['$\frac{1}{2}$', 'log(y)', 'A']" + "\ncorrect = 2",
}
CONFIG = f"""{TABLE}
[givens.g]
lesson = "agreement"
shuffle = false
response = {{ name = "y", unit = "t/ha" }}
predictors = [{{ name = "floor area", label = "size" }}, "a, b", "A", "and"]
{problems("selection")}givens = "table"
{problems("analysis")}givens = "g"
parts = "backward"
[[problem]]
givens = "table"
""" + "".join(f"[[problem.part]]\nquestion = 'Q'\n{rest}\n" for rest in OWN.values())

CASES = {
    ("q3_a", "right"): [
        "-3.82",
        "−3.82",
        "– 3,82",
        "BIC = -3.82",
        "≈ -3.8205",
        "[1] -3.82",
        "'-3.82",
        "$-3.82$",
        "-3.82 t/ha",
        "-382e-2",
        "-191/50",
    ],
    ("q3_a", "unreadable"): [
        "-3.82 or so",
        "-3.82k",
        "-3.8.2",
        "-3.82 ± 0.1",
        "-3 -4",
        "-inf",
        "1e999",
        "1/0",
        "x1",
    ],
    ("q3_a", "blank"): ["", "NA", "-", "?"],
    ("q3_a", "wrong", "sign"): ["3.82"],
    ("q3_a", "wrong", "near"): ["-3.87"],
    ("q3_a", "wrong"): ["1,234", "0"],
    ("q3_b", "right"): [
        "1234",
        "1,234.0",
        "1.234,0",
        "1 234",
        "$1,234.00",
        "1'234",
        "1234.",
        "1.234e3",
    ],
    ("q3_b", "ambiguous"): ["1,234"],
    ("q3_b", "wrong"): ["1.234"],
    ("q3_b", "unreadable"): ["12 34", "1,2,34"],
    ("q3_c", "right"): [
        ".0015",
        "0,0015",
        "1.5E-3",
        "1.5 x 10^-3",
        "1.5×10⁻³",
        "1.5*10^(-3)",
        "0.15%",
    ],
    ("q3_c", "wrong", "percent"): ["0.15"],
    ("q3_c", "wrong", "q3_c_mistake1"): ["0.003"],
    ("q3_d", "ambiguous"): ["5%"],
    ("q1_backward", "right"): [
        "x2, x3",
        "X3 X2",
        "x3+x2",
        "x₂ and x₃",
        "x2x3",
        "{x_2; x_3}",
        'c("x2","x3")',
        "y ~ x3 + x2",
        "lm(y ~ 1 + x2 + x3, data = d)",
        "(Intercept), x2, x3.",
    ],
    ("q1_backward", "wrong", "other_method"): ["x1", "x1 only"],
    ("q1_backward", "wrong"): ["none", "y ~ 1", "all", "x2"],
    ("q1_backward", "unreadable"): [
        "x2 or x3",
        "1",
        "...",
        "y ~ . - x1",
        "x2, x4",
        "x23",
        "x2*x3",
        "not x1",
        "2, 3",
        "y ~ . - x1",
        "1 and 2",
        "x2:x3",
    ],
    ("q2_backward", "right"): [
        "floor area, a, b",
        "a, b + size",
        "`a, b` + `floor area`",
        "FLOOR AREA; a, b",
    ],
    ("q2_backward", "unreadable"): ["floor", "area, b"],
}
FLAT = [(key, text, list(outcome)) for (key, *outcome), texts in CASES.items() for text in texts]


@pytest.fixture(scope="module")
def made():
    return documents(CONFIG)


def judged(made, key, **cells):
    answers = {answer.key: answer for part in made.parts for answer in part.answers}
    judgement = Marker(answers, cells, {}, ["t/ha"]).judge(key)
    return [judgement.verdict, *judgement.mistakes]


@pytest.mark.parametrize(("key", "text", "outcome"), FLAT)
def test_the_marker_reads_it(made, key, text, outcome):
    assert judged(made, key, **{key: text}) == outcome


def test_the_practice_page_reads_them_alike(made, browser):
    page = browser.new_page()
    page.set_content(made.practice())
    script = "all => all.map(([k, text]) => [k, text, judge(CHECKS.answers[k], {[k]: text})])"
    assert page.evaluate(script, FLAT) == [list(case) for case in FLAT]


@pytest.mark.parametrize(
    ("text", "terms"),
    [("y ~ .", ["x1", "x2", "x3"]), ("lm(y ~ ., data = d)", ["x1", "x2", "x3"]), ("lm(y ~ 1)", [])],
)
def test_a_dot_in_a_formula_is_every_term_and_a_one_is_none(made, browser, text, terms):
    (expected,) = (a for part in made.parts for a in part.answers if a.key == "q1_backward")
    assert read_terms(text, expected) == set(terms)
    page = browser.new_page()
    page.set_content(made.practice())
    assert page.evaluate("text => readTerms(text, CHECKS.answers.q1_backward)", text) == terms


def test_the_practice_page_checks_offline_with_the_markers_hints(made, browser):
    page = browser.new_page(offline=True)
    page.set_content(made.practice())
    # For x1 alone, BIC = 10 ln(39.97/10) + 2 ln 10 = 18.46.
    page.fill("[name=q1_bic_model]", "x1")
    page.fill("[name=q1_bic]", "18.46")
    page.press("[name=q1_bic]", "Enter")
    assert "right for the model that you gave" in page.inner_text("[data-key=q1_bic]")
    assert page.inner_text("[data-key=q1_cp]") == ""
    page.check("[name=q3_e][value='1']")
    page.locator(".check button").last.click()
    assert page.inner_text("[data-key=q3_e]") == "Right."


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("b", "right"),
        ("(B)", "right"),
        ("Log(y)", "right"),
        ("B. log(y)", "right"),
        ("C", "wrong"),
        (r"\frac{1}{2}", "wrong"),
        ("A", "unreadable"),
        ("2", "unreadable"),
    ],
)
def test_a_choice_is_read_by_its_letter_or_words_unless_they_disagree(made, text, verdict):
    assert judged(made, "q3_e", q3_e=text) == [verdict]


@pytest.mark.parametrize(("other", "verdict"), [("-3.82", "right"), ("-3,82", "wrong")])
def test_a_students_other_numbers_settle_a_comma(made, other, verdict):
    assert judged(made, "q3_b", q3_b="1,234", q3_a=other) == [verdict]


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_number_as_software_prints_it_is_read_exactly(value):
    assert read_number(repr(value)) == (value,)
    assert read_number(f"{value:,.2f}") == (float(f"{value:.2f}"),)


@given(st.text(max_size=12) | st.text("x123,.+~ e%/-()", max_size=8))
def test_any_text_gets_a_verdict(made, text):
    for key in ("q3_a", "q1_backward", "q3_e"):
        assert judged(made, key, **{key: text})[0] in (
            "right",
            "wrong",
            "blank",
            "unreadable",
            "ambiguous",
        )
