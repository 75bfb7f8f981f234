"""A summary of each column that a design uses."""

import numpy as np

from reportgen.data.design import Variable, VariableRole
from reportgen.data.table import Table
from reportgen.data.terms.baselines import Levels
from reportgen.data.terms.candidates import Candidates
from reportgen.data.terms.expressions import Array, Factor
from reportgen.data.terms.values import Positions, numbers_of


def summaries(
    table: Table,
    candidates: Candidates,
    levels: dict[Factor, Levels],
    rows: Positions,
    trials: bool,
) -> tuple[Variable, ...]:
    counts = {factor.variables[0]: each.counts for factor, each in levels.items()}
    predictors = {name for factor in candidates.factors for name in factor.variables}

    def summary(name: str) -> Variable:
        role: VariableRole = "predictor"
        if name == candidates.size:
            role = "trials" if trials else "exposure"
        elif name not in predictors:
            role = "response" if name in candidates.response.variables else "weights"
        if name in counts:
            return Variable(name, role, counts[name])
        return Variable(name, role, None, *_summary(numbers_of(table, name, rows)))

    return tuple(map(summary, candidates.variables))


def _summary(values: Array) -> tuple[float, float, float, float]:
    """Minimum, mean, maximum and standard deviation, scaled so that no square overflows."""
    values = values[~np.isnan(values)] if np.isnan(values).any() else values
    if len(values) < 2:
        return (value := float(values.sum())), value, value, 0.0
    least, most = float(values.min()), float(values.max())
    scale = float(np.ldexp(1.0, np.frexp(max(most, -least))[1] - 1))
    scaled = values / scale
    return least, float(scaled.mean()) * scale, most, float(scaled.std(ddof=1)) * scale
