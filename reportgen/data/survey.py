"""A first look at a file, for the config that `reportgen init` writes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reportgen.config.design import DataSettings
from reportgen.config.reading import ReadingSettings
from reportgen.data.design import Design
from reportgen.data.kinds.dummies import likely_dummies
from reportgen.data.names import fold
from reportgen.data.prepare import make_design
from reportgen.data.privacy import naming_column
from reportgen.data.read import read_table
from reportgen.data.table import Table
from reportgen.errors import ReportgenError

_RESPONSES = ("y", "response", "target", "outcome", "yield")


@dataclass(frozen=True)
class Survey:
    response: str
    design: Design
    codes: tuple[str, ...]
    """Numeric candidates that may be codes for groups."""
    recoded: tuple[str, ...]
    """Numeric columns that the data show to be such codes."""
    dummies: dict[str, list[str]]
    """Sets of columns that seem to be the dummies of one factor."""
    row_names: str | None
    """The column to offer for `row_labels`."""
    faults: dict[str, str]
    """Columns that have to be excluded until a cell is mended, and why."""


def survey(path: Path, response: str | None, sheet: str | None) -> Survey:
    table = read_table(path, ReadingSettings.of({"sheet": sheet}))
    faults = {name: fault for name, fault in table.faults.items() if name not in table.roles}
    chosen = {"response": response or _likely_response(table), "exclude": tuple(faults)}
    design = make_design(table, DataSettings.of(chosen))
    factors = [variable.name for variable in design.variables if variable.levels]
    recoded = tuple(name for name in factors if table.frame[name].dtype == np.float64)
    row_names = naming_column(table, hidden=faults)
    codes, dummies = design.possible_codes, dict(likely_dummies(table))
    return Survey(design.response, design, codes, recoded, dummies, row_names, faults)


def _likely_response(table: Table) -> str:
    """A column that is named like one, or else the last or first that is a measurement."""
    numeric = [
        name
        for name, column in zip(table.columns, table.frame.dtypes, strict=True)
        if column == np.float64 and name not in table.roles and name not in table.faults
    ]
    distinct = {name: count for name in numeric if (count := table.frame[name].nunique()) > 1}
    two_words = [name for name in table.columns if table.frame[name].nunique() == 2]
    usable = [*distinct, *(name for name in two_words if name not in table.faults)]
    if named := [name for word in _RESPONSES for name in usable if fold(name) == word]:
        return named[0]
    if not distinct:
        reason = f"{table.name} has no numeric column that varies, to serve as the response."
        raise ReportgenError(next(iter(table.faults.values()), reason))
    names = list(distinct)
    ends = [name for name in (names[-1], names[0]) if 3 * distinct[name] > max(distinct.values())]
    return next(iter(ends), max(names, key=distinct.__getitem__))
