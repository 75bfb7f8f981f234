"""A table to a design, with the readings that depend on the response, and its rows named."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from reportgen.config.design import DataSettings
from reportgen.data import privacy
from reportgen.data.design import Design, Rows
from reportgen.data.names import all_matches, find_column, matches
from reportgen.data.table import Note, Table
from reportgen.data.terms import build
from reportgen.data.terms.baselines import refuse_numeric_baselines
from reportgen.data.terms.formula import Formulas
from reportgen.data.terms.group_codes import judge_codes
from reportgen.data.terms.response import family_of
from reportgen.data.terms.values import as_measured

LONG = 100_000


def make_design(table: Table, settings: DataSettings) -> Design:
    dummies = [name for reading in table.readings.values() for name in reading.dummies]
    for name in (*settings.numeric, *(n for n in settings.missing_in if not matches(n, dummies))):
        find_column(table, name)
    hidden = privacy.excluded_columns(table, settings)
    label = privacy.label_column(table, settings, hidden)
    if label and label not in table.roles and _only_labels(table, label, settings):
        table = replace(table, roles=table.roles | {label: "name"})
    design = _in_its_family(table, settings)
    refuse_numeric_baselines(table, design, settings)
    _share_memory(design, table)
    naming = privacy.naming_column(table, hidden)
    used = {variable.name for variable in design.variables}
    return replace(
        design,
        rows=privacy.with_names(design.rows, table, label, naming),
        held_out=design.held_out and privacy.with_names(design.held_out, table, label, naming),
        ledger=privacy.public_notes(_true_to_type(table, design.ledger), used, hidden),
        private_ledger=tuple(privacy.private_notes(table.ledger)),
        encode=_NamingEncoder(design.encode, label, naming, hidden),
        structure=design.structure.without_names(hidden),
        readings=table.readings,
        excluded=frozenset(hidden - used),
    )


def _in_its_family(table: Table, settings: DataSettings) -> Design:
    response = Formulas(table).expression(settings.response)
    family, outcomes, notes = family_of(table, response, settings)
    settings = settings.model_copy(update={"family": family})
    if outcomes is None:
        design = _with_groups_as_factors(with_measured_response(table, settings.response), settings)
        return replace(design, family=family)
    (name,) = response.variables
    design = _with_groups_as_factors(outcomes.coded(table, name, settings), settings)
    recode = partial(outcomes.coded_later, name=name, settings=settings)
    return replace(
        design,
        family=family,
        outcomes=outcomes,
        ledger=(*design.ledger, *notes),
        encode=partial(_encode_recoded, design.encode, recode),
    )


def _share_memory(design: Design, table: Table) -> None:
    """Where the matrix repeats a long column of the table, the table lets go of its own copy."""
    x, frames = design.rows.x, (table.frame, design.probe.table.frame)
    if len(x) < LONG:
        return
    for (name, position), frame in product(design.plain_slopes.items(), frames):
        if frame[name].dtype == np.float64 and np.array_equal(frame[name], x[:, position]):
            frame[name] = pd.Series(x[:, position], copy=False)


def _encode_recoded(
    encode: Callable[[Table, tuple[int, ...]], Rows],
    recode: Callable[[Table], Table],
    table: Table,
    terms: tuple[int, ...],
) -> Rows:
    return encode(recode(table), terms)


def with_measured_response(table: Table, response: str) -> Table:
    """As the response, a labelled scale gives its codes, and a column of times its seconds."""
    for name in Formulas(table).expression(response).variables:
        if (values := as_measured(table, name)) is not None:
            notes = [_measured_note(table, name)]
            if lost := table.frame[name][np.isnan(values)].dropna().unique().tolist():
                notes.append(Note("missing_marks", {"columns": (name,), "marks": tuple(lost)}))
            levels = Note("value_labels", {"columns": (name,)})
            ledger = (*(note for note in table.ledger if note != levels), *notes)
            table = replace(table, frame=table.frame.assign(**{name: values}), ledger=ledger)
    return table


def _measured_note(table: Table, name: str) -> Note:
    kind = "codes_as_numbers" if table.readings[name].value_labels else "durations"
    return Note(kind, {"columns": (name,)})


def _true_to_type(table: Table, ledger: Iterable[Note]) -> Iterator[Note]:
    """Of the columns of text that a term takes as numbers, only dates are counted in days."""
    for note in ledger:
        if note.kind != "days":
            yield note
            continue
        for name in sorted(note.columns, key=table.columns.index):
            dated = as_measured(table, name) is None
            yield Note("days", {"columns": (name,)}) if dated else _measured_note(table, name)


def without_response(table: Table, design: Design) -> Table:
    """Rows to predict may hold anything in the response's column, such as TBD."""
    needed = [variable.name for variable in design.variables if variable.role != "response"]
    unneeded = [variable.name for variable in design.variables if variable.role == "response"]
    dropped = all_matches(unneeded, table.columns) - all_matches(needed, table.columns)
    roles = {name: role for name, role in table.roles.items() if name not in dropped}
    return replace(table, frame=table.frame.drop(columns=list(dropped)), roles=roles)


def _only_labels(table: Table, label: str, settings: DataSettings) -> bool:
    """A column that tells most rows apart. One that does not is a factor as well as a label."""
    measured = all_matches(settings.numeric, [label])
    return not measured and 2 * table.frame[label].nunique() > len(table.rows)


def _with_groups_as_factors(table: Table, settings: DataSettings) -> Design:
    design = build.make_design(table, settings)
    codes = judge_codes(table, design, all_matches(settings.numeric, table.columns))
    if codes.groups:
        factors = {name: pd.Categorical(table.frame[name]) for name in codes.groups}
        design = build.make_design(replace(table, frame=table.frame.assign(**factors)), settings)
    found = {"group_codes": codes.groups, "curved": codes.curved}
    notes = (Note(kind, {"columns": names}) for kind, names in found.items() if names)
    return replace(design, ledger=(*design.ledger, *notes), possible_codes=codes.possible)


@dataclass(frozen=True)
class _NamingEncoder:
    """`Design.encode`, with the rows of a later file named as those of the data are."""

    encode: Callable[[Table, tuple[int, ...]], Rows]
    label: str | None
    naming: str | None
    hidden: Collection[str]

    def __call__(self, table: Table, terms: tuple[int, ...]) -> Rows:
        same = self.naming and matches(self.naming, table.columns)
        naming = self.naming if same else privacy.naming_column(table, self.hidden)
        return privacy.with_names(self.encode(table, terms), table, self.label, naming)
