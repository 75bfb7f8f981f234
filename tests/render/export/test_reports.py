"""A report in Word, LaTeX and Markdown holds what its page holds."""

import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import docx
import pytest
from click.testing import CliRunner
from docx.shared import Pt
from PIL import Image
from pypdf import PdfReader

import reportgen
from reportgen.cli import main
from reportgen.render.document import Document
from reportgen.render.export import pandoc
from tests.reading import Page
from tests.render.export.opening import compiled, in_libreoffice, needed, read_by_pandoc
from tests.tables import cement

FARMS = Path(__file__).parents[3] / "examples/farms/report.toml"


@pytest.fixture(scope="module")
def report():
    return reportgen.analyze(FARMS, subsamples=10)


@pytest.fixture(scope="module")
def body(report):
    return Document(report._record()).body


@pytest.fixture(scope="module")
def out(report, tmp_path_factory):
    report.write(folder := tmp_path_factory.mktemp("farms"), "docx,tex,md")
    return folder


def cells(body):
    return [
        re.sub("<.*?>", "", cell).strip() for cell in re.findall("<td.*?>(.*?)</td>", body, re.S)
    ]


def decimals(texts):
    return [text for text in texts if re.fullmatch(r"−?\d+\.\d+", text)]


def small(**settings):
    return reportgen.analyze(cement(), response="y", resample=False, **settings)


def test_word_has_every_table_with_its_numbers_and_marks(out, body):
    tables = docx.Document(out / "report.docx").tables
    assert len(tables) == body.count("<table")
    found = [cell for table in tables for row in table.rows[1:] for cell in row.cells]
    assert decimals(cell.text.strip() for cell in found) == decimals(cells(body))
    assert all(table.rows[0]._tr.xpath("w:trPr/w:tblHeader") for table in tables)
    runs = [run for cell in found for run in cell.paragraphs[0].runs]
    best = [run.text for run in runs if run.style.name == "Best Value"]
    assert best == re.findall('<td class="best">(.*?)</td>', body) != []
    rows = [row for table in tables for row in table.rows]
    shaded = [row for row in rows if all(cell._tc.xpath("w:tcPr/w:shd") for cell in row.cells)]
    assert len(shaded) == body.count('<tr class="chosen">') > 0


