"""Scripts, fractions, roots, accents and grids, after Appendix G of The TeXbook."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from reportgen.render.mathematics.boxes import (
    AXIS,
    THICKNESS,
    Box,
    Run,
    beside,
    centred,
    on_axis,
    place,
    rule,
)
from reportgen.render.mathematics.stretching import tall, trimmed, wide

SIZES = (1.0, 0.72, 0.56)
"""These are the sizes of text, of scripts, and of scripts of scripts."""


class Style(NamedTuple):
    display: bool = False
    level: int = 0

    @property
    def size(self) -> float:
        return SIZES[self.level]

    @property
    def script(self) -> "Style":
        return Style(False, min(self.level + 1, 2))

    @property
    def fraction(self) -> "Style":
        return Style(False, self.level) if self.display else self.script


def scripts(base: Box, below: Box | None, above: Box | None, size: float) -> Box:
    up = 0.38 * size if base.simple else max(0.38 * size, base.height - 0.28 * size)
    down = 0.17 * size if base.simple else max(0.17 * size, base.depth + 0.02 * size)
    if above:
        up = max(up, above.depth + 0.11 * size)
    if below:
        down = max(down, below.height - 0.37 * size)
    if above and below:
        down = max(down, 0.25 * size, below.height + above.depth + 0.12 * size - up)
    parts = [(0.0, 0.0, base)]
    if below:
        parts.append((base.width, -down, below))
    if above:
        parts.append((base.width + base.overhang + 0.03 * size, up, above))
    width = max(x + box.width + box.overhang for x, _, box in parts[1:])
    return place(parts, width + 0.03 * size, base.kind)


def limits(base: Box, below: Box | None, above: Box | None, size: float) -> Box:
    parts = [(0.0, base)]
    if below:
        parts.append((-base.depth - max(below.height + 0.14 * size, 0.6 * size), below))
    if above:
        parts.append((base.height + max(above.depth + 0.1 * size, 0.2 * size), above))
    return centred(parts, base.kind)


def fraction(top: Box, bottom: Box, style: Style, ruled: bool) -> Box:
    size = style.size
    up, down, gap = (0.68, 0.69, 0.15) if style.display else (0.42, 0.35, 0.08)
    up = max(up * size, (AXIS + gap) * size + top.depth)
    down = max(down * size, (gap - AXIS) * size + bottom.height)
    bar = rule(max(top.width, bottom.width) + 0.16 * size, THICKNESS * size)
    middle = [((AXIS - THICKNESS / 2) * size, bar)] if ruled else []
    margin = Box(0.1 * size if ruled else 0)
    return beside([margin, centred([(up, top), *middle, (-down, bottom)]), margin])


def root(body: Box, index: Box | None, style: Style) -> Box:
    size, thickness = style.size, THICKNESS * style.size
    gap = (0.16 if style.display else 0.09) * size
    needed = body.height + body.depth + gap + thickness
    sign = tall("√", needed, size)
    top = body.height + gap + thickness + (sign.height + sign.depth - needed) / 2
    left = max(0.0, index.width - 0.5 * sign.width) if index else 0.0
    start, width = left + sign.width, body.width + body.overhang + 0.1 * size
    joint = sign.overhang or max(0.0, trimmed(sign).width - sign.width)
    parts = [
        (left, top - sign.height, sign),
        (start + joint - thickness, top - thickness, rule(width - joint + thickness, thickness)),
        (start + 0.05 * size, 0.0, body),
    ]
    if index:
        raised = top - 0.4 * (sign.height + sign.depth) + index.depth
        parts.insert(0, (left + 0.5 * sign.width - index.width, raised, index))
    return place(parts, start + width)


def bracket(sign: str, inside: Box, size: float) -> Box:
    """As in TeX, a bracket may fall a little short of what it holds."""
    extent = 2 * max(inside.height - AXIS * size, inside.depth + AXIS * size)
    return sized_bracket(sign, max(0.85 * extent, extent - 0.5 * size), size)


def sized_bracket(sign: str, extent: float, size: float) -> Box:
    box = tall(sign, extent, size)
    return box if box.height + box.depth < size else on_axis(box, size)


def accent(base: Box, sign: str, size: float, below: bool) -> Box:
    """Scripts attach to an accented letter as they would to the letter."""
    spans = sign in "―⏞⏟" or (sign in "¯→" and base.width > size)
    if sign in "¯―":
        mark = rule(base.width if spans else min(base.width, 0.42 * size), 0.9 * THICKNESS * size)
    else:
        width = base.width if spans or base.width > size else 0
        mark = trimmed(wide(sign, width, size * (0.55 if sign == "→" else 1), exact=spans))
    gap = (0.13 if spans else 0.07) * size
    first = base.marks[0] if base.marks else None
    slanted = base.simple and isinstance(first, Run) and "italic" in first.face
    skew = 0.13 * base.height if slanted and not spans else 0
    y = -base.depth - gap - mark.height if below else base.height + gap
    box = place([(0, 0, base), ((base.width - mark.width) / 2 + skew, y, mark)], base.width)
    return box._replace(simple=base.simple and not spans, overhang=base.overhang)


def framed(body: Box, size: float) -> Box:
    margin, line = 0.3 * size, THICKNESS * size
    width, bottom = body.width + 2 * margin, -body.depth - margin
    height = body.height + body.depth + 2 * margin
    sides = [(x, bottom, rule(line, height)) for x in (0, width - line)]
    ends = [(0.0, y, rule(width, line)) for y in (bottom, bottom + height - line)]
    return place([(margin, 0, body), *sides, *ends], width)


class Grid(NamedTuple):
    rows: Sequence[Sequence[Box]]
    alignments: Sequence[float]
    """For each column, the share of its spare width that goes on the left."""
    gaps: Sequence[float]
    """One gap follows each column."""
    leading: float
    column_lines: Sequence[int] = ()
    """The columns that a line follows."""
    row_lines: Sequence[int] = ()


def grid(table: Grid, size: float) -> Box:
    widths = [
        max(row[column].width for row in table.rows if column < len(row))
        for column in range(len(table.alignments))
    ]
    lefts = [0.0, *accumulate(width + gap for width, gap in zip(widths, table.gaps, strict=True))]
    width, line = lefts[-1] - table.gaps[-1], THICKNESS * size
    parts: list[tuple[float, float, Box]] = []
    y = 0.0
    for number, row in enumerate(table.rows):
        y -= max([0.75 * size, *(cell.height for cell in row)]) + table.leading / 2
        for left, room, share, cell in zip(lefts, widths, table.alignments, row, strict=False):
            parts.append((left + share * (room - cell.width), y, cell))
        y -= max([0.25 * size, *(cell.depth for cell in row)]) + table.leading / 2
        if number in table.row_lines:
            parts.append((0, y, rule(width, line)))
    for column in table.column_lines:
        parts.append((lefts[column + 1] - table.gaps[column] / 2, y, rule(line, -y)))
    return on_axis(place(parts, width)._replace(height=0, depth=-y), size)
