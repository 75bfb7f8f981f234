"""The rows of a file or sheet as text, and which of them look like data, units or remarks."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cached_property, lru_cache
from statistics import median_high
from typing import NamedTuple

from reportgen.config.reading import ReadingSettings
from reportgen.data.kinds import marks
from reportgen.data.kinds.numbers import form

HEAD_ROWS = 100
HEAD_CELLS = 20_000
TAIL_ROWS = 60

_REMARK = re.compile(r"[#*†%]+( |$)|//|\((\D|\d+ rows)")
_CAPTION = re.compile(r"(notes?|sources?|legend|key)\b.{0,12}:", re.I)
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

    def __init__(self, head: Sequence[FileRow]) -> None:
        rows = [row for row in head if row.filled and not row.is_comment] or head
        with_numbers = [row for row in rows if CellKind.NUMBER in map(kind, row.cells)]
        has_numbers = 4 * len(with_numbers) >= len(rows)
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


def is_units(row: FileRow) -> bool:
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in row.filled) > len(row.filled)


def is_remark(row: FileRow, profile: TypicalRow) -> bool:
    first = row.filled[0]
    if first in marks.USUAL and profile.fits(row) and not profile.tally(row)[CellKind.WORD]:
        return False
    among_words = 0 not in profile.numeric and len(row.filled) == len(profile.used) > 1
    marked = bool(_REMARK.match(first)) or first.endswith(":")
    return bool(_CAPTION.match(first)) or (marked and not among_words)
