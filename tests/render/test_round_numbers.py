import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.render.outline import runs
from reportgen.render.round_numbers import printed_change, round_value
from reportgen.stats.inference.effects import Estimate


@pytest.mark.parametrize(
    ("figures", "percent", "printed"),
    [
        ((0.5964, 0.4822, 0.7106), False, ["0.60", "0.48", "0.71"]),
        ((-23412, -27100, -19350), False, ["23,000", "19,000", "27,000"]),
        ((1.0012, 1.0001, 1.0023), False, ["1.001", "1.000", "1.002"]),
        ((0.148, 0.097, 0.201), True, ["15%", "10%", "20%"]),
        ((6.0, 0.03, 11.97), False, ["6.00", "0.03", "11.97"]),
        ((-35.0, -105.02, 35.02), False, ["35", "105", "35"]),
    ],
)
def test_a_change_has_two_digits_or_as_many_as_tell_its_ends_apart(figures, percent, printed):
    found = printed_change(Estimate(*figures), percent)
    assert [found.size, *(size for size, _ in found.ends)] == printed


@given(st.floats(-1e6, 1e6).filter(lambda v: abs(v) > 1e-3), st.floats(0.01, 5))
def test_a_printed_change_keeps_its_sign_and_is_near_its_value(value, width):
    margin = abs(value) * width
    found = printed_change(Estimate(value, value - margin, value + margin), percent=False)
    assert found.up == (value > 0)
    assert float(found.size.replace(",", "")) == pytest.approx(abs(value), rel=0.15)


def test_a_year_gets_no_comma_and_a_step_no_binary_noise():
    assert [round_value(v) for v in (1990, 25000, 0.1 + 0.2, -4)] == ["1990", "25,000", "0.3", "−4"]


@given(st.sets(st.integers(1, 30)))
def test_runs_hold_exactly_the_numbers_given(numbers):
    assert [n for first, last in runs(numbers) for n in range(first, last + 1)] == sorted(numbers)
