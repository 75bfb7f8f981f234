"""A table and settings to a design."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.config.design import DataSettings
from reportgen.data.design import Design, Rows, Term, Variable, VariableRole
from reportgen.data.kinds.numbers import spell
from reportgen.data.names import shorten
from reportgen.data.structure import Structure, find_structure, in_file_order
from reportgen.data.table import Note, Table, gathered
from reportgen.data.terms import holdout
from reportgen.data.terms.baselines import Levels, levels_of
from reportgen.data.terms.candidates import Candidates, choose_candidates, lower_terms
from reportgen.data.terms.coding import Coding
from reportgen.data.terms.expressions import Array, Factor, evaluate
from reportgen.data.terms.gaps import Fills
from reportgen.data.terms.probe import Probe
from reportgen.data.terms.response import check_counts
from reportgen.data.terms.sample import UsableRows, usable_rows
from reportgen.data.terms.values import Positions, evaluated, numbers_of
from reportgen.errors import ReportgenError
from reportgen.stats.dependence import Dependence
from reportgen.stats.standardise import STORED_PRECISION

SUM_OF_SQUARES = (1e-270, 1e307)
"""The least leaves room for a residual sum of squares that is smaller by 30 orders."""


def make_design(table: Table, settings: DataSettings) -> Design:
    """The settings name the family, and a yes/no response is already 1 and 0."""
    candidates, structure = _with_structure(table, choose_candidates(table, settings), settings)
    _check_columns(table, candidates)
    candidates, sample = _without_constants(table, candidates, settings)
    coding, levels = _coding(table, candidates, sample, sample.rows, settings)
    everything = tuple(range(len(coding.terms)))
    rows = coding.rows(table, sample.rows, everything)
    _check_response(table, candidates.response, rows, settings.intercept)
    structure = structure.on(sample.rows)
    if settings.time is None:
        structure = in_file_order(structure, table, sample.rows, rows.x, rows.rates)
    notes = [*candidates.ledger, *_date_notes(table, candidates), *sample.ledger]
    training, held_out, used = sample.rows, None, len(sample.rows)
    if settings.holdout:
        tested, way = _held_out(table, candidates, sample.rows, structure.dependence, settings)
        training, structure = sample.rows[~tested], structure.on(np.flatnonzero(~tested))
        coding, levels = _coding(table, candidates, sample, training, settings)
        rows = coding.rows(table, training, everything)
        _check_response(table, candidates.response, rows, settings.intercept)
        testing = coding.known(table, sample.rows[tested], everything)
        held_out = coding.rows(table, testing, everything)
        notes.append(Note("held_out", {"rows": int(tested.sum()), "total": used, "way": way}))
        if unseen := np.setdiff1d(sample.rows[tested], testing).tolist():
            notes.append(Note("unseen_levels", {"rows": tuple(table.rows[unseen].tolist())}))
    notes += [each.note for each in levels.values() if each.note]
    terms = _terms(candidates, coding)
    forced = [i for i, term in enumerate(candidates.terms) if term in candidates.forced]
    incomplete = np.setdiff1d(sample.answered, sample.rows, assume_unique=True)
    return Design(
        response_factor=candidates.response,
        terms=terms,
        forced=tuple(sorted({*forced, *(parent for i in forced for parent in terms[i].parents)})),
        rows=rows,
        held_out=held_out,
        structure=structure,
        variables=_variables(table, candidates, levels, training, bool(settings.trials)),
        dropped_rows=tuple(np.delete(table.rows, sample.rows).tolist()),
        ledger=table.ledger + gathered(notes),
        encode=coding.encode,
        probe=Probe(coding, table, training, rows.weights),
        incomplete=partial(_usable_for, coding, table, incomplete) if len(incomplete) else None,
    )


def _usable_for(coding: Coding, table: Table, rows: Positions, terms: tuple[int, ...]) -> Rows:
    return coding.rows(table, coding.known(table, rows, terms), terms)


def _with_structure(
    table: Table, candidates: Candidates, settings: DataSettings
) -> tuple[Candidates, Structure]:
    """A column that groups the rows is no candidate, unless it is the only one."""
    _check_columns(table, replace(candidates, terms={}))
    response = candidates.response
    if settings.family not in (None, "normal"):
        check_counts(table, response, settings.family or "", candidates.size)
    y = evaluate(response.tree, {name: table.frame[name].to_numpy() for name in response.variables})
    if candidates.size:
        sizes = numbers_of(table, candidates.size, np.arange(len(y)))
        y = y / np.where(sizes > 0, sizes, np.nan)
    used = {*response.variables, *filter(None, [candidates.weights, candidates.size])}
    offered = {name for factor in candidates.factors for name in factor.variables}
    named = candidates.named | (offered if len(offered) == 1 else set())
    structure = find_structure(table, settings, y, used, named)
    if structure.group and not structure.group_is_candidate:
        note = Note("group", {"columns": (structure.group,)})
        candidates = candidates.without_column(structure.group, note)
    return candidates, structure


def _coding(
    table: Table,
    candidates: Candidates,
    sample: UsableRows,
    rows: Positions,
    settings: DataSettings,
) -> tuple[Coding, dict[Factor, Levels]]:
    """The coding that these training rows give, and the count of each level among them."""
    found = {
        factor: levels_of(table, factor.variables[0], rows, settings)
        for factor in candidates.factors
        if factor.categorical
    }
    levels = {factor: each.counts for factor, each in found.items()}
    for factor in (factor for factor, counts in levels.items() if len(counts) < 2):
        raise ReportgenError(
            f"{factor.name} has only one level in the rows that `holdout` leaves for training.\n"
            "Leave it out with `exclude`, or hold out a smaller share."
        )
    coding = Coding(
        candidates.response,
        candidates.weights,
        tuple(candidates.terms.values()),
        {factor: tuple(counts) for factor, counts in levels.items()},
        Fills.of(table, rows, candidates.factors, levels) if sample.keeps_gaps else None,
        settings,
        candidates.size,
    )
    coding.check_size(len(sample.rows))
    return coding, found


def _check_columns(table: Table, candidates: Candidates) -> None:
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
            values = table.frame[name].dropna().unique().tolist()
            if len(values) == 2 and response.name == name:
                raise ReportgenError(
                    f"{table.name}: {name} is a yes/no response, but this model needs numbers, as "
                    "every handout does.\nCode it as 0 and 1, or make a report with no `family`."
                )
            if len(values) == 3 and response.name == name:
                listed = ", ".join(f'"{shorten(str(value))}"' for value in values)
                raise ReportgenError(
                    f"{table.name}: the response must be numeric, or yes or no, but {name} has "
                    f"three values: {listed}.\nCorrect the stray one, or add it to `missing`."
                )
            example = values[0]
            raise ReportgenError(
                f"{table.name}: the response must be numeric, but {name} is categorical, with "
                f'values such as "{example}".\nChoose another response, or code it as numbers.'
            )


def _without_constants(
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


def _held_out(
    table: Table,
    candidates: Candidates,
    rows: Positions,
    dependence: Dependence,
    settings: DataSettings,
) -> tuple[holdout.Mask, str]:
    """Which of the rows are for testing, and whether they are "latest", "groups" or "rows"."""
    assert settings.holdout
    if dependence.serial:
        return holdout.latest(dependence, settings.holdout), "latest"
    crossed = {tuple(f.variables[0] for f in t if f.categorical) for t in candidates.terms.values()}
    numeric = [f for f in (candidates.response, *candidates.factors) if not f.categorical]
    units = np.arange(len(rows)) if dependence.clusters is None else dependence.clusters
    noun = "rows" if dependence.groups is None else "groups"
    factors = (table.frame[list(names)].iloc[rows] for names in crossed if names)
    measures = (evaluated(table, factor, rows) for factor in numeric)
    return holdout.at_random(units, settings.holdout, settings.seed, factors, measures, noun), noun


def _terms(candidates: Candidates, coding: Coding) -> tuple[Term, ...]:
    positions = {term: position for position, term in enumerate(candidates.terms)}

    def parents(factors: tuple[Factor, ...]) -> tuple[int, ...]:
        lower = lower_terms(frozenset(factors)) if coding.settings.hierarchy else []
        return tuple(sorted(positions[term] for term in lower if term in positions))

    return tuple(coding.term(factors, parents(factors)) for factors in coding.terms)


def _check_response(table: Table, response: Factor, rows: Rows, intercept: bool) -> None:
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


def _date_notes(table: Table, candidates: Candidates) -> list[Note]:
    numeric = [name for f in candidates.factors if not f.categorical for name in f.variables]
    dates = [name for name in numeric if table.frame[name].dtype != np.float64]
    return [Note("days", {"columns": (name,)}) for name in dates]


def _variables(
    table: Table,
    candidates: Candidates,
    levels: dict[Factor, Levels],
    rows: Positions,
    trials: bool,
) -> tuple[Variable, ...]:
    counts = {factor.variables[0]: each.counts for factor, each in levels.items()}

    def summary(name: str) -> Variable:
        role: VariableRole = "predictor"
        if name == candidates.size:
            role = "trials" if trials else "exposure"
        elif not any(name in factor.variables for factor in candidates.factors):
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
