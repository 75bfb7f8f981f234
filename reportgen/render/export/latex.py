"""LaTeX that pdflatex compiles with the packages of a basic installation."""

import re
import unicodedata
from xml.etree.ElementTree import Element

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from reportgen.progress import log
from reportgen.render.environment import render
from reportgen.render.export.formulas import standard
from reportgen.render.export.grids import LONGEST_WORD, PADDING, PAGE_LETTERS, CellGrid, GridLine
from reportgen.render.export.manuscript import classes
from reportgen.render.export.pandoc import convert, raw
from reportgen.render.export.writer import TEXT_INCHES, Writer

_LONG_WORD = re.compile(rf"\S{{{LONGEST_WORD + 1},}}")
_SECTIONS = ("title", "section", "subsection", "subsubsection")
_SIZES = {
    "small": r"\small",
    "smaller": r"\footnotesize\setlength{\tabcolsep}{3.5pt}",
    "smallest": r"\scriptsize\setlength{\tabcolsep}{2pt}",
}
_RAGGED = {"left": r"\raggedright", "center": r"\centering", "right": r"\raggedleft"}
_ESCAPES = {
    **{sign: "\\" + sign for sign in "_$%&#{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
}
_CHARACTERS = {
    "−": r"\ensuremath{-}",
    "●": r"\ensuremath{\bullet}",
    "√": r"\ensuremath{\surd}",
    "\u202f": r"\,",
    "\u2002": r"\enspace",
    "\u2003": r"\quad",
    **dict.fromkeys("\u200b\u200c\u200d\u2060\ufe0f", "{}"),
    **{sign: rf"\textsuperscript{{{at}}}" for at, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{sign: rf"\textsubscript{{{at}}}" for at, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    "⁻": r"\textsuperscript{\ensuremath{-}}",
}


class LatexWriter(Writer):
    FIGURE_SUFFIX = "pdf"

    def files(self) -> dict[str, bytes]:
        manuscript = self.manuscript
        body = convert(self.inside(manuscript.root), "latex").decode()
        body = unicodedata.normalize("NFC", body)
        text = render(
            "export/document.tex.jinja",
            manuscript.look,
            body=body.strip(),
            characters=_characters(body),
            table=manuscript.word("table"),
            figure=manuscript.word("figure"),
        )
        return {f"{manuscript.stem}.tex": (text + "\n").encode(), **self.figures}

    def text(self, text: str) -> str:
        """A very long word may break between its parts, or else after every few letters."""

        def breakable(word: re.Match[str]) -> str:
            return "\0".join(re.findall(r".{0,15}?[_:/.](?![0-9])|.{1,16}", word[0]))

        return super().text(_LONG_WORD.sub(breakable, text)).replace("\0", _raw(r"\allowbreak{}"))

    def code(self, text: str) -> str:
        return _around(r"\texttt{", self.text(text), "}")

    def listing(self, text: str) -> str:
        """Nothing in a listing may end it."""
        return super().listing(text.replace(r"\end{verbatim}", r"\end {verbatim}"))

    def formula(self, tex: str, display: bool) -> str:
        tex = standard(tex, _words, _sign, wrap=display)
        # The blackboard font has no digits.
        tex = re.sub(r"\\mathbb(?= *\{? *\d)", r"\\mathbf", tex)
        return _raw(f"\n\\[{tex}\\]\n" if display else rf"\({tex}\)")

    def heading(self, element: Element, level: int) -> str:
        star = "" if level == 0 or element in self.manuscript.numbers else "*"
        ending = r"\maketitle" if level == 0 else ""
        words = _around(rf"\{_SECTIONS[level]}{star}{{", self.cell(element), "}" + ending)
        return f"<p>{words}{self.anchor(element)}</p>"

    def table(self, grid: CellGrid) -> str:
        """A short table is a float that can be pasted into a paper. A long one breaks at pages."""
        head, *body = (self._row(line) for line in grid.lines)
        if grid.is_form:
            body = [
                _raw(r"\midrule" * (at > 0) + r"\rule[-2mm]{0pt}{7mm}") + b
                for at, b in enumerate(body)
            ]
        head = _around("\\toprule\n", head, "\\midrule\n")
        caption = self._caption(grid.table, grid.caption)
        size, columns = _SIZES[grid.size], _columns(grid)
        if grid.is_short:
            opening = _around(
                f"\\begin{{table}}[H]\\centering{size}\n", caption, "\n" * bool(caption)
            )
            opening += _raw(f"\\begin{{tabular}}{{{columns}}}\n") + head
            closing = "\\bottomrule\n\\end{tabular}\n\\end{table}"
        else:
            opening = _raw(f"{{{size}\n\\begin{{longtable}}{{{columns}}}\n")
            opening += caption + _raw("\\\\\n") if caption else ""
            opening += head + _around(
                "\\endfirsthead\n", head, "\\endhead\n\\bottomrule\n\\endfoot\n"
            )
            # A table without a caption has no number, but longtable counts it.
            closing = "\\end{longtable}" + ("}" if caption else r"\addtocounter{table}{-1}}")
        return f"<p>{opening}{''.join(body)}{_raw(closing)}</p>"

    def figure(self, element: Element, images: str) -> str:
        caption = self._caption(element, element.find("figcaption"))
        inside = images + _raw("\n") + caption
        return (
            "<p>" + _around("\\begin{figure}[H]\\centering\n", inside, "\n\\end{figure}") + "</p>"
        )

    def image(self, file: str, alt: str, inches: float) -> str:
        return _raw(rf"\includegraphics[width={inches / TEXT_INCHES:.3f}\linewidth]{{{file}}}")

    def room(self, centimetres: float) -> str:
        return raw("latex", rf"\vspace*{{{centimetres:g}cm}}", "div")

    def page_break(self) -> str:
        return raw("latex", r"\newpage", "div")

    def set_apart(self, role: str, html: str) -> str:
        opening, closing = (raw("latex", rf"\{edge}{{{role}}}", "div") for edge in ("begin", "end"))
        return opening + html + closing if html else ""

    def anchor(self, target: Element) -> str:
        if target not in self.labels:
            return ""
        place = "" if target in self.manuscript.numbers else r"\phantomsection"
        return _raw(rf"{place}\label{{{self.label(target)}}}")

    def reference(self, target: Element, words: str, number: str) -> str:
        if number:
            return words + _raw(rf"\ref{{{self.label(target)}}}")
        return _around(rf"\hyperref[{self.label(target)}]{{", words, "}")

    def _caption(self, element: Element, caption: Element | None) -> str:
        if caption is None:
            return ""
        return _around(r"\caption{", self.cell(caption), "}") + self.anchor(element)

    def _row(self, line: GridLine) -> str:
        def cell(element: Element) -> str:
            html = self.cell(element)
            if line.is_heading or "best" in classes(element):
                html = html and _around(r"\textbf{" if line.is_heading else r"\best{", html, "}")
            return _raw(r"\cellcolor{tint}") + html if "picker" in classes(element) else html

        cells = _raw(" & ").join(map(cell, line.cells))
        opening = r"\rowcolor{tint}" * line.is_chosen + r"\quad " * line.is_part
        # After \\, LaTeX would take a star for part of that command.
        return _around(opening + "{}" * cells.startswith("*"), cells, " \\\\\n")


def _raw(text: str) -> str:
    return raw("latex", text) if text else ""


def _around(before: str, html: str, after: str) -> str:
    return _raw(before) + html + _raw(after)


def _words(text: str) -> str:
    escaped = "".join(_ESCAPES.get(sign, sign) for sign in text)
    return re.sub(r"([-,<>])(?=\1)", r"\1{}", escaped)


def _sign(token: str) -> str:
    return token if token.isascii() else rf"\text{{{token}}}"


def _columns(grid: CellGrid) -> str:
    """Only a column that has to wrap is given a width."""

    def column(side: str, natural: float, share: float) -> str:
        has_room = grid.fits or share * PAGE_LETTERS[grid.size] > natural - PADDING / 4
        if has_room and not (grid.is_form and side == "left" and grid.alignments[-1] == side):
            return side[0]
        width = rf"\dimexpr{share:.3f}\linewidth-2\tabcolsep"
        return rf">{{{_RAGGED[side]}\arraybackslash}}p{{{width}}}"

    return "".join(map(column, grid.alignments, grid.natural, grid.shares))


def _characters(body: str) -> dict[str, str]:
    """Say how pdflatex is to set each character that it may not know, by its code point.

    Its standard fonts have Latin letters and mathematics. Any other letter is printed as its code.
    """
    known, definitions, lacking = get_builtin_uni2latex_dict(), {}, []
    for character in sorted(c for c in set(body) if not c.isascii()):
        code, command = f"{ord(character):04X}", known.get(ord(character), "")
        if character in _CHARACTERS or command.startswith(r"\ensuremath"):
            definitions[code] = _CHARACTERS.get(character, command)
        elif ord(character) > 0x17F and character not in "‘’“”„–—…†‡•€™‰":
            definitions[code] = rf"\lacking{{{code}}}"
            lacking.append(character)
    if lacking:
        log.warning(
            "pdflatex has no %s, and will print their codes. "
            "Compile with lualatex instead, and name a font that has them at the top of the file.",
            " ".join(lacking[:20]),
        )
    return definitions
