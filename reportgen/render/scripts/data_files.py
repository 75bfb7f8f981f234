"""The file that a script reads: the user's own if a plain call can, or else a clean copy."""

import hashlib
import io
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.data import Design, Table
from reportgen.data.kinds.numbers import text_of
from reportgen.data.names import tidy
from reportgen.data.terms.values import numbers_of
from reportgen.render.spreadsheet import FORMULA_STARTS

COPY = "report-data.csv"
MOST_LISTED_ROWS = 500
"""To set aside more scattered rows than this, a script needs a column that marks them."""
_COMPRESSED = (".gz", ".bz2", ".xz", ".zip", ".zst", ".tar")
_BOM = b"\xef\xbb\xbf"


class Input(NamedTuple):
    """A column that the script needs. One that is both a number and a factor is needed twice."""

    name: str
    as_levels: bool


class Place(NamedTuple):
    """Where an input lies in the file, and how it is written there."""

    position: int
    """Among the file's columns, from 0."""
    heading: str
    spellings: Mapping[str, str] | None
    """The level that each text stands for. None for numbers."""


@dataclass(frozen=True)
class ScriptData:
    path: str
    """The way to the file from the script's folder."""
    places: Mapping[Input, Place]
    width: int
    """How many columns the file has."""
    gaps: Mapping[Input, NDArray[np.bool_]]
    """Where each input has no value, among the table's rows."""
    missing: tuple[str, ...]
    """The texts that stand for a missing value."""
    separator: str = ","
    decimal: str = "."
    has_bom: bool = False
    totals: tuple[int, ...] = ()
    """The rows of the file that sum up others."""
    copy: bytes | None = None
    """The contents of the file, if it is not the user's own. Its first column numbers the rows."""
    marks_held_out: bool = False
    """Whether the copy's last column is 1 in the rows that are kept for testing."""


def script_data(design: Design, own_path: str | None) -> ScriptData:
    """`own_path` leads from the script's folder to the user's file, if there is a way."""
    columns = input_columns(design)
    many = len(runs(held_out_rows(design))) > MOST_LISTED_ROWS
    if own_path and not many and (own := _own_file(design.probe.table, columns, own_path)):
        return own
    return _clean_copy(design, columns, many)


def input_columns(design: Design) -> dict[Input, pd.Series]:
    """The values that the analysis used, in every row of the table, as text or as numbers."""
    table, coding = design.probe.table, design.probe.coding
    factors = [design.response_factor, *(f for term in design.terms for f in term.factors)]
    wanted = [Input(name, factor.categorical) for factor in factors for name in factor.variables]
    wanted += [Input(name, False) for name in (coding.weights, coding.size) if name]
    found = {}
    for name, as_levels in dict.fromkeys(wanted):
        if as_levels:
            values = table.frame[name].astype("category").map(text_of, na_action="ignore")
        else:
            values = pd.Series(numbers_of(table, name, np.arange(len(table.rows))))
        outcomes = design.outcomes if name == design.response else None
        if outcomes and (outcomes.event, outcomes.other) != ("1", "0"):
            values, as_levels = values.map({1: outcomes.event, 0: outcomes.other}), True
        found[Input(name, as_levels)] = values.astype("str") if as_levels else values
    return found


def held_out_rows(design: Design) -> list[int]:
    """The numbers of the rows that could have been fitted, but were kept for testing."""
    others = np.union1d(design.rows.numbers, design.dropped_rows)
    return list(np.setdiff1d(design.probe.table.rows, others).tolist())


def runs(numbers: list[int]) -> list[tuple[int, int]]:
    """The first and last of each run of consecutive numbers."""
    parts = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1) if numbers else []
    return [(int(part[0]), int(part[-1])) for part in parts]


def _own_file(table: Table, columns: Mapping[Input, pd.Series], path: str) -> ScriptData | None:
    """The file is read as a script would read it, and serves only if that gives the same values."""
    with suppress(OSError, ValueError):
        if table.path and table.path.is_file() and not path.lower().endswith(_COMPRESSED):
            content = table.path.read_bytes()
            if hashlib.sha256(content).hexdigest() == table.checksum and path.isprintable():
                header = content[: content.find(b"\n")]
                separator = max(",;\t|", key=lambda mark: header.count(mark.encode()))
                if _is_plain(content.removeprefix(_BOM).decode(), separator):
                    return _if_the_same(table, columns, path, content, separator)
    return None


def _is_plain(text: str, separator: str) -> bool:
    """Whether R and pandas split it alike: quotes only around cells, and rows of one length."""
    text = text.replace("\r\n", "\n")
    if any(mark in text for mark in ("\r", "\0", "\x1a", '\\"')) or text.startswith("\n"):
        return False
    if '"' in text:
        edge = f"[^{separator}\\n]"
        text = re.sub(rf'(?<!{edge})"(?:[^"]++|"")*+"(?!{edge})', "", text)
    lengths = {line.count(separator) for line in text.split("\n") if line}
    return '"' not in text and len(lengths) == 1


