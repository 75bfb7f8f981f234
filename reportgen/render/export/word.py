"""Word, with native equations and tables, numbered by fields, and styled by name."""

import re
from html import escape
from io import BytesIO
from itertools import count
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from reportgen.files.archive import archive
from reportgen.render.environment import render
from reportgen.render.export.grids import PAGE_LETTERS, CellGrid, GridLine
from reportgen.render.export.manuscript import Manuscript, classes, readable
from reportgen.render.export.pandoc import convert, equation, raw
from reportgen.render.export.word_formulas import unmasked, word_tex
from reportgen.render.export.word_styles import reference_document, tint
from reportgen.render.export.writer import Writer

TEXT_TWIPS = 9600
"""The columns of a table are shares of the page, but Word also wants a first guess at them."""

_STYLES = {"asked": "Question", "allowed": "Time Allowed", "wait": "Notice"}
_CELL_STYLES = {"left": "Table Text", "center": "Table Mark", "right": "Table Number"}
_SIZES = {"small": "", "smaller": " Small", "smallest": " Tiny"}
_GAP = '<w:p><w:pPr><w:pStyle w:val="AfterTable"/></w:pPr></w:p>'
_TALL = '<w:trHeight w:val="480"/>'
_RULED = '<w:tcBorders><w:top w:val="single" w:sz="4" w:color="8A8F98"/></w:tcBorders>'
_KEEP = "<w:keepNext/>"
_TEXT = "word/document.xml"
_HELD = re.compile(r"<held-([0-9]+)/>")
_HELD_RUN = re.compile(f"(?:{_HELD.pattern})+")


