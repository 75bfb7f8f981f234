from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.render.equations import worked
from reportgen.render.numbers import Figures
from tests.reading import true_as_printed

FIGURES = Figures(4)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (9.99996, "10.00"),
        (-0.012344, "−0.01234"),
        (8369520.5, "8369520"),
        (2.5e-7, "2.500×10<sup>−7</sup>"),
    ],
)
def test_significant_digits(value, text):
    assert FIGURES.plain(value) == text


def test_nothing_is_rounded_to_a_value_that_would_mislead():
    assert FIGURES.percent(0.9997) == "99.97%"
    assert FIGURES.percent(0.002) == "0.2%"
    assert FIGURES.share(0.99996)(0.99996) == "0.99996"
    assert FIGURES.statistic(-0.001) == "0.00"
    assert FIGURES.p(0.04996, 0.05) == "0.04996"
    assert FIGURES.statistic.bound(1.239, upper=False) == "1.23"


def test_criteria_two_ten_thousandths_apart_are_printed_apart():
    form = FIGURES.criterion("aic", 575.3751, 575.3753)
    assert (form(575.3751), form(575.3753)) == ("575.3751", "575.3753")


@given(st.floats(1e-12, 1e14), st.floats(1e-9, 100), st.integers(1, 10**6))
def test_an_f_is_true_as_printed_however_much_cancels(larger, gain, df):
    smaller = larger * (1 + gain)
    f = (smaller - larger) / (larger / df)
    tex = worked("(a - b) / (b / df)", f, FIGURES.plain, a=smaller, b=larger, df=df)
    assert true_as_printed(*tex.split(" = "))
    assert tex.endswith(FIGURES.plain.tex(f))


def test_operands_get_brackets_and_no_needless_digits():
    tex = worked("a - b * c", 11.5, FIGURES.statistic, a=1.5, b=-2, c=5)
    assert tex == r"1.5 - (-2) \times 5 = 11.50"


def test_given_figures_are_not_padded_with_false_precision():
    assert (FIGURES.amount(3.42), FIGURES.amount(3.420001)) == ("3.42", "3.4200")
    assert FIGURES.column([474.5, 3.42, 3.4])(3.4) == "3.40"


def test_a_result_that_ends_in_a_half_gets_a_digit_and_its_givens_stay_as_given():
    tex = worked("s ** 2 / n", 0.39**2 / 24, FIGURES.plain, s=0.39, n=24)
    assert tex == r"\frac{0.39^{2}}{24} = 0.0063375"


@pytest.mark.parametrize(
    ("expression", "result", "operands"),
    [
        ("a + b", 99, {"a": 1, "b": 2}),
        ("a + b", 3.001, {"a": 1, "b": 2}),
        ("a - b", 0, {"a": 1.00001e-40, "b": 1e-40}),
        ("ss / n", 7.3e40 / 999, {"ss": 7.3e40, "n": 1000}),
        ("n * ln(ss / n) + p", 13 * log(57.9 / 13) + 6, {"ss": 57.9, "n": 13, "p": 3}),
        ("a / b", 1, {"a": 1, "b": 0}),
    ],
)
def test_an_expression_that_does_not_give_the_result_fails(expression, result, operands):
    with pytest.raises(ValueError, match="does not give the result"):
        worked(expression, result, FIGURES.plain, **operands)


@given(st.integers(-320, 300), st.floats(1, 9), st.integers(0, 10**6), st.integers(2, 12))
def test_rounding_is_no_mismatch_at_any_scale_however_much_cancels(power, size, steps, digits):
    total = size * 10.0**power
    ss = total * (1 - steps * 2.0**-53)
    result = 1 - (ss / 7) / (total / 7)
    tex = worked("1 - (ss / 7) / (total / 7)", result, Figures(digits).plain, ss=ss, total=total)
    assert tex.startswith(r"1 - \frac")
