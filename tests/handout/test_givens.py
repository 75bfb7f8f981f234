"""Givens from files and printed tables, and what is wrong with a config."""

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportgenError
from tests.handout.by_hand import Observed
from tests.handout.making import TABLE, documents, key_text, problems
from tests.reading import Page

FILE = '[givens.g]\ndata = "plots.csv"\nresponse = "y"\n'


@pytest.fixture
def folder(tmp_path):
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.normal(size=(30, 3)).round(2), columns=["a", "<b>", "=$c_$"])
    frame.insert(0, "y", (2 * frame["a"] + rng.normal(size=30)).round(1))
    frame["soil"] = ["clay", "loam", "sand"] * 10
    frame.loc[4, "a"] = None
    frame.to_csv(tmp_path / "plots.csv", index=False)
    return tmp_path


def test_students_get_only_the_rows_and_columns_in_use(folder):
    toml = FILE + 'exclude = "soil"\nlabels = { y = "yield" }\nunits = { y = "t/ha" }\n'
    made = documents(toml + problems("analysis", "selection", "omitted_variable"), folder=folder)
    data = Observed(made.data_files["data.csv"])
    assert (data.n, list(data.frame)) == (29, ["a", "<b>", "'=$c_$", "y"])
    answers = {row[4]: row[5] for row in made.answer_rows() if row[2] == 1}
    assert answers["The lowest BIC"] == pytest.approx(data.criterion("bic", data.best("bic")))
    assert "y (yield, in t/ha) and the candidates a, <b> and =$c_$." in Page(made.sheet()).text


def test_a_factor_serves_an_analysis_but_not_a_printed_table(folder):
    assert "Treat soil as a factor" in key_text(
        FILE + problems("analysis", "cross_validation"), folder=folder
    )
    with pytest.raises(ReportgenError, match=r'Problem 1 \(selection\).*"soil"'):
        documents(FILE + problems("selection"), folder=folder)


def test_parts_can_be_chosen_ordered_and_remarked():
    toml = problems("selection") + 'parts = ["stepwise", "forward"]\nmarks = { forward = 7 }'
    made = documents("hints = false\ndue = 2031-03-07T17:00:00\n" + TABLE + toml)
    text = Page(made.sheet()).text
    assert text.index("stepwise selection") < text.index("Carry out forward")
    assert "10 marks in all" in text
    assert "Friday 7 March 2031, 17:00" in text
    assert "Hint" not in text
    assert "backward" not in Page(made.key()).text.lower()


def test_selection_can_ask_for_aic_and_then_explains_its_difference_from_bic():
    toml = '[givens.g]\nlesson = "aic_bic"\n' + problems("selection") + 'parts = ["aic", "compare"]'
    made = documents(toml)
    assert made.answer_rows()[0][5] == ", ".join(Observed(made.data_files["data.csv"]).best("aic"))
    assert "more of each term" in Page(made.key()).text


def test_the_file_that_students_must_open_is_called_data_csv():
    givens = '[givens.g]\nlesson = "aic_bic"\n[givens.h]\nlesson = "agreement"\nn = 31\n'
    asked = problems("selection") + 'givens = "g"\n' + problems("analysis") + 'givens = "h"'
    files = documents(givens + asked).data_files
    assert {name: Observed(csv).n for name, csv in files.items()} == {
        "data.csv": 31,
        "data-2.csv": 20,
    }


@pytest.mark.parametrize("rule", ['rule = "p"', 'rule = "aic"', "enter = 2\nremove = 1.5"])
def test_the_rule_reaches_the_question_and_the_key(rule):
    made = documents(f'{rule}\n[givens.g]\nlesson = "agreement"\n' + problems("selection"))
    condition = {'"p"': "below 0.05", '"aic"': "improves AIC", "1.5": "above 2"}[rule.split()[-1]]
    assert condition in Page(made.sheet()).text
    assert "Forward selection stops with" in Page(made.key()).text


SELECTION = TABLE + problems("selection")
LESSON = '[givens.g]\nlesson = "agreement"\n'
FIGURES = (
    "[givens.g]\nss_total = 100\nmodels = [{name='A',r2=0.5,press=9},{name='B',r2=0.5,press=60}]\n"
)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (
            SELECTION.replace('"x1 x3" = 33.59\n', ""),
            r"Problem 1 .*no SS_Res for the model with x1, x3",
        ),
        (
            SELECTION.replace("32.56", "42.56"),
            r"\[givens.table\].*x1, x2 is 42.56, above the 39.97",
        ),
        (SELECTION.replace('"x1 x3"', '"x2 x1"'), '"x1 x2" and "x2 x1" .* the same model'),
        (SELECTION.replace("n = 10", "n = 4"), "no residual degrees of freedom"),
        (SELECTION + 'parts = ["foward"]', 'Did you mean "forward"'),
        (SELECTION + 'givens = "tabel"', 'Did you mean "table"'),
        (SELECTION + "sigma = 2", "`sigma` has no meaning"),
        ('titel = "A"\n' + SELECTION, 'Did you mean "title"'),
        ('rule = "press"\n' + SELECTION, "cannot be searched"),
        (TABLE + problems("analysis"), "needs observations"),
        (TABLE + problems("selecton"), 'Did you mean "selection"'),
        (TABLE + LESSON + problems("selection"), "must be named"),
        (TABLE + "[[problem]]", "asks nothing"),
        (TABLE, "`problem` must be set"),
        (problems("analysis"), "needs givens"),
        (problems("penalties") + "n = 4\np = 3", "at least 5"),
        ('[givens.g]\nleson = "x"\n' + problems("analysis"), 'Did you mean "lesson"'),
        (LESSON + "rows = 5\n" + problems("analysis"), '`givens.g`: "rows" is not a setting'),
        (LESSON + problems("prediction") + 'models = [["x1"], ["x9"]]', '"x9" is not a term'),
        (
            LESSON + problems("omitted_variable") + 'kept = "x1"\nomitted = "x1"',
            "Name another pair",
        ),
        (FIGURES + problems("prediction"), '"A" has PRESS = 9, below its SS_Res of 50'),
        (FILE + problems("analysis"), "plots.csv"),
        ('data = "d.csv"\nresponse = "y"', "the config of a report"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_is_named(toml, message):
    with pytest.raises(ReportgenError, match=message):
        documents(toml)


def test_a_file_is_read_once_for_a_class_and_again_when_it_changes(tmp_path):
    config = '[givens.g]\ndata = "d.csv"\nresponse = "y"\n' + problems("test_error")
    rows = "x,y\n1,2.5\n2,2.9\n4,7.1\n5,7.2\n7,9.9\n"
    (tmp_path / "d.csv").write_text(rows)
    first, second = (documents(config, s, tmp_path).variant.files["data.csv"] for s in "ab")
    assert first is second
    (tmp_path / "d.csv").write_text(rows + "9,14.5\n")
    assert documents(config, "a", tmp_path).data_files["data.csv"].decode() == rows + "9,14.5\n"


def test_large_sums_are_printed_with_the_digits_that_they_have():
    table = "[givens.g]\nn = 80\nss_res = { none = 6.3336e10, x1 = 9.5e9 }\n"
    sheet = documents(table + problems("criteria")).body("sheet")
    assert "6.3336×10<sup>10</sup>" in sheet
    assert "9.5000×10<sup>9</sup>" in sheet
