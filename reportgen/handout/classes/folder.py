"""Where a student's files lie in the folder of a class, and how they get there."""

from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO

from pypdf import PdfReader, PdfWriter

from reportgen.files.archive import archive
from reportgen.files.folder import OutputFolder
from reportgen.handout.classes.work import StudentPapers
from reportgen.handout.documents import blank_responses
from reportgen.handout.record import (
    ClassRecord,
    cells_of,
)
from reportgen.handout.roster import Student
from reportgen.progress import log

RESPONSES = "responses.csv"


def output_key(student: Student) -> str:
    return f"student/{student.folder}"


def place(student: Student, name: str) -> str:
    """Only the sheet and the data go under students/. Anything else may hold a solution."""
    is_handed_out = name.startswith(("sheet", "data", "figures/sheet"))
    return f"{'students' if is_handed_out else 'instructor'}/{student.folder}/{name}"


def adopt_copied_files(folder: OutputFolder, earlier: ClassRecord) -> None:
    """A copy of the folder may lack its hidden manifest. The record then vouches for files."""
    if not earlier.written_by or folder.fingerprint("class"):
        return
    students = [record.student for record in earlier.students]
    blanks = {f"instructor/{RESPONSES}": blank_responses(students, earlier.students[0].parts)}
    for record in earlier.students:
        student = record.student
        folder.adopt(f"archives/{student.folder}.zip")
        blanks[f"students/{student.folder}/{RESPONSES}"] = blank_responses([student], record.parts)
        for name, key in record.files.items():
            with suppress(OSError, ValueError, IndexError):
                path = folder.path / place(student, name)
                if cells_of(path.read_bytes()) == earlier.datasets[key]:
                    folder.adopt(place(student, name))
    for name, blank in blanks.items():
        with suppress(OSError):
            if (folder.path / name).read_bytes() == blank:
                folder.adopt(name)


def stage_student(folder: OutputFolder, made: StudentPapers) -> dict[str, bytes]:
    """A student's archive has all their files, with those that stay from an earlier run."""
    student, fingerprint = made.record.student, made.papers.fingerprint
    key, own = output_key(student), f"students/{student.folder}/"
    staying = folder.own_files(key) if folder.fingerprint(key) == fingerprint else []
    files = {name: (folder.path / name).read_bytes() for name in staying}
    files |= {place(student, name): content for name, content in made.papers.files.items()}
    if made.record.answers:
        files[own + RESPONSES] = blank_responses([student], made.record.parts)
    if handed := {name.removeprefix(own): files[name] for name in files if name.startswith(own)}:
        files[f"archives/{student.folder}.zip"] = archive(handed)
    if folder.is_edited(own + RESPONSES):
        files.pop(own + RESPONSES, None)
    folder.stage(key, files, fingerprint)
    return files


def warn_of_strays(folder: OutputFolder, students: Iterable[Student]) -> None:
    """All that is under students/ is likely to be handed out."""
    path = folder.path
    ours = {name.casefold() for key in map(output_key, students) for name in folder.listed(key)}
    files = (file for file in sorted((path / "students").rglob("[!.]*")) if file.is_file())
    names = [file.relative_to(path).as_posix() for file in files if file.name != RESPONSES]
    if others := [name for name in names if name.casefold() not in ours]:
        log.warning(
            "%s also holds files that this run did not write, such as %s (%d in all). "
            "They may not match answers.csv.",
            path / "students",
            others[0].removeprefix("students/"),
            len(others),
        )


def bind(book: PdfWriter, student: Student, sheet: bytes) -> None:
    """Each sheet starts on a fresh leaf when the whole is printed on both sides."""
    first = len(book.pages)
    with PdfReader(BytesIO(sheet)) as reader:
        for page in reader.pages:
            book.add_page(page, excluded_keys=["/StructParents"])
        book.reset_translation(reader)
    book.add_outline_item(title=f"{student.id} {student.name}".strip(), page_number=first)
    if len(book.pages) % 2:
        book.add_blank_page()
