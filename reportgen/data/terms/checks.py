"""What stops a design: a bad cell in a column that is used, or a response that cannot be fitted."""

import numpy as np

from reportgen.data.design import Rows
from reportgen.data.kinds.numbers import spell
from reportgen.data.names import shorten
from reportgen.data.table import Table
from reportgen.data.terms.candidates import Candidates
from reportgen.data.terms.expressions import Factor
from reportgen.errors import ReportgenError
from reportgen.stats.standardise import STORED_PRECISION

SUM_OF_SQUARES = (1e-270, 1e307)
"""The least leaves room for a residual sum of squares that is smaller by 30 orders."""


def check_columns(table: Table, candidates: Candidates) -> None:
    """Raise the error of any bad cell in a column that is used, unless as C(x)."""
    response = candidates.response
    for factor in (response, *candidates.factors):
        for name in factor.variables:
            if name in table.faults and factor.name != f"C({name})":
                raise ReportgenError(table.faults[name])
    for name in response.variables:
        if table.frame[name].isna().all():
            raise ReportgenError(
                f"{table.name}: column {name} has no values.\nChoose another response."
            )
        if table.frame[name].dtype != np.float64 or response.categorical:
            if table.frame[name].nunique() == 2 and response.name == name:
                raise ReportgenError(
                    f"{table.name}: {name} is a yes/no response, but this model needs numbers, as "
                    "every handout does.\nCode it as 0 and 1, or make a report with no `family`."
                )
            raise _categorical_response(table, name)


def _categorical_response(table: Table, name: str) -> ReportgenError:
    counts = table.frame[name].value_counts().loc[lambda counts: counts > 0]
    listed = ", ".join(f'"{shorten(str(value))}"' for value in counts.index[:3])
    if len(counts) == 3 and counts.iloc[2] <= max(1, counts.iloc[1] / 10):
        return ReportgenError(
            f"{table.name}: the response must be numeric, or yes or no, but {name} has "
            f"three values: {listed}.\nCorrect the stray one, or add it to `missing`."
        )
    return ReportgenError(
        f"{table.name}: the response must be numeric, or yes or no, but {name} is categorical, "
        f"with values such as {listed}.\nThree or more classes are not modelled. Add a column "
        "that sets one of them against the rest, or choose another response."
    )


def check_response(table: Table, response: Factor, rows: Rows, intercept: bool) -> None:
    y = rows.rates
    least, most = float(y.min()), float(y.max())
    if most - least <= STORED_PRECISION * abs(most):
        value = f"is {spell(most)}" if rows.sizes is None else f"has a rate of {spell(most)}"
        raise ReportgenError(
            f"{table.name}: the response, {response.name}, {value} in all {len(y):,} "
            "usable rows, so there is nothing to explain.\nChoose another response."
        )
    with np.errstate(all="ignore"):
        deviations = y - np.average(y, weights=rows.weights) if intercept else y
        weighted = deviations if rows.weights is None else deviations * np.sqrt(rows.weights)
        total = weighted @ weighted
    if not SUM_OF_SQUARES[0] < total < SUM_OF_SQUARES[1]:
        size = "small" if total <= SUM_OF_SQUARES[0] else "large"
        also = "" if rows.weights is None else " or the weights"
        raise ReportgenError(
            f"{table.name}: the response, {response.name}, is too {size} for its sum of squares to "
            f"be computed: it runs from {least:g} to {most:g}.\nGive it{also} in other units."
        )
