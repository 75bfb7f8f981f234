"""A table and settings to a design."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.config.design import DataSettings
from reportgen.data.design import Design, Rows, Term
from reportgen.data.structure import Structure, find_structure, in_file_order
from reportgen.data.table import Note, Table, gathered
from reportgen.data.terms.baselines import Levels, levels_of
from reportgen.data.terms.candidates import Candidates, choose_candidates, lower_terms
from reportgen.data.terms.checks import check_columns, check_response
from reportgen.data.terms.coding import Coding
from reportgen.data.terms.constants import without_constants
from reportgen.data.terms.expressions import Factor, evaluate
from reportgen.data.terms.gaps import Fills
from reportgen.data.terms.holdout import held_out_rows
from reportgen.data.terms.probe import Probe
from reportgen.data.terms.response import check_counts
from reportgen.data.terms.sample import UsableRows
from reportgen.data.terms.summaries import summaries
from reportgen.data.terms.values import Positions, numbers_of
from reportgen.errors import ReportgenError


def make_design(table: Table, settings: DataSettings) -> Design:
    """The settings name the family, and a yes/no response is already 1 and 0."""
    candidates, structure = _with_structure(table, choose_candidates(table, settings), settings)
    check_columns(table, candidates)
    candidates, sample = without_constants(table, candidates, settings)
    coding, levels = _coding(table, candidates, sample, sample.rows, settings)
    everything = tuple(range(len(coding.terms)))
    rows = coding.rows(table, sample.rows, everything)
    check_response(table, candidates.response, rows, settings.intercept)
    structure = structure.on(sample.rows)
    if settings.time is None:
        structure = in_file_order(structure, table, sample.rows, rows.x, rows.rates)
    notes = [*candidates.ledger, *_date_notes(table, candidates), *sample.ledger]
    training, held_out, used = sample.rows, None, len(sample.rows)
    if settings.holdout:
        tested, way = held_out_rows(table, candidates, sample.rows, structure.dependence, settings)
        training, structure = sample.rows[~tested], structure.on(np.flatnonzero(~tested))
        coding, levels = _coding(table, candidates, sample, training, settings)
        rows = coding.rows(table, training, everything)
        check_response(table, candidates.response, rows, settings.intercept)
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
        variables=summaries(table, candidates, levels, training, bool(settings.trials)),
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
    check_columns(table, replace(candidates, terms={}))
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


def _terms(candidates: Candidates, coding: Coding) -> tuple[Term, ...]:
    positions = {term: position for position, term in enumerate(candidates.terms)}

    def parents(factors: tuple[Factor, ...]) -> tuple[int, ...]:
        lower = lower_terms(frozenset(factors)) if coding.settings.hierarchy else []
        return tuple(sorted(positions[term] for term in lower if term in positions))

    return tuple(coding.term(factors, parents(factors)) for factors in coding.terms)


def _date_notes(table: Table, candidates: Candidates) -> list[Note]:
    numeric = [name for f in candidates.factors if not f.categorical for name in f.variables]
    dates = [name for name in numeric if table.frame[name].dtype != np.float64]
    return [Note("days", {"columns": (name,)}) for name in dates]
