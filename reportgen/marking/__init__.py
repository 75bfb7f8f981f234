"""From a class's record and its typed answers to marks, a gradebook's file and feedback."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from reportgen.errors import ReportgenError, WrongUsage
from reportgen.files.folder import OutputFolder, claim
from reportgen.files.manifest import read_manifest
from reportgen.handout.record import RECORD, ClassRecord, StudentRecord, read_record
from reportgen.marking import sheets
from reportgen.marking.gradebook import GRADEBOOK, gradebook_csv
from reportgen.marking.judging import Marker
from reportgen.marking.likeness import likenesses
from reportgen.marking.pages import MarkingPages
from reportgen.marking.responses import (
    Query,
    Register,
    Submissions,
    gather,
    response_files,
    usual_id_columns,
)
from reportgen.marking.results import Entered, StudentResult
from reportgen.marking.sheets import CREDIT, MARKS, EarlierMarks
from reportgen.marking.summary import summarise
from reportgen.progress import log, progress
from reportgen.render.formats import checked_formats
from reportgen.render.pdf import to_pdf

__all__ = ["mark"]

FORMATS = ("html", "pdf")
REVIEW, SUMMARY = "review.csv", "summary.html"
OUTPUT = "marking"

Place = str | PathLike[str]


def mark(
    folder: Place,
    responses: Place | Iterable[Place],
    out: Place | None = None,
    *,
    id_column: str | None = None,
    item: str | None = None,
    formats: str | Iterable[str] | None = None,
    force: bool = False,
) -> list[Path]:
    """Mark the responses of the class in a folder, and return the paths of the files written.

    `responses` are files, or folders of them. `out` is `folder`/marks by default. `id_column` names
    the responses' column of ids, and `item` the gradebook's column, which is by default the
    handout's title. `formats` are those of the feedback: "html", "pdf" or both. What a person has
    entered in marks.csv and credit.csv is kept. `force` lets a run drop any other changes to those
    files, and the marks of students whose responses it lacks.
    """
    folder, chosen = Path(folder), checked_formats(formats or "html", FORMATS)
    record = _record_in(folder)
    listed = [responses] if isinstance(responses, str | PathLike) else list(responses)
    if not listed:
        raise WrongUsage("Name at least one file of responses.")
    files = response_files(list(map(Path, listed)))
    register = Register(each.student for each in record.students)
    ids = [id_column] if id_column else usual_id_columns(record.id_column)
    submissions = gather(files, list(record.students[0].answers), register, ids)
    pages, parts = MarkingPages(record, folder), record.students[0].parts
    diagnoses = record.diagnoses | {k: v for part in parts for k, v in part.diagnoses.items()}
    usual = record.credit | {name: share for part in parts for name, share in part.credit.items()}
    with claim(Path(out) if out else folder / "marks", files, force) as output:
        earlier = sheets.read_marks(output.path / MARKS, parts, register)
        given = dict(sheets.read_credit(output.path / CREDIT, diagnoses))
        credit = usual | given
        results = [_result(each, record, submissions, earlier, credit) for each in record.students]
        identity = {"title": pages.title(), "folder": folder.resolve().name}
        if not force:
            _check_nothing_is_lost(output, earlier, results, identity)
        alike = list(likenesses(results))
        queries = [*submissions.queries, *_unread(results, submissions)]
        summary = summarise(results, diagnoses, credit)
        notes = [Query("other_data", "", a.id, ", ".join(a.keys), expected=a.other) for a in alike]
        facts = {"summary": summary, "queries": queries, "likenesses": alike}
        contents: dict[str, bytes | None] = {
            MARKS: sheets.marks_csv(results),
            GRADEBOOK: gradebook_csv(results, record, item or pages.title()),
            REVIEW: pages.review_csv([*queries, *notes]),
            CREDIT: sheets.credit_csv(diagnoses, given, usual),
            SUMMARY: pages.html("summary", "screen", **facts).encode(),
        }
        for name in (MARKS, CREDIT):
            output.adopt(name)
        output.check(OUTPUT, contents)
        contents |= dict.fromkeys(_draft_feedback(output, pages, results, chosen))
        totals = {result.student.id: sheets.rounded(result.total) for result in results}
        output.stage(OUTPUT, contents, headline=identity | {"totals": totals})
        written = output.commit()
        output.tell_of_removals()
    log.info("Marked %d of %d students.", summary.marked, summary.enrolled)
    if queries:
        log.warning(
            "A person must look at what %s lists (%d in all).", output.path / REVIEW, len(queries)
        )
    if summary.awaiting:
        log.info(
            "Marks by hand are missing for %d of them, so the totals are not final. "
            "Enter them in %s, and run this again.",
            summary.awaiting,
            output.path / MARKS,
        )
    return written


def _record_in(folder: Path) -> ClassRecord:
    if record := read_record(folder):
        return record
    if (folder / "instructor").is_dir():
        raise ReportgenError(
            f"{folder} has no {RECORD}, as the folders of release 0.1.0 do not.\n"
            "Run `reportgen handout` on it once more, with the same config and roster. "
            "That writes the record, and keeps every student's data."
        )
    raise ReportgenError(
        f"{folder} is not the folder of a class.\n"
        "Name the one that `reportgen handout` wrote with --roster or --variants."
    )


def _result(
    own: StudentRecord,
    record: ClassRecord,
    submissions: Submissions,
    earlier: EarlierMarks,
    credit: dict[str, float],
) -> StudentResult:
    id_, judgements = own.student.id, {}
    if response := submissions.by_id.get(id_):
        marker = Marker(own.answers, response.cells, credit, record.units)
        judgements = {key: marker.judge(key) for key in marker.answers}
    entered = earlier.entered.get(id_, Entered())
    return StudentResult(own.student, own.parts, judgements, id_ in submissions.held, entered)


def _unread(results: Sequence[StudentResult], submissions: Submissions) -> Iterable[Query]:
    """Once a person has entered an adjustment, the student's answers count as looked at."""
    for result in (result for result in results if result.status == "to review"):
        id_ = result.student.id
        for key, judged in result.judgements.items():
            if judged.verdict in ("unreadable", "ambiguous"):
                where = submissions.by_id[id_].where
                right = getattr(judged.expected, "value", judged.expected.text)
                yield Query(judged.verdict, where, id_, key, judged.typed, right)


