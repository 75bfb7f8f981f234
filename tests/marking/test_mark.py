"""A class's responses through the command, and what a person adds between its runs."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import reportgen
from reportgen import make_handout
from reportgen.cli import main
from reportgen.progress import log
from tests.batch.samples import tree
from tests.handout.making import HOMEWORK, problems
from tests.handout.test_roster import BLACKBOARD, CANVAS, MOODLE
from tests.reading import Page

CONFIG = f"""title = "Week 9"
credit = {{ sign = 0.5 }}
[givens.g]
lesson = "aic_bic"
predictors = ["=a", "b, c", "d"]
{problems("analysis", "prediction", "cross_validation")}
[[problem.part]]
question = "Which?"
choices = ["-1", '$1^2$']
correct = 1
"""
IDS = ["0071", "0072", "=3"]
HAND = "hand_q1_forward (1a: out of 1)"


@pytest.fixture(scope="module")
def handed_out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marking")
    (folder / "h.toml").write_text(CONFIG)
    (folder / "r.csv").write_text("id,name\n0071,<b>One\n0072,Two\n=3,Three\n")
    make_handout(
        folder / "h.toml", folder / "class", roster=folder / "r.csv", formats="moodle", jobs=1
    )
    return folder


@pytest.fixture
def right(handed_out, tmp_path, monkeypatch):
    """Every answer as answers.csv has it, in a copy of the class's folder."""
    shutil.copytree(handed_out, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(log, "handlers", [])
    answers, blank = read("class/instructor/answers.csv"), read("class/instructor/responses.csv")
    filled = answers.pivot_table("answer", "id", "key", aggfunc="first")
    assert set(blank) == {"id", "name", *filled}
    return filled.loc[blank["id"]].reset_index()


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def mark(responses, *options, ok=True, **saving):
    responses.to_csv("typed.csv", index=False, **saving)
    result = CliRunner().invoke(main, ["mark", "class", "typed.csv", *options])
    assert result.exit_code == (0 if ok else 1), result.output
    return read("class/marks/marks.csv") if ok else result.output


def feedback(folder):
    return Page(Path(f"class/marks/feedback/{folder}.html").read_text(encoding="utf-8")).text


def automatic():
    return read("class/instructor/answers.csv")["marks"].astype(float).sum() / 3


@pytest.mark.parametrize(
    "saving", [{}, {"sep": ";", "encoding": "cp1252"}, {"sep": "\t", "encoding": "utf-16"}]
)
def test_every_answer_as_it_stands_earns_its_marks(right, saving):
    marks = mark(right, **saving)
    assert list(marks["total"].astype(float)) == pytest.approx([automatic()] * 3)
    assert read("class/marks/review.csv").empty


def test_a_forms_export_and_a_folder_of_files_mark_alike(right):
    expected = mark(right)
    form = right.rename(columns=lambda key: f"Give {key.upper()}, please").assign(ID=[3, 2, 1])
    form = form.rename(columns={"Give ID, please": "Student ID"}).replace("0071", "71")
    assert mark(form).equals(expected)
    for at in range(3):
        right[at : at + 1].to_excel(
            f"class/students/{['0071', '0072', '3'][at]}/mine.xlsx", index=False
        )
    assert CliRunner().invoke(main, ["mark", "class", "class/students"]).exit_code == 0
    assert read("class/marks/marks.csv").equals(expected)


def test_what_is_doubtful_is_listed_and_never_marked(right):
    right.loc[0, "q1_bic"] = "<i>about 3 or 4"
    twice, stranger = right[1:2].assign(q1_cp="1"), right[2:].assign(id="0099")
    marks = mark(pd.concat([right, twice, stranger, right[2:]]))
    assert list(marks["status"]) == ["to review", "held", "marked"]
    assert list(marks["total"]) == [f"{automatic() - 0.75:g}", "", f"{automatic():g}"]
    review = read("class/marks/review.csv")
    assert sorted(zip(review["kind"], review["where"].str[-1], strict=True)) == [
        *(
            ("copied_row", "7"),
            ("repeated_id", "3"),
            ("repeated_id", "5"),
            ("unknown_id", "6"),
            ("unreadable", "2"),
        ),
    ]
    assert list(read("class/marks/gradebook.csv")["name"]) == ["<b>One", "Three"]
    assert "<i>about 3 or 4, which could not be read" in feedback("0071")


@pytest.mark.parametrize("blanks", [0, 9])
def test_a_row_with_an_unquoted_comma_is_held(right, blanks):
    right.iloc[0, right.shape[1] - blanks :] = ""
    right[:1].to_csv("typed.csv", index=False)
    Path("typed.csv").write_text(Path("typed.csv").read_text().replace('"', ""))
    CliRunner().invoke(main, ["mark", "class", "typed.csv"])
    assert list(read("class/marks/review.csv")["kind"]) == ["extra_cells"]


def test_a_persons_marks_outlast_a_spreadsheet_and_a_rerun(right):
    marks = mark(right)
    marks.loc[0, [HAND, "adjustment", "comment"]] = ["0,5", "-2", "=Well; <b>done"]
    marks["seen by"] = ["A", "", "B"]
    marks.replace("0071", "71")[::-1].to_csv("class/marks/marks.csv", sep=";", index=False)
    again = mark(right)
    assert float(again["total"][0]) == pytest.approx(automatic() - 1.5)
    assert list(again["seen by"]) == ["A", "", "B"]
    assert "From your marker. =Well; <b>done" in feedback("0071")
    before = tree(Path("class/marks"))
    mark(right)
    assert tree(Path("class/marks")) == before


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        (HAND, "2", "not a number from 0 to 1"),
        ("adjustment", "lots", "is not a number"),
        ("id", "0099", "not in the class"),
        ("total", "3", "the total of 0071"),
        ("q1_bic", "0", "changed by hand"),
    ],
)
def test_an_edit_that_cannot_be_kept_stops_the_run(right, column, cell, message):
    marks = mark(right)
    marks.loc[0, column] = cell
    marks.to_csv("class/marks/marks.csv", index=False)
    before = tree(Path("class/marks"))
    assert message in mark(right, ok=False)
    assert tree(Path("class/marks")) == before


