"""Templates write plain HTML, and each medium finishes it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markupsafe import escape

import reportgen
from reportgen.render.document import Document
from reportgen.render.semantic import Attachments, as_text, file_link, finish, formula
from reportgen.render.tables import TableRows
from tests.tables import cement


def test_a_body_holds_its_tex_and_names_its_plots():
    document = Document(reportgen.analyze(cement(), response="y", resample=False)._record())
    body = document.body
    assert r'<span class="math display">\[F = \frac{883.867 - 74.762}{74.762/10} = 108.22' in body
    assert body.count('<img class="plot"') == len(document.attachments.plots) > 5
    assert "<svg" not in body
    assert "vertical-align" not in body


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(r"x\()[]<>&\"'; ").map(str.strip), st.booleans())
def test_any_tex_comes_back_as_it_went_in(tex, display):
    seen = []
    html = finish(f"a{formula(tex, display)}b", formula=lambda *both: seen.append(both) or "F")
    assert (html, seen) == ("aFb", [(tex, display)])


def test_text_that_looks_like_an_element_stays_text():
    elements = formula("x") + file_link("a.csv") + Attachments().image(object(), "alt")
    assert as_text(elements) == "xa.csvalt"
    assert finish(text := escape(str(elements))) == text


def test_a_row_is_padded_marked_and_escaped():
    rows = TableRows(["Term", "AIC", "BIC"], text=[0], columns={2: "picker"})
    rows.add("<b>", 1, chosen=True, best=[1])
    assert rows.body == [([("&lt;b&gt;", "text"), ("1", "best"), ("", "picker")], "chosen")]


@pytest.mark.parametrize(("words", "classes"), [("ab " * 20, "text"), ("a" * 26, "text long")])
def test_only_a_very_long_word_may_be_broken(words, classes):
    assert TableRows([words], [0], {}).head[0].classes == classes
