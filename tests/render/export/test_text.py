"""Users' text stays text, and pandoc reads nothing that a page names."""

import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from zipfile import ZipFile

import docx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markupsafe import escape
from PIL import Image

import reportgen
from reportgen.config.look import LookSettings
from reportgen.render.export import export
from reportgen.render.export.formulas import LINE_WIDTH, standard, width
from reportgen.render.export.manuscript import Manuscript
from reportgen.render.mathematics import literal
from reportgen.render.semantic import Attachments, formula
from tests.reading import Page
from tests.render.export.opening import compiled, in_libreoffice, read_by_pandoc
from tests.tables import simulated

NAMES = [
    r"\input{secret}",
    "a_b_ 5% #1 & $x$",
    'it\'s `q` "r" --',
    "*[u](v) <u> @w|z",
    "^^5c ~{{<s>}}",
]
TITLE = r"100% of \input{secret} & <b>_so_</b> :smile: www.example.org"
LEVELS = ["}$\\", "] ![i](j)"]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    frame = simulated(0, slopes=(3, 3, 3, 3, 3)).set_axis([*NAMES, "β≥ł"], axis=1)
    frame["g"] = np.resize(LEVELS, 40)
    words = {"title": TITLE, "author": "<&>\x01", "units": {"β≥ł": "µg/m³ %"}}
    report = reportgen.analyze(frame, response="β≥ł", include=["g"], subsamples=10, **words)
    report.write(folder := tmp_path_factory.mktemp("names"), "docx,tex,md")
    (folder / "secret.tex").write_text("LEAKED")
    return folder


def written(html, kind, folder=None):
    files = export(Manuscript(html, Attachments(), LookSettings(), "Title", "report"), kind)
    if folder:
        (folder / f"report.{kind}").write_bytes(files[f"report.{kind}"])
    return files[f"report.{kind}"]


def test_names_stay_text_in_word_and_in_its_equations(out):
    document = docx.Document(out / "report.docx")
    assert document.paragraphs[0].text == TITLE
    texts = {cell.text for table in document.tables for row in table.rows for cell in row.cells}
    assert set(NAMES) <= texts
    assert set(NAMES) <= set(document.element.xpath("//m:t/text()"))
    assert "LEAKED" not in in_libreoffice(out)


def test_names_stay_text_in_latex(out):
    text = compiled(out).replace(" ", "")
    assert "LEAKED" not in text
    assert "[U+" not in text
    for words in (TITLE, *NAMES, *LEVELS):
        assert words.replace(" ", "") in text


@pytest.mark.parametrize("dialect", ["gfm+tex_math_dollars", "markdown-smart"])
def test_names_stay_text_in_markdown(out, dialect):
    html = read_by_pandoc(out, "report.md", dialect)
    page = Page(html)
    assert {TITLE, *NAMES} <= set(page.text.splitlines())
    assert not page.tags & {"u", "s", "del"}
    assert all(
        link.startswith(("#", "figures/")) for link in re.findall('(?:href|src)="(.*?)"', html)
    )


def test_github_finds_no_markdown_inside_a_formula(out):
    text = (out / "report.md").read_text(encoding="utf-8")
    for tex in re.findall(r"(?<!\\)\$+((?:\\.|[^$\\])+)\$+", text.replace("\n> ", "\n")):
        tokens = MarkdownIt().parseInline(f"${tex}$".replace("\n", " "))[0].children
        assert [token.content for token in tokens] == [f"${tex}$".replace("\n", " ")]


def test_a_letter_that_pdflatex_lacks_is_told_of_and_does_not_stop_it(tmp_path, caplog):
    written(f"<p>Жар {formula(literal('雨') + ' + α')}</p>", "tex", tmp_path)
    assert "pdflatex has no Ж" in caplog.text
    assert "[U+96E8]" in compiled(tmp_path)


