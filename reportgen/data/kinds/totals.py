"""Rows that sum up the others. They are dropped only when the arithmetic shows it."""

import re
from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.data.cells import Cells
from reportgen.data.kinds.columns import Column
from reportgen.errors import ReportgenError

Array = NDArray[np.float64]
Positions = NDArray[np.intp]

_WORDS = (
    *("total", "totals", "totale", "totaal", "totalt", "sum", "summe", "suma", "somme"),
    *("gesamt", "insgesamt", "итого", "всего", "合计", "总计", "合計"),
)
_TOTAL = rf"(?:grand |sub ?-?)?(?:{'|'.join(_WORDS)})"
_MENTIONS_TOTAL = re.compile(rf"\b{_TOTAL}\b|^(?:all|overall)$", re.I)
_IS_TOTAL = re.compile(rf"\W*(?:{_TOTAL}|mean|average)\W*", re.I)
_STATISTICS: dict[str, Callable[[Array], float | np.floating]] = {
    r"mean|average|avg|mittelwert|moyenne|media|total|all|overall": np.mean,
    r"median": np.median,
    r"s\.?d|st(d|andard)?\.? ?(dev(iation)?)?": lambda values: np.std(values, ddof=1),
    r"var(iance)?": lambda values: np.var(values, ddof=1),
    r"min(imum)?": np.min,
    r"max(imum)?": np.max,
    r"count|n": len,
}
_ROUNDING = 0.005


def find_totals(cells: Cells, columns: Mapping[str, Column]) -> NDArray[np.bool_]:
    found = np.zeros(len(cells.places), dtype=bool)
    numbers = [column.numbers for column in columns.values() if column.numbers is not None]
    texts = {n: c.values for n, c in columns.items() if isinstance(c.values, pd.Categorical)}
    if len(found) < 3 or not numbers:
        return found
    with np.errstate(all="ignore"):
        labelled = found.copy()
        for values in texts.values():
            labelled |= _mentions_total(values)
        footer = _footer(texts, labelled)
        data = ~labelled
        data[list(footer)] = False
        found[_sums(np.flatnonzero(labelled), data, numbers)] = True
        for row, statistic in footer.items():
            found[row] |= statistic is not None and _gives(row, statistic, data, numbers)
        if not found.any() and not labelled[-1]:
            found[-1] = _is_bare_sum(numbers)
    # Total is also a company, and Somme a place: amid the data, the word alone means nothing.
    ends = [row for row in ([0] if labelled[0] else []) + list(footer) if not found[row]]
    _refuse_unproven(ends, texts, cells)
    return found


def _mentions_total(values: pd.Categorical) -> NDArray[np.bool_]:
    labels = values.categories.tolist()
    # Most columns have no such word at all, and may have a million labels.
    text = "\n".join(labels).lower()
    if not any(word in text for word in (*_WORDS, "all")):
        return np.zeros(len(values), dtype=bool)
    hits = [len(label) < 40 and bool(_MENTIONS_TOTAL.search(label)) for label in labels]
    return np.array([*hits, False]).take(values.codes)


def _lone_labels(texts: Mapping[str, pd.Categorical], row: int) -> Iterator[tuple[str, str]]:
    """The row's words that occur nowhere else in their columns, and so are not levels."""
    for name, values in texts.items():
        if (code := values.codes[row]) >= 0 and (values.codes == code).sum() == 1:
            yield name, values.categories[code]


def _footer(
    texts: Mapping[str, pd.Categorical], labelled: NDArray[np.bool_]
) -> dict[int, Callable[[Array], float | np.floating] | None]:
    """The last rows, as long as each names a statistic or a total."""
    footer = {}
    for row in range(len(labelled) - 1, max(len(labelled) - 12, 1), -1):
        named = (
            statistic
            for _, label in _lone_labels(texts, row)
            for pattern, statistic in _STATISTICS.items()
            if re.fullmatch(rf"({pattern})\W*", label, re.I)
        )
        statistic = next(named, None)
        if statistic is None and not labelled[row]:
            break
        footer[row] = statistic
    return footer


def _sums(rows: Positions, data: NDArray[np.bool_], numbers: list[Array]) -> Positions:
    """Those rows that hold the sums of all data, or of the block just above or below them."""
    if not len(rows):
        return rows
    edges = np.concatenate([[0], rows, [len(data) - 1]])
    sizes = np.diff(np.append(0, np.cumsum(data)[edges[1:]]))
    agree, filled = np.zeros((3, len(rows))), np.zeros(len(rows))
    for values in numbers:
        running = np.cumsum(np.where(data & np.isfinite(values), values, 0))
        blocks = np.where(sizes > 1, np.diff(np.append(0, running[edges[1:]])), np.nan)
        stated = np.nan_to_num(values[rows])
        for count, sums in zip(agree, (running[-1], blocks[:-1], blocks[1:]), strict=True):
            count += (stated != 0) & np.isclose(stated, sums, rtol=_ROUNDING, atol=0)
        filled += stated != 0
    best = agree.max(axis=0)
    proven: Positions = rows[(best > 0) & (2 * best >= filled)]
    # Among many rows whose level merely has the word in it, a few will add up by chance.
    return proven if 2 * len(proven) >= len(rows) else rows[agree[0] >= np.maximum(filled, 1)]


def _gives(
    row: int,
    statistic: Callable[[Array], float | np.floating],
    data: NDArray[np.bool_],
    numbers: list[Array],
) -> bool:
    agree = []
    for values in numbers:
        present = values[data & np.isfinite(values)]
        if np.isfinite(values[row]) and len(present) > 1:
            slack = _ROUNDING * np.abs(present).mean()
            agree.append(abs(statistic(present) - values[row]) <= slack)
    return 2 * sum(agree) > len(agree)


def _is_bare_sum(numbers: list[Array]) -> bool:
    """Whether the last row, which has no label, is the sum of the others beyond coincidence."""
    stated = [values for values in numbers if np.isfinite(values[-1])]
    agree = sum(
        abs(values[-1]) > np.fmax.reduce(np.abs(values[:-1]))
        and np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-6, atol=0)
        for values in stated
    )
    enough = 1 if len(stated) < len(numbers) else 2
    return len(numbers[0]) > 4 and agree >= enough and 2 * agree > len(stated)


def _refuse_unproven(rows: list[int], texts: Mapping[str, pd.Categorical], cells: Cells) -> None:
    for row in rows:
        for name, label in _lone_labels(texts, row):
            if _IS_TOTAL.fullmatch(label):
                raise ReportgenError(
                    f'{cells.where(row)}: "{label}" in column {name} marks a totals row, but its '
                    "numbers do not follow from the others.\nDelete the row, or set "
                    "`drop_totals = false` in the config if it is an observation."
                )
