"""What makes a PDF sooner changes nothing in it."""

import gc
import subprocess
import sys
from contextlib import nullcontext
from io import BytesIO

import pytest
from pypdf import PdfReader

import reportgen
from reportgen.render import pdf
from reportgen.render.document import Document
from reportgen.render.pdf import process as pdf_process
from reportgen.render.pdf import shortcuts
from tests.handout.making import HOMEWORK, documents
from tests.tables import cement

OTHER_STYLES = """
body { text-align: justify; hyphens: auto; letter-spacing: 0.02em; }
table { border-collapse: collapse; } td { border: 1px solid; padding: 1%; } td.text { width: 20%; }
a, b { text-decoration: underline; } th { font-variant: small-caps; word-spacing: 0.3em; }
p::first-letter { font-size: 2em; } li::first-line { font-weight: bold; } .note { float: footnote; }
h2 { margin-inline-start: 3em; } h3 { direction: rtl; padding-inline-end: 2em; }
caption { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
"""


def report_page(**settings):
    sections = ["data", "subsets", "model"]
    report = reportgen.analyze(
        cement(), response="y", resample=False, sections=sections, **settings
    )
    return Document(report._record()).html("print")


@pytest.mark.parametrize("case", ["report", "restyled", "key"])
def test_the_shortcuts_give_weasyprints_own_bytes(case, tmp_path, monkeypatch):
    (tmp_path / "custom.css").write_text(OTHER_STYLES if case == "restyled" else "")
    html = documents(HOMEWORK).key() if case == "key" else report_page(templates=tmp_path)
    quick = pdf.to_pdf(html)
    monkeypatch.setattr(shortcuts, "shortcuts", nullcontext)
    assert pdf.to_pdf(html) == quick


def test_plots_that_come_late_give_the_pdf_of_a_page_that_holds_them():
    report = reportgen.analyze(cement(), response="y", resample=False, sections=["subsets"])
    assert report.files("pdf")["report.pdf"] == pdf.to_pdf(Document(report._record()).html("print"))


def test_compressing_less_changes_no_page(monkeypatch):
    html = report_page()
    quick = PdfReader(BytesIO(pdf.to_pdf(html)))
    monkeypatch.setattr(pdf, "_compress", None)
    for ours, theirs in zip(quick.pages, PdfReader(BytesIO(pdf.to_pdf(html))).pages, strict=True):
        assert ours.get_contents().get_data() == theirs.get_contents().get_data()


def test_a_plot_that_a_users_template_misnames_is_blamed_on_it(tmp_path):
    (tmp_path / "report").mkdir()
    (tmp_path / "report/data.html").write_text('{{ attachments.image(plots.pie(), "A pie") }}')
    report = reportgen.analyze(cement(), response="y", resample=False, templates=tmp_path)
    for name in ("html", "pdf"):
        with pytest.raises(reportgen.ReportgenError, match=r"A template in .* failed.*pie"):
            report.files(name)


@pytest.mark.parametrize("css", ["", "figure { display: none }"])
def test_the_commands_second_process_gives_the_same_pdf_and_its_warnings(tmp_path, css):
    cement().to_csv(tmp_path / "cement.csv", index=False)
    (tmp_path / "custom.css").write_text("p { colour: red }" + css)
    (config := tmp_path / "report.toml").write_text(
        'data = "cement.csv"\nresponse = "y"\nsections = ["cautions"]\ntemplates = "."'
    )
    program = "import sys, atexit; from reportgen.cli import main\n"
    program += "atexit.register(lambda: print('weasyprint' in sys.modules)); main()"
    command = [sys.executable, "-c", program, "report", config, "-f", "pdf", "-o", tmp_path / "out"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.split()[-1] == str(not pdf.has_harfbuzz_subset())
    assert done.stderr.count("colour") == 1
    made = reportgen.analyze(config).files("pdf")["report.pdf"]
    assert (tmp_path / "out/report.pdf").read_bytes() == made


@pytest.mark.parametrize("last_words", [b"", b"\x80\x04\x88."])
def test_the_work_of_a_process_that_dies_is_done_without_it(last_words):
    command = [sys.executable, "-c", f"import sys; sys.stdout.buffer.write({last_words})"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        token = pdf.DELEGATE.set(pdf_process.PdfProcess(process))
        made = pdf.to_pdf("<style></style><p>More than a pipe holds</p>" + "<!---->" * 20_000)
        pdf.DELEGATE.reset(token)
    assert made.startswith(b"%PDF")


def test_the_garbage_collector_is_left_as_it_was():
    pdf.to_pdf("<p>text")
    assert gc.isenabled()
