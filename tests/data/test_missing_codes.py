"""Numbers that stand for a missing value, and real values that only look like them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.data import table_from_frame
from tests.data.farms import FARMS, assert_is_farms, design_of, names, refusal, with_cell

RNG = np.random.default_rng(4)
AGES, SCALE = RNG.integers(18, 80, 60), RNG.integers(1, 6, 60)
VISITS = [0] * 30 + [1] * 12 + [2] * 6 + [3, 3, 3, 4, 5, 6, 8, 11, 14, 17, 21, 30]


def fault(values, name="x"):
    return table_from_frame(pd.DataFrame({name: np.array(values, dtype=float)})).faults.get(name)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (AGES, [999]),
        (AGES, [9999.9]),
        (AGES, [-200]),
        (AGES, [-1] * 3),
        (AGES, [888] * 2),
        (SCALE, [99]),
        (SCALE, [9]),
        (SCALE, [-9]),
        (SCALE, [97, 98, 99]),
        (SCALE, [-99, 99]),
        (SCALE % 2, [99]),
        (RNG.poisson(3, 60), [99]),
        (VISITS, [99, 99]),
        (VISITS, [9999]),
        (AGES * 20 + 300, [-200] * 9),
        (AGES - 30.5, [-200] * 90),
    ],
)
def test_a_code_beyond_all_other_values_is_a_question(values, codes):
    listed = " and ".join(f"{code:g}" for code in sorted(set(codes)))
    assert f"row 61: {listed} in column x" in fault([*values, *codes])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", [*AGES, 99]),
        ("price", [*AGES * 5, *[999] * 9]),
        ("x", [*AGES * 20, 999]),
        ("x", [*AGES + 900, *[0] * 40]),
        ("x", [-1, 0, 1] * 20),
        ("x", [-1, 1] * 20),
        ("x", [-200, -100, 0, 100, 200] * 4),
        ("x", [1, 3, 9] * 9),
        ("children", [0] * 30 + [1] * 20 + [2] * 9 + [3, 3, 4, 9]),
        ("x", [0, 1, 1, 2, 3, 5, 8, 13, 21, 40, 99]),
        ("x", [*AGES, 1000]),
        ("visits", [*VISITS, 99]),
    ],
)
def test_real_values_go_through(name, values):
    assert fault(values, name) is None


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(20, 300), st.sampled_from([3, 10, 30, 100, 300]))
def test_rounded_normal_measurements_are_never_taken_for_codes(seed, n, scale):
    rng = np.random.default_rng(seed)
    assert fault(rng.normal(scale * rng.integers(4), scale, n).round()) is None


def test_a_code_in_the_response_stops_the_run():
    assert "999 in column yield" in refusal(design_of, with_cell(2, "yield", 999))


def test_a_code_of_one_column_leaves_the_same_value_in_another():
    frame = with_cell(0, "cover", 999, with_cell(1, "income", 999))
    assert '`missing_in = { "cover" = [999] }`' in refusal(design_of, frame)
    assert_is_farms(design_of(frame, missing_in={"Cover": 999}), frame.drop(0))
    assert 'Did you mean "cover"' in refusal(design_of, frame, missing_in={"covr": 999})


def test_a_code_in_single_precision_is_found_and_can_be_declared():
    frame = with_cell(2, "rain", float(np.float32(9999.9)))
    assert "9999.9 in column rain" in refusal(design_of, frame)
    assert design_of(frame, missing=9999.9).dropped_rows == (3,)


def test_an_id_of_nines_stops_nothing():
    assert "id" not in names(design_of(FARMS.assign(id=[*range(1, 24), 9999])))
