"""Glyphs and rules at known places. Lengths are in ems of the surrounding text, and y is up."""

import json
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

from reportgen.render.fonts import FOLDER

AXIS = 0.253
"""The height of a minus sign, on which fractions and brackets are centred."""
THICKNESS = 0.05

Kind = Literal["ord", "op", "bin", "rel", "open", "close", "punct", "inner", "space"]
"""TeX's classes of atom, which decide the spaces in a row."""


class Run(NamedTuple):
    """Characters of one face. `stretch` scales them across and up, about their origin."""

    x: float
    y: float
    width: float
    text: str
    face: str
    size: float
    stretch: tuple[float, float] = (1, 1)


class Stroke(NamedTuple):
    """A filled rectangle, by its lower left corner."""

    x: float
    y: float
    width: float
    height: float


class Box(NamedTuple):
    width: float = 0
    height: float = 0
    depth: float = 0
    marks: tuple[Run | Stroke, ...] = ()
    kind: Kind = "ord"
    overhang: float = 0
    """How far the last glyph leans out to the right: TeX's italic correction."""
    simple: bool = False
    """A plain symbol, whose scripts sit at the standard heights."""
    limits: bool = False
    """An operator whose scripts go above and below it in a display."""


class Glyph(NamedTuple):
    advance: float
    top: float
    bottom: float
    left: float
    right: float


@cache
def _metrics() -> dict[str, dict[str, list[int]]]:
    faces: dict[str, dict[str, list[int]]] = json.loads((FOLDER / "metrics.json").read_bytes())
    return faces


def has_glyph(character: str, face: str) -> bool:
    return character in _metrics()[face]


@cache
def glyph(character: str, face: str) -> Glyph:
    """A character that another font will supply gets a typical size."""
    if has_glyph(character, face):
        return Glyph(*(length / 1000 for length in _metrics()[face][character]))
    wide = unicodedata.east_asian_width(character) in "WF"
    advance = 0 if unicodedata.combining(character) else 1 if wide else 0.55
    return Glyph(advance, 0.8, -0.15, 0, advance)


def letters(text: str, face: str, size: float, kind: Kind = "ord") -> Box:
    if not text:
        return Box(kind=kind)
    glyphs = [glyph(character, face) for character in text]
    width = size * sum(each.advance for each in glyphs)
    return Box(
        width,
        size * max(each.top for each in glyphs),
        -size * min(each.bottom for each in glyphs),
        (Run(0, 0, width, text, face, size),),
        kind,
        overhang=size * max(0, glyphs[-1].right - glyphs[-1].advance),
        simple=True,
    )


def rule(width: float, height: float) -> Box:
    return Box(width, height, 0, (Stroke(0, 0, width, height),))


def place(parts: Iterable[tuple[float, float, Box]], width: float, kind: Kind = "ord") -> Box:
    """One box of several, each with its origin at (x, y). Their order is the reading order."""
    marks: list[Run | Stroke] = []
    height = depth = 0.0
    for x, y, box in parts:
        marks += [mark._replace(x=mark.x + x, y=mark.y + y) for mark in box.marks]
        height, depth = max(height, box.height + y), max(depth, box.depth - y)
    return Box(width, height, depth, tuple(marks), kind)


def beside(boxes: Iterable[Box], kind: Kind = "ord") -> Box:
    parts, x, overhang = [], 0.0, 0.0
    for box in boxes:
        parts.append((x, 0.0, box))
        x, overhang = x + box.width, box.overhang
    return place(parts, x, kind)._replace(overhang=overhang)


def centred(parts: Iterable[tuple[float, Box]], kind: Kind = "ord") -> Box:
    """Boxes above one another, each with its baseline at the given height."""
    parts = list(parts)
    width = max(box.width for _, box in parts)
    return place((((width - box.width) / 2, y, box) for y, box in parts), width, kind)


def on_axis(box: Box, size: float) -> Box:
    return place([(0, AXIS * size - (box.height - box.depth) / 2, box)], box.width, box.kind)
