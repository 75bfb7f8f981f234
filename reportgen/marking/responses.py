"""Files of responses, and whose each row is."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from reportgen.data.names import fold
from reportgen.data.text_table import TextTable, read_text_table
from reportgen.errors import ReportgenError, nearest
from reportgen.handout.roster import GRADEBOOKS, PLAIN_IDS, Student, without_zeros
from reportgen.progress import log

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
DATA = re.compile(r"data(-[0-9]+)?\.csv")
"""Students may send back their data beside their responses."""
KEY = re.compile(r"(?<![a-z0-9_])q[0-9]+_[a-z0-9_]+")

Doubt = Literal[
    "unreadable",
    "ambiguous",
    "unknown_id",
    "no_id",
    "repeated_id",
    "copied_row",
    "extra_cells",
    "bad_file",
    "other_data",
]


@dataclass(frozen=True)
class Query:
    """Something that a person must look at."""

    doubt: Doubt
    where: str
    id: str = ""
    key: str = ""
    typed: str = ""
    expected: str | float = ""


@dataclass(frozen=True)
class Response:
    where: str
    id: str
    cells: dict[str, str]
    misaligned: bool = False


@dataclass(frozen=True)
class Submissions:
    by_id: dict[str, Response]
    held: set[str]
    """The students whose rows cannot be marked until a person has mended them."""
    queries: list[Query]


class Register:
    """Finds a student by their id, or by a login or an address that the roster gave."""

    def __init__(self, students: Iterable[Student]) -> None:
        identifying = {fold(name) for book in GRADEBOOKS.values() for name in book.ids}
        self._ids: dict[str, str] = {}
        self._others: dict[str, set[str]] = {}
        for student in students:
            self._ids[student.id.casefold()] = student.id
            others = [cell for name, cell in student.gradebook if fold(name) in identifying]
            for other in filter(None, [student.id, *others]):
                self._others.setdefault(without_zeros(other.casefold()), set()).add(student.id)

    def find(self, typed: str) -> str | None:
        """An id without its leading zeros counts if it can be only one student's."""
        for text in (typed.casefold(), typed.casefold().removeprefix("'")):
            if text in self._ids:
                return self._ids[text]
        found = self._others.get(without_zeros(text), set())
        return min(found) if len(found) == 1 else None


def response_files(paths: Sequence[Path]) -> dict[Path, bool]:
    """Each file, and whether it was named itself. A folder stands for the tables in it."""
    files: dict[Path, bool] = {}
    for path in paths:
        if not path.is_dir():
            files[path] = True
            continue
        inside = [
            file
            for file in sorted(path.rglob("[!.~]*"))
            if file.suffix.lower() in TABLES and not DATA.fullmatch(file.name)
        ]
        if not inside:
            raise ReportgenError(f"{path} holds no CSV files or workbooks.")
        files = dict.fromkeys(inside, False) | files
    return files


def gather(
    files: dict[Path, bool], keys: Sequence[str], register: Register, id_columns: Sequence[str]
) -> Submissions:
    """A fault in a file that was named stops the run. One among a folder's is only listed."""
    rows: dict[str, list[Response]] = {}
    queries: list[Query] = []
    for path, named in files.items():
        try:
            responses = list(_read(path, keys, id_columns))
        except ReportgenError as error:
            if named:
                raise
            queries.append(Query("bad_file", str(path), typed=str(error).partition("\n")[0]))
            continue
        for response in responses:
            answered = any(response.cells.values())
            if (id_ := register.find(response.id)) and answered:
                rows.setdefault(id_, []).append(response)
            elif answered:
                queries.append(
                    Query("unknown_id" if response.id else "no_id", response.where, response.id)
                )
    found = Submissions({}, set(), queries)
    for id_, own in rows.items():
        differ = any(_filled(response) != _filled(own[0]) for response in own)
        doubtful = own if differ else [response for response in own if response.misaligned]
        doubt: Doubt = "repeated_id" if differ else "extra_cells"
        queries += [Query(doubt, response.where, id_) for response in doubtful]
        if doubtful:
            found.held.add(id_)
        else:
            found.by_id[id_] = own[0]
            queries += [Query("copied_row", response.where, id_) for response in own[1:]]
    return found


def _filled(response: Response) -> dict[str, str]:
    return {key: cell for key, cell in response.cells.items() if cell}


def _read(path: Path, keys: Sequence[str], id_columns: Sequence[str]) -> Iterator[Response]:
    known = set(keys)
    ids = [fold(name) for name in id_columns]
    table = read_text_table(path, lambda name: fold(name) in ids or bool(_key_in(name, known)))
    columns = _answer_columns(table, keys)
    folded = [fold(name) for name in table.header]
    name = next((name for name in ids if name in folded), None)
    if name is None or folded.count(name) > 1:
        fault = f'two columns "{name}"' if name else f'no column "{id_columns[-1]}"'
        raise ReportgenError(
            f"{table.name} has {fault}.\nName the one that holds the ids with --id-column."
        )
    # Blank answers at the end of a row can hide that an unquoted comma has shifted it.
    widths = Counter(len(row.cells) for row in table.rows)
    usual = max(
        len(table.header),
        *(width for width, rows in widths.items() if rows > len(table.rows) / 2 > 1),
        0,
    )
    for row in table.rows:
        if row.cells[: len(table.header)] != table.header:
            cells = {key: row.cells[at] for key, at in columns.items()}
            yield Response(
                table.where(row),
                row.cells[folded.index(name)],
                cells,
                table.overflows(row) or len(row.cells) > usual,
            )


def usual_id_columns(roster_column: str) -> list[str]:
    """Microsoft Forms numbers its own rows under "ID", so a fuller name is tried first."""
    return list(
        filter(None, [*PLAIN_IDS[1:], roster_column if fold(roster_column) != "id" else "", "id"])
    )


def _key_in(title: str, keys: Collection[str]) -> str | None:
    """A form's column may have the question's words around the key."""
    named = {key for key in KEY.findall(title.lower()) if key in keys}
    spelt = named or {key for key in keys if fold(key) == fold(title)}
    return spelt.pop() if len(spelt) == 1 else None


def _answer_columns(table: TextTable, keys: Sequence[str]) -> dict[str, int]:
    named = [(_key_in(title, keys), at) for at, title in enumerate(table.header)]
    # A quiz made with Google Forms adds these two columns for each question.
    named = [(k, at) for k, at in named if not table.header[at].endswith(("[Score]", "[Feedback]"))]
    columns = {key: at for key, at in named if key}
    for key, count in Counter(key for key, _ in named if key).items():
        if count > 1:
            raise ReportgenError(f"{table.name} has {count} columns for {key}.\nKeep one of them.")
    if keys and not columns:
        raise ReportgenError(
            f"{table.name} has none of the answers' columns, such as {keys[0]}.\n"
            "They are in the first row of instructor/responses.csv, in the class's folder."
        )
    missing = [key for key in keys if key not in columns]
    for title in (table.header[at] for key, at in named if not key):
        if KEY.search(title.lower()):
            offer = f" {nearest(title, missing)}" if missing else ""
            log.warning(
                '%s: the column "%s" is not an answer of this class.%s', table.name, title, offer
            )
    if missing:
        log.warning("%s has no column for %s.", table.name, ", ".join(missing))
    return columns
