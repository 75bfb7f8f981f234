"""Who gets a variant: a list of ids, or a class as Canvas, Moodle or Blackboard exports it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from reportgen.data.names import fold, matches
from reportgen.data.sources.file_rows import FileRow
from reportgen.data.text_table import TextTable, read_text_table
from reportgen.errors import ReportgenError, nearest
from reportgen.files.names import unique_names
from reportgen.progress import log

MOST_STUDENTS = 5000
LONGEST_TEXT = 100
SHARED_FILES = (
    "answers.csv",
    "sheets.pdf",
    "moodle.xml",
    "qti.zip",
    "record.json",
    "responses.csv",
)
"""These lie beside the folders of keys, so no folder may have their names."""


@dataclass(frozen=True)
class Student:
    """The one sheet of a handout without a class has the empty id."""

    id: str = ""
    name: str = ""
    folder: str = ""
    numbered: bool = False
    """Whether the id is only the number of a variant."""
    id_is_folder: bool = False
    """Whether the id is not known, so that the folder's name stands in for it."""
    gradebook: tuple[tuple[str, str], ...] = ()
    """The roster's columns by which its gradebook knows the student, with their cells."""


class Gradebook(NamedTuple):
    """The columns of one system's export."""

    signature: tuple[str, ...]
    ids: tuple[str, ...]
    """Those that identify a student, the one that students know best first."""
    others: tuple[str, ...]
    """Those that its importer also wants."""


GRADEBOOKS = {
    "canvas": Gradebook(
        ("ID", "Section", "SIS Login ID"),
        ("SIS User ID", "SIS Login ID", "ID"),
        ("Student", "LastName", "FirstName", "Integration ID", "Root Account", "Section"),
    ),
    "canvas without logins": Gradebook(
        ("Student", "ID", "Section"), ("ID",), ("Student", "Section")
    ),
    "moodle": Gradebook(
        ("First name", "Email address"),
        ("ID number", "Username", "Email address"),
        ("First name", "Last name", "Surname"),
    ),
    "blackboard": Gradebook(
        ("Last Name", "First Name", "Username"),
        ("Student ID", "Username"),
        ("Last Name", "First Name"),
    ),
}
PLAIN_IDS = ("id", "student id", "id number", "student number")
NAMES = (
    ("name",),
    ("student",),
    ("full name",),
    ("first name", "last name"),
    ("first name", "surname"),
)
"""Each way in which columns may give a name."""


class Roster(NamedTuple):
    students: list[Student]
    id_column: str = ""
    system: str = ""
    """The key in GRADEBOOKS of the system that exported it, if one did."""


def read_roster(path: Path, id_column: str | None = None, earlier_column: str = "") -> Roster:
    """Ids stay text, so 007 is not 7. They may not differ by case alone, as folders may not.

    `earlier_column` gave the ids of the class so far, and gives them again if the roster has it.
    """
    known = [id_column or "", earlier_column, *PLAIN_IDS, *(name for way in NAMES for name in way)]
    known += [name for book in GRADEBOOKS.values() for names in book for name in names]
    folded = set(map(fold, filter(None, known)))
    table = read_text_table(path, lambda name: fold(name) in folded)
    system = next((key for key, book in GRADEBOOKS.items() if _has(table, *book.signature)), "")
    table = table._replace(rows=_student_rows(table, system))
    _check_size(len(table.rows))
    column = _id_column(table, system, id_column, earlier_column)
    ids, names = _cells(table, column), _names(table)
    _check_rows(table, column, ids, names)
    book = GRADEBOOKS.get(system, Gradebook((), (), ()))
    wanted = set(map(fold, (*book.ids, *book.others)))
    kept = [(at, name) for at, name in enumerate(table.header) if fold(name) in wanted]
    students = [
        Student(id_, name, gradebook=tuple((title, row.cells[at]) for at, title in kept))
        for id_, name, row in zip(ids, names, table.rows, strict=True)
    ]
    if system:
        log.info('%s: %d students, with ids from the column "%s".', path, len(ids), column)
    return Roster(students, column, system)


def numbered(count: int) -> Roster:
    """Ids are not padded with zeros, so that asking for more variants changes none."""
    _check_size(count)
    return Roster([Student(str(at), numbered=True) for at in range(1, count + 1)])


def enrolled(earlier: Sequence[Student], listed: Sequence[Student]) -> list[Student]:
    """The whole class: those on the roster, and all who were given papers before.

    An earlier student keeps their id and folder. A roster that lists them all gives the order.
    """
    known = {student.id.casefold(): student for student in earlier}
    ids = {student.id.casefold() for student in listed}
    for student, place in zip(
        listed, unique_names([s.id for s in listed], SHARED_FILES), strict=True
    ):
        # Of some students of release 0.1.0, only the folder is known.
        twin = known.get(place.casefold())
        if twin and twin.id_is_folder and place.casefold() not in ids:
            known[student.id.casefold()] = replace(
                known.pop(place.casefold()), id=student.id, id_is_folder=False
            )
    new = [student for student in listed if student.id.casefold() not in known]
    _refuse_lost_zeros(earlier, listed, new)
    _check_size(len(known) + len(new))
    taken = [*SHARED_FILES, *(student.folder for student in earlier)]
    folders = dict(zip(new, unique_names([student.id for student in new], taken), strict=True))
    current: dict[str, Student] = {}
    for student in listed:
        old = known.get(student.id.casefold()) or replace(student, folder=folders[student])
        gradebook = student.gradebook or old.gradebook
        name = student.name or old.name
        current[old.id.casefold()] = replace(
            old, name=name, numbered=student.numbered, gradebook=gradebook
        )
    return list((current if known.keys() <= current.keys() else known | current).values())


