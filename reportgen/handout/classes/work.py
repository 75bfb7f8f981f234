"""What a worker does for one student."""

import gc
from collections.abc import Collection
from dataclasses import dataclass

from reportgen.config.handout import HandoutSettings
from reportgen.handout import papers
from reportgen.handout.documents import Documents
from reportgen.handout.papers import Papers
from reportgen.handout.record import (
    Cells,
    PosedProblem,
    StudentRecord,
    dataset_key,
)
from reportgen.handout.roster import Student
from reportgen.handout.variant import HandedOut, make_variant


@dataclass(frozen=True, eq=False)
class StudentJob:
    student: Student
    before: HandedOut
    current: str
    """The fingerprint of the student's pages, if they are still as we wrote them."""


@dataclass(frozen=True)
class StudentPapers:
    papers: Papers
    record: StudentRecord
    datasets: dict[str, Cells]


def recorded(documents: Documents) -> tuple[StudentRecord, dict[str, Cells]]:
    variant = documents.variant
    cells = {name: data.written for name, data in variant.files.items()}
    keys = {name: dataset_key(columns) for name, columns in cells.items()}
    problems = tuple(
        PosedProblem(
            type=problem.settings.type,
            givens=variant.settings.givens_of(problem.settings) or "",
            models=problem.printed_models,
        )
        for problem in variant.problems
    )
    record = StudentRecord(
        student=variant.student, files=keys, problems=problems, parts=tuple(documents.parts)
    )
    return record, {keys[name]: cells[name] for name in cells}


def make(
    settings: HandoutSettings, formats: Collection[str], source: str, job: StudentJob
) -> StudentPapers:
    documents = Documents(make_variant(settings, job.student, job.before))
    papers.warn_of_flaws(documents)
    made = StudentPapers(
        papers.make_papers(documents, formats, source, job.current), *recorded(documents)
    )
    # Pages and plots are large cycles, which Python alone would keep for many students.
    del documents
    gc.collect(1)
    return made
