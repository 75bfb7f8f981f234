"""The class in a folder, from its record or, in a folder of release 0.1.0, from its files."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress

from reportgen.errors import ReportgenError
from reportgen.files.folder import OutputFolder
from reportgen.files.names import unique_names
from reportgen.handout.record import (
    RECORD,
    Cells,
    ClassRecord,
    DamagedRecord,
    StudentRecord,
    cells_of,
    dataset_key,
    read_record,
)
from reportgen.handout.record.scheme import Expected, ExpectedNumber, ExpectedOption, PartScheme
from reportgen.handout.roster import SHARED_FILES, Student

ANSWERS = "instructor/answers.csv"


def earlier_class(folder: OutputFolder, force: bool) -> ClassRecord:
    """A folder without a class gives a record without students."""
    try:
        record = read_record(folder.path)
    except DamagedRecord:
        if not force:
            raise
        record = None
    if record:
        folder.adopt(RECORD)
    return record or _from_files(folder)


def _from_files(folder: OutputFolder) -> ClassRecord:
    """That release dropped students from answers.csv when a roster lacked them. Their folders
    stayed, and all that is known of such a student's id is the folder's name."""
    rows = list(_answer_rows(folder))
    names = {row["id"]: row["name"] for row in rows}
    places = unique_names(list(names), reserved=SHARED_FILES)
    listed = {
        place: Student(id_, names[id_], place) for id_, place in zip(names, places, strict=True)
    }
    found = sorted(
        {
            path.name
            for path in folder.path.glob("[si]*/*/")
            if path.parent.name in ("students", "instructor")
        }
    )
    others = {
        place: Student(place, folder=place, id_is_folder=True)
        for place in found
        if folder.listed(f"student/{place}")
    }
    students = []
    datasets: dict[str, Cells] = {}
    for place, student in (listed | others | listed).items():
        files = dict(_data_files(folder, place))
        datasets |= {dataset_key(cells): cells for cells in files.values()}
        parts = tuple(_part(row) for row in rows if row["id"] == student.id)
        keys = {name: dataset_key(cells) for name, cells in files.items()}
        students.append(StudentRecord(student=student, files=keys, parts=parts))
    return ClassRecord(students=tuple(students), datasets=datasets, id_column="id" * bool(students))


def _answer_rows(folder: OutputFolder) -> Iterator[dict[str, str]]:
    if ANSWERS in folder.own_files("class"):
        with (folder.path / ANSWERS).open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                yield {key: re.sub("^'(?=[-=+@])", "", cell) for key, cell in row.items()}


def _data_files(folder: OutputFolder, place: str) -> Iterator[tuple[str, Cells]]:
    for path in sorted((folder.path / "students" / place).glob("data*.csv")):
        if re.fullmatch(r"data(-\d+)?", path.stem):
            try:
                with suppress(ValueError, IndexError, csv.Error):
                    yield path.name, cells_of(path.read_bytes())
            except OSError as error:
                raise ReportgenError(f"Cannot read {path}: {error.strerror}.") from error


def _part(row: dict[str, str]) -> PartScheme:
    problem, letter, text = int(row["problem"]), row["part"], row["answer"]
    known = {"key": f"{problem}: {row['quantity'] or letter}", "quantity": row["quantity"]}
    known |= {"prompt": "", "text": text, "shown": "", "marks": row["marks"]}
    answer: Expected = (
        ExpectedNumber.model_validate(known | {"value": text, "tolerance": row["tolerance"]})
        if row["tolerance"]
        else ExpectedOption.model_validate(known | {"options": (), "correct": 0})
    )
    return PartScheme(
        key="", problem=problem, letter=letter, title="", by_hand=0, answers=(answer,)
    )
