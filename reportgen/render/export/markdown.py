"""Markdown that GitHub and Quarto read alike."""

import re
from html import escape
from xml.etree.ElementTree import Element

from reportgen.render.export.formulas import standard
from reportgen.render.export.grids import CellGrid, GridLine
from reportgen.render.export.manuscript import classes, text_of
from reportgen.render.export.pandoc import convert, raw
from reportgen.render.export.writer import Writer

CHOSEN = "►"

_SPECIAL = re.compile(r"([\\@^~{}$&]|:(?=[:/\w+-]*[:/])|(?<=www)\.)")
"""pandoc leaves these alone, but Quarto or GitHub would find TeX, a citation or a link."""
_SPACES = str.maketrans(dict.fromkeys("\xa0\u202f\u2002", " "))
_SIGNS = {
    **dict.fromkeys((r"\,", r"\:", r"\;"), "\\ "),
    r"\!": "",
    r"\{": r"\lbrace ",
    r"\}": r"\rbrace ",
    r"\|": r"\Vert ",
    "*": r"\ast ",
    "<": " < ",
    r"\%": r"\text{％}",
    r"\\": "\\\\\n",
}
"""GitHub reads a formula as Markdown first, which drops a backslash before any punctuation."""


class MarkdownWriter(Writer):
    FIGURE_SUFFIX = "png"
    has_explained_mark = False

    def files(self) -> dict[str, bytes]:
        text = convert(self.inside(self.manuscript.root), "gfm-raw_html-emoji")
        return {f"{self.manuscript.stem}.md": text, **self.figures}

    def text(self, text: str) -> str:
        pieces = enumerate(_SPECIAL.split(text.translate(_SPACES)))
        return "".join(_raw("\\" + piece) if at % 2 else escape(piece) for at, piece in pieces)

    def formula(self, tex: str, display: bool) -> str:
        signs = _SIGNS if display else _SIGNS | {"|": r"\vert "}
        tex = standard(tex, _words, lambda sign: signs.get(sign, sign))
        # An underscore after a bracket could open emphasis.
        tex = re.sub(r"(?<![A-Za-z0-9])_", " _ ", tex)
        if display:
            return "</p><p>" + _raw(f"$$\n{tex}\n$$") + "</p><p>"
        return _raw("$" + tex.replace("\n", " ").strip() + "$") if tex else ""

    def heading(self, element: Element, level: int) -> str:
        number = self.manuscript.numbers.get(element)
        words = (f"{number}. " if number else "") + self.inside(element)
        return f"{self._anchor_above(element)}<h{level + 1}>{words}</h{level + 1}>"

    def table(self, grid: CellGrid) -> str:
        def row(line: GridLine, tag: str) -> str:
            cells = []
            for at, (cell, side) in enumerate(zip(line.cells, grid.alignments, strict=True)):
                html = self.cell(cell)
                if html and tag == "td" and (line.is_heading or "best" in classes(cell)):
                    html = f"<b>{html}</b>"
                if (line.is_chosen and at == 0) or (tag == "th" and "picker" in classes(cell)):
                    html = f"{CHOSEN} {html}"
                indent = "\u2003" * (line.is_part and at == 0)
                cells.append(f'<{tag} align="{side}">{indent}{html}</{tag}>')
            return f"<tr>{''.join(cells)}</tr>"

        head, body = row(grid.lines[0], "th"), "".join(row(line, "td") for line in grid.lines[1:])
        caption = self._caption(grid.table, grid.caption)
        if CHOSEN in head + body and not self.has_explained_mark:
            self.has_explained_mark = True
            caption += " " + escape(self.manuscript.word("shading").format(CHOSEN))
        table = f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
        return f"{self._anchor_above(grid.table)}<p>{caption}</p>{table}"

    def figure(self, element: Element, images: str) -> str:
        """The caption shares the pictures' paragraph, or Quarto would add one of its own."""
        caption = self._caption(element, element.find("figcaption"))
        return f"{self._anchor_above(element)}<p>{images}{caption and '<br>'}{caption}</p>"

    def image(self, file: str, alt: str, inches: float) -> str:
        # pandoc escapes an alternative text less well than `text` does.
        return _raw("![") + self.text(alt) + _raw(f"]({file})")

    def room(self, centimetres: float) -> str:
        return ""

    def page_break(self) -> str:
        return ""

    def set_apart(self, role: str, html: str) -> str:
        return f"<blockquote>{html}</blockquote>" if role in ("answer", "alert") else html

    def anchor(self, target: Element) -> str:
        return _raw(f'<a id="{self.label(target)}"></a>')

    def reference(self, target: Element, words: str, number: str) -> str:
        return f'<a href="#{self.label(target)}">{words}{number}</a>'

    def _anchor_above(self, element: Element) -> str:
        return f"<p>{self.anchor(element)}</p>" if element in self.labels else ""

    def _caption(self, element: Element, caption: Element | None) -> str:
        if caption is None or not text_of(caption):
            return ""
        label = f"{self.manuscript.word(element.tag)} {self.manuscript.numbers[element]}."
        return f"<b>{escape(label)}</b> {self.cell(caption)}"


def _raw(text: str) -> str:
    return raw("markdown", text)


def _words(text: str) -> str:
    """No escape serves both GitHub and Quarto, so a special sign gives way to its wide form."""
    wide = re.sub(r"[\\{}$%&#^~*`<>|@]|\](?=\()", lambda sign: chr(ord(sign[0]) + 0xFEE0), text)
    return wide.replace("_", r"}\underline{\ }\text{")
