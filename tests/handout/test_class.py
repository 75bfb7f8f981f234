"""A class, through the command: who gets what, and what must never reach a student."""

import re
import subprocess
from xml.etree import ElementTree
from zipfile import ZipFile

import pandas as pd
import pytest
from click.testing import CliRunner
from pypdf import PdfReader
from pypdf.generic import StreamObject

from reportgen.cli import main
from reportgen.errors import ReportgenError
from reportgen.handout import make_handout
from reportgen.render.pdf import to_pdf
from tests.batch.samples import command, save, tree
from tests.handout.making import HOMEWORK, PRACTICE, documents

SECRET_PART = """
[[problem.part]]
question = "Find the full model's PRESS."
solution = "Marzipan."
answer = "full.press"
"""
FOLDERS = {"007": "007", "../../up": "up", "=1+1": "1-1"}


def handout(*arguments):
    return CliRunner().invoke(main, ["handout", *map(str, arguments)])


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    (folder / "h.toml").write_text(HOMEWORK.read_text() + SECRET_PART)
    (folder / "r.csv").write_text("ID;Name\n007;Zoë <b>\n../../up;\n=1+1;Жук\n", encoding="utf-8")
    out = folder / "deep" / "out"
    result = handout(folder / "h.toml", "--roster", folder / "r.csv", "-o", out, "-f", "pdf,moodle")
    assert result.exit_code == 0, result.output
    return out


