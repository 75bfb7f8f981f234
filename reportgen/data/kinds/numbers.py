"""Numbers as people write them: decimal commas, thousands marks, currencies and units.

A column has many values but few shapes (`$1,809.50` and `$2,218.25` share one), so each shape is
parsed once, and says which slice of its cells is the number.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.data.table import Reading

Convention = Mapping[str, str]
"""The decimal mark to assume for `1.200` (key ".") and for `1,200` (key ","), where one is safe."""


class Proven(dict[str, str]):
    """A convention that other cells of the file show, and not just its separator."""


_ASCII = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys("−–‐‑", "-")
    | dict.fromkeys("\u00a0\u2009\u202f", " ")
    | {"’": "'"}
)
# A lone leading zero is kept apart from the other digits, since 0.125 cannot be thousands.
_LEADING_ZERO = re.compile(r"0(?=[.,])(?<![\d.,]0)")
_SHAPE = str.maketrans("0123456789\0", "11111111110")
_MONEY = r"(?:[A-Z]{1,2})?[$€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr\.?|zł|Kč"
_CELL = re.compile(
    rf"(?P<open>\()?(?P<sign>[+-]?)(?:(?P<before>{_MONEY}) *(?P<inner>[(+-]?))?"
    r"(?P<digits>[01](?:[01.,' ]*[01])?[.,]?|[.,][01]+)(?P<exponent>[eE][+-]?1+)?"
    rf" ?(?:(?P<after>{_MONEY})|(?P<unit>[%‰]|(?:°|[^\W\d_])(?:[^\W\d_]|/){{0,9}}))?"
    r"(?P<end>[)-]?)"
)
_VALID = {
    decimal: re.compile(
        rf"(?:[01]+|1{{1,3}}(?:[{group}' ]111)+|11?(?:,11)+,111(?=\.|$))(?:[{decimal}]1*)?"
        rf"|[{decimal}]1+"
    )
    for decimal, group in (".,", ",.")
}
_PLAIN = {
    ".": str.maketrans("", "", ",' "),
    ",": str.maketrans(",", ".", ".' "),
}


class Form(NamedTuple):
    """How the cells of one shape are written."""

    start: int
    stop: int
    negative: bool
    currency: str
    unit: str
    marks: str
    """The points, commas and other marks between its digits."""
    decimals: str
    """The decimal marks under which it is a number."""

    @property
    def doubtful(self) -> bool:
        return len(self.decimals) == 2 and self.marks in (".", ",")


class Numbers(NamedTuple):
    values: NDArray[np.float64]
    """NaN where a cell is not a number, or is not written as the rest of the column is."""
    doubtful: NDArray[np.bool_]
    """Where a mark may be for decimals or for thousands."""
    comma: bool
    thousands: bool
    currency: str
    unit: str
    decimal: str | None
    """The decimal mark, unless no cell shows it."""


def spell(number: float) -> str:
    """The shortest text that gives the number back, with no `.0`."""
    return repr(float(number) + 0.0).removesuffix(".0")


def form(cell: str) -> Form | None:
    return _form(_shape(cell.translate(_ASCII))) if len(cell) < 400 else None


def decimals_shown(*columns: Sequence[str]) -> set[str]:
    """The decimal marks that these samples prove, where they are mostly numbers."""
    shown = set()
    for cells in columns:
        forms = list(filter(None, map(form, cells)))
        if 2 * len(forms) >= sum(any(map(str.isdigit, cell)) for cell in cells):
            shown |= {found.decimals for found in forms if len(found.decimals) == 1}
    return shown


def hints_at_thousands(cells: Sequence[str]) -> bool:
    """Whether cells like 950 and 1.200 occur together. As decimals, they would be 950 and 1.2."""
    text = "\n".join(cells[:200])
    return all(re.search(rf"^\D*{digits}\D*$", text, re.M) for digits in (r"\d{3}", r"\d+\.\d\d0"))


def convention(shown: set[str], separator: str) -> Convention:
    """What the rest of a file says about its doubtful numbers."""
    if shown == {","}:
        return Proven({",": ","})
    if shown == {"."}:
        return Proven({".": ".", ",": "."})
    if separator == "," and not shown:
        return {".": ".", ",": "."}
    return {".": "."} if separator == "," or (not shown and separator != ";") else {}


def parse(
    cells: Sequence[str],
    counts: NDArray[np.intp],
    assumed: Convention,
    decimal: str | None,
    like: Reading | None = None,
) -> Numbers:
    """Read a column's distinct cells, which occur `counts` times and hold no line breaks.

    With `like`, a number has the unit and currency of that reading, or none.
    """
    joined = "\n".join(cells).translate(_ASCII)
    shapes: dict[str, int] = {}
    codes = np.array([shapes.setdefault(s, len(shapes)) for s in _shape(joined).split("\n")])
    forms = [_form(shape) if len(shape) < 400 else None for shape in shapes]
    usage: Counter[Form] = Counter()
    for found, count in zip(forms, np.bincount(codes, counts), strict=True):
        if found:
            usage[found] += int(count)
    if like and like.decimal:
        assumed = _inherited(like, assumed)
    elif hints_at_thousands(cells):
        assumed = {}
    decimal, sure = _decimal_mark(usage, assumed, decimal)
    unit = _commonest((found.unit, count) for found, count in usage.items())
    currency = _commonest((f.currency, count) for f, count in usage.items() if f.currency)
    units = {unit}
    if like:
        units = {like.unit} if like.unit == unit == "%" else {like.unit, ""}
        unit = like.unit if any(found.unit for found in usage) else ""
        currency = currency and (like.currency or currency)
    fitting = [
        f
        if f and decimal in f.decimals and f.unit in units and f.currency in ("", currency)
        else None
        for f in forms
    ]
    values = _values(joined.split("\n"), [fitting[code] for code in codes.tolist()], decimal)
    marks = "".join(found.marks for found in fitting if found)
    return Numbers(
        values,
        np.array([not sure and bool(found and found.doubtful) for found in fitting])[codes],
        comma=decimal == "," and "," in marks,
        thousands=bool(marks.replace(decimal, "")),
        currency=currency,
        unit=unit,
        decimal=decimal if sure and marks.strip("' ") else None,
    )


def _inherited(like: Reading, own: Convention) -> Convention:
    """The data's decimal mark, unless the later file proves the other one.

    The other mark is for thousands only if the data had such marks, or numbers that large.
    """
    assert like.decimal
    if isinstance(own, Proven) and like.decimal not in own.values():
        return own
    large = like.thousands or (like.span is not None and max(map(abs, like.span)) >= 1000)
    return dict.fromkeys(".," if large else like.decimal, like.decimal)


def _values(cells: list[str], forms: list[Form | None], decimal: str) -> NDArray[np.float64]:
    digits = [
        ("-" if found.negative else "") + cell[found.start : found.stop] if found else "nan"
        for cell, found in zip(cells, forms, strict=True)
    ]
    plain = "\n".join(digits).translate(_PLAIN[decimal]).split("\n")
    return np.fromiter(map(float, plain), np.float64, len(plain))


def _decimal_mark(usage: Counter[Form], assumed: Convention, given: str | None) -> tuple[str, bool]:
    """The column's decimal mark, and whether it settles the doubtful cells."""
    doubtful = {found.marks for found in usage if found.doubtful}
    if doubtful and given:
        return given, True
    proven = _commonest((f.decimals, count) for f, count in usage.items() if len(f.decimals) == 1)
    if proven == ",":
        # 1.200 among decimal commas may be a slip for 1,2, unless a cell like 1.200,5 shows more.
        grouped = assumed.get(".") == "," or any(
            f.decimals == "," and "." in f.marks for f in usage
        )
        return ",", "." not in doubtful or grouped
    if proven or not doubtful:
        return ".", True
    mark = assumed.get("".join(doubtful))
    return mark or ".", mark is not None


