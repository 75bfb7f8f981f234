"""What is wrong with a numeric column: the line, the cell and the way out."""

import json

import numpy as np
from numpy.typing import NDArray

from reportgen.data.cells import Cells
from reportgen.data.kinds import numbers, sentinels
from reportgen.data.names import shorten
from reportgen.data.table import Reading


def bad_cell(
    name: str,
    texts: list[str],
    positions: NDArray[np.intp],
    parsed: numbers.Numbers,
    cells: Cells,
    like: Reading | None,
) -> str | None:
    """`texts` are the distinct cells that were parsed, and `positions` each row's among them."""
    bad = np.isnan(parsed.values)
    flagged = bad if bad.any() else parsed.doubtful
    rows = np.flatnonzero(np.append(flagged, False)[positions])
    if not len(rows):
        return None
    cell = texts[positions[rows[0]]]
    start = f'{cells.where(rows[0])}: "{shorten(cell)}" in column {name}'
    if not bad.any():
        return (
            f"{start} is ambiguous: its mark may be for decimals or for thousands.\n"
            'Set `decimal = "."` or `decimal = ","` in the config.'
        )
    found = numbers.form(cell)
    if like and found and (other := _other_sign(found, like)):
        return (
            f"{start} is in {other[0]}, but in the data that column is {other[1]}.\n"
            "Convert the column, and write it as the data do."
        )
    odd = found and (not found.unit.isalpha() or parsed.unit)
    problem = "is not written like the other numbers" if odd else "is not a number"
    others = f" It is one of {len(rows):,} such cells." if len(rows) > 1 else ""
    groups = "" if like else " If the column holds groups, add it to `categorical`."
    return (
        f"{start} {problem}.{others}\n"
        f"Correct the cell, or add it to `missing` in the config.{groups}"
    )


def _other_sign(found: numbers.Form, like: Reading) -> tuple[str, str] | None:
    """The cell's unit or currency and the data's, if they differ."""
    if found.unit not in ("", like.unit):
        usual = like.unit or like.currency
        return found.unit, f"in {usual}" if usual else "written with no unit"
    if like.currency and found.currency not in ("", like.currency):
        return found.currency, f"in {like.currency}"
    return None


def suspect_codes(
    name: str, values: NDArray[np.float64], codes: NDArray[np.float64], cells: Cells
) -> str:
    spelt = list(map(sentinels.spell_code, codes))
    start = f"{cells.where(int(np.isin(values, codes).argmax()))}: {' and '.join(spelt)}"
    looks, it_is = (
        ("looks like a code", "it is") if len(codes) == 1 else ("look like codes", "they are")
    )
    listed = f"[{', '.join(spelt)}]"
    # 99 may well be a true value of another column, which `missing` would blank too.
    alone = f"missing_in = {{ {json.dumps(name, ensure_ascii=False)} = {listed} }}"
    setting = f"missing = {listed}" if codes.max() < -90 else alone
    return (
        f"{start} in column {name} {looks} for a missing value.\n"
        f"If {it_is}, set `{setting}` in the config. If not, set `not_missing = {listed}`."
    )


def share_or_percentage(
    name: str, values: NDArray[np.float64], reading: Reading, like: Reading, cells: Cells
) -> str | None:
    """A spreadsheet stores 87% as 0.87, where a text file's 87% is read as 87."""
    if like.unit != "%" or reading.unit or not (reading.span and like.span):
        return None
    if not 0 < max(map(abs, reading.span)) <= 1 < max(map(abs, like.span)):
        return None
    row = int(np.nanargmax(np.abs(values)))
    return (
        f"{cells.where(row)}: {numbers.spell(values[row])} in column {name} may be a share or a "
        "percentage, and in the data that column is in %.\nWrite it with its sign, as in 87%."
    )
