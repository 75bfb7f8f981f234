"""A table's cells and marks, and widths for its columns that fit a page."""

from dataclasses import dataclass
from functools import cached_property
from xml.etree.ElementTree import Element

from reportgen.render.export.formulas import width
from reportgen.render.export.manuscript import classes
from reportgen.render.names import length_in_letters

PAGE_LETTERS = {"small": 100, "smaller": 114, "smallest": 135}
"""A line of the page holds this many digits, at each size of type that a table may have."""
PADDING = 2.2
LONGEST_WORD = 18
BLANK_LETTERS = 30


@dataclass(frozen=True)
class GridLine:
    cells: list[Element]
    is_heading: bool
    is_chosen: bool
    is_part: bool


@dataclass(frozen=True)
class CellGrid:
    """Every line has a cell for each column."""

    table: Element

    @cached_property
    def lines(self) -> list[GridLine]:
        rows = [(row, [c for c in row if c.tag in ("td", "th")]) for row in self.table.iter("tr")]
        count = max((len(cells) for _, cells in rows), default=0)
        return [
            GridLine(
                [*cells, *(Element("td") for _ in range(count - len(cells)))],
                is_heading=all(cell.tag == "th" for cell in cells),
                is_chosen="chosen" in classes(row),
                is_part="part" in classes(row),
            )
            for row, cells in rows
            if cells
        ]

    @property
    def caption(self) -> Element | None:
        return self.table.find("caption")

    @property
    def is_short(self) -> bool:
        """A short table is kept on one page."""
        return bool({"short", "grid"} & set(classes(self.table))) or len(self.lines) < 8

    @property
    def is_form(self) -> bool:
        """Its last column is left blank, to be filled in by hand."""
        return "scores" in classes(self.table)

    @cached_property
    def alignments(self) -> list[str]:
        def alignment(cell: Element) -> str:
            style = cell.get("style", "")
            if "text" in classes(cell) or "left" in style:
                return "left"
            return "center" if "grid" in classes(self.table) or "center" in style else "right"

        return list(map(alignment, self.lines[0].cells))

    @cached_property
    def natural(self) -> list[float]:
        """Each column would be this wide, in letters, if no cell wrapped."""
        *others, last = (PADDING + max(map(_letters, column)) for column in self._columns)
        return [*others, max(last, BLANK_LETTERS * self.is_form)]

    @cached_property
    def size(self) -> str:
        """Take the largest type at which only words wrap, and they not too often."""
        needed = sum(self._least)
        return next((size for size, room in PAGE_LETTERS.items() if needed <= room), "smallest")

    @property
    def fits(self) -> bool:
        return sum(self.natural) <= PAGE_LETTERS[self.size]

    @cached_property
    def shares(self) -> list[float]:
        """Divide the page's width. Where it is short, columns of words give up the most."""
        spare = [whole - least for whole, least in zip(self.natural, self._least, strict=True)]
        room = max(0.0, PAGE_LETTERS[self.size] - sum(self._least))
        kept = min(1.0, room / sum(spare)) if sum(spare) else 0.0
        widths = [least + kept * more for least, more in zip(self._least, spare, strict=True)]
        return [each / sum(widths) for each in widths]

    @cached_property
    def _least(self) -> list[float]:
        def least(cell: Element, alignment: str) -> float:
            if alignment == "left":
                return min(_letters(cell), LONGEST_WORD)
            longest = max(map(len, "".join(cell.itertext()).split()), default=0)
            return min(_letters(cell), 1.2 * longest) if cell.tag == "th" else _letters(cell)

        columns = zip(self._columns, self.alignments, strict=True)
        *others, last = (PADDING + max(least(c, side) for c in cells) for cells, side in columns)
        return [*others, max(last, BLANK_LETTERS * self.is_form)]

    @property
    def _columns(self) -> list[tuple[Element, ...]]:
        return list(zip(*(line.cells for line in self.lines), strict=True))


def _letters(element: Element) -> float:
    """Estimate a width, in digits. Capitals and signs are wider, and headings are bold."""
    if "math" in classes(element):
        return 2.2 * width((element.text or "")[2:-2])
    own = " ".join("".join([element.text or "", *(child.tail or "" for child in element)]).split())
    count = length_in_letters(own) + 0.35 * sum(c.isupper() or c in "−<>×" for c in own)
    return (count + sum(map(_letters, element))) * (1.06 if element.tag == "th" else 1)
