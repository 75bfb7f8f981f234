"""The rows of a delimited text, as far as their places and lengths go."""

import csv
import io
import re
from array import array
from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.data.sources.dialect import DelimitedText, lines_of, reader
from reportgen.data.sources.file_rows import TAIL_ROWS, FileRow
from reportgen.errors import ReportgenError

_BLOCK = 1 << 22
_QUOTED = re.compile(rb'"[^"\n]*"')


class Records(NamedTuple):
    """One entry for each row from the first line of data to the end of the file."""

    places: NDArray[np.int64]
    widths: NDArray[np.int64]
    """The number of cells, or 0 for a blank row or a comment."""
    tail: list[FileRow]
    """The last rows that are not blank."""


def rows(text: DelimitedText, name: str) -> Iterator[FileRow]:
    return (_row(*record) for record in _split(text.data, text.separator, 1, name))


def rows_at(text: DelimitedText, places: Collection[int], name: str) -> Iterator[FileRow]:
    """The rows that start on these lines, up to the end of the line."""
    numbered = enumerate(islice(io.BytesIO(text.data), max(places, default=0)), 1)
    for place, line in numbered:
        if place in places:
            yield _row(place, next(_split(line, text.separator, 1, name))[1])


def offset_of(data: bytes, line: int) -> int:
    return sum(map(len, islice(io.BytesIO(data), line - 1)))


def scan(text: DelimitedText, first: int, width: int, name: str) -> Records:
    """pandas pads short rows and counts no lines, so errors that name a line need this pass."""
    return _scan_regular(text, first, width, name) or _scan_any(text, first, width, name)


def _scan_regular(text: DelimitedText, first: int, width: int, name: str) -> Records | None:
    """The quick way, for a file in which each line is one full row."""
    data, separator = text.data, text.separator.encode()
    start = offset_of(data, first)
    blank = rb'(?!\Z)[%s \t\r"]*+(?:[\n#]|\Z)' % re.escape(separator)
    if re.compile(blank).match(data, start) or re.compile(b"\n" + blank).search(data, start):
        return None
    # What is left of each line without its cells must be the separators of one row.
    cells = bytes(set(range(256)).difference(separator, b'"\n'))
    stream, count = io.BytesIO(data), 0
    stream.seek(start)
    while block := stream.read(_BLOCK) + stream.readline():
        marks = block.translate(None, cells).replace(b'""', b"") + b"\n" * (block[-1:] != b"\n")
        marks = _QUOTED.sub(b"", marks)
        if marks != (separator * (width - 1) + b"\n") * (len(marks) // width):
            return None
        count += len(marks) // width
    last = len(data)
    for _ in range(kept := min(count, TAIL_ROWS)):
        last = data.rfind(b"\n", 0, last - 1) + 1
    tail = _split(data[last:], text.separator, 1, name)
    return Records(
        np.arange(first, first + count),
        np.full(count, width),
        [_row(first + count - kept + place - 1, cells) for place, cells in tail],
    )


def _scan_any(text: DelimitedText, first: int, width: int, name: str) -> Records:
    places, widths = array("q"), array("q")
    last: deque[tuple[int, list[str]]] = deque(maxlen=TAIL_ROWS)
    for place, cells in _split(text.data, text.separator, first, name):
        filled = any(map(str.strip, cells))
        if filled:
            last.append((place, cells))
        places.append(place)
        widths.append(len(cells) if filled and not _is_comment(cells, width) else 0)
    return Records(np.array(places), np.array(widths), [_row(*record) for record in last])


def _is_comment(cells: list[str], width: int) -> bool:
    return cells[0].partition(" ")[0] == "#" and (len(cells) != width or not any(cells[1:]))


def _split(data: bytes, separator: str, first: int, name: str) -> Iterator[tuple[int, list[str]]]:
    records = reader(islice(lines_of(data), first - 1, None), separator)
    place = first
    try:
        for cells in records:
            following = first + records.line_num
            if following > place + 1 and _swallows_rows(cells, separator):
                raise open_quote(name, place)
            yield place, cells
            place = following
    except csv.Error as error:
        raise open_quote(name, place) from error


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a quoted cell holds what look like whole rows, as one with a stray quote does."""
    inner = [line for cell in cells for line in cell.split("\n")[1:-1]]
    counts = {line.count(separator) for line in inner}
    return len(counts) == 1 and min(counts) >= max(1, len(cells) - 1) and " " not in inner[0]


def open_quote(name: str, place: int) -> ReportgenError:
    return ReportgenError(
        f"{name}, line {place}: a quotation mark is not closed, or a cell is far too long.\n"
        "Close the quotation mark, or delete it."
    )


def _row(place: int, cells: list[str]) -> FileRow:
    return FileRow(place, [cell.strip() for cell in cells])
