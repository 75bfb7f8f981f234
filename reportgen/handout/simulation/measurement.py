"""Simulated values as they would be measured: within a range, and rounded."""

from math import ceil, floor, log10

import numpy as np
from numpy.random import Generator

from reportgen.config.handout_givens import SimulatedGivens, SimulatedVariable
from reportgen.errors import ReportgenError
from reportgen.handout.givens import Data
from reportgen.handout.record import Cells
from reportgen.render.names import Names
from reportgen.selection.rule import Rule
from reportgen.stats.basis import Array
from reportgen.stats.model import Regression
from reportgen.stats.observations import Observations

USUAL_STEPS = 300
FEWEST_STEPS = 10


def check_ranges(settings: SimulatedGivens) -> None:
    for variable in settings.variables:
        low, high = _steps(variable)
        if high - low < FEWEST_STEPS:
            raise ReportgenError(
                f'The range of "{variable.name}" holds only {high - low + 1} values with '
                f"{variable.decimals} decimals.\nWiden its `range`, or allow more `decimals`. "
                "For a few categories, give it `levels`."
            )


def _decimals(variable: SimulatedVariable) -> int:
    low, high = variable.range
    usual = max(0, ceil(log10(USUAL_STEPS / (high - low))))
    return usual if variable.decimals is None else variable.decimals


def _steps(variable: SimulatedVariable) -> tuple[int, int]:
    """Give the ends of the range, in units of the last decimal."""
    low, high = (round(end * 10 ** _decimals(variable), 6) for end in variable.range)
    return ceil(low), floor(high)


def stretched(variable: SimulatedVariable, values: Array, rng: Generator) -> Array:
    """Spread the values over most of the variable's range."""
    low, high = np.array(_steps(variable)) / 10 ** _decimals(variable)
    ends = low + (high - low) * (rng.uniform(0, 0.12, 2) + np.array([0, 0.88]))
    return np.asarray(np.interp(values, [values.min(), values.max()], ends))


def rounded(variable: SimulatedVariable, values: Array) -> list[str]:
    return [f"{value:z.{_decimals(variable)}f}" for value in values]


def placed(response: SimulatedVariable, values: Array) -> list[str] | None:
    """Shift values of a fixed spread to the middle of the range, or give None if they overflow it.

    Where the config gives no range, they are shifted to be positive.
    """
    span = float(np.ptp(values))
    if "range" not in response.model_fields_set:
        response = response.model_copy(update={"range": (0.2 * span, 1.4 * span)})
    low, high = np.array(_steps(response)) / 10 ** _decimals(response)
    if span > high - low:
        return None
    return rounded(response, values - values.min() + (low + high - span) / 2)


def could_be_drawn(settings: SimulatedGivens, cells: Cells) -> bool:
    """Whether a data file has the size, the levels and the ranges that the settings ask for."""
    if [len(column) for column in cells.values()] != [settings.n] * len(settings.variables):
        return False
    for variable, column in zip(settings.variables, cells.values(), strict=True):
        if levels := getattr(variable, "levels", ()):
            fits = {cell.removeprefix("'") for cell in column} == {*levels}
        else:
            low, high = (
                variable.range if "range" in variable.model_fields_set else (-np.inf, np.inf)
            )
            try:
                fits = all(low <= float(cell) <= high for cell in column)
            except ValueError:
                fits = False
        if not fits:
            return False
    return True


def as_data(settings: SimulatedGivens, columns: Cells, rule: Rule) -> Data:
    """A factor's baseline is its first level in alphabetical order, as it is in R."""
    written = zip(settings.variables, columns.values(), strict=True)
    cells = {v.name: [cell.removeprefix("'") for cell in column] for v, column in written}
    coded: dict[str, Array] = {}
    for predictor in settings.predictors:
        column = np.array(cells[predictor.name])
        levels = sorted(predictor.levels, key=str.casefold)[1:]
        coded |= {f"{predictor.name}[{level}]": 1.0 * (column == level) for level in levels}
        if not levels:
            coded[predictor.name] = column.astype(float)
    names = [predictor.name for predictor in settings.predictors]
    widths = [max(len(predictor.levels) - 1, 1) for predictor in settings.predictors]
    x, y = np.column_stack(list(coded.values())), np.array(cells[settings.response.name], float)
    regression = Regression(Observations.of(x, y, names, widths), x, y, None, tuple(coded))
    labels = {variable.name: variable.label for variable in settings.variables if variable.label}
    units = {variable.name: variable.unit for variable in settings.variables if variable.unit}
    factors = tuple(predictor.name for predictor in settings.predictors if predictor.levels)
    parents = ((),) * len(names)
    return Data(
        settings.response.name, cells, Names(labels, units), regression, parents, rule, factors
    )
