"""Word, LaTeX and Markdown, made by pandoc from the same plain HTML as the pages.

manuscript.py parses that HTML and numbers its parts. A writer (writer.py) restates it for pandoc,
adding what HTML cannot say, such as a field in Word or a label in LaTeX. Only text and a fixed set
of tags are restated, so pandoc never learns of a file or an address that a page names.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reportgen.render.export.manuscript import Manuscript

EXPORTS = ("docx", "tex", "md")


def export(manuscript: "Manuscript", kind: str) -> dict[str, bytes]:
    """Give the document's file in one of EXPORTS, and then any figures that go beside it."""
    from reportgen.render.export.latex import LatexWriter
    from reportgen.render.export.markdown import MarkdownWriter
    from reportgen.render.export.word import WordWriter

    if kind == "docx":
        return WordWriter(manuscript).files()
    return (LatexWriter if kind == "tex" else MarkdownWriter)(manuscript).files()
