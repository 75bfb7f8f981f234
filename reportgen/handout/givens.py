"""What problems start from: observations, a printed table, or printed R² and PRESS."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from reportgen.analysis import regression_of
from reportgen.budget import DEFAULT_BUDGET
from reportgen.config.design import DataSettings
from reportgen.config.handout_givens import FigureGivens, FileGivens, TableGivens
from reportgen.data import (
    Design,
    Note,
    Rows,
    find_column,
    make_design,
    read_table,
    table_from_frame,
    with_measured_response,
)
from reportgen.errors import ReportgenError, nearest
from reportgen.files.fingerprints import file_state
from reportgen.handout.record import Cells, cells_of
from reportgen.render.names import Names
from reportgen.render.numbers import FIXED_RANGE, MOST_DIGITS, Figures, Format
from reportgen.render.spreadsheet import to_csv
from reportgen.selection.methods import Selection, select
from reportgen.selection.printed import PrintedTable
from reportgen.selection.rule import Rule
from reportgen.stats.basis import Array
from reportgen.stats.fit import Fit, Source, Subset, Undefined, minus
from reportgen.stats.limits import space_for
from reportgen.stats.model import Regression
from reportgen.stats.observations import Observations

NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+][0-9]+)?")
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
    design: Design | None = None
    """For data from a file, this says how the terms are made from its columns."""

    @property
    def source(self) -> Observations:
        return self.regression.source

    @property
    def rows(self) -> Rows:
        """The rows are numbered as in the student's file."""
        return Rows(
            self.regression.x, self.regression.y, None, np.arange(1, self.source.n + 1), None
        )

    def baseline(self, factor: str) -> str:
        """Give the level that a factor's coefficients are measured from."""
        if self.design:
            levels = {variable.name: variable.levels or () for variable in self.design.variables}
            return next(iter(levels[factor]))
        return min(self.cells[factor], key=str.casefold)

    @cached_property
    def csv(self) -> bytes:
        """Numbers keep their trailing zeros. R would take a byte-order mark for part of a name."""
        cells = {
            name: [Decimal(cell) if NUMBER.fullmatch(cell) else cell for cell in column]
            for name, column in self.cells.items()
        }
        return to_csv(pd.DataFrame(cells)).removeprefix(BOM_UTF8)

    @cached_property
    def written(self) -> Cells:
        """The columns as `csv` has them, with an apostrophe before what a spreadsheet would run."""
        return cells_of(self.csv)

    @property
    def is_regular(self) -> bool:
        """Whether every figure exists, which coarse rounding or a small sample can prevent."""
        full = self.source.full
        if full.p <= self.regression.x.shape[1] or full.df_res < 2 or not full.ss_res:
            return False
        return not isinstance(self.source.press(full.subset), Undefined)

    def encoded(self, point: Mapping[str, object], subset: Subset) -> Array:
        """Give the row of the design matrix for some values of the columns that a model uses."""
        terms = self.design.terms if self.design else None
        needed = [
            v for t in subset for v in (terms[t].variables if terms else self.source.named([t]))
        ]
        for name in needed:
            if name not in point:
                raise ReportgenError(f'The prediction needs a value of "{name}".')
            if name in self.factors and (level := str(point[name])) not in self.cells[name]:
                offer = nearest(level, sorted(set(self.cells[name])))
                raise ReportgenError(f'"{level}" is not a level of {name}. {offer}')
        values = {n: str(point[n]) if n in self.factors else float(str(point[n])) for n in needed}
        if self.design and values:
            table = table_from_frame(pd.DataFrame([values]), like=self.design.readings)
            return np.asarray(self.design.encode(table, subset).x[0])
        levels = {f"{name}[{level}]": 1.0 for name, level in values.items() if name in self.factors}
        return np.array([(values | levels).get(c, 0.0) for c in self.regression.column_names])

    def taking(self, rows: Sequence[int]) -> "Data":
        """Keep the rows at these positions."""
        whole = self.regression
        x, y = whole.x[rows], whole.y[rows]
        source = Observations.of(x, y, self.source.names, self.source.widths)
        cells = {name: [column[row] for row in rows] for name, column in self.cells.items()}
        return replace(self, cells=cells, regression=replace(whole, source=source, x=x, y=y))

    @cached_property
    def selection(self) -> Selection:
        space = space_for(self.source, parents=self.parents, forced=(), max_size=None)
        keep = 10 if len(self.parents) <= WHOLE_TABLE_TERMS else 2
        return select(self.source, space, self.rule, keep, DEFAULT_BUDGET)


Givens = Data | PrintedTable | FigureGivens


@dataclass(frozen=True)
class _Reading:
    """Two are equal if they would give the same data."""

    settings: FileGivens = field(compare=False)
    rule: Rule
    identity: tuple[str, tuple[int, ...]]


def read_data(settings: FileGivens, rule: Rule) -> Data:
    """A class reads its file once, and again only if the file has changed."""
    return _read(_Reading(settings, rule, (repr(settings), file_state(settings.data))))


@lru_cache(maxsize=4)
def _read(reading: _Reading) -> Data:
    """Students get only the rows and columns that the problems use."""
    settings, rule = reading.settings, reading.rule
    table = with_measured_response(read_table(settings.data, settings), settings.response)
    # The problems are the textbook's, so they take complete rows and treat them as independent.
    textbook = {"group": False, "time": False, "incomplete": "drop", "family": "normal"}
    own = settings.model_dump(exclude={"labels", "units", "sample"})
    design = make_design(table, DataSettings.of(own | textbook))
    regression = regression_of(design, intercept=True)
    source = regression.source
    if not 1 <= len(design.terms) <= MOST_TERMS or source.n > MOST_ROWS:
        raise ReportgenError(
            f"{table.name} has {source.n:,} rows and {len(design.terms)} terms, and a handout "
            f"takes up to {MOST_ROWS:,} rows and {MOST_TERMS} terms.\nName fewer in `terms`."
        )
    if source.full.p <= regression.x.shape[1] or source.full.df_res < 2 or not source.full.ss_res:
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
    return Data(
        design.response, cells, meanings, regression, parents, rule, factors, design.ledger, design
    )


def _as_text(column: "pd.Series[float]") -> list[str]:
    form = _in_decimals(column.tolist()).text if column.dtype == float else str
    return [form(value) for value in column]


def lossless(values: Sequence[float]) -> Format:
    """The shortest common format that prints every value as it was given."""
    if max(map(abs, values)) < FIXED_RANGE[1]:
        return _in_decimals(values)
    forms = (Format(digits, powers=True) for digits in range(1, MOST_DIGITS))
    exact = (form for form in forms if all(float(form.text(value)) == value for value in values))
    return next(exact, Format(MOST_DIGITS, powers=True))


def _in_decimals(values: Sequence[float]) -> Format:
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


def require_lower_order_terms(data: Data, fit: Fit, called: str) -> None:
    """An interaction with a factor has no columns for the baseline level, so without its
    lower-order terms the fit would depend on the coding, and students' software would differ."""
    source = data.source
    for term, name in zip(fit.subset, fit.terms, strict=True):
        has_factor = data.regression.column_names[source.starts[term]] != name
        if has_factor and (lacking := minus(data.parents[term], *fit.subset)):
            raise ReportgenError(
                f'{called} has "{name}" without its lower-order terms, so its fit would depend on '
                f"how the factor is coded.\nAdd {', '.join(source.named(lacking))} to that model."
            )


def listed_fits(table: PrintedTable) -> list[Fit]:
    """List the table's models by size, and then in column order."""
    return [table.fit(subset) for subset in sorted(table.ss_res, key=lambda s: (len(s), s))]
