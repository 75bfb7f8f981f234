"""A file or a data frame to a typed table."""

import hashlib
import io
import os
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from reportgen.config.reading import ReadingSettings
from reportgen.data import limits
from reportgen.data.cells import Cells, Request
from reportgen.data.kinds import columns, roles
from reportgen.data.kinds.columns import Column
from reportgen.data.kinds.totals import find_totals
from reportgen.data.names import all_matches
from reportgen.data.sources import frames
from reportgen.data.sources.formats import read_cells
from reportgen.data.table import Role, Table
from reportgen.errors import ReportgenError, nearest

DEFAULTS = ReadingSettings.model_construct()


def read_table(
    path: Path, settings: ReadingSettings = DEFAULTS, *, text: Collection[str] = ()
) -> Table:
    """`-` is standard input. Columns in `text`, where the file has them, stay as written."""
    piped = str(path) == "-"
    name = "standard input" if piped else os.fsencode(path.name).decode(errors="replace")
    request = Request(name, settings, text)
    try:
        data = _bytes_of(None if piped else path, request.name)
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
    text: Collection[str] = (),
) -> Table:
    cells = frames.cells_of_frame(frame, name)
    return _table(cells, Request(name, settings, text), None, frames.checksum(cells))


def _bytes_of(path: Path | None, name: str) -> bytes:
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


def _table(cells: Cells, request: Request, path: Path | None, checksum: str) -> Table:
    _refuse_repeated_header(cells)
    typed = _typed(cells, request)
    rows = np.arange(1, len(cells.places) + 1)
    if request.settings.drop_totals and (totals := find_totals(cells, typed)).any():
        cells, rows = cells.noting("totals", totals).without(totals), rows[~totals]
        typed = _typed(cells, request)
    declared = all_matches(request.settings.categorical, typed)
    found = {name: _role(name, typed[name], cells) for name in typed if name not in declared}
    return Table(
        pd.DataFrame({name: column.values for name, column in typed.items()}, copy=False),
        rows,
        request.name,
        path,
        checksum,
        (*cells.ledger, *(note for column in typed.values() for note in column.ledger)),
        roles={name: role for name, role in found.items() if role},
        faults={name: column.fault for name, column in typed.items() if column.fault},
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


def _typed(cells: Cells, request: Request) -> Mapping[str, Column]:
    if not cells.columns:
        raise ReportgenError(f"{cells.source} has no rows of data.")
    text = all_matches(request.text, cells.columns)
    factors = all_matches(request.settings.categorical, cells.columns)

    def typed(name: str, column: pd.Series) -> Column:
        if name in text:
            return columns.verbatim(column)
        if name in factors or isinstance(column.dtype, pd.CategoricalDtype):
            return columns.as_factor(name, column, request.settings)
        return columns.infer(name, cells, request.settings)

    return {name: typed(name, column) for name, column in cells.columns.items()}


def _role(name: str, column: Column, cells: Cells) -> Role | None:
    row_names = name == cells.row_names
    if row_names and (cells.indexed or column.fault):
        return "name"
    if column.fault:
        return "mixed" if column.mixed else None
    if isinstance(column.values, pd.Categorical):
        return roles.role_of_text(name, column.values, row_names)
    return roles.role_of_numbers(name, column.values, row_names)