@pytest.mark.parametrize("kind", ["docx", "tex", "md"])
def test_no_file_and_no_address_that_a_page_names_is_read(tmp_path, kind):
    asked = []
    handler = type("Handler", (BaseHTTPRequestHandler,), {"do_GET": lambda self: asked.append(1)})
    (tmp_path / "secret.html").write_text("LEAKED")
    Image.new("RGB", (5, 5)).save(tmp_path / "secret.png")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        places = [f"http://127.0.0.1:{server.server_port}/a", *tmp_path.iterdir()]
        tags = '<img src="{0}"><iframe src="{0}"></iframe><figure><img src="{0}"></figure>'
        tags += '<span data-flavour="latex" data-raw="\\input {0}"></span>'
        tags += '<svg><image href="{0}"/></svg>'
        made = written("<p>Seen</p>" + "".join(map(tags.format, places)), kind)
        server.shutdown()
    if kind == "docx":
        assert not [name for name in ZipFile(BytesIO(made)).namelist() if "media" in name]
        made = ZipFile(BytesIO(made)).read("word/document.xml")
    assert b"Seen" in made
    assert not asked
    assert not re.search(b"LEAKED|secret|127.0.0.1", made)


@pytest.mark.parametrize("kind", ["docx", "tex", "md"])
def test_a_formula_that_the_pages_refuse_is_refused(kind):
    with pytest.raises(reportgen.ReportgenError, match=r"\\input is not supported"):
        written(formula(r"\input{secret}"), kind)


LECTURERS_TEX = [
    r"\mathbbm{1}\{x > 0\} + \bm{\beta} + \mathds{R} \coloneqq \widecheck{y} \qed",
    "\\begin{align*} a &= b \\nonumber \\\\ c &= d % why }\n\\end{align*}",
    r"f = \begin{dcases} 1 & \text{if $x_1 \ge 0$} \\ 0 & \textbf{else} \end{dcases}",
    r"\operatorname*{arg\,min}_\beta \| y \|^2 \thickspace \binom{n}{k} \tag{1}",
    r"\left[ \begin{array}{c|c} 1 & 2 \end{array} \right] \mbox{ and } 5\%",
]


def test_what_the_pages_can_set_is_set_in_every_format(tmp_path, caplog):
    html = "".join(f"<p>So {formula(tex, display=True)}</p>" for tex in LECTURERS_TEX)
    for kind in ("docx", "tex", "md"):
        written(html, kind, tmp_path)
    assert caplog.text == ""
    assert len(docx.Document(tmp_path / "report.docx").element.xpath("//m:oMath")) == 5
    assert "else" in compiled(tmp_path)
    assert read_by_pandoc(tmp_path, "report.md", "markdown").count("<math") == 5


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("ax \\{}$%^~_&#'`-é", min_size=1))
def test_the_words_of_a_formula_reach_each_writer_unchanged(words):
    seen = []
    standard(f"1 + {literal(words)}", lambda text: seen.append(text) or "")
    assert seen == [words]


def test_a_long_equation_is_broken_between_its_terms():
    tex = "y = " + " + ".join(rf"1.234\,{literal(f'a + b {at}')}" for at in range(20))
    lines = re.sub(r"\\(begin|end)\{gathered\}", "", standard(tex, str, wrap=True)).split(r"\\ {}")
    assert "".join(lines).strip() == tex
    assert all(LINE_WIDTH / 2 < width(line) <= LINE_WIDTH + 1 for line in lines[:-1])


def test_a_long_table_repeats_its_heading_and_an_uncaptioned_one_takes_no_number(tmp_path):
    rows = "".join(
        f'<tr><td class="text">{escape("*[" * (at % 2))}row</td></tr>' for at in range(90)
    )
    table = '<table>{}<tr><th class="text">Heading</th></tr>' + rows + "</table>"
    written(table.format("") + table.format("<caption>Mine</caption>"), "tex", tmp_path)
    text = compiled(tmp_path).replace(" ", "")
    assert ("Table1.Mine" in text, text.count("*[row")) == (True, 90)
    assert text.count("Heading") >= 4
