"""A file or a data frame to a typed table."""

import hashlib
import io
import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.config.reading import ReadingSettings
from reportgen.data import limits
from reportgen.data.cells import Cells, ReadOptions
from reportgen.data.kinds import columns, labelled, roles
from reportgen.data.kinds.columns import Column
from reportgen.data.kinds.dummies import with_dummies_joined
from reportgen.data.kinds.totals import find_totals
from reportgen.data.names import all_matches
from reportgen.data.sources import frames
from reportgen.data.sources.formats import read_cells
from reportgen.data.table import Reading, Readings, Role, Table
from reportgen.errors import ReportgenError, nearest

DEFAULTS = ReadingSettings.model_construct()


def read_table(
    path: Path, settings: ReadingSettings = DEFAULTS, *, like: Readings | None = None
) -> Table:
    """`-` is standard input. Columns in `like`, where the file has them, are read as it says."""
    piped = str(path) == "-"
    name = "standard input" if piped else os.fsencode(path.name).decode(errors="replace")
    request = ReadOptions(name, settings, like or {})
    try:
        data = bytes_of(None if piped else path, request.name)
        cells, checksum = read_cells(data, request), hashlib.sha256(data).hexdigest()
        del data
        return _table(cells, request, None if piped else path, checksum)
    except MemoryError as error:
        raise ReportgenError(
            f"There is not enough memory to read {request.name}.\n{limits.CELLS.remedy}"
        ) from error


def table_from_frame(
    frame: pd.DataFrame,
    settings: ReadingSettings = DEFAULTS,
    name: str = "data frame",
    *,
    like: Readings | None = None,
) -> Table:
    cells = frames.cells_of_frame(frame, name)
    return _table(cells, ReadOptions(name, settings, like or {}), None, frames.checksum(cells))


def bytes_of(path: Path | None, name: str) -> bytes:
    try:
        if path is None:
            return _read_stream(sys.stdin.buffer, name)
        limits.BYTES.check(path.stat().st_size, name)
        with path.open("rb") as stream:
            return stream.read() if path.is_file() else _read_stream(stream, name)
    except FileNotFoundError as error:
        beside = [file.name for file in path.parent.glob("*.*")] if path else []
        offer = nearest(name, beside)
        hint = f" {offer}" if offer.endswith("?") else ""
        raise ReportgenError(f"There is no file {path}.{hint}") from error
    except OSError as error:
        raise ReportgenError(f"Cannot read {path or name}: {error.strerror}.") from error


def _read_stream(stream: BinaryIO, name: str) -> bytes:
    gathered = io.BytesIO()
    while block := stream.read(1 << 22):
        gathered.write(block)
        limits.BYTES.check(gathered.tell(), name)
    return gathered.getvalue()


def _table(cells: Cells, request: ReadOptions, path: Path | None, checksum: str) -> Table:
    _refuse_repeated_header(cells)
    typed = _typed(cells, request)
    rows = np.arange(1, len(cells.places) + 1)
    if request.settings.drop_totals and (totals := find_totals(cells, typed)).any():
        cells, rows = cells.noting("totals", totals).without(totals), rows[~totals]
        typed = _typed(cells, request)
    typed = with_dummies_joined(typed, cells, request)
    declared = all_matches([*request.settings.categorical, *request.settings.numeric], typed)
    declared |= {name for name, column in typed.items() if column.reading.dummies}
    faults = {name: column.fault for name, column in typed.items() if column.fault}
    found = {name: _role(name, typed[name], cells) for name in typed if name not in declared}
    mendable = [name for name in faults if not (found.get(name) or typed[name].reading.dummies)]
    return Table(
        pd.DataFrame({name: column.values for name, column in typed.items()}, copy=False),
        rows,
        request.name,
        path,
        checksum,
        (*cells.ledger, *(note for column in typed.values() for note in column.ledger)),
        roles={name: role for name, role in found.items() if role},
        faults=faults,
        readings={name: column.reading for name, column in typed.items()},
        faulty_cells=cells.only(mendable) if mendable else None,
    )


