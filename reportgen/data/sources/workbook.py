"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import islice

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.data import limits
from reportgen.data.cells import Cells, ReadOptions, name_columns, unnamed
from reportgen.data.names import matches, tidy
from reportgen.data.sources.extent import check_extent
from reportgen.data.sources.file_rows import HEAD_ROWS, TAIL_ROWS, FileRow, take_head
from reportgen.data.sources.frames import as_text, is_timed, plain
from reportgen.data.sources.layout import Layout, find_layout, find_notes
from reportgen.data.sources.markup import Range, read_markup
from reportgen.data.table import Fact, Note
from reportgen.errors import ReportgenError, nearest

Grid = list[list[object]]


def read_workbook(data: bytes, request: ReadOptions) -> Cells:
    sheet, ledger = _choose_sheet(_open(data, request.name), request)
    source = f'{request.name}, sheet "{sheet.name}"'
    markup = read_markup(data, sheet.name)
    grid = _grid(sheet, markup.merged)
    head = take_head(_rows(grid, range(len(grid))), request.settings)
    layout = find_layout(head, request._replace(name=source), "row")
    filled = np.array([any(map(_is_filled, cells)) for cells in grid])
    tail = list(_rows(grid, np.flatnonzero(filled)[-TAIL_ROWS:].tolist()))
    below = find_notes(tail, layout, request)
    last = request.settings.last_line or (below[0].place - 1 if below else len(grid))
    last = int(np.flatnonzero(filled[:last]).max(initial=-1)) + 1
    if last < layout.first:
        raise ReportgenError(f"{source} has a header but no rows of data.")
    body = slice(layout.first - 1, last)
    given = list(map(_column, zip(*grid[body], strict=True)))
    named = name_columns(
        layout.names, list(map(plain, given)), f"{source}, row {layout.header.place}"
    )
    places = np.arange(layout.first, last + 1)
    ledger += layout.ledger("row", below) + named.ledger
    ledger += tuple(_cell_notes(layout, grid[body], given))
    cells = Cells(named.columns, source, "row", places, ledger, named.row_names)
    cells = cells.noting("hidden_rows", np.isin(places, markup.hidden) & filled[body])
    return cells.noting("blank_rows", ~filled[body]).without(~filled[body])


def every_grid(data: bytes, name: str) -> list[Grid]:
    """The cells of each sheet as they are stored, from A1 on."""
    book = _open(data, name)
    sheets = (book.get_sheet_by_name(sheet, load_merged_cells=False) for sheet in book.sheet_names)
    return [[list(row) for row in sheet.to_python(skip_empty_area=False)] for sheet in sheets]


def _open(data: bytes, name: str) -> CalamineWorkbook:
    if data.startswith(b"PK"):
        check_extent(data, name)
    return CalamineWorkbook.from_filelike(io.BytesIO(data))


def _column(cells: Sequence[object]) -> pd.Series:
    """Blank cells and errors are missing."""
    if set(map(type, cells)) <= {float, int}:
        return pd.Series(np.array(cells, dtype=np.float64), copy=False)
    return pd.Series([cell if _has_value(cell) else None for cell in cells], dtype=object)


def _cell_notes(layout: Layout, body: Grid, given: list[pd.Series]) -> Iterator[Note]:
    for j, (header, column) in enumerate(zip(layout.names, given, strict=False)):
        name = (tidy(header) or unnamed(j + 1),)
        if is_timed(column):
            yield Note("durations", {"columns": name})
        gaps = np.flatnonzero(column.isna()).tolist()
        errors = {i + layout.first: cell for i in gaps if isinstance(cell := body[i][j], CellError)}
        if errors:
            marks = tuple(sorted({cell.value for cell in errors.values()}))
            rows = tuple(errors)
            yield Note("cell_errors", {"columns": name, "marks": marks, "sheet_rows": rows})


def _choose_sheet(
    book: CalamineWorkbook, request: ReadOptions
) -> tuple[CalamineSheet, tuple[Note, ...]]:
    if (wanted := request.settings.sheet) is not None:
        return _load(book, _sheet_name(wanted, book.sheet_names, request.name)), ()
    sheets = [
        _load(book, sheet.name)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        raise ReportgenError(f"{request.name} is empty.\nIt needs a header and rows of data.")
    # A cover or a summary may come first, and has far fewer numbers than the data.
    counts = [_count_numbers(sheet) for sheet in sheets]
    chosen = next(s for s, count in zip(sheets, counts, strict=True) if 5 * count >= max(counts))
    others = tuple(sheet.name for sheet in sheets if sheet is not chosen)
    facts: dict[str, Fact] = {"sheet": chosen.name, "sheets": len(sheets), "others": others}
    return chosen, (Note("sheet", facts),) if others else ()


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _count_numbers(sheet: CalamineSheet) -> int:
    rows = islice(sheet.iter_rows(), HEAD_ROWS)
    return sum(type(cell) in (int, float) for cells in rows for cell in cells)


def _sheet_name(wanted: str | int, names: Sequence[str], book: str) -> str:
    by_name = matches(str(wanted), names)
    by_number = [name for number, name in enumerate(names, 1) if str(number) == str(wanted)]
    for name in by_number + by_name if isinstance(wanted, int) else by_name + by_number:
        return name
    raise ReportgenError(f'{book} has no sheet "{wanted}". {nearest(str(wanted), names)}')


def _grid(sheet: CalamineSheet, merged: Iterable[Range]) -> Grid:
    """All cells from A1 on. A cell that is merged down a column stands in each of its rows."""
    limits.SHEET_CELLS.check((sheet.total_height + 1) * (sheet.total_width + 1), sheet.name)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    grid: Grid = [list(cells) for cells in rows]
    for (top, left), (bottom, right) in (*_merged_ranges(sheet), *merged):
        for cells in grid[top + 1 : bottom + 1]:
            if left == right < len(cells):
                cells[left] = grid[top][left]
    return grid


def _merged_ranges(sheet: CalamineSheet) -> list[Range]:
    try:
        return sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        return []


def _rows(grid: Grid, positions: Iterable[int]) -> Iterator[FileRow]:
    return (FileRow(i + 1, list(map(_shown, grid[i]))) for i in positions)


def _shown(cell: object) -> str:
    """For finding the table, an error is a missing value and a duration is a number."""
    if isinstance(cell, timedelta):
        return as_text(cell.total_seconds())
    return "#N/A" if isinstance(cell, CellError) else as_text(cell).strip()


def _has_value(cell: object) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else type(cell) is not CellError


def _is_filled(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())
