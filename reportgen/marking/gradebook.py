"""The totals, in the form that the roster's gradebook imports."""

from collections.abc import Sequence

import pandas as pd

from reportgen.handout.record import ClassRecord
from reportgen.marking.results import StudentResult
from reportgen.render.spreadsheet import to_csv

GRADEBOOK = "gradebook.csv"


def gradebook_csv(results: Sequence[StudentResult], record: ClassRecord, item: str) -> bytes:
    """Each system finds a student by the columns that it exported, in their order.

    A student without marks is left out, since a blank could clear a grade that is already there.
    """
    titles = max(([title for title, _ in r.student.gradebook] for r in results), key=len)
    rows: list[list[object]] = []
    if record.gradebook.startswith("canvas"):
        rows.append(["Points Possible", *[""] * (len(titles) - 1), round(results[0].out_of, 2)])
    for result in (result for result in results if result.has_marks):
        student = result.student
        # A late student may have come from a plain list, and the rest from a gradebook.
        cells = dict(student.gradebook) or {record.id_column: student.id, "Student": student.name}
        identity = [cells.get(title, "") for title in titles] or [student.id, student.name]
        rows.append([*identity, round(result.total, 2)])
    return to_csv(pd.DataFrame(rows, columns=[*(titles or ["id", "name"]), item], dtype=object))
