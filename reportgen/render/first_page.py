"""How much fits on the first page, estimated from the lengths of its sentences.

Heights are in lines of the body's text, as print.css sets it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from reportgen.render.names import length_in_letters
from reportgen.render.semantic import as_text

LINES = {"a4": 51.0, "letter": 47.5, "legal": 62.5}
LETTERS, TITLE_LETTERS = 103, 40
"""A line holds at least so many, in the body and in the title."""
TITLE_LINE, SUBTITLE, HEADING, GAP = 1.95, 1.5, 1.9, 0.37
BOX = 1.6
PICTURE, PICTURE_ROW = 5.9, 0.85
MOST_SENTENCES, MOST_PICTURED = 8, 8
FEWEST_SENTENCES = 3
"""The picture gives way if it would leave room for fewer."""


@dataclass(frozen=True)
class FirstPage:
    sentences: int
    """So many variables are described on it."""
    pictured: int
    """So many are in its picture."""
    is_full: bool
    """Whether the next section should start on a page of its own."""


def first_page(
    paper: str, title: str, paragraphs: Sequence[str], sentences: Sequence[str], sections: int
) -> FirstPage:
    """`paragraphs` must be there. The contents move to the second page if there is no room."""
    room = LINES[paper] - TITLE_LINE * _lines(title, TITLE_LETTERS) - SUBTITLE - BOX - 2 * HEADING
    room -= sum(_lines(text, LETTERS - 5) + GAP for text in paragraphs if as_text(text))
    heights = [_lines(text, LETTERS - 3) + 0.11 for text in sentences[:MOST_SENTENCES]]

    def picture(rows: int) -> float:
        return PICTURE + PICTURE_ROW * max(rows, 3) if rows else 0

    fewest = min(FEWEST_SENTENCES, len(heights))
    counts = [(count, count) for count in range(len(heights), fewest - 1, -1)]
    counts += [(count, 0) for count in range(len(heights), 0, -1)]
    fitting = (pair for pair in counts if sum(heights[: pair[0]]) + picture(pair[1]) <= room)
    count, rows = next(fitting, (min(1, len(heights)), 0))
    room -= sum(heights[:count]) + picture(rows)
    contents = HEADING + ceil(sections / 2)
    if rows and len(sentences) > count:
        rows = min(len(sentences), MOST_PICTURED, rows + int(room / PICTURE_ROW))
    return FirstPage(count, rows, is_full=bool(rows) and room >= contents)


def _lines(html: str, letters: int) -> int:
    return ceil(length_in_letters(as_text(html)) / letters)