def test_late_responses_alone_do_not_wipe_the_others_marks(right):
    assert list(mark(right[:2])["status"]) == ["marked", "marked", "no answers"]
    assert "Name the earlier responses too" in mark(right[2:], ok=False)
    assert list(mark(right[2:], "--force")["status"]) == ["no answers", "no answers", "marked"]


def test_credit_comes_from_the_config_until_a_person_enters_some(right):
    right.loc[0, "q1_cooks"] = "-" + right["q1_cooks"][0]
    assert list(mark(right)["q1_cooks"].astype(float)) == [0.5, 1, 1]
    assert "The size is right, but the sign is not. It earns partial credit." in feedback("0071")
    summary = Page(Path("class/marks/summary.html").read_text(encoding="utf-8")).text
    assert "mistake\n1(g)\nThe largest Cook’s distance\n2\n1\n0\n0\nthe wrong sign (1)" in summary
    credit = read("class/marks/credit.csv")
    credit.loc[credit["mistake"] == "sign", "credit"] = "25%"
    credit.to_csv("class/marks/credit.csv", index=False)
    assert mark(right)["q1_cooks"][0] == mark(right)["q1_cooks"][0] == "0.25"


def test_answers_that_fit_another_student_are_noted_for_the_instructor_alone(right):
    right.iloc[0, 1:] = right.iloc[1, 1:]
    mark(right)
    review = read("class/marks/review.csv")
    assert review[["id", "expected", "kind"]].to_numpy().tolist() == [
        ["0071", "0072", "other_data"]
    ]
    assert (
        "0072"
        not in Path("class/marks/feedback/0071.html")
        .read_text(encoding="utf-8")
        .partition("<body>")[2]
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="id"), 'no column "id"'),
        (lambda table: table[["id"]], "none of the answers' columns"),
        (lambda table: table.assign(**{"q1_bic again": 1}), "2 columns for q1_bic"),
    ],
)
def test_a_faulty_file_is_refused_and_nothing_is_written(right, change, message):
    assert message in mark(change(right), ok=False)
    assert not Path("class/marks").exists()


@pytest.mark.parametrize(
    ("roster", "login", "expected"),
    [
        (
            CANVAS,
            "s2",
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz\n"
            'Points Possible,,,,,2.0\n"Två, Student",32,0072,s2,B,2.0\n',
        ),
        (
            MOODLE,
            "S2@example.org",
            "First name,Last name,ID number,Email address,Quiz\n"
            "Student,Två,0072,s2@example.org,2.0\n",
        ),
        (
            BLACKBOARD,
            "s2",
            "Last Name,First Name,Username,Student ID,Quiz\nTvå,Student,s2,0072,2.0\n",
        ),
    ],
    ids=["canvas", "moodle", "blackboard"],
)
def test_the_gradebook_gets_back_its_own_columns(tmp_path, monkeypatch, roster, login, expected):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(log, "handlers", [])
    Path("h.toml").write_text('[[problem]]\n[[problem.part]]\nquestion = "Q"\nanswer = 4')
    Path("r.csv").write_text(roster, encoding="utf-8")
    make_handout("h.toml", "class", roster="r.csv", formats="moodle", jobs=1)
    mark(pd.DataFrame({"id": [login], "q1_a": [4]}), "--item", "Quiz")
    assert Path("class/marks/gradebook.csv").read_text(encoding="utf-8-sig") == expected


def test_a_folder_of_another_handouts_marks_is_refused(right):
    mark(right)
    Path("h.toml").write_text(
        'title = "Week 10"\n[[problem]]\n[[problem.part]]\nquestion = "Q"\nanswer = 4'
    )
    make_handout("h.toml", "next", roster="r.csv", formats="moodle", jobs=1)
    Path("next.csv").write_text("id,q1_a\n0071,4\n")
    result = CliRunner().invoke(main, ["mark", "next", "next.csv", "-o", "class/marks"])
    assert 'holds the marks of "Week 9"' in result.output


def test_the_examples_responses_still_belong_to_its_students(tmp_path):
    """They were worked in R: one student is right throughout, and two make the usual mistakes."""
    make_handout(
        HOMEWORK, tmp_path, roster=HOMEWORK.with_name("roster.csv"), formats="moodle", jobs=1
    )
    reportgen.mark(tmp_path, HOMEWORK.with_name("responses.csv"))
    first, *others = pd.read_csv(tmp_path / "marks/marks.csv")["automatic"]
    assert first == 15.5 > max(others) > min(others) > 5