def _commonest(counted: Iterable[tuple[str, int]]) -> str:
    totals: Counter[str] = Counter()
    for key, count in counted:
        totals[key] += count
    return max(sorted(totals), key=totals.__getitem__, default="")


def _shape(text: str) -> str:
    return _LEADING_ZERO.sub("\0", text).translate(_SHAPE)


@lru_cache(4096)
def _form(shape: str) -> Form | None:
    cell = _CELL.fullmatch(shape)
    if not cell:
        return None
    signs = "".join(cell[part] or "" for part in ("open", "sign", "inner", "end"))
    decimals = "".join(mark for mark, valid in _VALID.items() if valid.fullmatch(cell["digits"]))
    marks = re.sub("[01]", "", cell["digits"])
    if cell["exponent"] and marks in (".", ","):
        decimals = marks
    if not decimals or signs not in ("", "+", "-", "()"):
        return None
    return Form(
        cell.start("digits"),
        max(cell.end("digits"), cell.end("exponent")),
        negative=signs in ("-", "()"),
        currency=cell["before"] or cell["after"] or "",
        unit=cell["unit"] or "",
        marks=marks,
        decimals=decimals,
    )


def text_of(value: str | float) -> str:
    """A cell of a column of levels or of numbers, as text."""
    return value if isinstance(value, str) else spell(value)