def text_of(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def test_files_are_where_they_belong_and_nowhere_else(out):
    found = {path.relative_to(out.parent).as_posix() for path in out.parent.rglob("*.*")}
    own = ["students/{}/sheet.pdf", "students/{}/data.csv", "instructor/{}/key.pdf"]
    own += ["students/{}/responses.csv", "archives/{}.zip"]
    shared = ["sheets.pdf", "answers.csv", "moodle.xml", "record.json", "responses.csv"]
    expected = [f"instructor/{name}" for name in shared]
    expected += [path.format(folder) for path in own for folder in FOLDERS.values()]
    assert found == {f"out/{path}" for path in [*expected, ".reportgen.json"]}
    assert {path.name for path in out.parents[1].iterdir()} == {"h.toml", "r.csv", "deep"}


def test_a_sheet_has_all_the_parts_of_a_homework(out):
    text = text_of(out / "students/007/sheet.pdf")
    wanted = [
        "Regression Analysis",
        "Spring term",
        "Homework 6",
        "Zoë <b>",
        "007",
        "Friday of week",
    ]
    wanted += [
        "Upload one PDF",
        "write up alone",
        "field trial",
        "Problem 3",
        "(b)",
        "Hint.",
        "marks]",
    ]
    assert [words for words in wanted if words not in text] == []


def test_nothing_for_students_holds_an_answer_or_the_seed(out):
    answers = pd.read_csv(out / "instructor/answers.csv", dtype=str).dropna(subset="tolerance")
    for id_, folder in FOLDERS.items():
        values = answers[answers["id"].str.lstrip("'") == id_]["answer"].astype(float)
        secrets = {f"{abs(value):#.4g}" for value in values} | {"Marzipan", "barley", "stand_in"}
        sheet = PdfReader(out / "students" / folder / "sheet.pdf")
        objects = [sheet.get_object(number) for number in range(1, sheet.trailer["/Size"])]
        strings = re.findall(
            "'([^']*)'", str([o for o in objects if not isinstance(o, StreamObject)])
        )
        seen = text_of(out / "students" / folder / "sheet.pdf") + " ".join(strings)
        seen += (out / "students" / folder / "data.csv").read_text().partition("\n")[0]
        assert len(secrets) > 12
        assert [secret for secret in secrets if re.search(rf"\b{re.escape(secret)}\b", seen)] == []
        assert not sheet.attachments
        assert "Marzipan" in text_of(out / "instructor" / folder / "key.pdf")


def test_sheets_differ_only_in_their_givens():
    def without_numbers(student):
        return re.sub(r"-?[\d.]+", "", documents(HOMEWORK, student).sheet().partition("<body>")[2])

    assert len({without_numbers(student) for student in "123456"}) == 1


def test_a_student_gets_the_same_sheet_in_any_class(out):
    alone = documents(out.parents[1] / "h.toml", "007")
    assert (out / "students/007/data.csv").read_bytes() == alone.data_files["data.csv"]


def test_the_print_file_has_every_sheet_in_roster_order(out):
    sheets = " ".join(
        text_of(out / "students" / folder / "sheet.pdf") for folder in FOLDERS.values()
    )
    assert text_of(out / "instructor/sheets.pdf") == sheets


def test_answers_and_questions_cover_every_student_and_stay_text(out):
    answers = pd.read_csv(out / "instructor/answers.csv", dtype=str)
    assert list(answers["id"].unique()) == ["007", "../../up", "'=1+1"]
    quiz = "".join(ElementTree.parse(out / "instructor/moodle.xml").getroot().itertext())
    assert len(answers) == len(re.findall(r"\{\d+:[A-Z_]+:", quiz))


def test_an_archive_holds_one_students_files_and_nothing_else(out):
    with ZipFile(out / "archives/007.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == tree(
            out / "students/007"
        )


def test_numbered_variants_each_start_on_a_fresh_leaf(tmp_path, caplog):
    config = tmp_path / "h.toml"
    config.write_text('[givens.g]\nlesson = "agreement"\n[[problem]]\ntype = "prediction"')
    (tmp_path / "students/old").mkdir(parents=True)
    (tmp_path / "students/old/sheet.pdf").touch()
    make_handout(config, tmp_path, variants=2, jobs=1)
    pages = [page.extract_text() for page in PdfReader(tmp_path / "instructor/sheets.pdf").pages]
    assert ["Variant 1" in pages[0], pages[1], "Variant 2" in pages[2], pages[3]] == [True, ""] * 2
    assert "did not write" in caplog.text


def test_one_handout_has_a_sheet_a_key_and_a_page_and_the_same_bytes_each_time(tmp_path, caplog):
    result = handout(PRACTICE, "-o", tmp_path)
    assert {"sheet.pdf", "key.pdf", "practice.html"} <= {path.name for path in tmp_path.iterdir()}
    assert "Warning" not in result.output
    assert (tmp_path / "sheet.pdf").read_bytes() == to_pdf(documents(PRACTICE).sheet())


def test_a_faulty_roster_is_refused_and_nothing_is_written(tmp_path):
    (tmp_path / "r.csv").write_text("id,name\na,A\n,B\n")
    result = handout(HOMEWORK, "--roster", tmp_path / "r.csv", "-o", tmp_path / "out")
    assert (result.exit_code, (tmp_path / "out").exists()) == (1, False)
    assert "row 3 has no id" in result.output


def test_wrong_usage_has_its_own_status(tmp_path):
    assert handout(HOMEWORK, "--roster", HOMEWORK, "--variants", 2).exit_code == 2
    assert handout(HOMEWORK, "-f", "json", "-o", tmp_path).exit_code == 2


def test_the_data_file_is_never_overwritten(tmp_path):
    (tmp_path / "data.csv").write_bytes(csv := documents(HOMEWORK).data_files["data.csv"])
    config = tmp_path / "h.toml"
    config.write_text(
        '[givens.g]\ndata = "data.csv"\nresponse = "yield"\n[[problem]]\ntype = "selection"'
    )
    with pytest.raises(ReportgenError, match="is an input"):
        make_handout(config, tmp_path, formats="html", force=True)
    assert (tmp_path / "data.csv").read_bytes() == csv


def small_config(folder, seed=1):
    (config := folder / "h.toml").write_text(
        f'seed = {seed}\n[givens.g]\nlesson = "agreement"\n[[problem]]\ntype = "prediction"'
    )
    return config


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("data.csv", []),
        ("answers.csv", []),
        ("students/2/data.csv", ["--variants", 2, "-j1"]),
        ("instructor/answers.csv", ["--variants", 2, "-j1"]),
    ],
)
def test_a_users_own_file_is_replaced_only_by_force(tmp_path, name, options):
    mine = save(tmp_path / "out" / name).read_bytes()
    arguments = [small_config(tmp_path), "-o", tmp_path / "out", "-f", "html", *options]
    result = handout(*arguments)
    assert (result.exit_code, tree(tmp_path / "out")) == (1, {name: mine})
    assert "--force" in result.output
    assert "[1/2]" not in result.output
    assert handout(*arguments, "--force").exit_code == 0
    assert tree(tmp_path / "out")[name] != mine


@pytest.mark.parametrize("options", [{}, {"variants": 1, "jobs": 1}])
def test_a_sheet_stays_only_beside_its_own_data(tmp_path, options):
    def pdfs_after(seed, formats):
        make_handout(
            small_config(tmp_path, seed), tmp_path / "out", formats=formats, force=True, **options
        )
        return sorted(tmp_path.rglob("*.pdf"))

    assert len(pdfs := pdfs_after(1, "pdf")) == (3 if options else 2)
    assert pdfs_after(1, "html") == pdfs
    assert pdfs_after(2, "html") == []


def test_the_solutions_that_a_killed_class_left_are_cleared(tmp_path):
    config, out = small_config(tmp_path), tmp_path / "out"
    arguments = command("handout", config, "--variants", 500, "-j1", "-f", "html", "-o", out)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.startswith("[2/") for line in process.stderr)
            assert "in use by another run" in handout(config, "-o", out).output
        finally:
            process.kill()
    assert list(out.rglob("1/practice.html"))
    make_handout(config, out, formats="html")
    assert tree(out).keys() == {".reportgen.json", "data.csv", "practice.html", "answers.csv"}
