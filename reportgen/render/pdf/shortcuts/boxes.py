"""A report has thousands of boxes, but only a few hundred styles."""

from collections.abc import Callable
from typing import Any

from weasyprint.formatting_structure.boxes import Box, PageBox
from weasyprint.layout import block, inline, percent, preferred, table

from reportgen.render.pdf.shortcuts.memory import MEMORY

_SIDES = ("top", "right", "bottom", "left")
_LENGTHS = (
    *(f"{part}_{side}" for part in ("margin", "padding") for side in _SIDES),
    *(f"border_{side}_width" for side in _SIDES),
    *(f"{limit}{axis}" for limit in ("", "min_", "max_") for axis in ("width", "height")),
)

_cell_limits: Callable[..., tuple[float, float]] = preferred.table_cell_min_max_content_width
_resolve_percentages: Callable[..., None] = percent.resolve_percentages


def install() -> None:
    for module in (block, inline, table):
        module.resolve_percentages = _resolve_lengths
    preferred.table_cell_min_max_content_width = _cell_widths


def _cell_widths(context: Any, cell: Any, outer: bool = True) -> tuple[float, float]:
    """A number that cannot wrap has only one width, so it need not be measured twice."""
    style, element = cell.style, cell.element
    is_rigid = style["white_space"] == "nowrap" and style["width"] == "auto"
    is_one_word = len(element) == 0 and " " not in (element.text or "")
    if MEMORY.get() is not None and is_rigid and is_one_word:
        width = preferred.table_cell_min_content_width(context, cell, outer)
        return width, width
    return _cell_limits(context, cell, outer)


def _resolve_lengths(box: Any, containing_block: Any) -> None:
    """Boxes of one style in containers of one size have the same margins, padding and limits."""
    memory, style = MEMORY.get(), box.style
    if memory is None or isinstance(box, PageBox) or style["border_collapse"] == "collapse":
        _resolve_percentages(box, containing_block)
        return
    size = (
        (containing_block.width, containing_block.height)
        if isinstance(containing_block, Box)
        else containing_block
    )
    known = memory[_resolve_lengths]
    if (key := (id(style), *size)) in known:
        vars(box).update(known[key][0])
    else:
        _resolve_percentages(box, containing_block)
        known[key] = {name: getattr(box, name) for name in _LENGTHS}, style
