"""CSV and its kin. pandas parses plain numbers; all else is handed on as text."""

import io
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from reportgen.data.cells import Cells, ReadOptions, name_columns, unnamed
from reportgen.data.kinds import marks, numbers
from reportgen.data.kinds.roles import holds_codes
from reportgen.data.names import all_matches, tidy
from reportgen.data.sources import dialect, records
from reportgen.data.sources.body import Body, find_body
from reportgen.data.table import Note

CHUNK_CELLS = 500_000
FEWEST_CHUNK_ROWS = 200
GAPS_SEEN = 50


class NumberSpelling(NamedTuple):
    """How the file writes plain numbers."""

    decimal: str
    settled: bool
    """Whether that mark is for decimals even before exactly three digits."""
    marks: Collection[str]


def read_delimited(data: bytes, request: ReadOptions) -> Cells:
    text = dialect.prepare(data, request)
    body = find_body(text, request)
    shown, given = numbers.decimals_shown(*body.samples), request.settings.decimal
    convention = numbers.convention(shown, text.separator)
    decimal = given or ("," if shown == {","} and text.separator != "," else ".")
    settled = bool(given) or convention.get(decimal) == decimal
    spelling = NumberSpelling(decimal, settled, marks.among_numbers(request.settings))
    columns = _parse(body, spelling, _plain_columns(body, spelling, request))
    body.refuse_long_rows(columns)
    body.refuse_short_rows()
    named = name_columns(body.header, columns, f"{body.name}, line {body.layout.header.place}")
    ledger = (
        *text.ledger,
        *body.layout.ledger("line", body.below),
        *_spelling_notes(body, spelling, columns),
        *named.ledger,
    )
    cells = Cells(
        named.columns,
        body.name,
        "line",
        body.places,
        ledger,
        named.row_names,
        known_convention=convention,
        decimal=decimal if settled else None,
    )
    blank = body.widths == 0
    return cells.noting("short_rows", body.short).noting("blank_rows", blank).without(blank)


def _plain_columns(body: Body, spelling: NumberSpelling, request: ReadOptions) -> set[int]:
    """The columns whose first cells pandas can be trusted to read as numbers."""
    names = [tidy(name) for name in body.header]
    textual = all_matches(request.settings.categorical, names)
    for name, reading in request.readings_of(names).items():
        if reading.kind != "numbers" or reading.decimal not in (None, spelling.decimal):
            textual.add(name)
    number = re.compile(rf"[+-]?\d*[{spelling.decimal}]?\d*([eE][+-]?\d+)?", re.ASCII)

    def is_plain(name: str, cells: list[str]) -> bool:
        if name in textual or holds_codes(name, cells):
            return False
        if not all(cell in spelling.marks or number.fullmatch(cell) for cell in cells):
            return False
        settled = spelling.settled and not numbers.hints_at_thousands(cells)
        return settled or bool(numbers.decimals_shown(cells))

    return {j for j, name in enumerate(names) if is_plain(name, body.samples[j])}


def _parse(body: Body, spelling: NumberSpelling, plain: set[int]) -> list[pd.Series]:
    """A column that turns out not to be plain numbers is parsed again, as text."""
    columns = _gather(_chunks(body, spelling, plain), body, plain)
    if len(columns) < body.width:
        plain = plain & columns.keys()
        columns = _gather(_chunks(body, spelling, plain), body, plain)
    if any(len(column) != len(body.places) for column in columns.values()):
        raise records.open_quote(body.name, int(body.places[-1]))
    return [columns[j] for j in range(body.width)]


def _chunks(body: Body, spelling: NumberSpelling, plain: set[int]) -> Iterator[pd.DataFrame]:
    stream = io.BytesIO(body.text.data)
    stream.seek(records.offset_of(body.text.data, body.layout.first))
    positions = range(body.width)
    try:
        yield from pd.read_csv(
            stream,
            sep=body.text.separator,
            decimal=spelling.decimal,
            header=None,
            names=list(map(str, positions)),
            dtype={str(j): "str" for j in positions if j not in plain},
            keep_default_na=False,
            na_values={str(j): ["", *spelling.marks] if j in plain else [""] for j in positions},
            skipinitialspace=True,
            skip_blank_lines=False,
            nrows=len(body.places),
            chunksize=max(CHUNK_CELLS // body.width, FEWEST_CHUNK_ROWS),
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        if "out of memory" in str(error):
            raise MemoryError from error
        raise records.open_quote(body.name, int(body.places[-1])) from error


def _gather(chunks: Iterable[pd.DataFrame], body: Body, plain: set[int]) -> dict[int, pd.Series]:
    """Whole columns, without those of `plain` in which some chunk was not all numbers."""
    floats = {j: np.empty(len(body.places)) for j in plain}
    texts: dict[int, list[pd.Series]] = {j: [] for j in range(body.width) if j not in plain}
    done = 0
    for chunk in chunks:
        for j, (_, column) in enumerate(chunk.items()):
            if j in texts:
                texts[j].append(column)
            elif j in floats and column.dtype.kind in "iuf":
                floats[j][done : done + len(chunk)] = column
            else:
                floats.pop(j, None)
        done += len(chunk)
    return {j: pd.Series(values[:done], copy=False) for j, values in floats.items()} | {
        j: pd.concat(parts, ignore_index=True) for j, parts in texts.items()
    }


def _spelling_notes(
    body: Body, spelling: NumberSpelling, columns: list[pd.Series]
) -> Iterator[Note]:
    """What pandas did to the columns that it parsed."""
    parsed = [j for j in range(len(body.header)) if columns[j].dtype == np.float64]
    # pandas does not say which marks it met, so look at each column's first gaps.
    gaps = (np.flatnonzero(np.isnan(columns[j].to_numpy()))[:GAPS_SEEN] for j in parsed)
    places = {place for rows in gaps for place in body.places[rows].tolist()}
    gappy = list(records.rows_at(body.text, places, body.name))
    for j in parsed:
        column = (tidy(body.header[j]) or unnamed(j + 1),)
        if spelling.decimal == "," and any("," in cell for cell in body.samples[j]):
            yield Note("decimal_comma", {"columns": column})
        cells = {row.cells[j] for row in gappy if j < len(row.cells)}
        if seen := sorted(cells.intersection(spelling.marks)):
            yield Note("missing_marks", {"columns": column, "marks": tuple(seen)})
