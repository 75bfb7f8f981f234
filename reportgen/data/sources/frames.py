"""Data frames, and any other source whose cells have types of their own."""

import datetime
import hashlib
import json
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype, is_scalar

from reportgen.data import limits
from reportgen.data.cells import Cells, name_columns, unused
from reportgen.data.kinds import durations
from reportgen.data.kinds.numbers import spell
from reportgen.data.names import tidy
from reportgen.data.table import Note
from reportgen.errors import ReportgenError


def cells_of_frame(frame: pd.DataFrame, name: str) -> Cells:
    limits.COLUMNS.check(frame.shape[1], name)
    limits.CELLS.check(frame.size, name)
    if frame.empty:
        raise ReportgenError(f"{name} has no rows of data.")
    header = [_joined(key, " ") for key in frame.columns]
    given = [column for _, column in frame.items()]
    nested = [tidy(key) for key, column in zip(header, given, strict=True) if _is_nested(column)]
    timed = [tidy(key) for key, column in zip(header, given, strict=True) if is_timed(column)]
    columns, row_names, ledger = name_columns(header, list(map(plain, given)), name)
    ledger += tuple(Note("durations", {"columns": (key,)}) for key in timed)
    if indexed := not frame.index.equals(pd.RangeIndex(len(frame))):
        row_names = unused(_joined(tuple(frame.index.names), ", ") or "index", columns)
        index = frame.index.to_flat_index()
        labels = index.map(lambda key: _joined(key, ", ")) if frame.index.nlevels > 1 else index
        columns = {row_names: plain(pd.Series(labels))} | columns
    places = np.arange(1, len(frame) + 1)
    return Cells(columns, name, "row", places, ledger, row_names, indexed, nested=nested)


def is_timed(column: pd.Series) -> bool:
    """Whether it holds durations, which `plain` turns into seconds."""
    if column.dtype != object:
        return column.dtype.kind == "m"
    return isinstance(_first(column), datetime.timedelta) and all(
        isinstance(cell, datetime.timedelta) for cell in column.dropna()
    )


def _is_nested(column: pd.Series) -> bool:
    return column.dtype.kind in "OV" and isinstance(_first(column), list | dict | set | np.ndarray)


def _first(column: pd.Series) -> object:
    return next((cell for cell in column if not is_scalar(cell) or pd.notna(cell)), None)


def plain(column: pd.Series) -> pd.Series:
    """A copy of the column as float64, as text, or as categories of text."""
    column = column.reset_index(drop=True)
    if _is_nested(column):
        return pd.Series(np.full(len(column), np.nan))
    if isinstance(column.dtype, pd.CategoricalDtype):
        # Categories of which only some are numbers are judged like any other mixture.
        if len(set(map(_is_number, column.cat.categories))) > 1:
            return plain(column.astype(object))
        texts = map(as_text, column.cat.categories)
        return _by_code(texts, column.cat.codes.to_numpy()).astype("category")
    if is_timed(column):
        return pd.Series(pd.to_timedelta(column).dt.total_seconds(), dtype=np.float64)
    if column.dtype.kind in "iuf":
        return pd.Series(column.to_numpy(np.float64, na_value=np.nan, copy=True), copy=False)
    if column.dtype == object and all(map(_is_number, column.dropna())):
        return pd.Series(np.fromiter(map(_as_float, column.fillna(np.nan)), np.float64))
    return _as_text(column)


def as_text(cell: object) -> str:
    if isinstance(cell, float):
        return spell(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, datetime.timedelta):
        return durations.spell(cell.total_seconds())
    return str(cell)


def checksum(cells: Cells) -> str:
    digest = hashlib.sha256()
    for name, column in cells.columns.items():
        digest.update(json.dumps(name).encode())
        if column.dtype == np.float64:
            digest.update(column.fillna(np.nan).to_numpy("<f8").tobytes())
        else:
            digest.update(json.dumps(column.tolist()).encode())
    return digest.hexdigest()


def _as_text(column: pd.Series) -> pd.Series:
    if infer_dtype(column) == "string":
        return column.astype("str")
    if column.dtype == object:
        return column.map(as_text, na_action="ignore").where(column.notna()).astype("str")
    codes, distinct = pd.factorize(column)
    naive = isinstance(distinct, pd.DatetimeIndex) and distinct.tz is None
    if naive and (distinct == (seconds := distinct.to_numpy("datetime64[s]"))).all():
        stamps = np.datetime_as_string(seconds).tolist()
        return _by_code(
            [text.removesuffix("T00:00:00").replace("T", " ") for text in stamps], codes
        )
    return _by_code(map(as_text, distinct), codes)


def _by_code(texts: Iterable[str], codes: NDArray[np.integer]) -> pd.Series:
    """A code of -1 is a missing value."""
    return pd.Series(pd.array([*texts, None], dtype="str").take(codes))


def _is_number(cell: object) -> bool:
    return type(cell) is float or (isinstance(cell, Real | Decimal) and not isinstance(cell, bool))


def _as_float(number: float) -> float:
    """By way of Decimal, an integer too large for a float is infinite rather than an error."""
    return float(Decimal(number)) if isinstance(number, int) else float(number)


def _joined(key: object, glue: str) -> str:
    parts = key if isinstance(key, tuple) else (key,)
    return glue.join(as_text(part) for part in parts if part is not None)
