"""Brackets, roots and accents that grow with what they hold."""

from reportgen.render.mathematics.boxes import (
    THICKNESS,
    Box,
    Run,
    glyph,
    has_glyph,
    letters,
    place,
    rule,
)

_FACES = ("regular", "size1", "size2", "size3", "size4", "size5")


def tall(sign: str, extent: float, size: float) -> Box:
    """The smallest form of a sign whose height and depth come to `extent`."""
    for box in _forms(sign, size):
        if box.height + box.depth >= extent:
            return box
    if sign in "[]":
        return _square_bracket(sign, extent, size)
    return _stretched(box, 1, extent / max(box.height + box.depth, 0.1 * size))


def wide(sign: str, width: float, size: float, exact: bool) -> Box:
    """The form of an accent nearest to `width`, stretched to it if it must be `exact`."""
    box = min(_forms(sign, size), key=lambda form: abs(form.width - width))
    return _stretched(box, width / box.width, 1) if exact and box.width else box


def trimmed(box: Box) -> Box:
    """A lone glyph, moved and measured by its ink, so that it can be stacked."""
    run = box.marks[0]
    assert isinstance(run, Run)
    ink, across = glyph(run.text, run.face), run.size * run.stretch[0]
    return place([(-ink.left * across, box.depth, box)], (ink.right - ink.left) * across)


def _forms(sign: str, size: float) -> list[Box]:
    faces = [face for face in _FACES if has_glyph(sign, face)] or ["regular"]
    return [letters(sign, face, size) for face in faces]


def _stretched(box: Box, across: float, up: float) -> Box:
    runs = (mark._replace(stretch=(across, up)) for mark in box.marks if isinstance(mark, Run))
    return Box(box.width * across, box.height * up, box.depth * up, tuple(runs))


def _square_bracket(sign: str, extent: float, size: float) -> Box:
    """Draw the bracket with rules, since stretching the glyph would thicken its feet."""
    thickness, left, foot = THICKNESS * size, 0.15 * size, 0.28 * size
    stem = left if sign == "[" else left + foot - thickness
    parts = [(left, y, rule(foot, thickness)) for y in (0, extent - thickness)]
    return place([(stem, 0, rule(thickness, extent)), *parts], foot + 2 * left)
