"""The files of one variant."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple

from reportgen.config.handout import HandoutSettings
from reportgen.errors import ReportgenError
from reportgen.files.archive import archive
from reportgen.files.fingerprints import contents_digest, digest
from reportgen.files.folder import OutputFolder
from reportgen.handout.documents import Documents, answers_csv
from reportgen.handout.quizzes import moodle, qti
from reportgen.handout.record import RECORD
from reportgen.handout.roster import Student
from reportgen.handout.variant import make_variant
from reportgen.progress import log
from reportgen.render.environment import render
from reportgen.render.export import EXPORTS, export
from reportgen.render.export.manuscript import Manuscript
from reportgen.render.formats import checked_formats
from reportgen.render.pdf import to_pdf
from reportgen.version import VERSION

FORMATS = ("pdf", "html", "docx", "tex", "moodle", "qti")
SHEET, KEY, PRACTICE = "sheet.pdf", "key.pdf", "practice.html"
ANSWERS, MOODLE, QTI, SHEETS = "answers.csv", "moodle.xml", "qti.zip", "sheets.pdf"
EDITABLE = {f"{kind}.{ending}": ending for kind in ("sheet", "key") for ending in ("docx", "tex")}
FORMAT_OF = EDITABLE | {
    SHEET: "pdf",
    KEY: "pdf",
    SHEETS: "pdf",
    PRACTICE: "html",
    MOODLE: "moodle",
    QTI: "qti",
}
"""The files that are written only when their format is asked for."""
PAGES = (SHEET, KEY, PRACTICE, *EDITABLE)
"""The files that each variant has beside its data."""


class Papers(NamedTuple):
    """All that is made for one variant."""

    files: dict[str, bytes]
    answers: list[tuple[object, ...]]
    moodle_questions: bytes
    qti_files: dict[str, bytes]
    fingerprint: str
    """A digest of all that its files are made from."""


def write_one(
    settings: HandoutSettings, folder: OutputFolder, formats: str | Iterable[str] | None
) -> list[Path]:
    chosen = checked_formats(formats or ("pdf", "html"), FORMATS)
    documents = Documents(make_variant(settings, Student()))
    check_trial(documents, chosen)
    warn_of_flaws(documents)
    names = wanted([*documents.variant.files, *PAGES, ANSWERS, MOODLE, QTI], chosen)
    folder.check("handout", names)
    papers = make_papers(documents, chosen, source_digest(settings, folder))
    files = papers.files | {ANSWERS: answers_csv(papers.answers)}
    if MOODLE in names:
        files[MOODLE] = moodle.OPENING + papers.moodle_questions + moodle.CLOSING
    if QTI in names:
        files[QTI] = archive(papers.qti_files | qti.manifest(papers.qti_files))
    folder.write("handout", files, papers.fingerprint)
    folder.tell_of_removals()
    if (folder.path / RECORD).exists():
        log.warning("The class in %s was left as it is. To mend it, give its roster.", folder.path)
    return [folder.path / name for name in files]


def check_trial(documents: Documents, formats: Collection[str]) -> None:
    """Tell of the faults that one variant shows, so that a class is told of each only once."""
    settings = documents.settings
    for data in documents.variant.files.values():
        if data.design and len(set(data.regression.y)) == 2:
            log.warning("%s has two values, but handouts always use least squares.", data.response)
        for entry in data.ledger:
            log.info(render("handout/note.txt", settings, entry=entry).strip())
    if not documents.answer_rows() and not {"moodle", "qti"}.isdisjoint(formats):
        raise ReportgenError("No part has a numeric or multiple-choice answer to export as a quiz.")


def warn_of_flaws(documents: Documents) -> None:
    for problem in documents.variant.problems:
        if not problem.is_safe and documents.settings.digits == 4:
            log.warning(
                "Problem %d has rival answers too close for four significant digits to tell apart. "
                "Its key prints more, and `digits` sets how many the sheet asks for.",
                problem.number,
            )
        if problem.gives_away:
            log.warning(
                "Problem %d prints a model that another problem asks for. "
                "Give it givens of its own, or other `models`.",
                problem.number,
            )


def wanted(names: Iterable[str], formats: Collection[str]) -> list[str]:
    return [name for name in names if name not in FORMAT_OF or FORMAT_OF[name] in formats]


def source_digest(settings: HandoutSettings, folder: OutputFolder) -> str:
    look = contents_digest({"font": settings.font, "templates": settings.templates}, folder.path)
    return digest([VERSION, settings.model_copy(update={"images": None, "credit": {}}), look])


def make_papers(
    documents: Documents, formats: Collection[str], source: str, current: str = ""
) -> Papers:
    """`current` is the fingerprint of pages that exist already. If it still holds, they stay."""
    student, files = documents.variant.student, dict(documents.data_files)
    worded = {kind: documents.body(kind) for kind in ("sheet", "key")}
    drawn = [plot.svg for plot in documents.attachments.plots.values()]
    fingerprint = digest([source, astuple(student), repr(files), worded, drawn])
    if fingerprint != current:
        files |= _pages(documents, worded, formats)
    if "html" in formats:
        files[PRACTICE] = documents.practice().encode()
    return Papers(
        files,
        documents.answer_rows(),
        moodle.questions_xml(documents) if "moodle" in formats else b"",
        qti.quiz_files(documents) if "qti" in formats else {},
        fingerprint,
    )


def _pages(
    documents: Documents, worded: Mapping[str, str], formats: Collection[str]
) -> dict[str, bytes]:
    """The sheet and the key, as PDFs and in the formats for editing."""
    files = {}
    if "pdf" in formats:
        files[SHEET] = to_pdf(documents.sheet())
        files[KEY] = to_pdf(documents.key(), tagged=not documents.variant.student.id)
    endings = [ending for ending in EXPORTS if ending in formats]
    for kind, body in worded.items() if endings else ():
        title = documents.title(kind)
        manuscript = Manuscript(body, documents.attachments, documents.settings, title, kind)
        for ending in endings:
            files |= export(manuscript, ending)
    return files