def _if_the_same(
    table: Table, columns: Mapping[Input, pd.Series], path: str, content: bytes, separator: str
) -> ScriptData | None:
    def read(**options: object) -> pd.DataFrame:
        frame: pd.DataFrame = pd.read_csv(  # type: ignore[call-overload]
            io.BytesIO(content), sep=separator, keep_default_na=False, low_memory=False, **options
        )
        return frame

    headings = read(header=None, nrows=1, dtype=str).iloc[0].tolist()
    known = {tidy(heading): position for position, heading in enumerate(headings)}
    positions = {column: known.get(column.name, -1) for column in columns}
    if len({*positions.values()} - {-1}) < len(columns):
        return None
    by_position = {"header": 0, "names": range(len(headings))}
    worded = [positions[c] for c, values in columns.items() if c.as_levels or values.hasnans]
    texts = read(**by_position, usecols=worded or [0], dtype=str)
    totals = np.setdiff1d(np.arange(1, len(texts) + 1), table.rows).tolist()
    summed = any(note.kind == "totals" for note in table.ledger)
    if table.rows[-1] > len(texts) or (totals and not summed):
        return None
    texts = texts.iloc[table.rows - 1].reset_index(drop=True)
    gaps = (texts[positions[c]][values.isna()] for c, values in columns.items() if values.hasnans)
    missing = tuple(
        sorted({text for column in gaps for text in column.unique()} | {*[""] * bool(totals)})
    )
    commas = any(table.readings[c.name].decimal == "," for c in columns if not c.as_levels)
    decimal = "," if commas and separator != "," else "."
    numeric = [positions[column] for column in columns if not column.as_levels]
    numbers = read(**by_position, usecols=numeric or [0], na_values=missing, decimal=decimal)
    places = {}
    for column, values in columns.items():
        position = positions[column]
        spellings = _spellings(texts[position], values, missing) if column.as_levels else None
        if not (spellings if column.as_levels else _equal(numbers[position], values, table)):
            return None
        places[column] = Place(position, headings[position], spellings)
    if any(text != text.strip() for text in missing):
        return None
    has_bom = content.startswith(_BOM)
    return ScriptData(
        path,
        places,
        len(headings),
        _gaps(columns),
        missing,
        separator,
        decimal,
        has_bom,
        tuple(totals),
    )


def _equal(read: pd.Series, used: pd.Series, table: Table) -> bool:
    if read.dtype.kind not in "if":
        return False
    return np.allclose(read.to_numpy()[table.rows - 1], used, rtol=1e-14, atol=0, equal_nan=True)


def _spellings(texts: pd.Series, levels: pd.Series, missing: tuple[str, ...]) -> dict[str, str]:
    """Empty unless each text stands for one level, and none of them also for a missing value."""
    pairs = pd.DataFrame({"text": texts, "level": levels}).dropna().drop_duplicates()
    doubtful = pairs["text"].duplicated() | pairs["text"].isin(missing)
    if doubtful.any() or pairs["text"].str.contains("\n").any():
        return {}
    return dict(sorted(zip(pairs["text"], pairs["level"], strict=True)))


def _clean_copy(design: Design, columns: Mapping[Input, pd.Series], many: bool) -> ScriptData:
    """It has only the columns in use, so no excluded column, and no names or ids."""
    rows = design.probe.table.rows
    headings, cells, places = ["row"], [pd.Series(rows)], {}
    for column, values in columns.items():
        heading, spellings = _inert(column.name), None
        while heading in headings:
            heading += "_"
        if column.as_levels:
            spellings = {_inert(level): level for level in sorted(values.dropna().unique())}
            values = values.map({level: text for text, level in spellings.items()})
        elif (values.dropna() % 1 == 0).all() and values.abs().max() < 2**53:
            values = values.astype("Int64")
        places[column] = Place(len(headings), heading, spellings)
        headings.append(heading)
        cells.append(values)
    if many:
        headings.append("(held out)")
        cells.append(pd.Series(np.isin(rows, held_out_rows(design)).astype(int)))
    frame = pd.concat(cells, axis="columns").set_axis(headings, axis="columns")
    content = frame.to_csv(index=False, lineterminator="\n").encode(errors="replace")
    return ScriptData(
        COPY, places, len(headings), _gaps(columns), ("",), copy=content, marks_held_out=many
    )


def _gaps(columns: Mapping[Input, pd.Series]) -> dict[Input, NDArray[np.bool_]]:
    return {column: values.isna().to_numpy() for column, values in columns.items()}


def _inert(text: str) -> str:
    """A spreadsheet runs no cell that starts with an apostrophe. Two texts never become one."""
    return f"'{text}" if text.startswith((*FORMULA_STARTS, "'")) else text
