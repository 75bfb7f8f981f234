"""Who gets a variant."""

import unicodedata
from pathlib import Path

import pandas as pd

from reportgen.config.reading import ReadingSettings
from reportgen.data import find_column, read_table
from reportgen.data.names import matches
from reportgen.data.table import AS_WRITTEN
from reportgen.errors import ReportgenError
from reportgen.files.names import unique_names
from reportgen.handout.variant import Student
from reportgen.progress import log

COLUMNS = {"id": AS_WRITTEN, "name": AS_WRITTEN}
MOST_STUDENTS = 5000
LONGEST_TEXT = 100
SHARED_FILES = ("answers.csv", "sheets.pdf", "moodle.xml")
"""These lie beside the folders of keys, so no folder may have their names."""


def read_roster(path: Path) -> list[Student]:
    """Ids stay text, so 007 is not 7. They may not differ by case alone, as folders may not."""
    table = read_table(path, ReadingSettings.of({"drop_totals": False}), like=COLUMNS)
    if any(note.kind == "text_below" for note in table.ledger):
        log.warning("%s: notes below the last student were skipped.", path)
    ids = _texts(table.frame[find_column(table, "id")])
    named = matches("name", list(table.frame.columns))
    names = _texts(table.frame[named[0]]) if named else [""] * len(ids)
    _check_size(len(ids))
    rows: dict[str, int] = {}
    for row, id_, name in zip(table.rows.tolist(), ids, names, strict=True):
        if not id_:
            raise ReportgenError(f"{path}: row {row} has no id.\nFill it in, or delete the row.")
        if max(len(id_), len(name)) > LONGEST_TEXT:
            raise ReportgenError(f"{path}: row {row} has over {LONGEST_TEXT} characters in a cell.")
        if (first := rows.setdefault(id_.casefold(), row)) != row:
            raise ReportgenError(
                f'{path}: rows {first} and {row} have the same id, "{id_}".\n'
                "Each student needs a different one."
            )
    return list(map(Student, ids, names, unique_names(ids, reserved=SHARED_FILES)))


def numbered(count: int) -> list[Student]:
    """Ids are not padded with zeros, so that asking for more variants changes none."""
    _check_size(count)
    return [Student(str(at), folder=str(at), numbered=True) for at in range(1, count + 1)]


def _texts(column: "pd.Series[str]") -> list[str]:
    cells = ("" if pd.isna(cell) else " ".join(str(cell).split()) for cell in column)
    return [unicodedata.normalize("NFC", cell) for cell in cells]


def _check_size(count: int) -> None:
    if not 1 <= count <= MOST_STUDENTS:
        raise ReportgenError(f"A class has from 1 to {MOST_STUDENTS:,} students, not {count:,}.")
