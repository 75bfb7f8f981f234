"""The files of one handout, or of a whole class."""

import gc
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import astuple
from functools import partial
from io import BytesIO
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from pypdf import PdfReader, PdfWriter

from reportgen.config.handout import HandoutSettings
from reportgen.errors import ReportgenError
from reportgen.files.fingerprints import contents_digest, digest
from reportgen.files.folder import OutputFolder
from reportgen.handout import moodle
from reportgen.handout.documents import ANSWER_COLUMNS, Documents
from reportgen.handout.variant import Student, make_variant
from reportgen.progress import log
from reportgen.render.pdf import to_pdf
from reportgen.render.spreadsheet import to_csv
from reportgen.runner import Failure, run
from reportgen.version import VERSION

FORMATS = ("pdf", "html", "moodle")
SHEET, KEY, PRACTICE = "sheet.pdf", "key.pdf", "practice.html"
ANSWERS, QUIZ = "answers.csv", "moodle.xml"
CLASS_ANSWERS, CLASS_QUIZ, CLASS_SHEETS = (f"instructor/{n}" for n in (ANSWERS, QUIZ, "sheets.pdf"))
FORMAT_OF = {SHEET: "pdf", KEY: "pdf", CLASS_SHEETS: "pdf", PRACTICE: "html"}
FORMAT_OF |= {QUIZ: "moodle", CLASS_QUIZ: "moodle"}
"""The files that are written only when their format is asked for."""


class Papers(NamedTuple):
    """All that is made for one variant."""

    files: dict[str, bytes]
    answers: list[tuple[object, ...]]
    questions_xml: bytes
    fingerprint: str
    """A digest of the variant's student, data and answers."""


def write_one(documents: Documents, folder: OutputFolder, formats: Collection[str]) -> list[Path]:
    names = _wanted([*documents.variant.files, SHEET, KEY, PRACTICE, ANSWERS, QUIZ], formats)
    folder.check("handout", names)
    source = _source_digest(documents.settings, folder)
    papers = _make_papers(documents, formats)
    files = papers.files | {ANSWERS: _answers_csv(papers.answers)}
    if QUIZ in names:
        files[QUIZ] = moodle.OPENING + papers.questions_xml + moodle.CLOSING
    folder.write("handout", files, digest([source, papers.fingerprint]))
    folder.tell_of_removals()
    return [folder.path / name for name in names]


def write_class(
    trial: Documents,
    students: Sequence[Student],
    folder: OutputFolder,
    formats: Collection[str],
    jobs: int | None,
) -> list[Path]:
    """Every file is staged before any is replaced, so no class is left half old and half new.

    Each student's papers are an output of their own. So those of a student who is no longer on the
    roster stay, as they should if they were handed out.
    """
    shared = _wanted([CLASS_ANSWERS, CLASS_QUIZ, CLASS_SHEETS], formats)
    folder.check("class", shared)
    own = _wanted([*trial.variant.files, SHEET, KEY, PRACTICE], formats)
    for student in students:
        folder.check(_output_key(student), [_place(student, name) for name in own])
    try:
        _stage_class(trial.settings, students, folder, formats, jobs)
    except OSError as error:
        raise ReportgenError(f"Cannot write {folder.path}: {error.strerror}.") from error
    written = sorted(folder.commit())
    folder.tell_of_removals()
    _warn_of_others(folder, students)
    return written


def _wanted(names: Iterable[str], formats: Collection[str]) -> list[str]:
    return [name for name in names if name not in FORMAT_OF or FORMAT_OF[name] in formats]


def _output_key(student: Student) -> str:
    return f"student/{student.folder}"


def _place(student: Student, name: str) -> str:
    """Whatever holds a solution goes under instructor/."""
    return f"{'instructor' if name in (KEY, PRACTICE) else 'students'}/{student.folder}/{name}"


def _source_digest(settings: HandoutSettings, folder: OutputFolder) -> str:
    look = contents_digest({"font": settings.font, "templates": settings.templates}, folder.path)
    return digest([VERSION, settings, look])


