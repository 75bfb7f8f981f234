"""Where the table lies among the rows of a file or sheet: titles above it, notes below it."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.data.cells import ReadOptions
from reportgen.data.names import shorten, tidy
from reportgen.data.sources import headers
from reportgen.data.sources.file_rows import (
    CellKind,
    FileRow,
    TypicalRow,
    is_remark,
    is_units,
    kind,
)
from reportgen.data.table import Note
from reportgen.errors import ReportgenError


class Layout(NamedTuple):
    header: FileRow
    """With no cells if the table has no header."""
    first: int
    """The place of the first row that may hold data."""
    profile: TypicalRow
    above: list[FileRow]
    between: list[FileRow]
    """Units or rules between the header and the data."""
    stacked: tuple[int, ...] = ()
    """The places of the rows that make up the header, if it has several."""

    @property
    def names(self) -> list[str]:
        return self.header.cells or [f"V{j + 1}" for j in range(self.profile.width)]

    def ledger(self, unit: str, below: Sequence[FileRow]) -> tuple[Note, ...]:
        skipped = {"above": self.above, "between": self.between, "below": below}
        stacked = [Note("stacked_header", {"unit": unit, "places": self.stacked})]
        return tuple(stacked if self.stacked else ()) + tuple(
            Note(
                f"text_{side}",
                {
                    "unit": unit,
                    "places": tuple(row.place for row in rows),
                    "text": shorten(tidy(" ".join(rows[0].filled))),
                },
            )
            for side, rows in skipped.items()
            if rows
        )


def find_layout(head: Sequence[FileRow], request: ReadOptions, unit: str) -> Layout:
    settings = request.settings
    if not head:
        raise ReportgenError(f"{request.name} is empty.\nIt needs a header and rows of data.")
    start = settings.first_line or settings.header_line or 0
    profile = TypicalRow([row for row in head if row.place >= start] or head)
    survey = headers.survey_header(head)
    if settings.header_line is not None:
        header = headers.given_header(head, settings.header_line, request.name, unit)
    else:
        header = survey[0] if survey else headers.find_header(head, profile, request, unit)
    later = [row for row in head if row.place > header.place]
    if settings.first_line:
        between = [row for row in later if row.place < settings.first_line]
    else:
        between = [row for row in later if row in survey] or headers.subheading_rows(later, profile)
    first = max(settings.first_line or 0, max(row.place for row in (header, *between)) + 1)
    layout = Layout(header, first, profile, [r for r in head if r.place < header.place], between)
    return layout if settings.header_line is not None or survey else _stacked(layout, later[:1])


def _stacked(layout: Layout, following: Sequence[FileRow]) -> Layout:
    """Take several rows as the header where one alone would leave names missing or repeated."""
    header, used = layout.header, layout.profile.used
    if not header.cells or headers.is_complete(header.cells, used):
        return layout
    wordy = [
        row
        for row in following
        if set(layout.profile.tally(row)) - {CellKind.BLANK} == {CellKind.WORD}
    ]
    near = {row.place: row for row in (*layout.above, header, *wordy, *layout.between)}
    spans = [(-2, -1)] if is_units(header) else []
    for top, bottom in (*spans, (-1, 0), (0, 1), (-2, 0), (-1, 1)):
        places = tuple(range(header.place + top, header.place + bottom + 1))
        rows = [near[place] for place in places if place in near]
        if len(rows) < len(places) or not all(_heads_columns(row, layout) for row in rows):
            continue
        names = headers.combine([row.cells for row in rows])
        if headers.is_complete(names, used):
            return layout._replace(
                header=FileRow(min(header.place, places[-1]), names),
                first=max(layout.first, places[-1] + 1),
                above=[row for row in layout.above if row not in rows],
                between=[row for row in (header, *layout.between) if row not in rows],
                stacked=places,
            )
    return layout


def _heads_columns(row: FileRow, layout: Layout) -> bool:
    """Whether the row is a part of the header, and not a title, a remark or a rule."""
    rule = not any(map(str.isalnum, "".join(row.cells)))
    return len(row.filled) > 1 and not rule and not is_remark(row, layout.profile)


def find_notes(tail: Sequence[FileRow], layout: Layout, request: ReadOptions) -> list[FileRow]:
    """The rows below the table, among the last ones that are not blank."""
    rows = [row for row in tail if row.place >= layout.first and row.filled]
    if last := request.settings.last_line:
        return [row for row in rows if row.place > last]
    profile = layout.profile
    data = [i for i, row in enumerate(rows) if profile.fits(row) and not is_remark(row, profile)]
    if not data:
        return []
    for i in range(data[-1] + 1, len(rows)):
        if _is_note(rows[i], profile, after_gap=rows[i].place > rows[i - 1].place + 1):
            return rows[i:]
    return []


def _is_note(row: FileRow, profile: TypicalRow, after_gap: bool) -> bool:
    first, tally = row.filled[0], profile.tally(row)
    if is_remark(row, profile):
        return True
    if len(profile.used) == 1:
        return False
    if len(row.filled) == 1 and kind(first) in (CellKind.WORD, CellKind.FIGURES):
        prose = len(first.split()) > 3 or ": " in first or not any(map(str.isalnum, first))
        return after_gap or prose or bool(tally[CellKind.WORD])
    wordy = tally[CellKind.WORD] > tally[CellKind.NUMBER] + tally[CellKind.FIGURES]
    return wordy and (after_gap or len(row.cells) != profile.width)
