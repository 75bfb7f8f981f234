"""marks.csv and credit.csv, which a person fills in and a later run reads back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from reportgen.data.names import fold
from reportgen.data.sources.file_rows import FileRow
from reportgen.data.text_table import TextTable, read_text_table
from reportgen.errors import ReportgenError, nearest
from reportgen.handout.record.scheme import Diagnosis, PartScheme
from reportgen.marking.responses import KEY, Register
from reportgen.marking.results import Entered, StudentResult
from reportgen.marking.typed import read_number
from reportgen.render.spreadsheet import to_csv

MARKS, CREDIT = "marks.csv", "credit.csv"
COMPUTED = ("id", "name", "total", "out_of", "automatic", "status")
BY_HAND = "hand_"
"""A column of marks by hand starts with this, and then the part's key."""
SLACK = 0.011
"""The most by which a spreadsheet's rounding can move a mark."""


@dataclass(frozen=True)
class EarlierMarks:
    entered: dict[str, Entered] = field(default_factory=dict)
    totals: dict[str, float] = field(default_factory=dict)
    marked: list[str] = field(default_factory=list)
    """The students who had answers."""
    overwritten: list[str] = field(default_factory=list)
    """The rows in which automatic marks were changed by hand."""


def rounded(marks: float) -> int | float:
    return int(near) if (near := round(float(marks), 4)).is_integer() else near


def hand_title(part: PartScheme) -> str:
    return f"{BY_HAND}{part.key} ({part.problem}{part.letter}: out of {part.by_hand:g})"


def marks_csv(results: Sequence[StudentResult]) -> bytes:
    others = dict.fromkeys(title for result in results for title in result.entered.others)
    rows = []
    for result in results:
        entered, student, is_held = result.entered, result.student, result.status == "held"
        total, automatic = ("" if is_held else rounded(m) for m in (result.total, result.automatic))
        computed = (
            student.id,
            student.name,
            total,
            rounded(result.out_of),
            automatic,
            result.status,
        )
        row: dict[str, object] = dict(zip(COMPUTED, computed, strict=True))
        for part in (part for part in result.parts if part.by_hand):
            given = entered.by_hand.get(part.key)
            row[hand_title(part)] = "" if given is None else rounded(given)
        row["adjustment"] = "" if entered.adjustment is None else rounded(entered.adjustment)
        row["comment"] = entered.comment
        row |= {title: entered.others.get(title, "") for title in others}
        for answer in (answer for part in result.parts for answer in part.answers):
            judged = result.judgements.get(answer.key)
            row[answer.key] = rounded(judged.marks) if judged and not judged.needs_a_person else ""
        rows.append(row)
    return to_csv(pd.DataFrame(rows, dtype=object))


def read_marks(path: Path, parts: Sequence[PartScheme], register: Register) -> EarlierMarks:
    """The file may have been sorted, and saved again by any spreadsheet."""
    found = EarlierMarks()
    if not path.exists():
        return found
    table = _table(path, ("id", "total", "automatic", "status"))
    limits = {BY_HAND + part.key: part.by_hand for part in parts if part.by_hand}
    for row in table.rows:
        cells = _cells(table, row)
        if not (id_ := register.find(cells["id"])) or id_ in found.entered:
            raise ReportgenError(
                f'{table.where(row)}: the id "{cells["id"]}" is '
                f"{'there twice' if id_ else 'not in the class'}, so its marks cannot be kept.\n"
                "Correct it or delete the row, or choose another folder with -o."
            )
        by_hand, automatic = {}, 0.0
        others: dict[str, str] = {}
        for title, cell in cells.items():
            word = title.partition(" ")[0]
            if word in limits and cell:
                by_hand[word.removeprefix(BY_HAND)] = _mark(
                    table, row, title, cell, 0, limits[word]
                )
            elif KEY.fullmatch(title):
                automatic += _mark(table, row, title, cell or "0")
            elif word not in limits and title not in (*COMPUTED, "adjustment", "comment"):
                # A column of marks for a part that was dropped stays only while it holds any.
                others |= {title: cell} if cell or not title.startswith(BY_HAND) else {}
        change = cells.get("adjustment")
        adjustment = _mark(table, row, "adjustment", change) if change else None
        found.entered[id_] = Entered(by_hand, adjustment, cells.get("comment", ""), others)
        if cells["total"]:
            found.totals[id_] = _mark(table, row, "total", cells["total"])
        if cells["status"] in ("marked", "to review"):
            found.marked.append(id_)
        has_answers = any(map(KEY.fullmatch, cells))
        stated = _mark(table, row, "automatic", cells["automatic"] or "0")
        if has_answers and abs(automatic - stated) > SLACK + 0.005 * len(cells):
            found.overwritten.append(table.where(row))
    return found


def credit_csv(
    diagnoses: Mapping[str, Diagnosis], given: Mapping[str, float], usual: Mapping[str, float]
) -> bytes:
    rows = [
        (name, given.get(name, ""), rounded(usual.get(name, 0)), Markup(words.label).striptags())
        for name, words in diagnoses.items()
    ]
    return to_csv(
        pd.DataFrame(rows, columns=["mistake", "credit", "in_config", "meaning"], dtype=object)
    )


def read_credit(path: Path, known: Mapping[str, Diagnosis]) -> Iterator[tuple[str, float]]:
    if not path.exists():
        return
    table = _table(path, ("mistake", "credit"))
    for row in table.rows:
        cells = _cells(table, row)
        if not cells["credit"]:
            continue
        if (name := cells["mistake"]) not in known:
            raise ReportgenError(
                f'{table.where(row)}: "{name}" is not a mistake. {nearest(name, known)}'
            )
        yield name, _mark(table, row, "credit", cells["credit"], 0, 1)


def _table(path: Path, needed: Sequence[str]) -> TextTable:
    table = read_text_table(path, lambda title: fold(title) in needed)
    header = [
        title.lower() if fold(title) in (*needed, *COMPUTED) else title for title in table.header
    ]
    for name in (name for name in needed if header.count(name) != 1):
        raise ReportgenError(
            f'{path} needs one column "{name}", so what is in it cannot be kept.\n'
            "Restore that column, move the file, or choose another folder with -o."
        )
    return table._replace(header=header)


def _cells(table: TextTable, row: FileRow) -> dict[str, str]:
    """A cell without a title gets one, so that it is kept too."""
    cells: dict[str, str] = {}
    for at, cell in enumerate(row.cells):
        title = table.header[at] if at < len(table.header) else ""
        if title in cells or (cell and not title):
            title = f"column {at + 1}"
        if title:
            cells[title] = cell[1:] if cell[:1] == "'" and cell[1:2] in "=+-@" else cell
    return cells


def _mark(
    table: TextTable, row: FileRow, title: str, cell: str, low: float = -inf, high: float = inf
) -> float:
    """No mark runs to thousands, so a comma in one is a decimal mark."""
    values = read_number(cell.replace(",", "."))
    if len(values) != 1 or not low <= values[0] <= high or ("%" in cell and high != 1):
        limits = f" from {low:g} to {high:g}" if high < inf else ""
        raise ReportgenError(
            f'{table.where(row)}: "{cell}" under {title} is not a number{limits}.\nCorrect it.'
        )
    return values[0]