def _make_papers(documents: Documents, formats: Collection[str]) -> Papers:
    student, files = documents.variant.student, dict(documents.data_files)
    answers = documents.answer_rows()
    fingerprint = digest([astuple(student), repr(answers), repr(files)])
    if "pdf" in formats:
        files[SHEET] = to_pdf(documents.sheet())
        files[KEY] = to_pdf(documents.key(), tagged=not student.id)
    if "html" in formats:
        files[PRACTICE] = documents.practice().encode()
    xml = moodle.questions_xml(documents) if "moodle" in formats else b""
    return Papers(files, answers, xml, fingerprint)


def _make_for(settings: HandoutSettings, formats: Collection[str], student: Student) -> Papers:
    papers = _make_papers(Documents(make_variant(settings, student)), formats)
    # A laid-out page is one large cycle, which Python alone would keep for many students.
    gc.collect(1)
    return papers


def _stage_class(
    settings: HandoutSettings,
    students: Sequence[Student],
    folder: OutputFolder,
    formats: Collection[str],
    jobs: int | None,
) -> None:
    book, quiz = PdfWriter(), folder.draft(CLASS_QUIZ)
    rows: list[tuple[object, ...]] = []
    fingerprints = [source := _source_digest(settings, folder)]
    _append(quiz, moodle.OPENING)
    for student, papers in _in_roster_order(partial(_make_for, settings, formats), students, jobs):
        files = {_place(student, name): content for name, content in papers.files.items()}
        folder.stage(_output_key(student), files, digest([source, papers.fingerprint]))
        fingerprints.append(papers.fingerprint)
        rows += papers.answers
        _append(quiz, papers.questions_xml)
        if "pdf" in formats:
            _bind(book, student, papers.files[SHEET])
    _append(quiz, moodle.CLOSING)
    book.write(folder.draft(CLASS_SHEETS))
    drafts = dict.fromkeys(_wanted([CLASS_QUIZ, CLASS_SHEETS], formats))
    folder.stage("class", {CLASS_ANSWERS: _answers_csv(rows), **drafts}, digest(fingerprints))


def _append(path: Path, content: bytes) -> None:
    with path.open("ab") as file:
        file.write(content)


def _in_roster_order(
    make: Callable[[Student], Papers], students: Sequence[Student], jobs: int | None
) -> Iterator[tuple[Student, Papers]]:
    """Yield each student's papers in turn, whichever finish first. A failure stops the class."""
    waiting = deque(students)
    early: dict[Student, Papers] = {}
    finished = run(make, students, "Sheets", len(students), name=attrgetter("id"), workers=jobs)
    for student, papers in finished:
        if isinstance(papers, Failure):
            raise ReportgenError(f"Nothing was written. For {student.id}: {papers.cause}")
        early[student] = papers
        while waiting and waiting[0] in early:
            yield waiting[0], early.pop(waiting.popleft())


def _answers_csv(rows: list[tuple[object, ...]]) -> bytes:
    return to_csv(pd.DataFrame(rows, columns=ANSWER_COLUMNS, dtype=object))


def _bind(book: PdfWriter, student: Student, sheet: bytes) -> None:
    """Each sheet starts on a fresh leaf when the whole is printed on both sides."""
    first = len(book.pages)
    with PdfReader(BytesIO(sheet)) as reader:
        for page in reader.pages:
            book.add_page(page, excluded_keys=["/StructParents"])
        book.reset_translation(reader)
    book.add_outline_item(title=f"{student.id} {student.name}".strip(), page_number=first)
    if len(book.pages) % 2:
        book.add_blank_page()


def _warn_of_others(folder: OutputFolder, students: Sequence[Student]) -> None:
    """All that is under students/ is likely to be handed out."""
    current = {name.casefold() for one in students for name in folder.listed(_output_key(one))}
    files = (path for path in sorted((folder.path / "students").rglob("[!.]*")) if path.is_file())
    names = [path.relative_to(folder.path).as_posix() for path in files]
    if others := [name for name in names if name.casefold() not in current]:
        log.warning(
            "%s also holds files that this run did not write, such as %s (%d in all). "
            "They may not match answers.csv.",
            folder.path / "students",
            others[0].removeprefix("students/"),
            len(others),
        )
