"""Finding the column that says when each row was observed."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from reportgen.data.kinds.dates import are_dates, likeliest_days
from reportgen.data.names import fold, words
from reportgen.data.table import Table
from reportgen.errors import ReportgenError
from reportgen.stats.basis import Array, Indices

_YEARS = {"year", "yr", "yyyy", "fiscalyear", "fyear", "calendaryear", "season"}
_CLOCKS = {"t", "time", "period", "quarter", "month", "week", "day", "hour", "wave", "visit"}
_PARTS_OF_A_YEAR = {"month": 12, "mon": 12, "quarter": 4, "qtr": 4, "week": 53}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_HOURS = {"hour", "hr"}
_BIRTH = {"birth", "birthday", "birthdate", "born", "dob"}


class Clock(NamedTuple):
    """Each row's time, by one column or by a year and its month."""

    name: str
    times: Array
    calendar: bool
    """Whether these are dates or years, as against times since a start."""
    dated: bool = False
    """Whether they are dates."""
    seasons: Indices | None = None


def is_clock_name(name: str) -> bool:
    return any(word.removesuffix("s") in _YEARS | _CLOCKS | {"hr", "age"} for word in words(name))


def find_clock(table: Table, names: Collection[str]) -> Clock | None:
    """Dates come first, then years, then a column that is named like a count of time."""
    dates = [n for n in names if table.roles.get(n) == "date" and _BIRTH.isdisjoint(words(n))]
    years = [name for name in names if fold(name) in _YEARS | {"time", "date"}]
    counts = [name for name in names if fold(name).removesuffix("s") in _CLOCKS]
    for name in (*dates, *years, *counts):
        clock = _clock(table, name) if table.frame[name].count() > 0.9 * len(table.rows) else None
        if clock and (clock.calendar or name in counts):
            return clock
    return None


def given_clock(table: Table, name: str) -> Clock:
    if name in table.faults:
        raise ReportgenError(table.faults[name])
    if not (clock := _clock(table, name)):
        raise ReportgenError(
            f"{table.name}: `time` names column {name}, whose values cannot be put in order.\n"
            "Give the times as numbers, or as dates such as 2024-01-31."
        )
    return clock._replace(calendar=True)


def evenly_spaced(times: Array) -> bool:
    steps = np.diff(np.unique(times))
    return bool(len(steps) and np.isclose(steps, np.median(steps), rtol=0.05).mean() > 0.8)


def _clock(table: Table, name: str) -> Clock | None:
    column = table.frame[name]
    if name in table.faults or not column.count():
        return None
    if column.dtype != np.float64:
        days = likeliest_days(column) if are_dates(column.cat.categories.tolist()) else None
        if days is None:
            return None
        days = _filled(days)
        for hours in (table.frame[other] for other in table.columns if fold(other) in _HOURS):
            if hours.dtype == np.float64 and hours.between(0, 24).all() and not (days % 1).any():
                days = days + hours.to_numpy() / 24
        return Clock(name, days, calendar=True, dated=True, seasons=_seasons(days))
    values = _filled(column.to_numpy())
    if table.roles.get(name) == "date":
        return Clock(name, values, calendar=True, dated=True)
    if not 1500 < values.min() <= values.max() < 2200:
        return Clock(name, values, calendar=False)
    for other in table.columns:
        parts = _PARTS_OF_A_YEAR.get(fold(other))
        if parts and (part := _part_of_year(table.frame[other], parts)) is not None:
            values = values + (part - 1) / parts
            for finer in (table.frame[n] for n in table.columns if fold(n) == "day"):
                if (day := _part_of_year(finer, 31)) is not None:
                    return Clock(name, values + (day - 1) / 372, calendar=True, dated=True)
            break
    return Clock(name, values, calendar=True, seasons=_seasons((values - 1970) * 365.2425 + 5))


def _filled(values: Array) -> Array:
    """A row with no time is taken to belong with the row above it."""
    return np.asarray(pd.Series(values).ffill().bfill(), dtype=np.float64)


def _part_of_year(column: pd.Series, parts: int) -> Array | None:
    if column.dtype != np.float64:
        numbers = {month: number for number, month in enumerate(_MONTHS, 1)}
        numbers |= {text: n for n in range(1, 54) for text in (str(n), f"q{n}")}
        column = column.astype(object).map(lambda text: numbers.get(str(text).lower()[:3]))
    values = column.to_numpy(np.float64, na_value=np.nan)
    return values if np.all((values >= 1) & (values <= parts)) else None


def _seasons(days: Array) -> Indices | None:
    """The hour, weekday, month or quarter, whichever suits the step from one row to the next."""
    steps = np.diff(np.unique(days))
    step = float(np.median(steps)) if len(steps) else np.inf
    if step > 100:
        return None
    if step < 0.9:
        return np.floor(days * 24 + 1e-6).astype(np.intp) % 24
    if step < 2:
        return np.floor(days).astype(np.intp) % 7
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.intp) % 12
    return months // 3 if step > 80 else months
