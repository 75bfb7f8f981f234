"""The values of a column or a factor, on some of a table's rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.config.reading import ReadingSettings
from reportgen.data import limits
from reportgen.data.kinds import durations, labelled, levels, marks
from reportgen.data.kinds.dates import are_dates, as_days
from reportgen.data.kinds.dummies import OTHER
from reportgen.data.kinds.numbers import spell, text_of
from reportgen.data.names import shorten, tidy
from reportgen.data.table import Table
from reportgen.data.terms.expressions import Array, Factor, evaluate
from reportgen.errors import ReportgenError, nearest

Positions = NDArray[np.intp]


def numbers_of(table: Table, name: str, rows: Positions) -> Array:
    if name in table.faults:
        raise ReportgenError(table.faults[name])
    column = table.frame[name]
    if column.dtype == np.float64:
        values: Array = column.to_numpy()
    elif (measured := as_measured(table, name)) is not None:
        values = measured
    elif are_dates(column.cat.categories.tolist()):
        values = as_days(column, table.name)
    elif column.isna().all():
        values = np.full(len(column), np.nan)
    else:
        words = [text for text in column.dropna().unique()[:100] if not marks.as_numbers([text])]
        raise ReportgenError(
            f'{table.name}: column {name} must be numeric here, but holds "{shorten(words[0])}".\n'
            "Choose another column, or code this one as numbers."
            if words
            else f"{table.name}: column {name} must be numeric here, but is categorical.\n"
            "Take it out of `categorical`, or store it as numbers."
        )
    return values if len(rows) == len(values) else values[rows]


def as_measured(table: Table, name: str) -> Array | None:
    """A labelled scale as its codes, or times as seconds. None for any other column of levels."""
    column, reading = table.frame[name], table.readings.get(name)
    if column.dtype == np.float64 or name in table.faults or not column.count():
        return None
    texts = list(map(text_of, column.cat.categories))
    if reading and reading.value_labels:
        numbers = labelled.codes_of(texts, reading)
    else:
        numbers = durations.in_seconds(texts)
    return None if numbers is None else np.append(numbers, np.nan)[column.cat.codes.to_numpy()]


def evaluated(table: Table, factor: Factor, rows: Positions) -> Array:
    """NaN where a column is missing. Any other value that is not a number is an error."""
    columns = {name: numbers_of(table, name, rows) for name in factor.variables}
    values = evaluate(factor.tree, columns)
    if factor.is_column:
        return values
    present = ~np.any([np.isnan(column) for column in columns.values()], axis=0)
    undefined = np.flatnonzero(present & ~np.isfinite(values))
    if len(undefined):
        i = undefined[0]
        given = " and ".join(f"{name} is {spell(column[i])}" for name, column in columns.items())
        others = f" The same goes for {len(undefined) - 1:,} more." if len(undefined) > 1 else ""
        raise ReportgenError(
            f"{table.name}, data row {table.rows[rows[i]]}: {factor.name} has no finite value, "
            f"since {given}.{others}\nCorrect the value, or use another transformation, such as "
            "log(x + 1)."
        )
    return values


def level_counts(table: Table, name: str, rows: Positions) -> dict[str, int]:
    """The levels that occur on these rows, in their natural order."""
    codes, distinct = _distinct(table, name, rows)
    limits.LEVELS.check(len(distinct), f"Column {name}")
    texts = list(map(text_of, distinct))
    counts = dict(zip(texts, np.bincount(codes[codes >= 0]).tolist(), strict=True))
    ordered = levels.in_order(texts)
    if (reading := table.readings.get(name)) and (by_label := reading.codes):
        ordered.sort(key=lambda level: by_label[level] if level in by_label else float(level))
    elif reading and reading.dummies:
        ordered = [level for level in (OTHER, *reading.dummies.values()) if level in counts]
    return {level: counts[level] for level in ordered}


def level_codes(
    table: Table, name: str, rows: Positions, known: Sequence[str], settings: ReadingSettings
) -> Positions:
    """Each row's position among the known levels, or -1 where it is missing."""
    if name in table.faults and table.readings[name].dummies:
        raise ReportgenError(table.faults[name])
    codes, distinct = _distinct(table, name, rows)
    positions = {level: position for position, level in enumerate(known)}
    moves = []
    for code, value in enumerate(distinct):
        text = tidy(text_of(value))
        level = text if text in positions else same_level(text, known)
        if level is None and text not in marks.among_numbers(settings):
            raise ReportgenError(
                f"{table.name}, data row {table.rows[rows[(codes == code).argmax()]]}: column "
                f'{name} has the level "{shorten(text)}", which the model has not seen.\n'
                f"{nearest(text, known)}"
            )
        moves.append(-1 if level is None else positions[level])
    return np.array([*moves, -1])[codes]


def has_level(table: Table, name: str, rows: Positions, known: Sequence[str]) -> NDArray[np.bool_]:
    codes, distinct = _distinct(table, name, rows)
    return np.array([*(text_of(value) in known for value in distinct), False])[codes]


def _distinct(table: Table, name: str, rows: Positions) -> tuple[Positions, list[str | float]]:
    codes, distinct = pd.factorize(table.frame[name].iloc[rows])
    return codes, distinct.tolist()


def same_level(text: str, known: Sequence[str]) -> str | None:
    """The level that is this word in another case, or this number in another spelling."""
    number = marks.as_numbers([text.replace(",", ".")])
    same = [
        level
        for level in known
        if (number and number == marks.as_numbers([level.replace(",", ".")]))
        or (levels.key(level) == levels.key(text) and levels.are_one_word([level, text]))
    ]
    return same[0] if len(same) == 1 else None
