"""What a sheet gives away, what its marks are for, and what its key explains."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pypdf import PdfReader

from reportgen import ReportgenError, make_handout
from reportgen.handout.roster import Student
from reportgen.handout.variant import make_variant
from tests.handout.by_hand import Observed
from tests.handout.making import PRACTICE, TABLE, documents, key_text, problems
from tests.reading import Page


def variants(toml, count):
    settings = documents(toml).settings
    return [make_variant(settings, Student(str(at))) for at in range(count)]


def test_the_model_to_predict_with_has_either_letter():
    toml = '[givens.g]\nlesson = "overfitting"\n' + problems("prediction")
    chosen = [
        variant.problems[0].solution.answers["choose"][0].correct for variant in variants(toml, 24)
    ]
    assert min(Counter(chosen)[letter] for letter in (0, 1)) >= 6


@pytest.mark.parametrize("lesson", ["stand_in", "aic_bic", "overfitting"])
def test_no_problem_prints_a_model_that_another_asks_for(lesson):
    toml = f'[givens.g]\nlesson = "{lesson}"\n' + problems("prediction", "penalties", "analysis")
    for variant in variants(toml, 5):
        data = Observed(variant.files["data.csv"].csv)
        paths, _ = data.decisions()
        asked = {*(path[-1] for path in paths), data.best("cp"), data.best("bic")}
        prediction, penalties, _ = (problem.posed for problem in variant.problems)
        assert not asked & {model.terms for model in (*prediction.models, *penalties.fits)}


def test_naming_such_a_model_is_warned_of(tmp_path, caplog):
    givens = '[givens.g]\nlesson = "stand_in"\nshuffle = false\n'
    config = givens + problems("selection", "prediction") + 'models = [["x1"], ["x2", "x3"]]'
    (tmp_path / "h.toml").write_text(config)
    make_handout(tmp_path / "h.toml", tmp_path, formats="html")
    assert "Problem 2 prints a model that another problem asks for" in caplog.text


def test_a_proof_keeps_most_of_its_marks_for_a_person_with_a_rubric():
    kinds = ["criteria", "omitted_variable", "penalties", "selection", "prediction"]
    made = documents(
        '[givens.g]\nlesson = "stand_in"\n'
        + problems(*kinds, "test_error", "cross_validation", "analysis")
    )
    for question, solutions, schemes in zip(
        made.questions, made.solutions, made.schemes, strict=True
    ):
        for part, worked, scheme in zip(question.parts, solutions, schemes, strict=True):
            assert scheme.automatic + scheme.by_hand == pytest.approx(part.marks)
            assert worked.rubric
            assert not part.question.startswith("<p>Show") or scheme.by_hand > scheme.automatic
    keys = [row[8] for row in made.answer_rows()]
    assert len(set(keys)) == len(keys)


def test_the_split_follows_the_marks_or_is_set():
    def split(more):
        parts = documents(TABLE + problems("criteria") + more).parts
        return [(part.automatic, part.by_hand) for part in parts]

    assert split("marks = { negative_cp = 10 }") == [(0, 2), (2.5, 7.5), (1, 2)]
    assert split("automatic = { adjusted = 3, negative_cp = 0 }") == [(0, 2), (0, 4), (3, 0)]
    with pytest.raises(ReportgenError, match="has no answer to mark"):
        split("automatic = { full_cp = 1 }")


@pytest.mark.parametrize(
    ("rule", "keys"), [("aic", ["q1_forward"]), ("f", ["q1_first_f", "q1_forward"])]
)
def test_marks_go_to_an_f_only_if_it_was_asked_for(rule, keys):
    made = documents(f'rule = "{rule}"\n{TABLE}{problems("selection")}parts = "forward"')
    assert [row[8] for row in made.answer_rows()] == keys
    assert ("partial F" in Page(made.sheet()).text) == (rule == "f")


def test_choices_that_look_alike_as_text_stay_apart():
    def answer(choices, correct):
        part = f"[[problem.part]]\nquestion = 'Q'\nchoices = {choices}\ncorrect = {correct}"
        return documents("[[problem]]\n" + part).answer_rows()[0][5]

    choices = r"['$\frac{1}{2}$', '$1^2$']"
    assert (answer(choices, 1), answer(choices, 2)) == (r"$\frac{1}{2}$", "$1^2$")
    assert answer("['B', 'A']", 2) == "(B) A"


@pytest.mark.parametrize(
    "words",
    [
        "x1 is close to the average of x2 and x3",
        "needs them with different coefficients",
        "look at all subsets",
        "usually goes with a subset that has little or no bias",
        "BIC’s threshold rises above 4 only at",
    ],
)
def test_the_practice_key_makes_the_courses_points(words):
    assert words in key_text(PRACTICE)


def test_a_simulated_stand_in_is_explained_by_its_own_numbers():
    made = documents(
        '[givens.g]\nlesson = "stand_in"\nshuffle = false\n' + problems("selection", "test_error")
    )
    frame = Observed(made.data_files["data.csv"]).frame
    z = (frame - frame.mean()) / frame.std()
    first, second = smf.ols("y ~ x2 + x3", z).fit().params[1:]
    key = Page(made.key()).text
    assert "x1 is close to the average of x2 and x3" in Page(made.sheet()).text
    assert f"(r = {z['x1'].corr(z['x2'] + z['x3']):.2f})" in key
    assert f"different coefficients: standardised, these are {first:.3f} and {second:.3f}" in key
    assert "the test error overstates it" in key


@pytest.mark.parametrize("n", [12, 45, 100, 200])
def test_the_response_weighs_a_stand_ins_terms_unequally_at_any_size(n):
    givens = f'[givens.g]\nlesson = "stand_in"\nshuffle = false\nn = {n}\n'
    for student in "123":
        made = documents(givens + problems("analysis"), student)
        frame = Observed(made.data_files["data.csv"]).frame
        slopes = smf.ols("y ~ x2 + x3", frame / frame.std()).fit().params[1:]
        assert slopes.max() / slopes.min() > 1.08


@pytest.mark.parametrize(
    ("size", "words"),
    [(3.4, "residual of 3.4, which deserves a look"), (2, "none is unusually large")],
)
def test_a_large_residual_is_named_though_it_is_no_clear_outlier(tmp_path, size, words):
    frame = pd.DataFrame(
        {"x": np.arange(30.0), "y": np.arange(30) + np.resize([1, -1, -0.5, 0.5], 30)}
    )
    rest = smf.ols("y ~ x", frame.drop(14)).fit().get_prediction(frame.loc[[14]])
    frame.loc[14, "y"] = (rest.predicted_mean + size * rest.se_obs).round(3)[0]
    frame.to_csv(tmp_path / "d.csv", index=False)
    toml = '[givens.g]\ndata = "d.csv"\nresponse = "y"\nnumeric = "x"\nterms = "x"\n' + problems(
        "analysis"
    )
    assert words in key_text(toml + 'parts = "diagnostics"', folder=tmp_path)


def test_an_exam_has_a_cover_and_room_for_answers(tmp_path):
    (tmp_path / "h.toml").write_text(
        'time_allowed = "50 minutes"\nroom = 4\n' + TABLE + problems("criteria")
    )
    make_handout(tmp_path / "h.toml", tmp_path, formats="pdf")
    cover, *pages = (page.extract_text() for page in PdfReader(tmp_path / "sheet.pdf").pages)
    assert re.search(r"Time allowed:\s*50 minutes", cover)
    assert "Show that" not in cover
    assert len(pages) >= 2
    assert "Time allowed" not in PdfReader(tmp_path / "key.pdf").pages[0].extract_text()
