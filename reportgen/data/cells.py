"""What every format is read into: named columns whose types are not yet settled."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.config.reading import ReadingSettings
from reportgen.data.kinds.numbers import Convention, convention, decimals_shown
from reportgen.data.names import fold, tidy
from reportgen.data.table import Note, Reading, Readings
from reportgen.errors import ReportgenError


class ReadOptions(NamedTuple):
    """What a reader is told besides the bytes."""

    name: str
    settings: ReadingSettings
    like: Readings = MappingProxyType({})
    """How to read the columns of these names. Any others are judged by their cells."""

    def readings_of(self, columns: Collection[str]) -> dict[str, Reading]:
        """By this file's own names, which may differ in case and spacing."""
        if not self.like:
            return {}
        folded = {fold(name): reading for name, reading in self.like.items()}
        found = {name: self.like.get(name) or folded.get(fold(name)) for name in columns}
        return {name: reading for name, reading in found.items() if reading}


class Codebook(NamedTuple):
    """What a file from a statistics package declares about one column."""

    label: str = ""
    value_labels: Mapping[float, str] = MappingProxyType({})
    missing: tuple[tuple[float, float], ...] = ()
    """The ranges of codes that stand for a missing value."""


@dataclass(frozen=True)
class Cells:
    columns: dict[str, pd.Series]
    """Each is float64, text, or categories if the source declares it a factor."""
    source: str
    """The file, and its sheet if it has sheets."""
    unit: str
    """What the source's own numbering counts: "line" or "row"."""
    places: NDArray[np.int64]
    """Each row's number in that numbering."""
    ledger: tuple[Note, ...] = ()
    row_names: str | None = None
    """The column that the source offers as its rows' names."""
    indexed: bool = False
    """Whether that column is a data frame's index, and so labels the rows whatever it holds."""
    known_convention: Convention | None = None
    """From a reader that has parsed some columns itself, and so has seen more text."""
    decimal: str | None = None
    """The decimal mark with which that reader parsed them."""
    codebooks: Mapping[str, Codebook] = field(default_factory=dict)
    nested: Collection[str] = ()
    """The columns whose cells are lists or records. They are left empty."""

    @cached_property
    def convention(self) -> Convention:
        if self.known_convention is not None:
            return self.known_convention
        texts = (column for column in self.columns.values() if column.dtype == "str")
        return convention(decimals_shown(*(c.head(100).dropna().tolist() for c in texts)), "")

    @cached_property
    def timed(self) -> set[str]:
        """The columns of durations that the reader has turned into seconds."""
        return {name for note in self.ledger if note.kind == "durations" for name in note.columns}

    def where(self, position: int) -> str:
        return f"{self.source}, {self.unit} {self.places[position]}"

    def noting(self, kind: str, rows: NDArray[np.bool_]) -> "Cells":
        """With a note that lists these rows, if there are any."""
        if not rows.any():
            return self
        note = Note(kind, {"unit": self.unit, "places": tuple(self.places[rows].tolist())})
        return replace(self, ledger=(*self.ledger, note))

    def only(self, names: Collection[str]) -> "Cells":
        columns = {name: self.columns[name] for name in names}
        return replace(self, columns=columns, known_convention=self.convention, codebooks={})

    def without(self, rows: NDArray[np.bool_]) -> "Cells":
        if not rows.any():
            return self
        columns = {
            name: cells[~rows].reset_index(drop=True) for name, cells in self.columns.items()
        }
        return replace(self, columns=columns, places=self.places[~rows])


class Named(NamedTuple):
    columns: dict[str, pd.Series]
    row_names: str | None
    ledger: tuple[Note, ...]


def name_columns(header: Sequence[str], columns: Sequence[pd.Series], where: str) -> Named:
    """Pair names with columns. A column with no name is numbered, or dropped if it is empty."""
    names = [tidy(name) for name in header] + [""] * (len(columns) - len(header))
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            first = names.index(name)
            raise ReportgenError(
                f"{where}: columns {first + 1} and {names.index(name, first + 1) + 1} are both "
                f'named "{name}".\nRename one of them, or delete it.'
            )
    named: dict[str, pd.Series] = {}
    invented = []
    for number, (name, column) in enumerate(zip(names, columns, strict=True), 1):
        if not name and column.notna().any():
            name = unused(unnamed(number), names)
            invented.append(name)
        if name:
            named[name] = column
    first_name = next(iter(named), None)
    row_names = first_name if first_name in invented and any(names) else None
    notes = (Note("unnamed", {"columns": (name,)}) for name in invented if name != row_names)
    return Named(named, row_names, tuple(notes))


def unnamed(number: int) -> str:
    return f"unnamed {number}"


def unused(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "'"
    return name
