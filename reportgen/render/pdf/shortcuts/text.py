"""A report is mostly short texts that recur, such as SS, Res and the digits of a plot's scale.

WeasyPrint would shape a text afresh each time that it measures, places or draws it.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from weasyprint.draw import text as drawing
from weasyprint.layout import inline, preferred
from weasyprint.text import line_break

from reportgen.render.pdf.shortcuts.memory import MEMORY, once_for_each_style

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

_BREAKING = (
    "white_space",
    "word_break",
    "tab_size",
    "hyphens",
    *(f"hyphenate_{name}" for name in ("character", "limit_chars", "limit_zone")),
)
"""With those, these settle where a line ends."""

MOST_MEASURED = 20_000
_MEASURED: WeakKeyDictionary[Any, dict[Hashable, tuple[Any, ...]]] = WeakKeyDictionary()
"""The lines measured in each set of fonts. The PDFs of a class or a batch share most of theirs."""

_split_first_line: Callable[..., tuple[Any, ...]] = line_break.split_first_line
_reactivate: Callable[..., None] = line_break.Layout.reactivate
_draw_first_line: Callable[..., list[Any]] = drawing.draw_first_line


def install() -> None:
    for module in (line_break, inline, preferred):
        module.split_first_line = _measure
    inline.strut = once_for_each_style(line_break.strut)
    inline.can_break_text = preferred.can_break_text = lru_cache(4096)(line_break.can_break_text)
    line_break.get_font_description = once_for_each_style(line_break.get_font_description)
    line_break.Layout.reactivate = _shape
    drawing.draw_first_line = _draw


@once_for_each_style
def _font(style: Any) -> str:
    return f"{line_break._font_style_cache_key(style)}{[style[name] for name in _SHAPING]}"


@once_for_each_style
def _breaking(style: Any) -> str:
    return f"{_font(style)}{[style[name] for name in _BREAKING]}"


def _is_short(text: str) -> bool:
    return len(text) <= LONGEST_TEXT and "\n" not in text and "\t" not in text


def _measure(
    text: str, style: Any, context: Any, room: float | None, spacing: float, **options: bool
) -> tuple[Any, ...]:
    """A short text that has room for one line measures the same however much room it has."""
    if MEMORY.get() is None or spacing:
        return _split_first_line(text, style, context, room, spacing, **options)
    if len(known := _MEASURED.setdefault(style.font_config, {})) > MOST_MEASURED:
        known.clear()
    if _is_short(text):
        if (key := (_font(style), text)) not in known:
            known[key] = _split_first_line(text, style, context, None, 0)
        _, _, resume_at, width, _, _ = known[key]
        cannot_wrap = style["white_space"] in ("nowrap", "pre")
        if resume_at is None and (room is None or width + 1 < room or cannot_wrap):
            return _copy(known[key], room)
    if (broken := (_breaking(style), text, room, *options.items())) not in known:
        known[broken] = _split_first_line(text, style, context, room, 0, **options)
    return _copy(known[broken], room)


def _copy(line: tuple[Any, ...], room: float | None) -> tuple[Any, ...]:
    layout, *measures = line
    twin = object.__new__(type(layout))
    vars(twin).update(vars(layout), max_width=room)
    return twin, *measures


def _shape(layout: Any, style: Any) -> None:
    memory = MEMORY.get()
    if memory is None or layout.justification_spacing or not _is_short(layout.text):
        _reactivate(layout, style)
    elif (key := (_font(style), layout.text)) in memory[_shape]:
        vars(layout).update(memory[_shape][key], style=style)
    else:
        _reactivate(layout, style)
        memory[_shape][key] = {"layout": layout.layout, "language": layout.language}


class _Recording:
    """It passes for a page's stream, and notes what is written there of a line's glyphs."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.calls: list[tuple[str, tuple[object, ...]]] = []

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._stream, name)
        if name not in ("set_font_size", "set_text_rise", "show_text"):
            return found

        def record(*arguments: object) -> None:
            self.calls.append((name, arguments))
            found(*arguments)

        return record


def _draw(stream: Any, box: Any, overflow: str, ellipsis: Any, matrix: Any) -> list[Any]:
    """A text has the same glyphs wherever it stands. The result is a list of its emoji."""
    memory, layout = MEMORY.get(), box.pango_layout
    if is_cut := overflow == "ellipsis" or ellipsis != "none":
        # Cutting it short would spoil the shape that it shares.
        _reactivate(layout, box.style)
    if memory is None or is_cut or layout.justification_spacing or not box.text.strip():
        return _draw_first_line(stream, box, overflow, ellipsis, matrix)
    if calls := memory[_draw].get(key := (_font(box.style), layout.text)):
        stream.set_text_matrix(*matrix.values)
        for name, arguments in calls:
            getattr(stream, name)(*arguments)
        return []
    recording = _Recording(stream)
    if not (emoji := _draw_first_line(recording, box, overflow, ellipsis, matrix)):
        memory[_draw][key] = recording.calls
    return emoji
