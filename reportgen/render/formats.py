"""The forms that a report is written in. Importing this loads no heavy library."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING

from reportgen.errors import WrongUsage, nearest
from reportgen.render.export import EXPORTS, export
from reportgen.render.export.pandoc import find_pandoc
from reportgen.render.pdf import check_libraries

if TYPE_CHECKING:
    from reportgen.render.document import Document

FORMATS: dict[str, Callable[["Document"], dict[str, bytes]]] = {
    "html": lambda document: {"report.html": document.html("screen").encode()},
    "pdf": lambda document: {"report.pdf": document.pdf()},
    "json": lambda document: {"report.json": document.json()},
    "docx": lambda document: export(document.manuscript, "docx"),
    "tex": lambda document: export(document.manuscript, "tex"),
    "md": lambda document: export(document.manuscript, "md"),
    "r": lambda document: document.script("r"),
    "py": lambda document: document.script("py"),
}
"""Each gives its file, by the name that `report_files` expects, and any that go beside it."""

USUAL_FORMATS = ("html", "pdf", "json")


def make_files(document: "Document", names: Collection[str]) -> dict[str, bytes]:
    """The PDF is begun first and ended last, as another process may be making it meanwhile."""
    if "pdf" in names:
        _ = document.pdf
    made = {name: FORMATS[name](document) for name in sorted(names, key="pdf".__eq__)}
    return {file: content for name in names for file, content in made[name].items()}


def format_names(
    formats: str | Iterable[str] | None, known: Collection[str] = FORMATS
) -> tuple[str, ...]:
    """Read names from a list or from "html,pdf", in the order of `known`. None means the usual."""
    typed = formats.split(",") if isinstance(formats, str) else formats or USUAL_FORMATS
    names = [name.strip().lower() for name in typed]
    for name in names:
        if name not in known:
            raise WrongUsage(f'"{name}" is not a format. {nearest(name, known)}')
    return tuple(name for name in known if name in names)


def checked_formats(
    formats: str | Iterable[str] | None, known: Collection[str] = FORMATS
) -> tuple[str, ...]:
    """Read the names, and fail now, before any long work, if a format cannot be made."""
    if "pdf" in (names := format_names(formats, known)):
        check_libraries()
    if set(names) & set(EXPORTS):
        find_pandoc()
    return names
