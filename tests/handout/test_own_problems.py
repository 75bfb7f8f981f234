"""The instructor's Markdown, LaTeX and computed values."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.errors import ReportgenError
from reportgen.render.semantic import finish
from tests.handout.by_hand import Observed
from tests.handout.making import TABLE, documents
from tests.reading import Page


def own(question, more="", givens=TABLE):
    part = f"[[problem.part]]\nquestion = '''\n{question}\n'''\n{more}"
    return documents(f'{givens}[[problem]]\ntitle = "Mine"\n{part}')


def asked(question, **options):
    return Page(f"<body>{finish(own(question, **options).questions[0].parts[0].question)}")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("{{ n }} rows and {{ terms }}", "10 rows and x1, x2 and x3"),
        ("{{ best.bic.bic }} and $B = {{ best.bic.bic | round(1) }}$", "−3.822 and $B = -3.8$"),
        (r"$\frac{{{ full.ss_res }}}{{{ full.df }}}$", r"$\frac{3.4}{6}$"),
        ('{{ partial_f(fit(), fit("x1")) }}', "86.97"),
        ("{% if forward.terms != backward.terms %}differ{% endif %}", "differ"),
        ("{% for t in terms %}{{ fit(t).p }}{% endfor %} {{ 2 ** 3 * sqrt(4) }}", "222 16"),
        (r"\(a_1 * b_2 * c\) and \[d\]", "$a_1 * b_2 * c$ and $d$"),
        ("\\begin{align*}\na &= b\n\\end{align*}", r"$\begin{align*} a &= b \end{align*}$"),
        ("From $5 to $6, `\\frac`", r"From $5 to $6, \frac"),
        ("<script>x</script> <!-- y -->", "<script>x</script> <!-- y -->"),
    ],
)
def test_text_is_filled_in_and_set(source, text):
    assert asked(source).text == text


def test_names_stay_text_in_prose_and_in_mathematics():
    name = r"*a*_$<b>{{ n }}\frac"
    givens = f"[givens.g]\nlesson = 'agreement'\nresponse = '{name}'\n"
    page = asked("{{ response }} and $x = {{ response }}$", givens=givens)
    assert page.text.startswith(f"{name} and $x = \\text{{")
    assert not page.tags & {"b", "em"}


def test_answers_are_worked_out_for_each_variant():
    givens = '[givens.g]\nlesson = "agreement"\n'
    made = own("Find it.", "answer = 'fit(\"x1\").slopes.x1'", givens)
    (row,) = made.answer_rows()
    assert row[5] == pytest.approx(Observed(made.data_files["data.csv"]).slopes(("x1",))[1])
    assert 0 < row[6] <= 0.005 * abs(row[5])


def test_a_choice_is_listed_on_the_sheet_and_marked_only_in_the_key():
    more = "choices = ['low', 'high']\ncorrect = '2 if n > 5 else 1'\nsolution = 'Because.'"
    made = own("Which?", more)
    assert made.answer_rows()[0][5] == "high"
    assert "low\nhigh" in Page(made.sheet()).text
    assert "Because" not in made.sheet()
    assert "Because.\nAnswer: high" in Page(made.key()).text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"$\fraq{1}{2}$", r"command \fraq"),
        (r"\alpha = 1", r"command \alpha is outside mathematics"),
        ("{{ ss_totl }}", 'Did you mean "ss_total"'),
        ("{{ full.sse }}", "'sse', which does not exist"),
        ("{{ full.press }}", "does not exist for these givens"),
        ("{{ full }}", "name one of its figures"),
        ('{{ fit("x4") }}', '"x4" is not a term'),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ n ", "not a valid template"),
        ("![plot](plot.png)", "image"),
        ("{{ fit.__globals__ }}", "unsafe"),
        ("{{ ''.__class__ }}", "unsafe"),
        ("{{ 'a'.center(999999999) }}", "unsafe"),
        ("{{ seed }}", "not a value"),
        ("{% include 'page.html' %}", "nothing more"),
        ("{% macro a() %}{{ a() }}{% endmacro %}", "nothing more"),
        ("{{ 9 ** 999999999 }}", "cannot be worked out"),
        ("{{ 'a' * 9999999999 }}", "cannot be worked out"),
        ("{% for a in terms %}" * 3 + "{% endfor %}" * 3, "2 deep"),
    ],
)
def test_what_cannot_be_done_names_the_problem(source, message):
    with pytest.raises(ReportgenError, match=rf"(?s)^Problem 1 \(Mine\): .*{re.escape(message)}"):
        own(source).sheet()


def test_latex_between_double_quotes_is_caught():
    with pytest.raises(ReportgenError, match=r"(?s)backslash of \\beta.*single quotes"):
        own("A", 'solution = "$\\beta$"')


PIECES = [
    "{{",
    "}}",
    "{%",
    "%}",
    "$",
    "$$",
    "\n",
    "\\(",
    "\\)",
    "n",
    "full",
    "fit",
    "terms",
    "self",
]
PIECES += [
    *"()[]|.,-*/<`",
    "0",
    "'x1'",
    "round",
    "max",
    "if",
    "endif",
    "is",
    "partial_f",
    "\ue0000\ue001",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=6), st.booleans())
def test_only_our_own_errors_come_out(pieces, as_value):
    text = " ".join(pieces)
    try:
        (question,) = own(f"{{{{ {text} }}}}" if as_value else text).questions
    except ReportgenError:
        return
    assert "\ue000" not in question.parts[0].question
