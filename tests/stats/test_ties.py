"""The tie rule."""

import pytest

from reportgen.selection.printed import PrintedTable, select_printed
from reportgen.selection.rule import Rule
from reportgen.stats.ties import side


@pytest.mark.parametrize(
    ("value", "bar", "expected"),
    [(0.1 + 0.2, 0.3, "tied"), (3.99999, 4, "below"), (4.00001, 4, "above"), (1e-17, 0, "tied")],
)
def test_only_rounding_makes_a_tie(value, bar, expected):
    assert side(value, bar) == expected


def test_figures_in_a_small_unit_do_not_all_tie():
    assert side(1e-20, 2e-20, floor=0) == "below"


@pytest.mark.parametrize("tenths", range(1, 40))
def test_a_tie_in_a_printed_table_goes_to_the_smaller_model(tenths):
    """SS_Res falls from 19 parts to 18 with the degrees of freedom, so MS_Res stays as it is."""
    table = PrintedTable(20, ["x"], {(): 19 * tenths / 10, (0,): 18 * tenths / 10})
    assert select_printed(table, Rule()).picks["adj_r2"].terms == ()


def test_an_f_that_equals_its_threshold_is_recorded_as_tied():
    table = PrintedTable(12, ["x"], {(): 1.4, (0,): 1.0})
    (step,) = select_printed(table, Rule()).paths["forward"].steps
    assert (step.evidence, step.outcome) == ("tied", "refused")
