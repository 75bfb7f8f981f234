"""Which lines of a delimited text hold the data, and whether they line up with the header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.data import limits
from reportgen.data.cells import ReadOptions
from reportgen.data.names import shorten
from reportgen.data.sources import records
from reportgen.data.sources.dialect import DelimitedText
from reportgen.data.sources.file_rows import CellKind, FileRow, kind, take_head
from reportgen.data.sources.layout import Layout, find_layout, find_notes
from reportgen.errors import ReportgenError


@dataclass(frozen=True)
class Body:
    name: str
    text: DelimitedText
    layout: Layout
    below: list[FileRow]
    sample: list[FileRow]
    """The first rows of data."""
    places: NDArray[np.int64]
    widths: NDArray[np.int64]
    """Each row's number of cells, or 0 for a blank row or a comment."""

    @cached_property
    def header(self) -> list[str]:
        first, *rest = self.layout.names
        if first == "#" and len(rest) >= self.layout.profile.width:
            return rest
        # numpy writes its header as a comment, but "# of rooms" is a name.
        names = [re.sub(r"^# (?!of )", "", first), *rest]
        return ["", *names] if self._has_row_names(len(names)) else names

    @cached_property
    def width(self) -> int:
        return max(len(self.header), int(self.widths.max()))

    @cached_property
    def named(self) -> int:
        """The number of columns up to the last that has a name."""
        return max(j + 1 for j, name in enumerate(self.header) if name or not j)

    @cached_property
    def samples(self) -> list[list[str]]:
        """The first cells of each column."""
        return [[r.cells[j] for r in self.sample if j < len(r.cells)] for j in range(self.width)]

    @property
    def short(self) -> NDArray[np.bool_]:
        return (self.widths > 0) & (self.widths < self.named)

    def refuse_long_rows(self, columns: Sequence[pd.Series]) -> None:
        long = self.widths > len(self.header)
        for column in columns[self.named :]:
            filled = (
                column.fillna("").str.strip() != "" if column.dtype == "str" else column.notna()
            )
            for i in np.flatnonzero(long & filled.to_numpy())[:1]:
                raise ReportgenError(
                    f"{self.name}, line {self.places[i]}: this row has {self.widths[i]} cells, but "
                    f'the header has {len(self.header)}, so "{shorten(str(column[i]))}" comes '
                    f"after the last column, {shorten(self.header[self.named - 1])}.\nDelete the "
                    "extra cell, or put quotes around a value that holds the separator."
                )

    def refuse_short_rows(self) -> None:
        """Short rows pass if they lack only text or are many, as some programs drop empty cells."""
        suspect = self.short
        if not self.text.aligned and not (suspect.all() and len(suspect) > 1):
            lacks_numbers = self.widths <= max(self.layout.profile.numeric, default=-1)
            suspect = suspect & lacks_numbers & (suspect.sum() < 3)
        for i in np.flatnonzero(suspect)[:1]:
            raise ReportgenError(
                f"{self.name}, line {self.places[i]}: this row has too few cells ({self.widths[i]} "
                f"of {self.named}), and ends before column {shorten(self.header[self.widths[i]])}."
                "\nAdd what is lacking, with NA for a missing value."
            )

    def _has_row_names(self, named: int) -> bool:
        """R writes each row's name before its cells, and nothing above that in the header."""
        if any(len(row.cells) != named + 1 for row in self.sample if not row.is_comment):
            return False
        firsts = [row.cells[0] for row in self.sample]
        if not any(row.cells[-1] for row in self.sample) or len(set(firsts)) < len(firsts):
            return False
        if all(cell.isdecimal() and len(cell) < 10 for cell in firsts):
            steps = np.diff(list(map(int, firsts)))
            quoted = f'\n"{firsts[0]}"'.encode() in self.text.data
            return quoted or bool((steps > 0 if self.text.aligned else steps == 1).all())
        return any(kind(cell) is not CellKind.NUMBER for cell in firsts)


def find_body(text: DelimitedText, request: ReadOptions) -> Body:
    name, settings = request.name, request.settings
    head = take_head(records.rows(text, name), settings)
    limits.COLUMNS.check(max((len(row.cells) for row in head), default=0), name)
    layout = find_layout(head, request, "line")
    limits.CELLS.check(layout.profile.width * (text.data.count(b"\n") - layout.first), name)
    places, widths, tail = records.scan(text, layout.first, layout.profile.width, name)
    below = find_notes(tail, layout, request)
    last = settings.last_line or (below[0].place - 1 if below else np.inf)
    count = int(np.flatnonzero((widths > 0) & (places <= last)).max(initial=-1)) + 1
    if not count:
        raise ReportgenError(f"{name} has a header but no rows of data.")
    sample = [row for row in head if layout.first <= row.place <= last]
    body = Body(name, text, layout, below, sample, places[:count], widths[:count])
    limits.COLUMNS.check(body.width, name)
    limits.CELLS.check(body.width * count, name)
    return body
