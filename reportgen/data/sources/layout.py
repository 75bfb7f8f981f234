"""Where the table lies among the rows of a file or sheet: titles above it, notes below it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cached_property, lru_cache
from statistics import median_high
from typing import NamedTuple

from reportgen.config.reading import ReadingSettings
from reportgen.data.cells import ReadOptions
from reportgen.data.kinds import marks
from reportgen.data.kinds.numbers import form
from reportgen.data.names import all_matches, shorten, tidy
from reportgen.data.sources import headers
from reportgen.data.table import Note
from reportgen.errors import ReportgenError

HEAD_ROWS = 100
HEAD_CELLS = 20_000
TAIL_ROWS = 60

_REMARK = re.compile(r"[#*†%]+( |$)|//|\((\D|\d+ rows)")
_CAPTION = re.compile(r"(notes?|sources?|legend|key)\b.{0,12}:", re.I)
_LONE_ID = re.compile(r"\S*\w\S*")
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[/%°$€£²³].*|-+|[kmcµn]?(g|m|l|s|pa|w|j|v)|t|h|ha|min|yrs?|years|days|usd|eur",
    re.I,
)


class FileRow(NamedTuple):
    place: int
    cells: list[str]
    """Without the spaces around them."""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def is_comment(self) -> bool:
        first = self.cells[0] if self.cells else ""
        return first.startswith("#") and first not in marks.USUAL and not first[1:].isdigit()


class CellKind(Enum):
    BLANK = auto()
    MARK = auto()
    NUMBER = auto()
    FIGURES = auto()
    """Starts with a digit but is no number: a date, a range, a typo."""
    WORD = auto()


@lru_cache(16384)
def kind(cell: str) -> CellKind:
    if not cell:
        return CellKind.BLANK
    if cell in marks.USUAL:
        return CellKind.MARK
    if (found := form(cell)) and not found.unit.isalpha():
        return CellKind.NUMBER
    return CellKind.FIGURES if cell[0].isdigit() else CellKind.WORD


class TypicalRow:
    """What a data row of this table looks like, judged from its first rows."""

    def __init__(self, head: Sequence[FileRow], all_text: bool = False) -> None:
        rows = [row for row in head if row.filled and not row.is_comment] or head
        with_numbers = [row for row in rows if CellKind.NUMBER in map(kind, row.cells)]
        has_numbers = not all_text and 4 * len(with_numbers) >= len(rows)
        self.rows = with_numbers if has_numbers else rows
        self.width = median_high(len(row.cells) for row in self.rows)
        tallies = [Counter(map(kind, self.column(j))) for j in range(self.width)]
        self.used = [j for j, t in enumerate(tallies) if 2 * t[CellKind.BLANK] <= t.total()]
        self.numeric = [
            j
            for j, t in enumerate(tallies)
            if has_numbers and t[CellKind.NUMBER] > t[CellKind.WORD]
        ]

    def column(self, position: int) -> list[str]:
        return [row.cells[position] for row in self.rows if position < len(row.cells)]

    def tally(self, row: FileRow) -> Counter[CellKind]:
        """The kinds of the row's cells in the numeric columns."""
        return Counter(kind(row.cells[j]) for j in self.numeric if j < len(row.cells))

    def fits(self, row: FileRow) -> bool:
        tally = self.tally(row)
        figures = tally[CellKind.NUMBER] + tally[CellKind.FIGURES] + tally[CellKind.MARK]
        full = 2 * len(row.filled) > len(self.used)
        return full and figures >= max(tally[CellKind.WORD], bool(self.numeric))

    def has_level(self, row: FileRow) -> bool:
        """Whether a word of this row recurs in the same column of the data."""
        return any(self._words[j, cell] > 1 for j, cell in enumerate(row.cells))

    @cached_property
    def _words(self) -> Counter[tuple[int, str]]:
        cells = (pair for row in self.rows for pair in enumerate(row.cells))
        return Counter(pair for pair in cells if kind(pair[1]) is CellKind.WORD)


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


