"""The folders of release 0.1.0 count as our own.

The archive holds some inputs, and a folder that the release made from them for each key of RUNS.
The report and the handout have every format, the batch JSON, the quiz Moodle, and the others PDF.
"""

import os
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from pypdf import PdfWriter

from reportgen import ReportgenError, make_handout, mark
from reportgen.cli import main
from reportgen.files.manifest import read_manifest
from reportgen.progress import log
from tests.batch.samples import save, tree

RUNS = {
    "report": "report d.csv -y a --no-resample -f json",
    "batch": "batch d.csv -y a --no-resample -j1 -f html",
    "handout": "handout calculator.toml -f html",
    "calculator": "handout computer.toml -f html",
    "prediction": "handout computer.toml -f html",
    "class": "handout computer.toml --variants 1 -j1 -f html",
    "quiz": "handout computer.toml --variants 1 -j1 -f html",
}


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("0.1.0.tar.xz"), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(log, "handlers", [])


def run(name, out=None):
    return CliRunner().invoke(main, [*RUNS[name].split(), "-o", out or name])


@pytest.mark.parametrize("name", ["class", "quiz"])
def test_a_class_keeps_its_data_and_answers_and_loses_its_older_papers(name):
    data, before = Path(name, "students/1/data.csv").read_bytes(), answers(name)
    Path("computer.toml").write_text('seed = "new"\n' + Path("computer.toml").read_text())
    result = run(name)
    assert result.exit_code == 0, result.output
    assert Path(name, "students/1/data.csv").read_bytes() == data
    assert answers(name) == before
    run(name, "fresh")
    assert tree(Path(name)).keys() == tree(Path("fresh")).keys()
    assert Path("fresh/students/1/data.csv").read_bytes() != data


def answers(name):
    table = pd.read_csv(Path(name, "instructor/answers.csv"), dtype=str)
    return table[["id", "problem", "part", "answer"]].to_numpy().tolist()


@pytest.mark.parametrize("is_listed", [True, False], ids=["listed", "dropped from answers.csv"])
def test_a_late_student_joins_a_class_that_can_then_be_marked(is_listed):
    before = answers("class")
    assert "once more" in CliRunner().invoke(main, ["mark", "class", "d.csv"]).output
    if not is_listed:
        Path("class/instructor/answers.csv").unlink()
    Path("late.csv").write_text("id\nlate\n")
    make_handout("computer.toml", "class", roster="late.csv", formats="html", jobs=1)
    assert answers("class")[: len(before)] == before
    table = pd.read_csv("class/instructor/answers.csv", dtype=str)
    table.pivot_table("answer", "id", "key", aggfunc="first").to_csv("typed.csv")
    mark("class", "typed.csv")
    marks = pd.read_csv("class/marks/marks.csv")
    assert list(marks["id"]) == ["1", "late"]
    assert list(marks["total"]) == pytest.approx([table["marks"].astype(float).sum() / 2] * 2)


@pytest.mark.parametrize("change", ["n = 21", "predictors = ['a', 'b', 'c']"])
def test_other_data_for_a_class_are_refused(change):
    config, before = Path("computer.toml"), tree(Path("class"))
    config.write_text(re.sub("(?m)^lesson", change + "\nlesson", config.read_text()))
    assert "data.csv would have other data" in run("class").output
    assert tree(Path("class")) == before


def test_other_problems_for_a_class_are_refused():
    with pytest.raises(ReportgenError, match="problem 1 would ask for none of the answers"):
        make_handout("calculator.toml", "class", variants=1, formats="html")


@pytest.mark.parametrize("name", sorted(RUNS.keys() - {"class", "quiz"}))
def test_a_run_replaces_or_removes_every_older_file(name):
    result = run(name)
    assert result.exit_code == 0, result.output
    run(name, "fresh")
    assert tree(Path(name)) == tree(Path("fresh"))


def test_a_batchs_manifests_are_read_whole():
    assert read_manifest(Path("batch"))["index"].files.keys() == {"index.html", "summary.csv"}
    assert read_manifest(Path("batch/d"))["report"].headline["terms"] == ["a"]


def test_a_batch_that_lost_its_hidden_files_is_still_ours():
    for manifest in Path("batch").rglob(".*"):
        manifest.unlink()
    assert run("batch").exit_code == 0
    assert not Path("batch/d/report.json").exists()


@pytest.mark.parametrize(
    "name",
    [
        "handout/data.csv",
        "handout/answers.csv",
        "calculator/data.csv",
        "prediction/data.csv",
        "class/students/1/data.csv",
        "quiz/students/1/data.csv",
        "report/report.json",
    ],
)
def test_a_users_file_among_them_is_not_taken_for_ours(name):
    written = Path(name).stat().st_mtime
    mine = save(Path(name), n=37).read_bytes()
    os.utime(name, (written, written))
    assert re.search("exists already|other data", run(name.partition("/")[0]).output)
    assert Path(name).read_bytes() == mine


def test_a_pdf_with_a_readers_notes_is_kept():
    notes = PdfWriter("report/report.pdf", incremental=True)
    notes.add_outline_item(title="Look here", page_number=0)
    notes.write("report/report.pdf")
    run("report")
    assert tree(Path("report")).keys() == {".reportgen.json", "report.json", "report.pdf"}


def test_what_its_killed_runs_left_is_cleared_and_nothing_else():
    left = [".handout-a1b2c3_d/instructor/1/key.pdf", "instructor/1/.0123456789ab.part"]
    mine = [".handout-settings/notes.csv", ".download.part"]
    for name in left + mine:
        save(Path("class", name))
    run("class")
    assert [name for name in left + mine if Path("class", name).exists()] == mine
