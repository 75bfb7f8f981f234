"""What was handed out stays as it was, whatever a later run is asked for."""

import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader

from reportgen import ReportgenError, make_handout
from tests.batch.samples import tree
from tests.handout.making import EXAMPLES, TABLE, in_this_process

CONFIG = f"""
title = "Homewrok"
seed = "one"
[givens.main]
lesson = "aic_bic"
[givens.farms]
data = "farms.csv"
response = "yield"
terms = ["rain", "tillage"]
sample = 30
{TABLE}
[[problem]]
type = "analysis"
givens = "main"
parts = ["forward", "subsets", "diagnostics"]
[[problem]]
type = "prediction"
givens = "main"
[[problem]]
givens = "farms"
[[problem.part]]
question = "Give it."
answer = "full.r2"
[[problem]]
type = "criteria"
givens = "table"
"""


@dataclass
class Course:
    folder: Path

    @property
    def out(self):
        return self.folder / "out"

    def run(self, ids="ab", config=CONFIG, **options):
        (self.folder / "h.toml").write_text(config)
        (self.folder / "r.csv").write_text("\n".join(["id", *ids]))
        options = {"jobs": 1, "roster": self.folder / "r.csv"} | options
        return make_handout(self.folder / "h.toml", self.out, **options)

    def data(self):
        return {name: content for name, content in tree(self.out).items() if "/data" in name}

    def answers(self):
        table = pd.read_csv(self.out / "instructor/answers.csv", dtype=str)
        return table.set_index(["id", "key"])["answer"].to_dict()


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"))
    (course.folder / "farms.csv").write_bytes((EXAMPLES / "farms/farms.csv").read_bytes())
    course.run(formats="moodle")
    return tree(course.folder)


@pytest.fixture
def course(tmp_path, first_run):
    for name, content in first_run.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return Course(tmp_path)


def test_the_same_run_again_gives_the_same_bytes(course):
    before = tree(course.out)
    course.run()
    assert tree(course.out) == before


def test_a_late_student_alone_joins_the_class_in_every_shared_file(course):
    data, answers = course.data(), course.answers()
    course.run("c")
    assert data.items() < course.data().items()
    assert answers.items() < course.answers().items()
    assert list(pd.read_csv(course.out / "instructor/responses.csv")["id"]) == ["a", "b", "c"]
    assert (course.out / "instructor/moodle.xml").read_text().count('type="cloze"') == 9


def test_the_print_file_keeps_the_earlier_sheets(tmp_path):
    course, config = Course(tmp_path), TABLE + '[[problem]]\ntype = "criteria"\nparts = "adjusted"'
    course.run("a", config)
    sheet = (course.out / "students/a/sheet.pdf").read_bytes()
    course.run("b", config)
    assert [mark.title for mark in PdfReader(course.out / "instructor/sheets.pdf").outline] == [
        "a",
        "b",
    ]
    assert (course.out / "students/a/sheet.pdf").read_bytes() == sheet


def test_data_come_from_the_record_and_not_from_the_generator(course, monkeypatch):
    """A later release may draw otherwise. Here no draw can be made at all."""
    data, answers = course.data(), course.answers()
    monkeypatch.setattr("reportgen.handout.classes.run", in_this_process)
    monkeypatch.setattr("reportgen.handout.variant.generator", lambda *keys: None)
    monkeypatch.setattr("reportgen.handout.problems.prediction.generator", None)
    mended = CONFIG.replace("Homewrok", "Homework").replace('"forward", "subsets", ', "")
    course.run(config=mended.replace("sample =", 'units = { rain = "mm" }\nsample ='))
    assert course.data() == data
    assert course.answers().items() < answers.items()
    assert "Homework" in (course.out / "instructor/moodle.xml").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"one"', '"two"', r'`seed` has changed for \[givens.main\]: it was "one"'),
        ('"aic_bic"', '"aic_bic"\nn = 25', "`n` has changed"),
        ("sample = 30", "sample = 31", "`sample` has changed"),
        ("x1 = 39.97", "x1 = 39.98", "`ss_res` has changed"),
        ('["rain", "tillage"]', '["rain"]', "data-2.csv would have other data"),
        ('"full.r2"', '"full.adj_r2"', "the answer to q3_a was"),
        ('type = "criteria"', 'type = "selection"', 'problem 4 was of the type "criteria"'),
    ],
)
def test_a_change_to_data_or_answers_is_refused_and_nothing_is_written(course, old, new, message):
    before = tree(course.out)
    with pytest.raises(ReportgenError, match=f"(?s){message}.*--force"):
        course.run("c", CONFIG.replace(old, new))
    assert tree(course.out) == before


def test_force_changes_only_the_givens_that_were_changed(course, caplog):
    before = course.data()
    course.run(config=CONFIG.replace('"aic_bic"', '"aic_bic"\nn = 25'), force=True)
    same = {name for name, content in course.data().items() if before[name] == content}
    assert same == {"students/a/data-2.csv", "students/b/data-2.csv"}
    assert "2 students were changed by force" in caplog.text


def test_a_sample_outlasts_new_rows_in_its_file(course):
    before, farms = course.data(), course.folder / "farms.csv"
    header, *rows = farms.read_text().splitlines()
    farms.write_text("\n".join([header, *rows[::-1]]))
    course.run()
    assert course.data() == before


def test_filled_in_responses_are_never_replaced(course):
    for name in ("instructor/responses.csv", "students/a/responses.csv"):
        (course.out / name).write_text("mine")
    course.run("c", force=True)
    assert [name for name, content in tree(course.out).items() if content == b"mine"] == [
        "instructor/responses.csv",
        "students/a/responses.csv",
    ]


def test_a_damaged_record_stops_a_run_and_force_rebuilds_it_from_the_data(course):
    before = course.data()
    (course.out / "instructor/record.json").write_text("{")
    with pytest.raises(ReportgenError, match="is damaged"):
        course.run()
    course.run("c", force=True, formats="moodle")
    assert before.items() < course.data().items()


def test_a_record_of_a_later_release_is_left_alone_even_by_force(course):
    path = course.out / "instructor/record.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"schema": 99}))
    with pytest.raises(ReportgenError, match="later release"):
        course.run(force=True)


def test_a_copy_without_hidden_files_takes_a_late_student(course):
    (course.out / ".reportgen.json").unlink()
    data = course.data()
    course.run("c")
    assert data.items() < course.data().items()
    assert list(pd.read_csv(course.out / "instructor/responses.csv")["id"]) == ["a", "b", "c"]
