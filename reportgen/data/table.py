"""A table of typed columns, with a ledger of all that was done to get it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

if TYPE_CHECKING:
    from reportgen.data.cells import Cells

Fact = str | int | float | tuple[str, ...] | tuple[int, ...]

Role = Literal["name", "id", "row number", "date", "mixed", "nested"]
"""Why a column is no candidate by default. The earlier ones make the better row labels."""


@dataclass(frozen=True)
class Note:
    """One entry of the ledger. templates/ledger.jinja puts each kind into words."""

    kind: str
    facts: dict[str, Fact] = field(default_factory=dict)

    @property
    def columns(self) -> set[str]:
        """Those that it is about."""
        named = self.facts.get("columns", self.facts.get("column", ()))
        return set(map(str, named)) if isinstance(named, tuple) else {str(named)}


def gathered(notes: Iterable[Note]) -> tuple[Note, ...]:
    """One note of each kind in place of those that say the same of different `columns`."""
    groups: dict[str | int, list[Note]] = {}
    for position, note in enumerate(notes):
        groups.setdefault(note.kind if "columns" in note.facts else position, []).append(note)
    return tuple(group[0] if len(group) == 1 else _merged(group) for group in groups.values())


def _merged(notes: list[Note]) -> Note:
    lists: dict[str, dict[str, None]] = {}
    for note in notes:
        for key, fact in note.facts.items():
            items = fact if isinstance(fact, tuple) else (fact,)
            lists.setdefault(key, {}).update(dict.fromkeys(map(str, items)))
    return Note(notes[0].kind, {key: tuple(items) for key, items in lists.items()})


@dataclass(frozen=True)
class Reading:
    """How a column was read. The same column of a later file is read in the same way."""

    kind: Literal["numbers", "levels"]
    decimal: str | None = None
    """The decimal mark, where the file showed one."""
    thousands: bool = False
    currency: str = ""
    unit: str = ""
    span: tuple[float, float] | None = None
    """The least and the greatest value."""
    value_labels: Mapping[float, str] = field(default_factory=dict)
    """The name of each code, in the order of the codes."""
    missing: tuple[float, ...] = ()
    """The codes that the file itself gives to missing values."""
    no_answer: tuple[float, ...] = ()
    """The codes of levels such as "Don't know", which are missing where the codes are used."""
    mark_levels: tuple[str, ...] = ()
    """The levels, such as a dash, that would be marks for a missing value in another column."""
    label: str = ""
    """The file's own description of the column."""
    dummies: Mapping[str, str] = field(default_factory=dict)
    """The file's dummy columns that were joined to make this one, and the level of each."""

    @property
    def codes(self) -> dict[str, float]:
        return {label: code for code, label in self.value_labels.items()}


Readings = Mapping[str, Reading]


@dataclass(frozen=True)
class Table:
    """Columns of float64 (NaN where missing) or of pandas categories."""

    frame: pd.DataFrame
    rows: NDArray[np.int64]
    """Each row's number among the file's data rows, from 1."""
    name: str
    """The file's name without its folder, for messages and reports."""
    path: Path | None
    checksum: str
    """SHA-256 of the file, or of a data frame's contents."""
    ledger: tuple[Note, ...]
    """No note speaks of two columns, so that those of one column can be left out."""
    roles: dict[str, Role] = field(default_factory=dict)
    """The columns that name or number the rows rather than measure them."""
    faults: dict[str, str] = field(default_factory=dict)
    """The error for each column that has a bad cell, raised only if the column is used."""
    readings: Readings = field(default_factory=dict)
    faulty_cells: "Cells | None" = None
    """Those of the candidates in `faults`, so that a part of the table can be judged on its own."""
    absent_levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Where this is a part of a table, each factor's levels that only the other parts have."""

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)