def part_of(table: Table, inside: NDArray[np.bool_], settings: ReadingSettings) -> Table:
    """Some of the rows, under their own numbers. A bad cell is the fault of its own part alone."""
    frame = table.frame[inside].reset_index(drop=True)
    absent = {}
    for name in frame.select_dtypes("category"):
        every_level = frame[name].cat.categories
        frame[name] = frame[name].cat.remove_unused_categories()
        if len(every_level) <= limits.LEVELS.most and name not in table.roles:
            absent[str(name)] = tuple(every_level.difference(frame[name].cat.categories))
    rows = table.rows[inside]
    part = replace(table, frame=frame, rows=rows, faulty_cells=None, absent_levels=absent)
    if table.faulty_cells is None or not inside.any():
        return part
    typed = _typed(
        table.faulty_cells.without(~inside), ReadOptions(table.name, settings, table.readings)
    )
    return replace(
        part,
        frame=frame.assign(**{name: column.values for name, column in typed.items()}),
        faults={name: fault for name, fault in table.faults.items() if name not in typed}
        | {name: column.fault for name, column in typed.items() if column.fault},
    )


def _refuse_repeated_header(cells: Cells) -> None:
    named = {name: column for name, column in cells.columns.items() if name != cells.row_names}
    if len(named) < 2 or any(column.dtype == np.float64 for column in named.values()):
        return
    rows = np.arange(len(cells.places))
    for name, column in named.items():
        rows = rows[(column.iloc[rows].astype("str").str.strip() == name).to_numpy()]
    if len(rows):
        raise ReportgenError(
            f"{cells.where(rows[0])}: the header is repeated here, from column "
            f"{next(iter(named))} on.\n"
            f"Delete that {cells.unit}, if the rows above and below it belong to one table."
        )


def _typed(cells: Cells, request: ReadOptions) -> Mapping[str, Column]:
    if not cells.columns:
        raise ReportgenError(f"{cells.source} has no rows of data.")
    known = request.readings_of(cells.columns)
    factors = all_matches(request.settings.categorical, cells.columns)
    measured = all_matches(request.settings.numeric, cells.columns)
    own_marks = {
        match: marks
        for name, marks in request.settings.missing_in.items()
        for match in all_matches([name], cells.columns)
    }

    def typed(name: str, column: pd.Series, like: Reading | None) -> Column:
        settings = request.settings.for_column(
            own_marks.get(name, ()), like.mark_levels if like else ()
        )
        kind = like.kind if like else None
        declared = "levels" if name in factors else "numbers" if name in measured else kind
        if name in cells.nested:
            return _nested(name, cells)
        if labelled.has_labels(name, cells) or (like and like.value_labels and kind == "levels"):
            return labelled.read_labelled(name, cells, settings, declared, like)
        if declared == "numbers":
            return columns.as_numbers(name, cells, settings, like)
        if declared or isinstance(column.dtype, pd.CategoricalDtype):
            return columns.as_factor(name, column, settings)
        return columns.infer(name, cells, settings)

    found = {name: typed(name, column, known.get(name)) for name, column in cells.columns.items()}
    for name, codebook in cells.codebooks.items():
        found[name] = replace(
            found[name], reading=replace(found[name].reading, label=codebook.label)
        )
    return found


def _nested(name: str, cells: Cells) -> Column:
    fault = (
        f"{cells.source}: column {name} holds lists or records, and not one value to a row.\n"
        "Make a column of each part that you need."
    )
    return Column(np.full(len(cells.places), np.nan), fault=fault)


def _role(name: str, column: Column, cells: Cells) -> Role | None:
    row_names = name == cells.row_names
    if name in cells.nested:
        return "nested"
    if row_names and (cells.indexed or column.fault):
        return "name"
    if isinstance(column.values, pd.Categorical):
        if column.fault:
            return "mixed" if column.mixed else None
        return roles.role_of_text(name, column.values, row_names)
    return roles.role_of_numbers(name, column.values, row_names)
