"""A formula's line of text means what its picture does."""

import ast
import math
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.render.mathematics import literal, typeset
from reportgen.render.mathematics.parsing import parse
from reportgen.render.mathematics.transcripts import mathml, one_line


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (
            r"F = \frac{113.634 - 42.465}{42.465/92} = 154.19",
            "F = (113.634 - 42.465)/(42.465/92) = 154.19",
        ),
        (r"1.5 \times 10^{-7}", "1.5 × 10^(-7)"),
        (r"2\frac{1}{3} + \frac{1}{2n}", "2(1/3) + 1/(2n)"),
        (r"\left(\frac{a}{b}\right)^2 x^{2}3", "(a/b)^2 x^2 3"),
        (r"\hat\sigma = \sqrt{18.9/88}", "σ̂ = sqrt(18.9/88)"),
        (r"13 \ln \left(\frac{57.9}{13}\right)", "13 ln(57.9/13)"),
        (r"\sum_{i=1}^n e_{(i)}^2", "∑_(i = 1)^n e_(i)^2"),
        (r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}^{-1}", "(1, 2; 3, 4)^(-1)"),
        (r"\begin{aligned} a &= b^2 \\ &= 4 \end{aligned}", "a = b^2 = 4"),
        (r"\binom{n}{2}", "(n choose 2)"),
        (r"\sqrt[3]{x + 1}", "(x + 1)^(1/3)"),
    ],
)
def test_a_formula_is_copied_with_the_brackets_that_its_layout_implies(tex, text):
    assert one_line(parse(tex)) == text


def joined(parts):
    def join(pattern, operation):
        return st.tuples(parts, parts).map(
            lambda p: (pattern % (p[0][0], p[1][0]), operation(p[0][1], p[1][1]))
        )

    return (
        join(r"\frac{%s}{%s}", lambda a, b: a / b)
        | join(r"\left(%s + %s\right)", lambda a, b: a + b)
        | join(r"%s \times %s", lambda a, b: a * b)
        | join(r"\sqrt{%s + %s}", lambda a, b: math.sqrt(a + b))
        | join(r"\left(%s\right)^{\frac{1}{1 + %s}}", lambda a, b: a ** (1 / (1 + b)))
    )


@given(st.recursive(st.integers(10, 99).map(lambda n: (str(n / 10), n / 10)), joined, max_leaves=8))
def test_a_calculator_gives_the_copied_text_the_value_of_the_formula(formula):
    tex, value = formula
    code = one_line(parse(tex)).replace("×", "*").replace("^", "**")
    assert eval(
        compile(ast.parse(code, mode="eval"), "", "eval"), {"sqrt": math.sqrt}
    ) == pytest.approx(value)


def test_mathml_keeps_the_structure_and_users_text_stays_text():
    tree = ElementTree.fromstring(mathml(parse(r"\frac{" + literal("<b>&amp;") + r"}{\sigma^2}")))
    top, bottom = tree.find(".//mfrac")
    assert ("".join(top.itertext()), "".join(bottom.itertext())) == ("<b>&amp;", "σ2")
    assert "<b>" not in typeset(literal("<b>") + "^2", transcribe=True)


def test_paper_and_a_plain_row_of_symbols_get_no_transcripts():
    assert "copied" not in typeset(r"\frac{1}{2}") + typeset("n = 94", transcribe=True)
