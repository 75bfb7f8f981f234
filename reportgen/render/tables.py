"""A table as a template gives it, row by row. The macro `table` in macros/blocks.html prints it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from markupsafe import Markup, escape

from reportgen.render.semantic import as_text

SHORT_ROWS = 10
"""A table with no more rows than this is kept on one page."""
LONG_WORD = 26
"""A cell may break inside a word only if the word has this many letters."""


class PrintedCell(NamedTuple):
    content: Markup
    classes: str


class PrintedRow(NamedTuple):
    cells: list[PrintedCell]
    style: str


@dataclass(frozen=True)
class TableRows:
    headings: Sequence[object]
    text: Collection[int]
    """The positions of the columns that hold words. The others hold numbers."""
    columns: Mapping[int, str]
    """A class for the cells of a column, by its position."""
    body: list[PrintedRow] = field(default_factory=list)

    def add(
        self, *cells: object, chosen: bool = False, best: Collection[int] = (), style: str = ""
    ) -> str:
        """Add a row, with blanks for any cells that it lacks. It prints nothing.

        `chosen` marks the row of the chosen model, and `best` the positions of best values. The
        `style` "part" indents a row, and "headings" makes it a further row of headings.
        """
        padded = [*cells, *[""] * (len(self.headings) - len(cells))]
        row = [self._cell(at, content, at in best) for at, content in enumerate(padded)]
        self.body.append(PrintedRow(row, "chosen" if chosen else style))
        return ""

    @property
    def head(self) -> list[PrintedCell]:
        return [self._cell(at, heading) for at, heading in enumerate(self.headings)]

    @property
    def is_short(self) -> bool:
        return len(self.body) <= SHORT_ROWS

    def _cell(self, at: int, content: object, is_best: bool = False) -> PrintedCell:
        html, is_text = escape(content).strip(), at in self.text
        is_long = is_text and any(len(word) >= LONG_WORD for word in as_text(html).split())
        classes = ("text" * is_text, "long" * is_long, "best" * is_best, self.columns.get(at))
        return PrintedCell(html, " ".join(filter(None, classes)))
