"""Rows that took no part in the selection: those to test the models on, and those to predict."""

from dataclasses import dataclass, replace
from math import log, sqrt
from typing import Literal

import numpy as np

from reportgen.data import Design, Rows, Table, without_response
from reportgen.errors import ReportgenError
from reportgen.meaning.accuracy import original_rmse
from reportgen.meaning.scales import Scale
from reportgen.selection.glm_prediction import GlmPredictor, ProbabilityPredictions
from reportgen.selection.methods import Selection
from reportgen.selection.prediction import OutOfSample, Predictions, Predictor, out_of_sample
from reportgen.selection.validation import CrossValidation
from reportgen.stats.basis import Array
from reportgen.stats.model import fit_equation
from reportgen.stats.ties import side

GROSS, NOTABLE = 1.5, 1.2
"""Two typical errors disagree if their ratio is gross, or else notable and beyond chance."""


@dataclass(frozen=True)
class Test:
    """Each method's model on the test rows."""

    rows: int
    skipped: int
    errors: tuple[OutOfSample, ...]
    """They are in the order of `Selection.distinct_picks`."""
    rmse: float
    rmse_of_mean: float
    covered: int | None
    """This many test rows lie inside their prediction intervals. A probability has none."""
    against_validation: Literal["larger", "smaller"] | None
    """Where the test error disagrees with cross-validation's, this says in which direction."""
    original_rmse: float | None
    """The typical error in the original units, where the response is transformed."""

    @property
    def beats_mean(self) -> bool:
        return side(self.rmse, self.rmse_of_mean, floor=0) == "below"


@dataclass(frozen=True)
class Forecast:
    rows: Rows
    predictions: Predictions | ProbabilityPredictions
    original: dict[str, Array]
    """The predictions and their intervals in the original units, if the response is transformed."""

    @property
    def columns(self) -> dict[str, Array]:
        return vars(self.predictions) | {f"{name}_original": v for name, v in self.original.items()}


def forecast(
    design: Design, scale: Scale, predictor: Predictor | GlmPredictor, table: Table
) -> Forecast:
    rows = design.encode(without_response(table, design), predictor.model.fit.subset)
    if isinstance(predictor, GlmPredictor):
        if design.family != "binomial":
            _check_sizes(design, rows, table)
        return Forecast(rows, predictor.predict(rows.x, rows.sizes), {})
    found = predictor.predict(rows.x, rows.weights)
    if not scale.bends:
        return Forecast(rows, found, {})
    mean = scale.interval(found.mean_lower, found.mean_upper)
    ends = (*mean, *scale.interval(found.lower, found.upper))
    original = dict(zip(("mean_lower", "mean_upper", "lower", "upper"), ends, strict=True))
    return Forecast(rows, found, {"predicted": scale.original(found.predicted), **original})


def _check_sizes(design: Design, rows: Rows, table: Table) -> None:
    if design.size_column and rows.sizes is None:
        raise ReportgenError(
            f'{table.name} has no column "{design.size_column}", which the counts depend on.\n'
            "Add it. A column of ones gives the rate for each unit."
        )
    for row in rows.numbers[rows.sizes < 0][:1] if rows.sizes is not None else ():
        raise ReportgenError(
            f"{table.name}, data row {row}: {design.size_column} is negative.\nCorrect the cell."
        )


def complete_test_rows(
    design: Design, selection: Selection, table: Table | None
) -> tuple[Rows, int] | None:
    """Give the usable rows of `table`, or else of those held out, and how many were not."""
    used = tuple(sorted({term for fit in selection.picks.values() for term in fit.subset}))
    rows = design.encode(table, used) if table else design.held_out
    if rows is None:
        return None
    if rows.y is None:
        raise ReportgenError(
            f'The test file has no column for the response, "{design.response}".\n'
            "To predict rows whose response is unknown, use `predict` and not `test`."
        )
    if table:
        _check_sizes(design, rows, table)
    complete = ~np.isnan(rows.x).any(axis=1) & ~np.isnan(rows.y)
    for multipliers in (rows.weights, rows.sizes):
        complete &= True if multipliers is None else multipliers > 0
    if not complete.any():
        raise ReportgenError("No test row has all the values that the models need.")
    kept = {name: values[complete] for name, values in vars(rows).items() if values is not None}
    return replace(rows, **kept), int((~complete).sum())


def tested(
    design: Design,
    scale: Scale,
    selection: Selection,
    predictor: Predictor,
    validation: CrossValidation | None,
    table: Table | None,
) -> Test | None:
    if (usable := complete_test_rows(design, selection, table)) is None:
        return None
    rows, skipped = usable
    x, y = rows.x, rows.rates
    weights = np.ones(len(y)) if rows.weights is None else rows.weights
    equation = predictor.model.equation
    errors = [
        out_of_sample(fit_equation(equation.regression, fit), x, y, weights)
        for fit, _ in selection.distinct_picks
    ]
    own = next(error for error in errors if error.fit.subset == equation.fit.subset)
    found = predictor.predict(x, None if rows.weights is None else weights)
    slack = 1e-9 * np.abs(y).max()
    covered = int(((found.lower - slack <= y) & (y <= found.upper + slack)).sum())
    misses = (y - found.predicted) * np.sqrt(weights)
    comparison = against_validation(own.rmse, misses, validation) if validation else None
    of_mean = out_of_sample(
        fit_equation(equation.regression, selection.source.null), x, y, weights
    ).rmse
    original = original_rmse(scale, y, found.predicted, weights) if scale.bends else None
    return Test(len(y), skipped, tuple(errors), own.rmse, of_mean, covered, comparison, original)


def against_validation(
    rmse: float, errors: Array, validation: CrossValidation
) -> Literal["larger", "smaller"] | None:
    def variance_of_log(values: Array) -> float:
        squares = (values / np.abs(values).max()) ** 2
        return max(float(squares.var() / squares.mean() ** 2), 2) / 4 / len(values)

    if not validation.rmse or not errors.any():
        return None
    gap = abs(log(rmse / validation.rmse))
    noise = sqrt(variance_of_log(errors) + variance_of_log(validation.errors.values))
    if gap > log(GROSS) or gap > max(log(NOTABLE), 2 * noise):
        return "larger" if rmse > validation.rmse else "smaller"
    return None
