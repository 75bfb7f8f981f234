"""Finding the row that names the columns, and making one name of a header of several rows."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, zip_longest

from reportgen.data.cells import ReadOptions
from reportgen.data.sources.file_rows import (
    HEAD_ROWS,
    CellKind,
    FileRow,
    TypicalRow,
    is_remark,
    is_units,
    kind,
)
from reportgen.errors import ReportgenError


def given_header(head: Sequence[FileRow], place: int, name: str, unit: str) -> FileRow:
    for row in (FileRow(0, []), *head):
        if row.place == place:
            return row
    raise ReportgenError(f"{name}, {unit} {place} is empty.\nCorrect `header_line` in the config.")


def survey_header(head: Sequence[FileRow]) -> Sequence[FileRow]:
    """Qualtrics writes three rows: the names, each question's wording, and its import id."""
    for last, row in enumerate(head[2:HEAD_ROWS], 2):
        if 2 * sum(cell.startswith('{"ImportId"') for cell in row.cells) > len(row.filled):
            return head[last - 2 : last + 1]
    return ()


def find_header(
    head: Sequence[FileRow], profile: TypicalRow, request: ReadOptions, unit: str
) -> FileRow:
    if request.like:
        # A later file's header is the row with most of the data's names.
        known = max(head[:10], key=lambda r: (len(request.readings_of(r.filled)), len(r.filled)))
        if request.readings_of(known.filled) and not is_remark(known, profile):
            return known
    if not profile.numeric:
        # With no numbers to tell names from values, the header is the first full row.
        return max(head[:HEAD_ROWS], key=lambda r: (not is_remark(r, profile), profile.fits(r)))
    fits = [profile.fits(row) and not is_remark(row, profile) for row in head]
    runs = (i for i in range(len(head)) if all(fits[i : i + min(3, max(sum(fits), 1))]))
    start = next(runs, fits.index(True) if any(fits) else len(head))
    candidates = [
        row
        for row in head[:start]
        if profile.tally(row)[CellKind.WORD] and 2 * _score(row, profile) >= len(profile.used)
    ]
    if candidates:
        return _best_header(candidates, head, profile)
    first = head[fits.index(True) if any(fits) else 0]
    if _has_names(first, profile) or not any(fits):
        return first
    raise ReportgenError(
        f"{request.name}, {unit} {first.place}: the table starts with data, not with a header.\n"
        "Add a row of column names, or set `header_line = 0` in the config to number the columns. "
        f"If these are the names, set `header_line = {first.place}`."
    )


def _best_header(
    candidates: Sequence[FileRow], head: Sequence[FileRow], profile: TypicalRow
) -> FileRow:
    """The row that names most columns; of equals, the one nearest the data that is most terse."""
    gaps = {row.place: row.place - count for count, row in enumerate(head)}
    return max(
        candidates,
        key=lambda row: (
            not profile.has_level(row),
            _score(row, profile),
            not (is_remark(row, profile) or row.cells[0].startswith("# ")),
            gaps[row.place],
            not is_units(row),
            not any(" " in cell for cell in row.cells),
        ),
    )


def _score(row: FileRow, profile: TypicalRow) -> int:
    cells = row.cells[1:] if row.cells[0] == "#" and len(row.cells) > profile.width else row.cells
    names = sum(kind(cells[j]) is not CellKind.BLANK for j in profile.used if j < len(cells))
    return names - sum(map(bool, cells[profile.width :]))


def _has_names(row: FileRow, profile: TypicalRow) -> bool:
    """Whether a row that is mostly numbers names the columns all the same, as years do."""
    cells = [row.cells[j] for j in profile.numeric if j < len(row.cells) and row.cells[j]]
    if any(kind(cell) in (CellKind.WORD, CellKind.FIGURES) for cell in cells):
        return True
    if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    years = numbers == sorted(set(numbers)) and numbers[0] >= 1800 and numbers[-1] <= 2200
    counting = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return years or (counting and numbers[0] <= 1 and len(numbers) > 2)


def subheading_rows(rows: Sequence[FileRow], profile: TypicalRow) -> list[FileRow]:
    found = []
    for row in rows[:3]:
        tally = profile.tally(row)
        wordy = tally[CellKind.WORD] > max(1, len(profile.numeric) / 2)
        units = tally[CellKind.WORD] and (wordy or is_units(row))
        rule = all(re.fullmatch(r"[-=_+:]{3,}", cell) for cell in row.filled)
        if not rule and (tally[CellKind.NUMBER] or not units or profile.has_level(row)):
            break
        found.append(row)
    return found


def is_complete(names: Sequence[str], used: Collection[int]) -> bool:
    """Whether each used column has a name of its own. The first may be the rows' names."""
    filled = [name for name in names if name]
    named = all(j < len(names) and names[j] for j in used if j != min(used))
    return named and len(set(filled)) == len(filled)


def combine(rows: Sequence[Sequence[str]]) -> list[str]:
    """Each column's lowest name, with as many of the headings over it as tell it from the rest.

    A heading reaches to the right until the next, as a merged cell does once it is saved.
    """
    columns = list(zip_longest(*rows, fillvalue=""))
    headings: list[list[str]] = [
        list(accumulate(row, lambda left, cell: cell or left)) for row in zip(*columns, strict=True)
    ]
    names = [next(filter(None, reversed(cells)), "") for cells in columns]
    for over in reversed(headings[:-1]):
        uses = Counter(names)
        names = [
            f"{heading} {name}".strip() if name and uses[name] > 1 and heading != name else name
            for heading, name in zip(over, names, strict=True)
        ]
    return names
