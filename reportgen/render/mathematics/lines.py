"""A whole formula, in pieces between which a line may break."""

from collections.abc import Sequence
from html import escape
from itertools import pairwise
from xml.etree.ElementTree import Element

from markupsafe import Markup

from reportgen.render.mathematics.boxes import Box, Run, beside
from reportgen.render.mathematics.constructs import Style
from reportgen.render.mathematics.layout import cell_atoms, restyled
from reportgen.render.mathematics.markup import em, is_stacked, spans
from reportgen.render.mathematics.transcripts import is_flat, mathml, one_line

_SHORT = 9.0
"""A formula or a side of an equation that is narrower than this, in ems, is never broken."""
_SHORT_LINE = 13.0
"""A display's pieces may be as wide as this, since they leave no ragged line of text behind."""
_NARROW = 16.0
"""The width of a phone. Brackets that hold more than this may be broken inside."""


def formula_html(tree: Element, latex: str, display: bool, transcribe: bool) -> Markup:
    style, whole = Style(display), tree
    while len(tree) == 1 and tree[0].tag == "mstyle":
        tree, style = tree[0], restyled(tree[0], style)
    classes, unbroken = "math display" if display else "math", ""
    if display and _is_derivation(tree):
        inner = _derivation(tree[0])
    else:
        pieces = _pieces(cell_atoms(tree, style), break_before=display)
        if len(pieces) == 1 and not is_stacked(pieces[0]):
            unbroken, inner = " mw", spans(pieces[0])
        else:
            inner = _wrapping(pieces)
    if transcribe and not is_flat(whole):
        drawn = f'<span class="drawn{unbroken}" aria-hidden="true">{inner}</span>'
        unbroken, inner = "", _transcripts(whole) + drawn
    return Markup(f'<span class="{classes}{unbroken}" data-tex="{escape(latex)}">{inner}</span>')


def _transcripts(tree: Element) -> str:
    """Neither is seen. A selection takes the first, and a screen reader the second."""
    text = f'<span class="copied" aria-hidden="true">{escape(one_line(tree))}</span>'
    return f'{text}<span class="spoken"><math>{mathml(tree)}</math></span>'


def _is_derivation(tree: Element) -> bool:
    """Whether it is nothing but equations, aligned at one place."""
    if len(tree) != 1 or tree[0].tag != "mtable" or not len(tree[0]):
        return False
    return all(0 < len(row) <= 2 and row[0].get("columnalign") == "right" for row in tree[0])


def _derivation(table: Element) -> str:
    """Each equation is a paragraph with a hanging indent, so that it too can wrap."""
    rows = [[cell_atoms(cell, Style(display=True)) for cell in row] for row in table]
    lefts = [beside(row[0]).width for row in rows]
    indent = max(lefts)
    width = indent + max(beside(row[1]).width if len(row) > 1 else 0 for row in rows)
    hang = min(indent + 1, 5)
    lines = [
        f'<span class="ml" style="padding-left:{em(hang)};text-indent:{em(indent - left - hang)}">'
        f"{_wrapping(_pieces([atom for cell in row for atom in cell], break_before=True))}</span>"
        for row, left in zip(rows, lefts, strict=True)
    ]
    return f'<span class="md" style="max-width:{em(width + 0.6)}">{" ".join(lines)}</span>'


def _wrapping(pieces: Sequence[Box]) -> str:
    return " ".join(
        f'<span class="mk" style="width:{em(max(piece.width, 0))}">{spans(piece)}</span>'
        if is_stacked(piece)
        else f'<span class="mw">{spans(piece)}</span>'
        for piece in pieces
    )


def _pieces(row: Sequence[Box], break_before: bool) -> list[Box]:
    """Break between statements; then at relations, at operations, and inside brackets."""
    room = _SHORT_LINE if break_before else _SHORT

    def split(atoms: Sequence[Box], ranks: Sequence[int], rank: int) -> list[Box]:
        widest = room if rank < 3 else _NARROW
        if sum(atom.width for atom in atoms) < widest or rank > max(ranks, default=0):
            return [beside(atoms)]
        cuts = [at for at, own in enumerate(ranks) if own == rank and 1 < at < len(atoms) - 1]
        cuts = _thinned(cuts, atoms, room)
        edges = zip([-1, *cuts], [*cuts, len(atoms)], strict=True)
        parts = [slice(start + 1, end) for start, end in edges]
        return [piece for part in parts for piece in split(atoms[part], ranks[part], rank + 1)]

    return split(row, _break_ranks(row, break_before), 0)


def _thinned(cuts: Sequence[int], atoms: Sequence[Box], room: float) -> list[int]:
    """Keep only the cuts that `room` needs, since each piece costs time to lay out."""
    kept, start = [], 0
    for cut, following in pairwise([*cuts, len(atoms)]):
        if sum(atom.width for atom in atoms[start:following]) > room:
            kept.append(start := cut)
    return kept


def _break_ranks(row: Sequence[Box], break_before: bool) -> list[int]:
    """For each space at which a line may break, how bad that is, from 0. Elsewhere, −1.

    Running text breaks after a sign and a display before it, as printers do.
    """
    ranks, depth = [-1] * len(row), 0
    for at, atom in enumerate(row):
        depth = max(0, depth + (atom.kind == "open") - (atom.kind == "close"))
        space = at - 1 if break_before and atom.kind != "punct" else at + 1
        while atom.kind == "punct" and space < len(row) and _is_quad(row[space]):
            space += 1
        if atom.kind in ("rel", "bin", "punct") and 0 <= space < len(row):
            gap = row[space]
            if gap.kind == "space" and gap.marks and gap.width == 0.25:
                ranks[space] = min(3 * depth, 9) + _looseness(atom)
    return ranks


def _is_quad(box: Box) -> bool:
    """Whether it is a gap such as \\quad, which goes before the space between two statements."""
    return box.kind == "space" and not box.marks


def _looseness(sign: Box) -> int:
    """Rank a break: 0 between statements, 1 at a relation, and 2 at an operation."""
    first = sign.marks[0] if sign.marks else None
    if sign.kind == "punct" or (isinstance(first, Run) and first.text in "⟺⟹⇔⇒"):
        return 0
    return 1 if sign.kind == "rel" else 2
