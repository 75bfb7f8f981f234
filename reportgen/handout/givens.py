"""What problems start from: observations, a printed table, or printed R² and PRESS."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.analysis import regression_of
from reportgen.budget import DEFAULT_BUDGET
from reportgen.config.design import DataSettings
from reportgen.config.handout_givens import FigureGivens, FileGivens, TableGivens
from reportgen.data import Note, Rows, find_column, make_design, read_table, with_measured_response
from reportgen.errors import ReportgenError, nearest
from reportgen.render.names import Names
from reportgen.render.numbers import MOST_DIGITS, Figures, Format
from reportgen.selection.methods import Selection, select
from reportgen.selection.printed import PrintedTable
from reportgen.selection.rule import Rule
from reportgen.stats.fit import Fit, Source, Subset
from reportgen.stats.limits import space_for
from reportgen.stats.model import Regression
from reportgen.stats.observations import Observations

MOST_TERMS = 20
MOST_ROWS = 100_000
WHOLE_TABLE_TERMS = 5
"""With up to this many terms, every subset is fitted and can be printed."""


@dataclass(frozen=True)
class Data:
    """Observations, exactly as the student's file has them."""

    response: str
    cells: dict[str, list[str]]
    """Each column as text, with the response last."""
    meanings: Names
    regression: Regression
    parents: tuple[Subset, ...]
    rule: Rule
    factors: tuple[str, ...] = ()
    ledger: tuple[Note, ...] = ()

    @property
    def source(self) -> Observations:
        return self.regression.source

    @property
    def rows(self) -> Rows:
        """Numbered as in the student's file."""
        return Rows(
            self.regression.x, self.regression.y, None, np.arange(1, self.source.n + 1), None
        )

    @cached_property
    def selection(self) -> Selection:
        space = space_for(self.source, parents=self.parents, forced=(), max_size=None)
        keep = 10 if len(self.parents) <= WHOLE_TABLE_TERMS else 2
        return select(self.source, space, self.rule, keep, DEFAULT_BUDGET)


Givens = Data | PrintedTable | FigureGivens


def read_data(settings: FileGivens, rule: Rule) -> Data:
    """Students get only the rows and columns that the problems use."""
    table = with_measured_response(read_table(settings.data, settings), settings.response)
    # The problems are the textbook's, so they take complete rows and treat them as independent.
    textbook = {"group": False, "time": False, "incomplete": "drop", "family": "normal"}
    own = settings.model_dump(exclude={"labels", "units"})
    design = make_design(table, DataSettings.of(own | textbook))
    problem = regression_of(design, intercept=True)
    source = problem.source
    if not 1 <= len(design.terms) <= MOST_TERMS or source.n > MOST_ROWS:
        raise ReportgenError(
            f"{table.name} has {source.n:,} rows and {len(design.terms)} terms, and a handout "
            f"takes up to {MOST_ROWS:,} rows and {MOST_TERMS} terms.\nName fewer in `terms`."
        )
    if source.full.p <= problem.x.shape[1] or source.full.df_res < 2 or not source.full.ss_res:
        raise ReportgenError(
            f"In {table.name}, the model with every term fits exactly, has too few rows, or has "
            "a column that others determine.\nName fewer terms in `terms`."
        )
    variables = sorted(design.variables, key=lambda variable: variable.role == "response")
    used = table.frame.loc[pd.Index(table.rows).isin(design.rows.numbers)]
    cells = {variable.name: _as_text(used[variable.name]) for variable in variables}
    parents = tuple(term.parents for term in design.terms)
    labels, units = (
        {find_column(table, name): text for name, text in given.items()}
        for given in (settings.labels, settings.units)
    )
    factors = tuple(variable.name for variable in variables if variable.levels)
    meanings = Names(labels, units)
    return Data(design.response, cells, meanings, problem, parents, rule, factors, design.ledger)


def _as_text(column: "pd.Series[float]") -> list[str]:
    form = lossless(column.tolist()).text if column.dtype == float else str
    return [form(value) for value in column]


def lossless(values: Sequence[float]) -> Format:
    """The fewest common decimals that print every value as it was given."""
    for decimals in range(9):
        if all(round(value, decimals) == value for value in values):
            return Format(MOST_DIGITS, decimals)
    return Format(MOST_DIGITS, trim="always")


def read_printed(settings: TableGivens) -> PrintedTable:
    entries = {key: _terms_in(key, settings) for key in settings.ss_res}
    singles_first = sorted(entries.values(), key=len)
    names = list(dict.fromkeys(term for terms in singles_first for term in terms))
    keys: dict[Subset, str] = {}
    for key, terms in entries.items():
        subset = tuple(sorted(set(map(names.index, terms))))
        if keys.setdefault(subset, key) != key:
            raise ReportgenError(f'"{keys[subset]}" and "{key}" in `ss_res` are the same model.')
    ss_res = {subset: settings.ss_res[key] for subset, key in keys.items()}
    return PrintedTable(settings.n, names, ss_res)


def _terms_in(key: str, settings: TableGivens) -> list[str]:
    """A space separates terms only in a table that uses no other separator."""
    if key.strip().lower() in ("none", ""):
        return []
    separator = "[+,]" if any(re.search("[+,]", other) for other in settings.ss_res) else r"\s"
    return [term.strip() for term in re.split(separator, key) if term.strip()]


def printed_table(data: Data, fits: Iterable[Fit], figures: Figures) -> PrintedTable:
    """The table as the sheet prints it, from which the key is then worked."""
    require_single_columns(data)
    fits = [data.source.null, *fits, data.source.full]
    form = figures.column(fit.ss_res for fit in fits)
    ss_res = {fit.subset: float(form.text(fit.ss_res)) for fit in fits}
    return PrintedTable(data.source.n, data.source.names, ss_res)


def require_single_columns(data: Data) -> None:
    for name, width, parents in zip(
        data.source.names, data.source.widths, data.parents, strict=True
    ):
        if width > 1 or parents:
            raise ReportgenError(
                f'It needs terms of one column that can enter alone, and "{name}" is not one.\n'
                "Leave it out of the givens' `terms`."
            )


def subset_named(source: Source, terms: Sequence[str]) -> Subset:
    for term in terms:
        if term not in source.names:
            raise ReportgenError(f'"{term}" is not a term. {nearest(str(term), source.names)}')
    return tuple(sorted(set(map(source.names.index, terms))))


def fits_named(source: Source, models: Sequence[Sequence[str]]) -> list[Fit]:
    subsets = [subset_named(source, terms) for terms in models]
    if len(set(subsets)) < len(subsets):
        raise ReportgenError("`models` lists the same model twice.")
    return list(map(source.fit, subsets))


def listed_fits(table: PrintedTable) -> list[Fit]:
    """By size, and then in column order."""
    return [table.fit(subset) for subset in sorted(table.ss_res, key=lambda s: (len(s), s))]