def without_zeros(id_: str) -> str:
    """What is left of an id once a spreadsheet has taken it for a number."""
    return id_.lstrip("0") if id_.isdecimal() else id_


def _refuse_lost_zeros(
    earlier: Sequence[Student], listed: Sequence[Student], new: Sequence[Student]
) -> None:
    ids = {student.id for student in listed}
    absent = {without_zeros(s.id): s.id for s in earlier if s.id not in ids and not s.numbered}
    for student in new:
        if twin := absent.get(without_zeros(student.id)):
            raise ReportgenError(
                f'The roster has the id "{student.id}", and the class has "{twin}". A spreadsheet '
                "may have dropped the leading zeros.\n"
                "Correct the roster, or list both ids if they are two students."
            )


def _has(table: TextTable, *names: str) -> bool:
    return all(matches(name, table.header) for name in names)


def _cells(table: TextTable, name: str) -> list[str]:
    found = matches(name, table.header)
    if sum(map(table.header.count, found)) > 1:
        raise ReportgenError(f'{table.name} has two columns called "{name}".\nRename one of them.')
    at = table.header.index(found[0])
    return [row.cells[at] for row in table.rows]


def _student_rows(table: TextTable, system: str) -> list[FileRow]:
    """Leave out notes below the list, and the rows that Canvas adds of its own."""
    rows = [row for row in table.rows if row.cells != table.header]
    while rows and _is_note(rows[-1]):
        log.warning("%s: this note below the last student was skipped.", table.where(rows.pop()))
    if not system.startswith("canvas"):
        return rows
    titles = list(map(fold, table.header))

    def is_student(row: FileRow) -> bool:
        cells = dict(zip(titles, row.cells, strict=False))
        name = cells.get("student") or f"{cells.get('lastname', '')}, {cells.get('firstname', '')}"
        is_trial = name == "Student, Test" and not cells.get("sisuserid")
        is_heading = name.strip(", ") in ("", "Points Possible") and not cells["id"]
        return not (is_trial or is_heading)

    return list(filter(is_student, rows))


def _is_note(row: FileRow) -> bool:
    first, *others = row.filled
    is_prose = len(first.split()) > 2 or ": " in first or not any(map(str.isalnum, first))
    is_total = fold(first).rstrip(":") in ("total", "count")
    return is_total or first.startswith("# ") or (is_prose and not others and first == row.cells[0])


def _id_column(table: TextTable, system: str, asked: str | None, earlier: str) -> str:
    if asked and not _has(table, asked):
        raise ReportgenError(
            f'{table.name} has no column "{asked}". {nearest(asked, table.header)}'
        )
    if asked or (earlier and _has(table, earlier)):
        return matches(asked or earlier, table.header)[0]
    own = GRADEBOOKS[system].ids if system else ()
    order = own if system.startswith("canvas") else ("id", *own, *PLAIN_IDS)
    present = [matches(name, table.header)[0] for name in order if _has(table, name)]
    if not present:
        raise ReportgenError(
            f'{table.name} has no column "id". Its columns are {", ".join(table.header[:12])}.\n'
            "Name the one that holds the ids with --id-column."
        )
    complete = (name for name in present if system and all(_cells(table, name)))
    return next(complete, present[0])


def _names(table: TextTable) -> list[str]:
    columns = [
        _cells(table, name) for name in next((way for way in NAMES if _has(table, *way)), ())
    ]
    return [" ".join(column[at] for column in columns).strip() for at in range(len(table.rows))]


def _check_rows(table: TextTable, column: str, ids: Sequence[str], names: Sequence[str]) -> None:
    places: dict[str, int] = {}
    for row, id_, name in zip(table.rows, ids, names, strict=True):
        if table.overflows(row):
            raise ReportgenError(
                f"{table.where(row)} has more cells than the header.\n"
                "Put quotes around a name that holds the separator."
            )
        if not id_:
            raise ReportgenError(
                f'{table.where(row)} has no id in the column "{column}".\n'
                "Fill it in, delete the row, or name another column with --id-column."
            )
        if max(len(id_), len(name)) > LONGEST_TEXT:
            raise ReportgenError(
                f"{table.where(row)} has over {LONGEST_TEXT} characters in a cell."
            )
        if (first := places.setdefault(id_.casefold(), row.place)) != row.place:
            raise ReportgenError(
                f'{table.name}: rows {first} and {row.place} have the same id, "{id_}".\n'
                "Each student needs a different one."
            )


def _check_size(count: int) -> None:
    if not 1 <= count <= MOST_STUDENTS:
        raise ReportgenError(f"A class has from 1 to {MOST_STUDENTS:,} students, not {count:,}.")
