"""The textbook's figures, and prose that follows the numbers."""

import re

import pytest

from tests.handout.making import HOMEWORK, PRACTICE, TABLE, documents, key_text, problems
from tests.reading import Page, true_as_printed


@pytest.fixture(scope="module")
def practice():
    return documents(PRACTICE)


def test_selection_from_the_table_gives_the_textbook_figures(practice):
    selection = practice.variant.problems[3].solution.working["selection"]

    def f_values(procedure):
        steps = selection.paths[procedure].steps
        return [{c.term: float(f"{c.test.f:.3g}") for c in step.candidates} for step in steps]

    assert f_values("forward") == [{"x1": 87.0, "x2": 37.9, "x3": 13.3}, {"x2": 1.59, "x3": 1.33}]
    assert f_values("backward") == [{"x1": 0.0353, "x2": 53.3, "x3": 51.5}, {"x2": 358, "x3": 162}]
    scores = {each.fit.terms: each.criteria for each in selection.table}
    figures = [scores[terms][key] for key in ("cp", "bic") for terms in (("x1",), ("x2", "x3"))]
    assert [float(f"{figure:.3g}") for figure in figures] == [64.5, 2.04, 18.5, -3.82]


@pytest.mark.parametrize(
    "words",
    [
        "= 1.632",
        "= 2.071",
        "BIC is stricter than AIC, but both are more lenient",
        "= 86.97",
        "= 0.035",
        "= 2.035",
        "= -3.82",
        "Forward selection stops with x1.",
        "Backward elimination stops with x2 and x3.",
        "x1 stands in for x2 and x3",
        "which is 9% of",
        "= 0.919",
        "= 0.880",
        "0.951 - 0.9195 = 0.0315",
        "0.953 - 0.8804 = 0.0726",
        "Use model A",
        "it overfits",
        "reverses even the sign",
    ],
)
def test_the_practice_key_says(practice, words):
    assert words in Page(practice.key()).text


def test_for_large_n_bic_is_called_the_stricter():
    text = key_text(problems("penalties") + "n = 500\np = 2")
    assert "BIC is stricter" in text
    # (n − 3)(n^(1/n) − 1) is 3.987 at n = 58 and 4.007 at n = 59.
    assert "$n = 59$" in text


def test_a_negative_cp_is_found_below_its_bound():
    four = 'n = 30\nss_res = { none = 90, a = 10.1, "a b c d" = 10 }'
    assert "indeed not negative" in key_text(TABLE + problems("criteria"))
    text = key_text(f"[givens.g]\n{four}\n" + problems("criteria"))
    assert "= -0.75" in text
    assert "indeed negative" in text


def test_a_model_that_fits_and_predicts_best_is_not_said_to_overfit():
    text = key_text(PRACTICE.read_text().replace("68.74", "40"))
    assert "Use model B" in text
    assert "it overfits" not in text


def test_the_simulation_confirms_the_expected_errors():
    posed, solution = (
        getattr(documents(HOMEWORK).variant.problems[0], k) for k in ("posed", "solution")
    )
    for sign, curve in zip((-1, 1), solution.working["curves"], strict=True):
        expected = [posed.sigma**2 * (24 + sign * p) / 24 for p in range(1, 6)]
        assert [each.mean for each in curve] == pytest.approx(expected, rel=0.03)
    assert solution.working["dropped"].mean == pytest.approx(posed.sigma**2 / 24, rel=0.25)


@pytest.mark.parametrize("lesson", ["stand_in", "aic_bic", "overfitting", "sign_flip", "agreement"])
def test_every_key_is_true_as_printed_and_reads_cleanly(lesson):
    kinds = ["criteria", "omitted_variable", "penalties", "selection", "prediction"]
    kinds += ["test_error", "cross_validation", "analysis"]
    for student in "ab":
        key = documents(f'[givens.g]\nlesson = "{lesson}"\n' + problems(*kinds), student).key()
        page = Page(re.sub("(?s)<pre.*?</pre>", "", key))
        calculations = list(page.calculations())
        assert len(calculations) > 25
        for arithmetic, result in calculations:
            assert true_as_printed(re.sub(r"(?<!10)\^\{([^}]*)\}", r"**(\1)", arithmetic), result)
        prose = re.sub(r"\$[^$]*\$", "X", page.text)
        assert not re.findall(
            r"[a-z][.,][A-Za-z]| [.,]|\bnan\b|None", prose.replace("data.csv", "")
        )
