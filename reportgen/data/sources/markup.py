"""What calamine does not tell of a sheet: its hidden rows, and OpenDocument's merged cells."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from xml.etree import ElementTree

Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of the first cell and of the last, from 0."""

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_HIDDEN_ROW = re.compile(rb"<(?:\w+:)?row [^>]*hidden=.(?:1|true)")
_ODS_MARKUP = re.compile(rb"rows-spanned|table:visibility")
_MOST_ROWS = 1 << 20
_BLOCK = 1 << 22


class SheetMarkup(NamedTuple):
    hidden: list[int]
    """The rows that are hidden or filtered out, from 1."""
    merged: list[Range]


def read_markup(data: bytes, sheet: str) -> SheetMarkup:
    """The binary formats, .xls and .xlsb, have no markup to read, and give an empty record."""
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.namelist()
            if "content.xml" in parts and _mentions(archive, "content.xml", _ODS_MARKUP):
                return _ods_markup(archive, sheet)
            if "xl/workbook.xml" in parts:
                return SheetMarkup(list(_xlsx_hidden_rows(archive, sheet)), [])
    return SheetMarkup([], [])


def _mentions(archive: zipfile.ZipFile, part: str, pattern: re.Pattern[bytes]) -> bool:
    """Most sheets have nothing to find, and a search is far quicker than parsing them."""
    with archive.open(part) as stream:
        last = b""
        for block in iter(partial(stream.read, _BLOCK), b""):
            if pattern.search(last[-1000:] + block):
                return True
            last = block
    return False


def _xlsx_hidden_rows(archive: zipfile.ZipFile, sheet: str) -> Iterator[int]:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    entry = next(entry for entry in book.iterfind(".//{*}sheet") if entry.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    part = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
    if part not in archive.namelist() or not _mentions(archive, part, _HIDDEN_ROW):
        return
    number = 0
    with archive.open(part) as stream:
        for _, element in ElementTree.iterparse(stream):
            if element.tag.endswith("}row"):
                number = int(element.get("r", number + 1))
                if element.get("hidden") in ("1", "true"):
                    yield number
                element.clear()


def _ods_markup(archive: zipfile.ZipFile, sheet: str) -> SheetMarkup:
    markup, row = SheetMarkup([], []), 0
    with archive.open("content.xml") as stream:
        for _, element in ElementTree.iterparse(stream):
            if element.tag == f"{_TABLE}table":
                if element.get(f"{_TABLE}name") == sheet:
                    return markup
                markup, row = SheetMarkup([], []), 0
            elif element.tag == f"{_TABLE}table-row":
                following = min(row + _count(element, "rows-repeated"), _MOST_ROWS)
                if element.get(f"{_TABLE}visibility") in ("collapse", "filter"):
                    markup.hidden.extend(range(row + 1, following + 1))
                markup.merged.extend(_ods_merged(element, row))
                row = following
                element.clear()
    return SheetMarkup([], [])


def _ods_merged(cells: ElementTree.Element, row: int) -> Iterator[Range]:
    column = 0
    for cell in cells:
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if height > 1:
            yield (row, column), (row + height - 1, column + width - 1)
        column += _count(cell, "columns-repeated")


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
