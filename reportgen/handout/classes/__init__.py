"""The files of a whole class, made anew or added to."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pypdf import PdfWriter

from reportgen.config.handout import HandoutSettings
from reportgen.config.handout_givens import FileGivens, SimulatedGivens
from reportgen.config.look import LookSettings
from reportgen.errors import ReportgenError
from reportgen.files.archive import archive
from reportgen.files.fingerprints import digest
from reportgen.files.folder import OutputFolder
from reportgen.handout import papers
from reportgen.handout.classes.folder import (
    RESPONSES,
    adopt_copied_files,
    bind,
    output_key,
    place,
    stage_student,
    warn_of_strays,
)
from reportgen.handout.classes.work import StudentJob, StudentPapers, make, recorded
from reportgen.handout.documents import Documents, answers_csv, blank_responses, units_in
from reportgen.handout.papers import ANSWERS, MOODLE, QTI, SHEET, SHEETS
from reportgen.handout.quizzes import moodle, qti
from reportgen.handout.record import RECORD, Cells, ClassRecord, StudentRecord
from reportgen.handout.record.changes import changed_recipes, changes, recipes_of
from reportgen.handout.record.unrecorded import earlier_class
from reportgen.handout.roster import Student, enrolled, numbered, read_roster
from reportgen.handout.variant import HandedOut, file_names, make_variant
from reportgen.handout.wording import word_mistakes
from reportgen.progress import log
from reportgen.render.formats import checked_formats
from reportgen.runner import Failure, run
from reportgen.version import VERSION


class ClassRun:
    """One run for a class. Every file is staged before any is replaced.

    The class is everyone on the roster and everyone in the folder's record. Those in the record
    get the data that it holds, so a run can add students and mend wording at any time.
    """

    def __init__(
        self,
        settings: HandoutSettings,
        folder: OutputFolder,
        listed: Path | int,
        id_column: str | None,
        formats: str | Iterable[str] | None,
        force: bool,
    ) -> None:
        self.settings, self.folder, self.force = settings, folder, force
        self.earlier = earlier = earlier_class(folder, force)
        self.formats = checked_formats(formats or earlier.formats or ("pdf",), papers.FORMATS)
        self.roster = (
            numbered(listed)
            if isinstance(listed, int)
            else read_roster(listed, id_column, earlier.id_column)
        )
        self.records = {record.student.folder: record for record in earlier.students}
        self.students = enrolled(
            [record.student for record in earlier.students], self.roster.students
        )
        adopt_copied_files(folder, earlier)
        self.redrawn = changed_recipes(earlier, settings)
        self.changed: list[str] = []
        """The students whose data or answers this run changes by force."""

    def write(self, jobs: int | None) -> list[Path]:
        if self.redrawn and not self.force:
            raise self._refusal(next(iter(self.redrawn.values())))
        # This trial tells of a fault in the config at once, and only once.
        first = self._job(self.students[0])
        trial = Documents(make_variant(self.settings, first.student, first.before))
        papers.check_trial(trial, self.formats)
        self._check_change(recorded(trial)[0])
        self._warn_of_shared_givens()
        self.folder.check("class", self._shared_names())
        own = papers.wanted([*trial.variant.files, *papers.PAGES], self.formats)
        for student in self.students:
            self.folder.check(output_key(student), [place(student, name) for name in own])
        try:
            self._stage(jobs)
        except OSError as error:
            raise ReportgenError(f"Cannot write {self.folder.path}: {error.strerror}.") from error
        written = sorted(self.folder.commit())
        self.folder.tell_of_removals()
        self._tell_of_the_class()
        return written

    def _shared_names(self) -> list[str]:
        names = papers.wanted([ANSWERS, MOODLE, QTI, SHEETS], self.formats)
        return [RECORD, *(f"instructor/{name}" for name in names)]

    def _job(self, student: Student) -> StudentJob:
        if not (record := self.records.get(student.folder)):
            return StudentJob(student, HandedOut(), "")
        redrawn = {file_names(self.settings).get(name) for name in self.redrawn}
        files = {name: self.earlier.datasets[key] for name, key in record.files.items()}
        kept = {name: cells for name, cells in files.items() if name not in redrawn}
        before = HandedOut(kept, record.problems if self.earlier.written_by else None)
        key = output_key(student)
        needed = {place(student, name) for name in papers.wanted(papers.PAGES, self.formats)}
        needed |= {name for name in self.folder.listed(key) if "/figures/" in name}
        is_whole = needed <= {*self.folder.own_files(key)}
        return StudentJob(student, before, self.folder.fingerprint(key) if is_whole else "")

    def _check_change(self, record: StudentRecord) -> bool:
        earlier = self.records.get(record.student.folder)
        change = earlier and next(changes(earlier, record), None)
        if change and not self.force:
            raise self._refusal(f"For {record.student.id}, {change}")
        return bool(change)

    def _refusal(self, change: str) -> ReportgenError:
        return ReportgenError(
            f"{self.folder.path} holds papers that may have been handed out, and this run would "
            f"change them.\n{change}.\nNothing was written. Undo that, or choose another folder "
            "with -o. If you mean it, add --force: students keep the data of unchanged givens."
        )

    def _stage(self, jobs: int | None) -> None:
        folder, book, quiz = self.folder, PdfWriter(), self.folder.draft(f"instructor/{MOODLE}")
        done: list[StudentPapers] = []
        qti_files: dict[str, bytes] = {}
        datasets: dict[str, Cells] = {}
        _append(quiz, moodle.OPENING)
        for made in self._in_order(jobs):
            student = made.record.student
            if self._check_change(made.record):
                self.changed.append(student.id)
            files = stage_student(folder, made)
            _append(quiz, made.papers.moodle_questions)
            qti_files |= made.papers.qti_files
            datasets |= made.datasets
            if "pdf" in self.formats:
                bind(book, student, files[place(student, SHEET)])
            light = made.papers._replace(files={}, moodle_questions=b"", qti_files={})
            done.append(StudentPapers(light, made.record, {}))
        _append(quiz, moodle.CLOSING)
        book.write(folder.draft(f"instructor/{SHEETS}"))
        shared: dict[str, bytes | None] = dict.fromkeys(self._shared_names())
        shared[RECORD] = self._record([made.record for made in done], datasets).json_bytes()
        shared[f"instructor/{ANSWERS}"] = answers_csv([r for m in done for r in m.papers.answers])
        if "qti" in self.formats:
            shared[f"instructor/{QTI}"] = archive(qti_files | qti.manifest(qti_files))
        if folder.is_edited(blank := f"instructor/{RESPONSES}"):
            log.info("%s has been filled in, so it is kept as it is.", folder.path / blank)
        elif done[0].record.answers:
            shared[blank] = blank_responses(self.students, done[0].record.parts)
        folder.stage("class", shared, digest([made.papers.fingerprint for made in done]))

    def _in_order(self, workers: int | None) -> Iterator[StudentPapers]:
        """Yield each student's papers in the class's order. A failure stops the class."""
        source = papers.source_digest(self.settings, self.folder)
        work = partial(make, self.settings, self.formats, source)
        waiting = deque(self.students)
        early: dict[Student, StudentPapers] = {}
        jobs, count = map(self._job, self.students), len(waiting)
        for job, made in run(
            work, jobs, "Sheets", count, name=lambda j: j.student.id, workers=workers
        ):
            if isinstance(made, Failure):
                raise ReportgenError(f"Nothing was written. For {job.student.id}: {made.cause}")
            early[job.student] = made
            while waiting and waiting[0] in early:
                yield early.pop(waiting.popleft())

    def _record(self, students: Sequence[StudentRecord], datasets: dict[str, Cells]) -> ClassRecord:
        settings, earlier = self.settings, self.earlier
        look: dict[str, Any] = {key: getattr(settings, key) for key in LookSettings.model_fields}
        for key, value in look.items():
            if isinstance(value, Path):
                look[key] = _relative(value, self.folder.path)
        is_aside = not self.roster.id_column or (earlier.gradebook and not self.roster.system)
        return ClassRecord(
            written_by=VERSION,
            look={key: value for key, value in look.items() if value is not None},
            course=" · ".join(filter(None, [settings.course, settings.term])),
            formats=tuple(f for f in papers.FORMATS if f in (*earlier.formats, *self.formats)),
            # A plain list of late students leaves the gradebook's column as it was.
            id_column=earlier.id_column if is_aside else self.roster.id_column,
            gradebook=self.roster.system or earlier.gradebook,
            recipes=recipes_of(settings),
            units=tuple(units_in(settings)),
            credit=settings.credit,
            diagnoses=word_mistakes(settings),
            students=tuple(students),
            datasets=datasets,
        )

    def _warn_of_shared_givens(self) -> None:
        used = {name: self.settings.givens[name] for name in recipes_of(self.settings)}
        for name, givens in used.items():
            if isinstance(givens, FileGivens) and not givens.sample:
                log.warning(
                    "Every student gets the same rows of %s. For a sample of their own, set "
                    "`sample` in [givens.%s].",
                    givens.data.name,
                    name,
                )
        if not any(isinstance(givens, FileGivens | SimulatedGivens) for givens in used.values()):
            log.warning(
                "No givens are simulated or sampled, so every student gets the same figures."
            )

    def _tell_of_the_class(self) -> None:
        if self.changed:
            log.warning(
                "The data or answers of %d students were changed by force, among them %s. "
                "Hand out their papers again.",
                len(self.changed),
                self.changed[0],
            )
        elif self.records:
            new = len(self.students) - len(self.records)
            log.info("Students who keep their data: %d. New students: %d.", len(self.records), new)
        warn_of_strays(self.folder, self.students)


def _relative(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()
    except ValueError:  # On Windows, the two may be on different drives.
        return path.resolve().as_posix()


def _append(path: Path, content: bytes) -> None:
    with path.open("ab") as file:
        file.write(content)
