"""Data and configs may come from anyone."""

import io

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import reportgen
from tests.reading import Page, page_of
from tests.tables import cement, simulated

NAMES = ["<img src=x>", "{{7*7}}", "$a_$", r"\frac", "=1+1", r"\(}\)"]


@pytest.fixture(scope="module")
def outputs():
    frame = simulated(0, slopes=(3, 3, 3, 3, 3)).set_axis(NAMES, axis=1)
    frame["g"] = np.resize(["<u>", "$b$"], 40)
    frame["name"] = [f"=<q>{row}" for row in range(40)]
    settings = {"title": "</title><s>", "author": '"><s>', "units": {NAMES[5]: "<s>%s"}}
    report = reportgen.analyze(
        frame, response=NAMES[5], include=["g"], predict=frame[:3], subsamples=10, **settings
    )
    return report.files()


def test_names_and_values_stay_text_in_html(outputs):
    html = outputs["report.html"].decode()
    page = Page(html)
    assert not page.tags & {"img", "u", "s", "q"}
    assert "<s>" not in html
    assert all(name in page.text for name in NAMES)
    assert ">$a_$</text>" in html


def test_names_and_values_stay_text_in_the_pdf(outputs):
    pages = PdfReader(io.BytesIO(outputs["report.pdf"])).pages[:3]
    text = "".join("".join(page.extract_text().split()) for page in pages)
    assert all(name.replace(" ", "") in text for name in [*NAMES, "g[<u>]"])


def test_a_label_is_no_formula_in_a_spreadsheet(outputs):
    table = pd.read_csv(io.BytesIO(outputs["predictions.csv"]))
    assert list(table.label) == ["'=<q>0", "'=<q>1", "'=<q>2"]
    assert table.predicted.dtype == float


def overridden(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return reportgen.analyze(cement(), response="y", templates=folder, resample=False)


def test_a_folder_overrides_one_template_and_adds_css(tmp_path):
    files = {
        "report/methods.html": "<p>Ours, n = {{ source.n }}.</p>",
        "custom.css": "h1{color:red}",
    }
    html = overridden(tmp_path, files).files("html")["report.html"].decode()
    assert "Ours, n = 13." in html
    assert html.index("h1{color:red}") > html.index("h1 {")
    assert "Forward selection stops" in html


@pytest.mark.parametrize(
    "text",
    [
        "{{ look.templates.read_text() }}",
        "{{ analysis.write('stolen') }}",
        "{{ rows.x.tofile('stolen') }}",
        "{{ settings.load(look.templates) }}",
        "{{ name.__class__.__init__.__globals__ }}",
        "{% include '../secret' %}",
        "{{ file_text('/etc/passwd') }}",
        "{% if %}",
        "{{ 1 / 0 }}",
    ],
)
def test_a_template_cannot_reach_files_or_code_and_its_faults_are_plain_errors(tmp_path, text):
    with pytest.raises(reportgen.ReportgenError, match="A template in"):
        page_of(overridden(tmp_path, {"report/methods.html": text}))
