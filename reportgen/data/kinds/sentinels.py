"""Numbers that stand for a missing value, such as 99 on a scale of 1 to 7, or -200 for a weight.

Such a code is spelt like one, and lies where no measurement of its column could. Either sign alone
means nothing: an age may be 99, and skewed data leave wide gaps.
"""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from reportgen.data.names import words

Array = NDArray[np.float64]
Span = tuple[float, float]

_NINES = re.compile(r"99+(\.9+)?|9\.99+")
_NEAR_NINES = re.compile(r"9+[678]|77+|88+|666+")
_ROUND = re.compile(r"[1-9]0*")
_PRICES = frozenset({"price", "prices", "cost", "fee", "fare", "msrp", "rent"})
MOST_CODES = 4
"""At one end of a column, as in 97, 98 and 99 for three kinds of no answer."""
TAIL = 6
"""The spacing of this many values next to a gap says whether the gap is out of the ordinary."""
TAIL_ROWS, LEVEL = 20, 0.02
"""A lone value is no code if a tail like that of so many rows has this chance of reaching it."""


def find_codes(name: str, values: Array, span: Span | None, kept: Collection[float]) -> Array:
    """The codes among finite values. `span` is that of the data, if these are later rows."""
    if not any(_spelling(end) for end in span_of(values) or ()):
        return np.empty(0)
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if span:
        beyond = (distinct < span[0]) | (distinct > span[1])
        distinct = np.concatenate([distinct[beyond], np.unique(np.linspace(*span, 10 * TAIL))])
        counts = np.append(counts[beyond], np.ones(len(distinct) - beyond.sum(), dtype=int))
        counts, distinct = counts[distinct.argsort()], np.sort(distinct)
        kept = [*kept, *span]
    top = len(distinct) - _count_codes(distinct, counts, 1)
    bottom = _count_codes(-distinct[:top][::-1], counts[:top][::-1], -1)
    if bottom:
        top = len(distinct) - _count_codes(distinct[bottom:], counts[bottom:], 1)
    # Prices end in nines by design, so one has to be absurd before it is doubted.
    priced = not _PRICES.isdisjoint(words(name))
    if priced and top < len(distinct) and distinct[top] < 10 * distinct[top - 1]:
        top = len(distinct)
    codes = np.concatenate([distinct[:bottom], distinct[top:]])
    return codes[~among(codes, kept)]


def span_of(values: Array) -> Span | None:
    least = float(np.fmin.reduce(values, initial=np.nan))
    return None if np.isnan(least) else (least, float(np.fmax.reduce(values)))


def among(values: Array, numbers: Collection[float]) -> NDArray[np.bool_]:
    """Where the values are one of these numbers, which may have been stored in single precision."""
    exact = np.array(list(numbers), dtype=np.float64)
    with np.errstate(over="ignore"):
        single = exact[exact != np.round(exact)].astype(np.float32)
    return np.isin(values, np.concatenate([exact, single]))


def spell_code(code: float) -> str:
    return f"{code:.0f}" if code == round(code) else f"{code:.7g}"


def _spelling(value: float) -> str | None:
    if not abs(value) < 1e12:
        return None
    if value == 9:
        return "nine"
    digits = spell_code(abs(value))
    if _NINES.fullmatch(digits):
        return "nines"
    if _NEAR_NINES.fullmatch(digits):
        return "near nines"
    return "round" if value < 0 and _ROUND.fullmatch(digits) else None


def _count_codes(rising: Array, counts: NDArray[np.intp], sign: int) -> int:
    """How many of the last values are codes. With a sign of -1, the values are negated."""
    found = 0
    for many in range(1, min(MOST_CODES, len(rising) - 1) + 1):
        if rising[-many] <= 0 or not _spelling(sign * rising[-many]):
            break
        spellings = {_spelling(sign * value) for value in rising[-many:]}
        judge = _is_high_code if sign > 0 else _is_low_code
        if judge(
            rising[-many], int(counts[-many:].sum()), spellings, rising[:-many], counts[:-many]
        ):
            found = many
    return found


def _is_high_code(
    code: float, rows: int, spellings: set[str | None], others: Array, counts: NDArray[np.intp]
) -> bool:
    if len(others) < 2 or rows + counts.sum() < 8:
        return False
    gap, width, step = code - others[-1], others[-1] - others[0], _widest_step(others)
    if code == 9:
        # A short scale ends abruptly, where a count thins out.
        scale = step == 1 and others[0] in (0, 1) and others[-1] <= 5 and len(others) == width + 1
        return bool(scale and counts[-1] >= max(8, counts.sum() / 12))
    if "nines" not in spellings:
        return bool(rows > 1 and gap > 4 * width and code > 5 * others[-1])
    if gap > width and gap > 4 * step and code > 1.5 * others[-1]:
        return rows > 1 or _chance_of_reaching(code, others, counts) < LEVEL
    # Nearer the rest, only a heap beyond a thin tail gives a code away.
    return bool(rows >= max(5, 3 * counts[-3:].max()) and gap > max(width / 4, 4 * step))


def _is_low_code(
    code: float, rows: int, spellings: set[str | None], others: Array, counts: NDArray[np.intp]
) -> bool:
    """The values are negated, so a column with no other negative value ends at or below 0."""
    gap, width, step = code - others[-1], others[-1] - others[0], _widest_step(others)
    only_negative = others[-1] <= 0
    if "nines" in spellings and code >= 99:
        return bool(only_negative or gap > width)
    if len(others) < (2 if code >= 9 else 3) or rows + counts.sum() < 8 or gap <= 4 * step:
        return False
    if rows == 1:
        return bool(gap > (2 if only_negative else 3) * width and code >= 9)
    return bool(gap > width or (only_negative and rows > 2))


def _chance_of_reaching(value: float, others: Array, counts: NDArray[np.intp]) -> float:
    """The chance that the largest value lies so far out, if the tail follows a power law.

    The gaps between the logarithms of the largest values are then exponential (Hill's estimator).
    """
    if others[0] < 0:
        return 0.0
    many = int(np.clip(counts.sum() // 5, 2, TAIL_ROWS))
    last = slice(-many - 1, None)
    logs = np.log1p(np.repeat(others[last], np.minimum(counts[last], many + 1))[last])
    spread = float((logs - logs[0]).sum())
    return float((spread / (spread + np.log1p(value) - logs[-1])) ** many)


def _widest_step(others: Array) -> float:
    return float(np.diff(others[-TAIL:]).max(initial=0))
