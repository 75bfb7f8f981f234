"""The record of a class: what each student was given, and the answers that follow from it.

Later runs make every student's papers from it, so that nothing changes once it is handed out, and
`reportgen mark` needs nothing else. The folders of release 0.1.0, which had no record, are version
1 of the format. `unrecorded.py` reads those, and `changes.py` compares two records of a student.
"""

import csv
import io
import json
from pathlib import Path
from typing import Any

from pydantic import Field

from reportgen.errors import ReportgenError
from reportgen.files.fingerprints import digest
from reportgen.handout.record.scheme import Diagnosis, Expected, PartScheme, Stored
from reportgen.handout.roster import Student

RECORD = "instructor/record.json"
SCHEMA = 2

Cells = dict[str, list[str]]
"""The columns of a data file, as text."""


class PosedProblem(Stored, frozen=True):
    """What a sheet says of one problem, apart from its wording."""

    type: str
    givens: str = ""
    models: tuple[tuple[str, ...], ...] = ()
    """The models that it prints, in their order, where reportgen chose them."""


class StudentRecord(Stored, frozen=True):
    student: Student
    files: dict[str, str] = Field(default={})
    """For each data file by name, its key in the class's `datasets`."""
    problems: tuple[PosedProblem, ...] = ()
    parts: tuple[PartScheme, ...] = ()

    @property
    def answers(self) -> dict[str, Expected]:
        return {answer.key: answer for part in self.parts for answer in part.answers}


class ClassRecord(Stored, frozen=True):
    written_by: str = ""
    """The release. It is empty for a folder that has no record."""
    look: dict[str, Any] = Field(default={})
    """The settings that feedback shares with the sheets. Paths are relative to the folder."""
    course: str = ""
    formats: tuple[str, ...] = ()
    id_column: str = ""
    gradebook: str = ""
    recipes: dict[str, dict[str, Any]] = Field(default={})
    """For each set of givens, the settings that determine its figures."""
    units: tuple[str, ...] = ()
    """Those that a student may type after a number."""
    credit: dict[str, float] = Field(default={})
    diagnoses: dict[str, Diagnosis] = Field(default={})
    students: tuple[StudentRecord, ...] = ()
    datasets: dict[str, Cells] = Field(default={})
    """A key is a digest of the cells, so data that the whole class shares are stored once."""

    def json_bytes(self) -> bytes:
        """A student or a data set takes one line, so that two records can be compared by eye."""

        def compact(value: object) -> str:
            return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

        fields: dict[str, Any] = {"schema": SCHEMA} | self.model_dump(mode="json")
        students = ",\n".join(map(compact, fields.pop("students")))
        datasets = ",\n".join(f'"{k}":{compact(v)}' for k, v in fields.pop("datasets").items())
        lines = [f'"{key}":{compact(value)}' for key, value in fields.items()]
        lines += [f'"students":[\n{students}\n]', f'"datasets":{{\n{datasets}\n}}']
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


class DamagedRecord(ReportgenError):
    """The record is there, and cannot be understood."""


def read_record(folder: Path) -> ClassRecord | None:
    path = folder / RECORD
    try:
        stored = json.loads(path.read_bytes())
        if stored["schema"] > SCHEMA:
            raise ReportgenError(f"{path} was written by a later release of reportgen.\nUpgrade.")
        record = ClassRecord.model_validate(stored)
        if not record.students:
            raise LookupError("it has no students")
        if any(key not in record.datasets for s in record.students for key in s.files.values()):
            raise LookupError("a data set is missing")
        return record
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ReportgenError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError) as error:
        raise DamagedRecord(
            f"{path} is damaged, so what the class was given is not known.\nRestore it from a "
            "copy. Or run `reportgen handout` with --force, which rebuilds it from the students' "
            "data files."
        ) from error


def cells_of(content: bytes) -> Cells:
    """The columns of a data file that reportgen wrote, exactly as it has them."""
    header, *rows = csv.reader(io.StringIO(content.decode(), newline=""))
    return {name: [row[at] for row in rows] for at, name in enumerate(header)}


def dataset_key(cells: Cells) -> str:
    return digest(list(cells.items()))[:16]
