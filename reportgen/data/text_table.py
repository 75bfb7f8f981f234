"""A table as people typed it, such as a roster: every cell stays text, and no row is guessed away.

The caller knows some of the columns' names, so the header is the row that has most of them.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from reportgen.config.reading import ReadingSettings
from reportgen.data.cells import ReadOptions
from reportgen.data.names import tidy
from reportgen.data.read import bytes_of
from reportgen.data.sources import dialect, records
from reportgen.data.sources.file_rows import HEAD_ROWS, FileRow
from reportgen.data.sources.formats import FORMATS, explaining_damage, read_cells
from reportgen.errors import ReportgenError

MOST_ROWS = 50_000
SEPARATORS = (",", ";", "\t", "|", " ")


class TextTable(NamedTuple):
    name: str
    header: list[str]
    rows: list[FileRow]
    """Those that are not blank. Each is at least as long as the header."""

    def where(self, row: FileRow) -> str:
        return f"{self.name}, row {row.place}"

    def overflows(self, row: FileRow) -> bool:
        """Whether the row has a cell beyond the header, as an unquoted separator would give."""
        return any(row.cells[len(self.header) :])


def read_text_table(path: Path, is_known: Callable[[str], bool]) -> TextTable:
    """`is_known` says whether a cell is the name of a column that the caller expects."""
    name = "standard input" if str(path) == "-" else str(path)
    data = bytes_of(None if str(path) == "-" else path, name)

    def merit(row: FileRow) -> int:
        return len({cell for cell in map(tidy, row.filled) if is_known(cell)})

    grids = list(_grids(data, name))
    heads = [(row, rows) for head, rows in grids for row in head if row.filled]
    if not heads:
        raise ReportgenError(f"{name} is empty.\nIt needs a header, and a row for each student.")
    top, rows = max(heads, key=lambda head: (merit(head[0]), merit(head[0]) and _width(head[0])))
    body = [row for row in islice(rows(), MOST_ROWS + 1) if row.place > top.place and row.filled]
    if body and body[-1].place > MOST_ROWS:
        raise ReportgenError(f"{name} has over {MOST_ROWS:,} rows, which is too many for a class.")
    header = [tidy(cell) for cell in top.cells]
    padding = [""] * len(header)
    padded = [FileRow(place, [*map(tidy, cells), *padding[len(cells) :]]) for place, cells in body]
    return TextTable(name, header, padded)


def _width(row: FileRow) -> int:
    """Among headers with equally many known names, one column loses to several."""
    return min(len(row.filled), 2)


def _grids(
    data: bytes, name: str
) -> Iterator[tuple[list[FileRow], Callable[[], Iterator[FileRow]]]]:
    """Each way to see the file as rows: its first rows, and a function that gives them all."""
    kind = next((kind for kind, form in FORMATS.items() if re.match(form.signature, data)), None)
    if kind is None:
        yield from _delimited(data, name)
        return
    with explaining_damage(name, kind):
        sheets = _sheets(data, name) if kind == "a workbook" else [_columns(data, name)]
    for sheet in sheets:
        rows = [FileRow(place, list(map(_as_text, cells))) for place, cells in enumerate(sheet, 1)]
        yield rows[:HEAD_ROWS], rows.__iter__


def _delimited(
    data: bytes, name: str
) -> Iterator[tuple[list[FileRow], Callable[[], Iterator[FileRow]]]]:
    for separator in SEPARATORS:
        text = dialect.prepare(
            data, ReadOptions(name, ReadingSettings.of({"separator": separator}))
        )
        head: list[FileRow] = []
        try:
            head.extend(islice(records.rows(text, name), HEAD_ROWS))
        except ReportgenError:
            # Quotes need not pair up under a wrong separator. Under the right one, reading all
            # the rows raises the error again.
            if not head and separator == SEPARATORS[-1]:
                raise
        # Split at spaces, a title or a row of answers could pass for a header.
        yield head[:1] if separator == " " else head, partial(records.rows, text, name)


def _sheets(data: bytes, name: str) -> list[list[list[object]]]:
    from reportgen.data.sources.workbook import every_grid

    return every_grid(data, name)


def _columns(data: bytes, name: str) -> list[list[object]]:
    columns = read_cells(data, ReadOptions(name, ReadingSettings.of({}))).columns
    cells = (column.astype(object).where(column.notna(), "") for column in columns.values())
    return [list(columns), *map(list, zip(*cells, strict=True))]


def _as_text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