def take_head(rows: Iterable[FileRow], settings: ReadingSettings) -> list[FileRow]:
    """Enough of the first rows that are not blank to get past any preamble."""
    head, counted, cells = [], 0, 0
    start = max(settings.header_line or 0, settings.first_line or 0)
    for row in rows:
        if row.filled:
            head.append(row)
            if row.place > start and not row.is_comment:
                counted, cells = counted + 1, cells + len(row.cells)
        enough = counted == HEAD_ROWS or (counted >= HEAD_ROWS // 5 and cells > HEAD_CELLS)
        if enough or len(head) > start + 20 * HEAD_ROWS:
            break
    return head


def find_layout(head: Sequence[FileRow], request: ReadOptions, unit: str) -> Layout:
    settings = request.settings
    if not head:
        raise ReportgenError(f"{request.name} is empty.\nIt needs a header and rows of data.")
    start = settings.first_line or settings.header_line or 0
    # In a roster, ids that look like numbers say nothing of where the header is.
    all_text = any(all_matches(request.text, row.cells) for row in head[:HEAD_ROWS])
    profile = TypicalRow([row for row in head if row.place >= start] or head, all_text)
    survey = _survey_header(head)
    if settings.header_line is not None:
        header = _given_header(head, settings.header_line, request.name, unit)
    else:
        header = survey[0] if survey else _find_header(head, profile, request, unit)
    later = [row for row in head if row.place > header.place]
    if settings.first_line:
        between = [row for row in later if row.place < settings.first_line]
    else:
        between = [row for row in later if row in survey] or _subheading_rows(later, profile)
    first = max(settings.first_line or 0, max(row.place for row in (header, *between)) + 1)
    layout = Layout(header, first, profile, [r for r in head if r.place < header.place], between)
    return layout if settings.header_line is not None or survey else _stacked(layout, later[:1])


def _survey_header(head: Sequence[FileRow]) -> Sequence[FileRow]:
    """Qualtrics writes three rows: the names, each question's wording, and its import id."""
    for last, row in enumerate(head[2:HEAD_ROWS], 2):
        if 2 * sum(cell.startswith('{"ImportId"') for cell in row.cells) > len(row.filled):
            return head[last - 2 : last + 1]
    return ()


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
    spans = [(-2, -1)] if _is_units(header) else []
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
    return len(row.filled) > 1 and not rule and not _is_remark(row, layout.profile)


def find_notes(tail: Sequence[FileRow], layout: Layout, request: ReadOptions) -> list[FileRow]:
    """The rows below the table, among the last ones that are not blank."""
    rows = [row for row in tail if row.place >= layout.first and row.filled]
    if last := request.settings.last_line:
        return [row for row in rows if row.place > last]
    profile = layout.profile
    text = all_matches(request.text[:1], layout.names)
    keys = [j for j, name in enumerate(layout.names) if name in text]

    def is_data(row: FileRow) -> bool:
        # A lone word in the first of the columns that stay text is an id with nothing beside it.
        keyed = any(_LONE_ID.fullmatch(row.cells[j]) for j in keys if j < len(row.cells))
        return (keyed or profile.fits(row)) and not _is_remark(row, profile)

    data = [i for i, row in enumerate(rows) if is_data(row)]
    if not data:
        return []
    for i in range(data[-1] + 1, len(rows)):
        if _is_note(rows[i], profile, after_gap=rows[i].place > rows[i - 1].place + 1):
            return rows[i:]
    return []


def _given_header(head: Sequence[FileRow], place: int, name: str, unit: str) -> FileRow:
    for row in (FileRow(0, []), *head):
        if row.place == place:
            return row
    raise ReportgenError(f"{name}, {unit} {place} is empty.\nCorrect `header_line` in the config.")


def _find_header(
    head: Sequence[FileRow], profile: TypicalRow, request: ReadOptions, unit: str
) -> FileRow:
    if request.like and not request.text:
        # A later file's header is the row with most of the data's names.
        known = max(head[:10], key=lambda r: (len(request.readings_of(r.filled)), len(r.filled)))
        if request.readings_of(known.filled) and not _is_remark(known, profile):
            return known
    if not profile.numeric:
        return _header_of_text(head, profile, request)
    fits = [profile.fits(row) and not _is_remark(row, profile) for row in head]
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


def _header_of_text(head: Sequence[FileRow], profile: TypicalRow, request: ReadOptions) -> FileRow:
    """With no numbers to tell names from values, go by the names expected, then by fullness."""
    return max(
        head[:HEAD_ROWS],
        key=lambda row: (
            bool(all_matches(request.text, row.cells)) and profile.fits(row),
            not _is_remark(row, profile),
            profile.fits(row),
        ),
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
            not (_is_remark(row, profile) or row.cells[0].startswith("# ")),
            gaps[row.place],
            not _is_units(row),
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


def _subheading_rows(rows: Sequence[FileRow], profile: TypicalRow) -> list[FileRow]:
    found = []
    for row in rows[:3]:
        tally = profile.tally(row)
        wordy = tally[CellKind.WORD] > max(1, len(profile.numeric) / 2)
        units = tally[CellKind.WORD] and (wordy or _is_units(row))
        rule = all(re.fullmatch(r"[-=_+:]{3,}", cell) for cell in row.filled)
        if not rule and (tally[CellKind.NUMBER] or not units or profile.has_level(row)):
            break
        found.append(row)
    return found


def _is_units(row: FileRow) -> bool:
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in row.filled) > len(row.filled)


def _is_remark(row: FileRow, profile: TypicalRow) -> bool:
    first = row.filled[0]
    if first in marks.USUAL and profile.fits(row) and not profile.tally(row)[CellKind.WORD]:
        return False
    among_words = 0 not in profile.numeric and len(row.filled) == len(profile.used) > 1
    marked = bool(_REMARK.match(first)) or first.endswith(":")
    return bool(_CAPTION.match(first)) or (marked and not among_words)


def _is_note(row: FileRow, profile: TypicalRow, after_gap: bool) -> bool:
    first, tally = row.filled[0], profile.tally(row)
    if _is_remark(row, profile):
        return True
    if len(profile.used) == 1:
        return False
    if len(row.filled) == 1 and kind(first) in (CellKind.WORD, CellKind.FIGURES):
        prose = len(first.split()) > 3 or ": " in first or not any(map(str.isalnum, first))
        return after_gap or prose or bool(tally[CellKind.WORD])
    wordy = tally[CellKind.WORD] > tally[CellKind.NUMBER] + tally[CellKind.FIGURES]
    return wordy and (after_gap or len(row.cells) != profile.width)