class WordWriter(Writer):
    FIGURE_SUFFIX = "png"

    def __init__(self, manuscript: Manuscript) -> None:
        super().__init__(manuscript)
        self.bookmarks = dict(zip(self.labels, count(100_001), strict=False))
        self._held: list[str] = []

    def files(self) -> dict[str, bytes]:
        look, html = self.manuscript.look, self.inside(self.manuscript.root)
        files = self.figures | {"reference.docx": reference_document(look)}
        html = _HELD_RUN.sub(lambda run: raw("openxml", run[0], "div"), html)
        made = convert(html, "docx", "--reference-doc=reference.docx", files=files)
        with ZipFile(BytesIO(made)) as package:
            parts = {name: package.read(name) for name in package.namelist()}
        xml = _HELD.sub(lambda mark: self._held[int(mark[1])], parts[_TEXT].decode())
        parts[_TEXT] = _mended(xml).encode()
        about = {"title": readable(self.manuscript.title), "author": readable(look.author or "")}
        parts["docProps/core.xml"] = render(
            "export/word/properties.xml", look, None, **about
        ).encode()
        return {f"{self.manuscript.stem}.docx": archive(parts)}

    def formula(self, tex: str, display: bool) -> str:
        return equation(word_tex(tex, display), display) if tex else ""

    def symbol(self, element: Element) -> str:
        """A lone symbol is italic text, which is easier to edit than an equation."""
        return f"<i>{self.text(element.text or '')}</i>" + "".join(
            self.write(child) + self.text(child.tail or "") for child in element
        )

    def heading(self, element: Element, level: int) -> str:
        if level == 0:
            return _styled("Title", self.inside(element))
        is_numbered = element in self.manuscript.numbers
        number = (
            self._number(element, "Section") + "\u2002" if is_numbered else self.anchor(element)
        )
        return f"<h{level}>{number}{self.inside(element)}</h{level}>"

    def table(self, grid: CellGrid) -> str:
        """pandoc's own tables have no shading, and break anywhere."""
        is_narrow = grid.caption is None and grid.fits
        whole = min(1.0, 1.3 * sum(grid.natural) / PAGE_LETTERS[grid.size]) if is_narrow else 1.0
        columns = (f'<w:gridCol w:w="{round(TEXT_TWIPS * whole * s)}"/>' for s in grid.shares)
        opening = (
            '<w:tbl><w:tblPr><w:tblStyle w:val="ReportTable"/>'
            f'<w:tblW w:w="{round(5000 * whole)}" w:type="pct"/>'
            '<w:jc w:val="center"/><w:tblLayout w:type="fixed"/>'
            '<w:tblLook w:val="0620" w:firstRow="1" w:noHBand="1" w:noVBand="1"/></w:tblPr>'
            f"<w:tblGrid>{''.join(columns)}</w:tblGrid>"
        )
        rows = "".join(self._row(grid, line) for line in grid.lines)
        caption = self._caption(grid.table, grid.caption, "Table Caption")
        return caption + self._verbatim(opening) + rows + self._verbatim("</w:tbl>" + _GAP)

    def figure(self, element: Element, images: str) -> str:
        caption = self._caption(element, element.find("figcaption"), "Image Caption")
        return _styled("Figure", images) + caption

    def image(self, file: str, alt: str, inches: float) -> str:
        return f'<img src="{file}" alt="{escape(alt)}" width="{inches:.2f}in">'

    def room(self, centimetres: float) -> str:
        height = f'<w:spacing w:line="{round(567 * centimetres)}" w:lineRule="exact"/>'
        return self._verbatim(f"<w:p><w:pPr>{height}</w:pPr></w:p>")

    def page_break(self) -> str:
        return self._verbatim('<w:p><w:r><w:br w:type="page"/></w:r></w:p>')

    def set_apart(self, role: str, html: str) -> str:
        return f'<div data-custom-style="{_STYLES.get(role, role.title())}">{html}</div>'

    def anchor(self, target: Element, inside: str = "") -> str:
        if not (number := self.bookmarks.get(target)):
            return inside
        start = f'<w:bookmarkStart w:id="{number}" w:name="_Ref{number}"/>'
        return _raw(start) + inside + _raw(f'<w:bookmarkEnd w:id="{number}"/>')

    def reference(self, target: Element, words: str, number: str) -> str:
        name = f"_Ref{self.bookmarks[target]}"
        if number:
            return words + _field(rf"REF {name} \h \* MERGEFORMAT", number)
        return _raw(f'<w:hyperlink w:anchor="{name}">') + words + _raw("</w:hyperlink>")

    def _verbatim(self, xml: str) -> str:
        """Hold back XML that stands between paragraphs, which pandoc would be slow to read."""
        self._held.append(xml)
        return f"<held-{len(self._held) - 1}/>"

    def _cell_text(self, style: str, html: str, keeps: bool) -> str:
        """Only a cell with markup needs pandoc."""
        if "<" in html:
            return _styled(style, _raw(_KEEP if keeps else "<w:r/>") + html)
        look = f'<w:pPr><w:pStyle w:val="{style.replace(" ", "")}"/>{_KEEP * keeps}</w:pPr>'
        text = re.sub("[ \t\n]+", " ", html)
        return self._verbatim(f'<w:p>{look}<w:r><w:t xml:space="preserve">{text}</w:t></w:r></w:p>')

    def _number(self, element: Element, sequence: str, style: str = "") -> str:
        number = str(self.manuscript.numbers[element])
        return self.anchor(element, _field(rf"SEQ {sequence} \* ARABIC", number, style))

    def _caption(self, element: Element, caption: Element | None, style: str) -> str:
        if caption is None:
            return ""
        number = self._number(element, element.tag.title(), "CaptionLabel")
        label = _span("Caption Label", f"{escape(self.manuscript.word(element.tag))}\xa0")
        return _styled(style, f"{label}{number}{_span('Caption Label', '.')} {self.cell(caption)}")

    def _row(self, grid: CellGrid, line: GridLine) -> str:
        header = "<w:tblHeader/>" if line is grid.lines[0] and line.is_heading else ""
        # A paragraph that keeps with the next holds its row to the next row.
        keeps = line is not grid.lines[-1] and (grid.is_short or line.is_heading)
        is_blank = grid.is_form and not line.is_heading
        html = self._verbatim(f"<w:tr><w:trPr><w:cantSplit/>{_TALL * is_blank}{header}</w:trPr>")
        for at, (cell, side) in enumerate(zip(line.cells, grid.alignments, strict=True)):
            # In a table of two halves, a number must not seem to belong to the words after it.
            is_indented = at == 2 if "halves" in classes(grid.table) else line.is_part and at == 0
            content = "\u2003" * is_indented + self.cell(cell)
            if line.is_heading or "best" in classes(cell):
                content = _span("Table Heading" if line.is_heading else "Best Value", content)
            shade = f'<w:shd w:val="clear" w:color="auto" w:fill="{tint(self.manuscript.look)}"/>'
            is_shaded = line.is_chosen or "picker" in classes(cell)
            width = f'<w:tcW w:w="{round(5000 * grid.shares[at])}" w:type="pct"/>'
            html += self._verbatim(
                f"<w:tc><w:tcPr>{width}{_RULED * is_blank}{shade * is_shaded}</w:tcPr>"
            )
            html += self._cell_text(_CELL_STYLES[side] + _SIZES[grid.size], content, keeps)
            html += self._verbatim("</w:tc>")
        return html + self._verbatim("</w:tr>")


def _mended(xml: str) -> str:
    """Unmask the punctuation, and move each mark of `_KEEP` among its paragraph's properties."""
    # Left unsaid, the margins of a picture are nothing in Word, and wide in LibreOffice.
    xml = xml.replace("<wp:inline>", '<wp:inline distT="0" distB="0" distL="0" distR="0">')
    return unmasked(re.sub(r"</w:pPr>\s*<w:keepNext ?/>", f"{_KEEP}</w:pPr>", xml))


def _raw(xml: str) -> str:
    return raw("openxml", xml)


def _styled(style: str, html: str) -> str:
    return f'<div data-custom-style="{style}"><p>{html}</p></div>'


def _span(style: str, html: str) -> str:
    return f'<span data-custom-style="{style}">{html}</span>'


def _field(instruction: str, shown: str, style: str = "") -> str:
    look = f'<w:rPr><w:rStyle w:val="{style}"/></w:rPr>' if style else ""
    runs = (
        '<w:fldChar w:fldCharType="begin"/>',
        f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>',
        '<w:fldChar w:fldCharType="separate"/>',
        f"<w:t>{shown}</w:t>",
        '<w:fldChar w:fldCharType="end"/>',
    )
    return _raw("".join(f"<w:r>{look}{run}</w:r>" for run in runs))
