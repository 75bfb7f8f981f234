"""One factor as columns of numbers, for callers that have chosen their own terms and rows."""

import ast

import numpy as np
import pandas as pd

from reportgen.config.design import DataSettings
from reportgen.data.read import table_from_frame
from reportgen.data.terms.coding import Coding
from reportgen.data.terms.expressions import Array, Factor
from reportgen.data.terms.values import level_counts


def indicators(column: pd.Series, intercept: bool) -> Array:
    """The columns that a design would give this factor, with NaN where a value is missing."""
    settings = DataSettings.of({"response": "", "drop_totals": False, "intercept": intercept})
    table = table_from_frame(column.astype("category").reset_index(drop=True).to_frame(), settings)
    name, rows = table.columns[0], np.arange(len(column))
    levels = tuple(level_counts(table, name, rows))
    if len(levels) < 2:
        return np.where(table.frame[[name]].isna(), np.nan, 1.0)
    factor, no_response = Factor.of(ast.Name(name), (name,), True), Factor.of(ast.Name(""), ("",))
    coding = Coding(no_response, None, ((factor,),), {factor: levels}, None, settings)
    return coding.rows(table, rows, (0,)).x
