"""Lengths of time that are written as hours, minutes and seconds."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reportgen.data.names import words

UNIT = "s"

_CLOCK = re.compile(r"(-?)(\d{1,9}):([0-5]\d):([0-5]\d(?:\.\d+)?)", re.ASCII)
# OpenDocument stores durations so, and calamine passes on those of a day or more as they are.
_ISO = re.compile(r"(-?)PT(\d{1,9})H(\d\d?)M(\d\d?(?:\.\d+)?)S", re.ASCII)
_LENGTHS = {"duration", "elapsed", "runtime", "laptime", "lap", "pace", "wait", "delay", "spent"}


def in_seconds(cells: Sequence[str]) -> NDArray[np.float64] | None:
    """None unless every cell has all three parts, since 5:30 may be hours or minutes."""
    seconds = []
    for cell in cells:
        if not (parts := _CLOCK.fullmatch(cell) or _ISO.fullmatch(cell)):
            return None
        length = 3600 * int(parts[2]) + 60 * int(parts[3]) + float(parts[4])
        seconds.append(-length if parts[1] else length)
    return np.array(seconds)


def are_durations(name: str, cells: Sequence[str]) -> bool:
    """Times are durations if their name says so, all are under an hour, or one is over a day."""
    if (seconds := in_seconds(cells)) is None:
        return False
    on_a_clock = seconds.min() >= 0 and 3600 <= seconds.max() <= 86_400
    return not (on_a_clock and _LENGTHS.isdisjoint(words(name)))


def spell(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds), 6), 60)
    clock = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{rest:09.6f}".removesuffix(".000000")
    return "-" * (seconds < 0) + clock
