"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.data import limits
from reportgen.data.cells import Cells, Request, name_columns
from reportgen.data.names import matches
from reportgen.data.sources.extent import check_extent
from reportgen.data.sources.frames import as_text, plain
from reportgen.data.sources.layout import (
    HEAD_ROWS,
    TAIL_ROWS,
    Row,
    find_layout,
    find_notes,
    take_head,
)
from reportgen.data.table import Fact, Note
from reportgen.errors import ReportgenError, nearest

Grid = list[list[object]]


def read_workbook(data: bytes, request: Request) -> Cells:
    if data.startswith(b"PK"):
        check_extent(data, request.name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheet, ledger = _choose_sheet(book, request)
    source = f'{request.name}, sheet "{sheet.name}"'
    grid = _grid(sheet)
    head = take_head(_rows(grid, range(len(grid))), request.settings)
    layout = find_layout(head, request._replace(name=source), "row")
    filled = np.array([any(map(_is_filled, cells)) for cells in grid])
    tail = list(_rows(grid, np.flatnonzero(filled)[-TAIL_ROWS:].tolist()))
    below = find_notes(tail, layout, request.settings)
    last = request.settings.last_line or (below[0].place - 1 if below else len(grid))
    last = int(np.flatnonzero(filled[:last]).max(initial=-1)) + 1
    if last < layout.first:
        raise ReportgenError(f"{source} has a header but no rows of data.")
    body = slice(layout.first - 1, last)
    columns = [
        plain(pd.Series([cell if _is_filled(cell) else None for cell in cells], dtype=object))
        for cells in zip(*grid[body], strict=True)
    ]
    named = name_columns(layout.names, columns, f"{source}, row {layout.header.place}")
    ledger += layout.ledger("row", below) + named.ledger
    places = np.arange(layout.first, last + 1)
    cells = Cells(named.columns, source, "row", places, ledger, named.row_names)
    return cells.noting("blank_rows", ~filled[body]).without(~filled[body])


def _choose_sheet(
    book: CalamineWorkbook, request: Request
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


def _grid(sheet: CalamineSheet) -> Grid:
    """All cells from A1 on. A cell that is merged down a column stands in each of its rows."""
    limits.SHEET_CELLS.check((sheet.total_height + 1) * (sheet.total_width + 1), sheet.name)
    grid: Grid = [list(cells) for cells in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, right) in _merged_ranges(sheet):
        for cells in grid[top + 1 : bottom + 1]:
            if left == right < len(cells):
                cells[left] = grid[top][left]
    return grid


def _merged_ranges(sheet: CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    try:
        return sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        return []


def _rows(grid: Grid, positions: Iterable[int]) -> Iterator[Row]:
    return (Row(i + 1, [as_text(cell).strip() for cell in grid[i]]) for i in positions)


def _is_filled(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())
