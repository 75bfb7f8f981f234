import io
import re
import sys

import pytest
import weasyprint
from pypdf import PdfReader

import reportgen
from reportgen.render.document import Document
from reportgen.render.pdf import to_pdf
from tests.tables import EXAMPLES, cement, simulated


def read(pdf):
    reader = PdfReader(io.BytesIO(pdf))
    return reader, [" ".join(page.extract_text().split()) for page in reader.pages]


@pytest.fixture(scope="module")
def cement_pdf():
    report = reportgen.analyze(EXAMPLES / "cement" / "report.toml", author="Statistics 301")
    return read(report.files("pdf")["report.pdf"])


def test_the_answer_and_the_mathematics_can_be_read_back(cement_pdf):
    reader, pages = cement_pdf
    assert "as chosen by BIC" in pages[0]
    assert "52.58+1.468" in pages[1].replace(" ", "")
    assert "883.867−74.762" in "".join(pages).replace(" ", "")
    assert (reader.metadata.title, reader.metadata.author) == (
        "What makes cement heat as it hardens?",
        "Statistics 301",
    )


def test_contents_bookmarks_and_running_heads_agree_with_the_pages(cement_pdf):
    reader, pages = cement_pdf
    sections = [mark for mark in reader.outline[1] if not isinstance(mark, list)]
    assert len(sections) == 11
    for mark in sections:
        number, heading = (
            reader.get_destination_page_number(mark) + 1,
            mark.title.split(maxsplit=1)[1],
        )
        assert re.search(rf"{heading}[ .]*{number}\b", pages[0])
        assert heading in pages[number - 1]
    assert all("What makes cement heat" in page for page in pages)


def test_captions_are_numbered_in_order(cement_pdf):
    for kind in ("Table", "Figure"):
        numbers = [int(n) for n in re.findall(rf"{kind} (\d+)\.", " ".join(cement_pdf[1]))]
        assert numbers == list(range(1, len(numbers) + 1))
        assert len(numbers) > 5


def test_every_plot_has_alternative_text(cement_pdf):
    def elements(node):
        yield node
        children = node.get("/K", [])
        for child in children if isinstance(children, list) else [children]:
            if isinstance(child.get_object(), dict):
                yield from elements(child.get_object())

    tree = cement_pdf[0].root_object["/StructTreeRoot"]
    assert sum(len(node.get("/Alt", "")) > 20 for node in elements(tree)) == 14


def boxes(box):
    yield box
    for child in getattr(box, "children", ()):
        yield from boxes(child)


@pytest.mark.parametrize("sigma", [1, 1e-5])
def test_long_names_and_numbers_fit_the_page_and_captions_stay_with_their_tables(caplog, sigma):
    frame = simulated(0, 60, (2, 1, 1, 0.5, 0, 0, 0), sigma=sigma) * 1e4 / sigma
    frame = frame.rename(columns=lambda name: name if name == "y" else "measurement_" * 5 + name)
    html = Document(reportgen.analyze(frame, response="y", subsamples=10)).html("print")
    for page in weasyprint.HTML(string=html).render().pages:
        area, found = page._page_box, list(boxes(page._page_box.children[0]))
        right = area.content_box_x() + area.width
        texts = [box for box in found if type(box).__name__ == "TextBox"]
        assert [box.text for box in texts if box.position_x + box.width > right + 2] == []
        for wrapper in (box for box in found if box.is_table_wrapper):
            assert any(box.element_tag == "td" for box in boxes(wrapper))
    assert caplog.messages == []


def first_page(*names):
    frame = cement().set_axis(["y", *names], axis=1)
    report = reportgen.analyze(frame, response="y", sections=[], resample=False)
    return read(report.files("pdf")["report.pdf"])[1][0]


def test_greek_cyrillic_and_accents_print(caplog):
    names = ("βάρος", "высота", "récolte", "Łódź")
    text = first_page(*names)
    assert all(name in text for name in names)
    assert caplog.messages == []


def test_a_missing_glyph_is_said_once(caplog):
    first_page("a\u0378", "b\u0378", "c", "d")
    assert len(caplog.messages) == 1
    assert "No installed font has \u0378," in caplog.text


def test_rendering_reads_no_file_and_says_what_it_refused(tmp_path, caplog):
    (tmp_path / "secret.txt").write_text("secret")
    pdf = to_pdf(f'<link rel="attachment" href="{(tmp_path / "secret.txt").as_uri()}"><p>text')
    assert not read(pdf)[0].attachments
    assert "secret.txt" in caplog.text


def test_without_pango_a_pdf_says_what_to_install_and_the_rest_works(monkeypatch, tmp_path):
    (tmp_path / "weasyprint.py").write_text("print('noise'); raise OSError('no libpango')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weasyprint")
    report = reportgen.analyze(cement(), response="y", resample=False)
    with pytest.raises(reportgen.ReportgenError, match="apt-get install libpango"):
        report.write(tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert len(report.write(tmp_path / "out", "html,json")) == 2
