"""Work that WeasyPrint would repeat, done once. The PDF is the same, byte for byte.

A report is mostly short texts that recur, such as SS, Res and the digits of a plot's scale, in a
few hundred styles. WeasyPrint shapes a text afresh each time that it measures, places or draws it.
These shortcuts replace names that it does not document, so pyproject.toml caps its version. They
act only on a thread that is inside `shortcuts`, and other users of WeasyPrint see no change.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from weasyprint.formatting_structure.boxes import Box, PageBox
from weasyprint.layout import block, inline, percent, preferred, table
from weasyprint.text import line_break

LONGEST_TEXT = 40

_SHAPING = (
    "font_size",
    "direction",
    "font_kerning",
    "letter_spacing",
    "word_spacing",
    "overflow_wrap",
    "text_decoration_line",
)
"""With WeasyPrint's own key for a font, these properties settle how one line is shaped."""

_SIDES = ("top", "right", "bottom", "left")
_LENGTHS = (
    *(f"{part}_{side}" for part in ("margin", "padding") for side in _SIDES),
    *(f"border_{side}_width" for side in _SIDES),
    *(f"{limit}{axis}" for limit in ("", "min_", "max_") for axis in ("width", "height")),
)


@dataclass
class _Memory:
    fonts: dict[int, tuple[str, Any]] = field(default_factory=dict)
    """A style is known by its id, and is kept here so that no other style can take that id."""
    lines: dict[tuple[str, str], tuple[Any, ...]] = field(default_factory=dict)
    shaped: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    lengths: dict[tuple[object, ...], tuple[dict[str, object], Any]] = field(default_factory=dict)

    def font(self, style: Any) -> str:
        if id(style) not in self.fonts:
            shaping = [style[name] for name in _SHAPING]
            self.fonts[id(style)] = f"{line_break._font_style_cache_key(style)}{shaping}", style
        return self.fonts[id(style)][0]


_memory: ContextVar[_Memory | None] = ContextVar("memory", default=None)
_split_first_line: Callable[..., tuple[Any, ...]] = line_break.split_first_line
_reactivate: Callable[..., None] = line_break.Layout.reactivate
_cell_limits: Callable[..., tuple[float, float]] = preferred.table_cell_min_max_content_width
_resolve_percentages: Callable[..., None] = percent.resolve_percentages


@contextmanager
def shortcuts() -> Iterator[None]:
    _install()
    token = _memory.set(_Memory())
    try:
        yield
    finally:
        _memory.reset(token)


@cache
def _install() -> None:
    for module in (line_break, inline, preferred):
        module.split_first_line = _measure
    for module in (block, inline, table):
        module.resolve_percentages = _resolve_lengths
    line_break.Layout.reactivate = _shape
    preferred.table_cell_min_max_content_width = _cell_widths


def _is_short(text: str) -> bool:
    return len(text) <= LONGEST_TEXT and "\n" not in text and "\t" not in text


def _measure(
    text: str, style: Any, context: Any, room: float | None, spacing: float, **options: bool
) -> tuple[Any, ...]:
    """A short text that has room for one line measures the same however much room it has."""
    memory = _memory.get()
    if memory and not spacing and _is_short(text):
        if (key := (memory.font(style), text)) not in memory.lines:
            memory.lines[key] = _split_first_line(text, style, context, None, 0)
        layout, length, resume_at, width, *heights = memory.lines[key]
        cannot_wrap = style["white_space"] in ("nowrap", "pre")
        if resume_at is None and (room is None or width + 1 < room or cannot_wrap):
            twin = object.__new__(type(layout))
            vars(twin).update(vars(layout), max_width=None if cannot_wrap else room)
            return twin, length, resume_at, width, *heights
    return _split_first_line(text, style, context, room, spacing, **options)


def _shape(layout: Any, style: Any) -> None:
    memory = _memory.get()
    if not memory or layout.justification_spacing or not _is_short(layout.text):
        _reactivate(layout, style)
    elif (key := (memory.font(style), layout.text)) in memory.shaped:
        vars(layout).update(memory.shaped[key], style=style)
    else:
        _reactivate(layout, style)
        memory.shaped[key] = {"layout": layout.layout, "language": layout.language}


def _cell_widths(context: Any, cell: Any, outer: bool = True) -> tuple[float, float]:
    """A number that cannot wrap has only one width, so it need not be measured twice."""
    style, element = cell.style, cell.element
    is_rigid = style["white_space"] == "nowrap" and style["width"] == "auto"
    if _memory.get() and is_rigid and len(element) == 0 and " " not in (element.text or ""):
        width = preferred.table_cell_min_content_width(context, cell, outer)
        return width, width
    return _cell_limits(context, cell, outer)


def _resolve_lengths(box: Any, containing_block: Any) -> None:
    """Boxes of one style in containers of one size have the same margins, padding and limits."""
    memory, style = _memory.get(), box.style
    if not memory or isinstance(box, PageBox) or style["border_collapse"] == "collapse":
        _resolve_percentages(box, containing_block)
        return
    size = (
        (containing_block.width, containing_block.height)
        if isinstance(containing_block, Box)
        else containing_block
    )
    if (key := (id(style), *size)) in memory.lengths:
        vars(box).update(memory.lengths[key][0])
    else:
        _resolve_percentages(box, containing_block)
        memory.lengths[key] = {name: getattr(box, name) for name in _LENGTHS}, style