def test_word_has_native_equations_fields_and_described_pictures(out, body):
    document = docx.Document(out / "report.docx")
    root = document.element
    assert len(root.xpath("//m:oMath")) == body.count('<span class="math')
    assert not root.xpath("//w:keepNext[not(parent::w:pPr)]")
    fields = [field.text.split()[:2] for field in root.xpath("//w:instrText")]
    assert fields.count(["SEQ", "Table"]) == body.count("<caption>")
    assert fields.count(["SEQ", "Figure"]) == body.count("<figcaption>")
    targets = {name for kind, name in fields if kind == "REF"} | {*root.xpath("//@w:anchor")}
    assert set() < targets <= set(root.xpath("//w:bookmarkStart/@w:name"))
    described = root.xpath("//wp:docPr/@descr")
    assert len(described) == body.count("<img")
    assert all(len(words) > 20 for words in described)
    defined = {style.style_id for style in document.styles}
    assert set(root.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val")) <= defined
    assert document.core_properties.title == "What goes with wheat yield?"


def test_libreoffice_opens_the_word_file_and_breaks_no_number(out, body):
    text = in_libreoffice(out)
    assert "¿" not in text  # Its sign for an equation that it cannot read.
    assert f"Table {body.count('<caption>')}." in text
    assert set(decimals(cells(body))) <= set(text.split())


def test_the_latex_compiles_with_the_pages_numbers_for_its_parts(out, body):
    text, tex = compiled(out), (out / "report.tex").read_text(encoding="utf-8")
    assert f"Table {body.count('<caption>')}." in text
    assert f"Figure {body.count('<figcaption>')}." in text
    assert tex.count(r"\midrule") >= body.count("<table")
    assert tex.count(r"\rowcolor") == body.count('<tr class="chosen">')
    numbers = dict(re.findall(r"\\newlabel\{(.*?)\}\{\{(\d+)\}", (out / "report.aux").read_text()))
    for name, number in re.findall(r'<a href="#(\w+)">section&nbsp;(\d+)', body):
        assert numbers[name] == number


def test_figures_are_vectors_for_latex_and_sharp_for_slides(out, body):
    vectors, pictures = (sorted((out / "figures").glob(f"*.{kind}")) for kind in ("pdf", "png"))
    assert len(vectors) == len(pictures) == body.count("<img")
    page = PdfReader(vectors[0]).pages[0]
    assert not page.images
    assert page.extract_text()
    assert min(Image.open(path).width for path in pictures) >= 900


@pytest.mark.parametrize("dialect", ["gfm+tex_math_dollars", "markdown"])
def test_the_markdown_reads_alike_on_github_and_in_quarto(out, body, dialect):
    html = read_by_pandoc(out, "report.md", dialect)
    assert decimals(cells(html)) == decimals(cells(body))
    assert html.count('display="block"') == body.count("math display")
    assert "<figcaption" not in html
    assert all((out / name).is_file() for name in re.findall('src="(.*?)"', html))
    assert set(re.findall('href="#(.*?)"', html)) <= set(re.findall('id="(.*?)"', html))


@pytest.mark.parametrize("family", ["poisson", "negative_binomial", "binomial"])
def test_each_family_has_equations_that_every_format_can_set(family, tmp_path, caplog):
    example = "seedlings" if family == "binomial" else "bees"
    config = FARMS.parents[1] / example / "report.toml"
    reportgen.analyze(config, family=family, subsamples=10).write(tmp_path, "docx,tex,md")
    assert "pandoc" not in caplog.text
    assert "deviance" in compiled(tmp_path)
    assert "¿" not in in_libreoffice(tmp_path)
    assert "<math" in read_by_pandoc(tmp_path, "report.md", "markdown")


def test_the_same_input_gives_the_same_bytes_whatever_else_is_made():
    first, second = (
        small().files("docx,tex,md"),
        small().files("html,md") | small().files("docx,tex"),
    )
    assert first == {name: second[name] for name in first}
    assert {part.date_time[0] for part in ZipFile(BytesIO(first["report.docx"])).infolist()} == {
        1980
    }


@pytest.fixture
def without_the_extra(monkeypatch):
    monkeypatch.setattr(pandoc, "find_spec", lambda _: None)
    pandoc.find_pandoc.cache_clear()
    yield
    pandoc.find_pandoc.cache_clear()


@pytest.mark.usefixtures("without_the_extra")
def test_the_systems_pandoc_serves_without_the_extra(tmp_path):
    needed("pandoc")
    small().write(tmp_path, "docx,tex,md")
    assert docx.Document(tmp_path / "report.docx").element.xpath("//m:oMath")
    assert "108.22" in compiled(tmp_path)
    assert "883.87" in Page(read_by_pandoc(tmp_path, "report.md", "markdown")).text


@pytest.mark.usefixtures("without_the_extra")
def test_without_pandoc_the_command_says_what_to_install_before_any_work(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    said = CliRunner().invoke(
        main, ["report", "absent.csv", "-f", "md", "-o", str(tmp_path / "out")]
    )
    assert said.exit_code != 0
    assert "pip install pypandoc-binary" in said.output
    assert not (tmp_path / "out").exists()


def test_a_reference_document_gives_its_styles_and_is_given_those_that_it_lacks(tmp_path):
    theirs = docx.Document()
    theirs.styles["Heading 1"].font.size = Pt(31)
    theirs.sections[0].header.paragraphs[0].text = "Our letterhead"
    theirs.add_paragraph("Not for the report")
    for holder, colour in ((theirs, "red"), (theirs.sections[0].header, "blue")):
        Image.new("RGB", (9, 9), colour).save(tmp_path / f"{colour}.png")
        holder.add_paragraph().add_run().add_picture(str(tmp_path / f"{colour}.png"))
    theirs.save(tmp_path / "reference.docx")
    content = BytesIO(small(templates=tmp_path, sections=[]).files("docx")["report.docx"])
    made, archive = docx.Document(content), ZipFile(content)
    parts = set(map(archive.read, archive.namelist()))
    assert (tmp_path / "blue.png").read_bytes() in parts
    assert (tmp_path / "red.png").read_bytes() not in parts
    assert made.styles["Heading 1"].font.size == Pt(31)
    assert made.sections[0].header.paragraphs[0].text == "Our letterhead"
    assert made.styles["Table Number"].paragraph_format.alignment.name == "RIGHT"
    assert "Not for the report" not in made.element.xml


def test_a_damaged_reference_document_is_named(tmp_path):
    (tmp_path / "reference.docx").write_text("not a zip")
    with pytest.raises(reportgen.ReportgenError, match=r"reference\.docx is not a Word document"):
        small(templates=tmp_path).files("docx")


def test_figures_go_with_the_document_that_they_belong_to(tmp_path):
    small().write(tmp_path, "tex")
    small(digits=5).write(tmp_path, "docx")
    assert [path.name for path in tmp_path.glob("[!.]*")] == ["report.docx"]


def test_a_batch_writes_each_format_and_resumes(tmp_path):
    cement().to_csv(tmp_path / "cement.csv", index=False)
    options = {"response": "y", "formats": "docx,md", "resample": False, "workers": 1}
    runs = [
        reportgen.run_batch(tmp_path / "cement.csv", tmp_path / "out", **options) for _ in range(2)
    ]
    assert [run.entries[0].rebuilt for run in runs] == [True, False]
    assert list((tmp_path / "out/cement/figures").glob("*.png"))
    assert docx.Document(tmp_path / "out/cement/report.docx").tables
