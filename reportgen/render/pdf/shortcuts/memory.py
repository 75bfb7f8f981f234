"""What the shortcuts remember while one PDF is made."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from typing import Any

Memory = defaultdict[object, dict[Hashable, Any]]
"""It has a table for each shortcut."""

MEMORY: ContextVar[Memory | None] = ContextVar("memory", default=None)


def once_for_each_style(function: Callable[..., Any]) -> Callable[..., Any]:
    """Remember a function of a style, and of any plain values after it."""

    def remembered(style: Any, *values: Hashable, **named: Hashable) -> Any:
        if (memory := MEMORY.get()) is None:
            return function(style, *values, **named)
        table, key = memory[function], (id(style), *values, *named.values())
        if key not in table:
            # The style is kept, so that no other can take its id.
            table[key] = function(style, *values, **named), style
        return table[key][0]

    return remembered
