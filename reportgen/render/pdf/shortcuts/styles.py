"""Most of a style is inherited or initial, and needs none of the cascade's rules."""

import re
from collections.abc import Callable, Iterator
from copy import copy
from functools import cache, lru_cache
from typing import Any

from weasyprint import HTML, css, svg
from weasyprint.css import ComputedStyle
from weasyprint.css.computed_values import PHYSICAL_FUNCTIONS
from weasyprint.css.properties import INHERITED, INITIAL_NOT_COMPUTED, INITIAL_VALUES

from reportgen.render.pdf.shortcuts.memory import MEMORY

_compute: Callable[[Any, str], Any] = ComputedStyle.__missing__
_find_style_attributes: Callable[..., Iterator[tuple[Any, ...]]] = css.find_style_attributes
_ua_stylesheets: Callable[[Any, bool], list[Any]] = HTML._ua_stylesheets


def _spellings(name: str) -> set[str]:
    """A property such as margin-left can also be set as margin-inline-start."""
    logical = PHYSICAL_FUNCTIONS.get(name)
    return {name, *(logical(block="ttb", inline=way) for way in ("ltr", "rtl") if logical)}


_PLAIN = {
    name: _spellings(name)
    for name in INITIAL_VALUES.keys() - INITIAL_NOT_COMPUTED - {"float", "position", "page"}
    if not name.startswith("text_decoration_")
}


def _value(style: Any, name: str) -> Any:
    spellings, parent = _PLAIN.get(name), style.parent_style
    is_unset = spellings and style.cascaded.keys().isdisjoint(spellings)
    if is_unset and parent is not None and MEMORY.get() is not None:
        value = style[name] = parent[name] if name in INHERITED else INITIAL_VALUES[name]
        return value
    return _compute(style, name)


def look_for_notes(html: str) -> None:
    """WeasyPrint styles every element's footnote marks, five of them, in case it has any."""
    if (memory := MEMORY.get()) is not None and not re.search(r"footnote|note\(", html, re.I):
        memory[_own_sheets] = {}


def _own_sheets(page: Any, forms: bool = False) -> list[Any]:
    sheets = _ua_stylesheets(page, forms)
    return list(map(_without_notes, sheets)) if _own_sheets in (MEMORY.get() or ()) else sheets


@cache
def _without_notes(sheet: Any) -> Any:
    sheet = copy(sheet)
    sheet.matcher = matcher = copy(sheet.matcher)
    matcher.other_selectors = [s for s in matcher.other_selectors if "note" not in (s[3] or "")]
    return sheet


def _style_attributes(*arguments: object) -> Iterator[tuple[Any, ...]]:
    """WeasyPrint shares a style only if its declarations are the same objects, so make them so."""
    memory = MEMORY.get()
    for specificity, element, declarations, base in _find_style_attributes(*arguments):
        if memory is not None and specificity == (1, 0, 0):
            declarations = memory[_style_attributes].setdefault(element.get("style"), declarations)
        yield specificity, element, declarations, base


def install() -> None:
    css.find_style_attributes = _style_attributes
    svg.parse_declarations = lru_cache(1024)(svg.parse_declarations)
    HTML._ua_stylesheets = _own_sheets
    ComputedStyle.__missing__ = _value
