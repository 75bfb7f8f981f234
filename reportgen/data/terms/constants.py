"""Setting aside the candidates that do not vary, which in turn decides the usable rows."""

import numpy as np

from reportgen.config.design import DataSettings
from reportgen.data.table import Note, Table
from reportgen.data.terms.candidates import Candidates
from reportgen.data.terms.expressions import Factor
from reportgen.data.terms.sample import UsableRows, usable_rows
from reportgen.data.terms.values import Positions, evaluated
from reportgen.errors import ReportgenError


def without_constants(
    table: Table, candidates: Candidates, settings: DataSettings
) -> tuple[Candidates, UsableRows]:
    """Columns that are constant throughout go first, so that their gaps cost no rows."""
    everywhere, intercept = np.arange(len(table.rows)), settings.intercept

    def sample_for(wanted: Candidates) -> UsableRows:
        predictors = list(dict.fromkeys(name for f in wanted.factors for name in f.variables))
        response, weights = wanted.response.variables, wanted.weights
        return usable_rows(table, response, predictors, weights, settings.incomplete, wanted.size)

    plain = [factor for factor in candidates.factors if factor.is_column]
    candidates = _drop_constant(table, candidates, plain, everywhere, intercept)
    sample = sample_for(candidates)
    pending = [f for f in candidates.factors if sample.ledger or not f.is_column]
    varying = _drop_constant(table, candidates, pending, sample.rows, intercept)
    if not varying.terms:
        aside = [name for name in table.columns if name not in varying.variables]
        reason = (
            f"{', '.join(aside[:8])}{' and others' * (len(aside) > 8)} cannot serve: a column is "
            "set aside if it is constant, mostly empty, excluded, or a name, id or date. "
            "Name the candidates in `terms`."
        )
        raise ReportgenError(
            f"{table.name} has no candidate terms to explain {candidates.response.name}.\n"
            + (reason if aside else "It needs at least one more column.")
        )
    if varying.variables != candidates.variables:
        sample = sample_for(varying)
    return varying, sample


def _drop_constant(
    table: Table, candidates: Candidates, factors: list[Factor], rows: Positions, intercept: bool
) -> Candidates:
    constant = [factor for factor in factors if _is_constant(table, factor, rows, intercept)]
    columns = {factor.variables for factor in constant if factor.is_column}
    derived = [factor for factor in candidates.factors if factor.variables in columns]
    named = [f for f in constant if f.is_column or f.variables not in columns]
    notes = [Note("constant", {"columns": (factor.name,)}) for factor in named]
    return candidates.without({*constant, *derived}, notes)


def _is_constant(table: Table, factor: Factor, rows: Positions, intercept: bool) -> bool:
    if factor.categorical:
        return table.frame[factor.variables[0]].iloc[rows].nunique() <= 1
    values = evaluated(table, factor, rows)
    least, most = np.fmin.reduce(values), np.fmax.reduce(values)
    # With no intercept, a column of ones is the user's own.
    return bool(np.isnan(least) or (least == most and (intercept or least == 0)))
