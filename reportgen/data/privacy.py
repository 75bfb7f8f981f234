"""What a report may show of the rows and of the file's text, given that reports get passed on."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from reportgen.config.design import DataSettings
from reportgen.data.design import Rows
from reportgen.data.kinds.numbers import spell
from reportgen.data.names import all_matches, find_column, matches
from reportgen.data.table import Note, Role, Table, gathered
from reportgen.data.terms.formula import Formulas
from reportgen.errors import ReportgenError

_QUOTING_LEVELS = ("merged_levels", "similar_levels")


def excluded_columns(table: Table, settings: DataSettings) -> set[str]:
    """The columns that `exclude` names alone, and not in an interaction or a function."""
    formulas = Formulas(table)
    terms = (term for text in settings.exclude for term in formulas.terms(text, list))
    alone = (factor for term in terms if len(term) == 1 for factor in term)
    return {factor.variables[0] for factor in alone if factor.is_column or factor.categorical}


def label_column(table: Table, settings: DataSettings, excluded: Collection[str]) -> str | None:
    """The column that `row_labels` names."""
    if settings.row_labels is None:
        return None
    name = find_column(table, settings.row_labels)
    if name in excluded:
        raise ReportgenError(
            f"{name} is in `exclude`, so it appears nowhere, but `row_labels` names it.\n"
            "Take it out of one of them. A column that labels the rows is no candidate by default."
        )
    return name


def naming_column(table: Table, hidden: Collection[str] = ()) -> str | None:
    """The column that best names the rows, unless it only counts them as their numbers do."""
    barred = all_matches(hidden, table.columns)
    for role in get_args(Role):
        for name in (name for name, its in table.roles.items() if its == role):
            column = table.frame[name]
            telling = name not in barred and column.nunique() > 0.9 * len(table.rows)
            if telling and (role != "row number" or np.ptp(column.to_numpy() - table.rows) != 0):
                return name
    return None


def with_names(rows: Rows, table: Table, label: str | None, name: str | None) -> Rows:
    """Pages show the column `label`. The terminal and predictions fall back on `name`."""
    labels = _entries(table, label, rows.numbers)
    names = _entries(table, name, rows.numbers) if labels is None else labels
    return replace(rows, labels=labels, names=names)


def _entries(
    table: Table, name: str | None, numbers: NDArray[np.int64]
) -> NDArray[np.object_] | None:
    if name is None or len(found := matches(name, table.columns)) != 1:
        return None
    column = table.frame[found[0]].iloc[np.searchsorted(table.rows, numbers)]
    if column.dtype != np.float64:
        entries = column.to_numpy(object, copy=True)
    elif (column.abs() < 2**53).all() and (column == column.round()).all():
        entries = column.to_numpy(np.int64).astype(object)
    else:
        entries = np.array(list(map(spell, column)), dtype=object)
    absent = column.isna().to_numpy()
    entries[absent] = [f"row {number}" for number in numbers[absent]]
    return entries


def public_settings(settings: DataSettings, excluded: Collection[str]) -> dict[str, Any]:
    """Every setting, except a baseline that quotes a level of an excluded column."""
    shown = {
        name: level for name, level in settings.baseline.items() if not matches(name, excluded)
    }
    return settings.model_dump() | {"baseline": shown}


def public_notes(
    ledger: Iterable[Note], used: Collection[str], hidden: Collection[str]
) -> tuple[Note, ...]:
    """The notes for pages, which omit hidden columns, unused levels and the file's own prose."""

    def shown(note: Note) -> bool:
        unused = note.columns.difference(used)
        return not unused or (note.kind not in _QUOTING_LEVELS and unused.isdisjoint(hidden))

    return gathered(
        Note(note.kind, {k: fact for k, fact in note.facts.items() if k not in ("text", "others")})
        for note in ledger
        if shown(note)
    )


def private_notes(ledger: Iterable[Note]) -> Iterator[Note]:
    """What `public_notes` leaves unquoted: a title, a footnote or a sheet may name a person."""
    for note in ledger:
        facts = note.facts
        if "text" in facts and isinstance(places := facts["places"], tuple):
            yield Note(
                "excerpt", {"unit": facts["unit"], "place": places[0], "text": facts["text"]}
            )
        if "others" in facts:
            yield Note("other_sheets", {"others": facts["others"]})
