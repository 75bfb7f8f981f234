"""Dates and times in text."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.errors import ReportgenError

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?( ?(z|utc|[+-]\d\d:?\d\d))?"
_DAY = (
    r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(\d\d){1,2}|(19|20)\d\d-(0[1-9]|1[0-2])"
    rf"|\d\d?[ -]?{_MONTH}[ -]?(\d\d){{1,2}}|{_MONTH}[ -](\d\d?,? )?(\d\d){{1,2}}"
)
_QUARTER = re.compile(r"([12]\d{3})[ :-]?q([1-4])|q([1-4])[ /-]?([12]\d{3})", re.I)
_NUMBERED_MONTH = re.compile(r"([12]\d{3})[ -]?m(\d\d?)|(\d\d?)/([12]\d{3})", re.I)
_DATE = re.compile(
    rf"(?:{_DAY})([ t]{_TIME})?|{_TIME}|{_QUARTER.pattern}|{_NUMBERED_MONTH.pattern}", re.I
)
_NO_FULL_DATE = re.compile(rf"{_TIME}|{_MONTH}[ -]\d\d", re.I)
_SHORT_MONTHS = ("%b-%y", "%b %y")


def are_dates(values: Sequence[str]) -> bool:
    sample = values[:: len(values) // 100 + 1]
    return sum(bool(_DATE.fullmatch(value)) for value in sample) > 0.8 * len(sample)


def as_days(column: pd.Series, where: str) -> NDArray[np.float64]:
    """Days since 1 January 1970, provided that the order of day and month is beyond doubt."""
    texts = pd.Series(column.cat.categories, dtype="str")
    readings = _readings(texts)
    if not readings or any(not reading.equals(readings[0]) for reading in readings):
        problem = "could have the day or the month first" if readings else "are not all full dates"
        raise ReportgenError(
            f'{where}: the values in column {column.name}, such as "{texts[0]}", {problem}.\n'
            "Write them as 2024-01-31, or add the column to `categorical` in the config."
        )
    return _by_row(column, _days(readings[0]))


def likeliest_days(column: pd.Series) -> NDArray[np.float64] | None:
    """Days for ordering rows. Dates that can be read in two ways get the more even spacing."""
    texts = pd.Series(column.cat.categories, dtype="str")
    months = (pd.to_datetime(texts, format=f, errors="coerce", utc=True) for f in _SHORT_MONTHS)
    readings = _readings(texts) or [reading for reading in months if reading.notna().all()]

    def unevenness(days: NDArray[np.float64]) -> float:
        steps = np.diff(np.unique(days))
        return float(steps.std() / steps.mean()) if len(steps) else 0.0

    return _by_row(column, min(map(_days, readings), key=unevenness)) if readings else None


def _days(dates: pd.Series) -> NDArray[np.float64]:
    days = (dates - pd.Timestamp(0, tz="UTC").as_unit("s")) / pd.Timedelta(days=1)
    return np.asarray(days, dtype=np.float64)


def _by_row(column: pd.Series, values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.append(values, np.nan)[column.cat.codes.to_numpy()]


def _as_month(text: str) -> str:
    """1995-04 for 1995Q2, 1995M4 or 04/1995."""
    for pattern, length in ((_QUARTER, 3), (_NUMBERED_MONTH, 1)):
        if found := pattern.fullmatch(text):
            return f"{found[1] or found[4]}-{(int(found[2] or found[3]) - 1) * length + 1:02}"
    return text


def _readings(texts: pd.Series) -> list[pd.Series]:
    if _as_month(texts[0]) != texts[0]:
        texts = texts.map(_as_month)
    if any(map(_NO_FULL_DATE.fullmatch, texts.tolist())):
        return []
    if figures := re.fullmatch(r"\d\d?([-/.])\d\d?\1(\d+)( [\d:]+)?", texts[0]):
        year = "%Y" if len(figures[2]) == 4 else "%y"
        time = ("", " %H:%M", " %H:%M:%S")[min(texts[0].count(":"), 2)]
        orders = (("%d", "%m", year), ("%m", "%d", year))
        layouts = [figures[1].join(order) + time for order in orders]
    else:
        layouts = ["mixed" if re.search(_MONTH, texts[0], re.I) else "ISO8601"]
    readings = [pd.to_datetime(texts, format=f, errors="coerce", utc=True) for f in layouts]
    return [reading for reading in readings if reading.notna().all()]