def _check_nothing_is_lost(
    output: OutputFolder,
    earlier: EarlierMarks,
    results: Sequence[StudentResult],
    identity: dict[str, str],
) -> None:
    path, listed = output.path / MARKS, read_manifest(output.path).get(OUTPUT)
    before = listed.headline if listed and listed.headline and earlier.entered else {}
    if before and all(before[key] != value for key, value in identity.items()):
        raise ReportgenError(
            f'{path} holds the marks of "{before["title"]}".\nChoose another folder with -o.'
        )
    now = {result.student.id: result for result in results}
    if absent := [id_ for id_ in earlier.marked if now[id_].status == "no answers"]:
        raise ReportgenError(
            f"{path} has marks for {absent[0]} ({len(absent)} students in all), whose answers are "
            "not among these responses.\nName the earlier responses too, or drop those marks with "
            "--force."
        )
    retyped = [
        f"the total of {id_}"
        for id_, total in earlier.totals.items()
        if id_ in before.get("totals", {})
        and min(abs(total - before["totals"][id_]), abs(total - now[id_].total)) > sheets.SLACK
    ]
    for place in (*earlier.overwritten, *retyped):
        raise ReportgenError(
            f"In {MARKS}, a computed mark was changed by hand, and would be lost: see {place}.\n"
            "Enter the difference under adjustment, and then run this with --force."
        )


def _draft_feedback(
    output: OutputFolder,
    pages: MarkingPages,
    results: Sequence[StudentResult],
    formats: Sequence[str],
) -> list[str]:
    names = []
    with progress("Feedback", len(results)) as advance:
        for result in results:
            for ending in formats:
                html = pages.html(
                    "feedback", "print" if ending == "pdf" else "screen", result=result
                )
                names.append(name := f"feedback/{result.student.folder}.{ending}")
                try:
                    output.draft(name).write_bytes(
                        to_pdf(html) if ending == "pdf" else html.encode()
                    )
                except OSError as error:
                    raise ReportgenError(
                        f"Cannot write {output.path / name}: {error.strerror}."
                    ) from error
            advance(1)
    return names
