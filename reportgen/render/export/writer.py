"""What the writers of Word, LaTeX and Markdown share: one walk over a manuscript."""

import re
from abc import ABC, abstractmethod
from html import escape
from string import ascii_lowercase
from typing import ClassVar
from xml.etree.ElementTree import Element

from reportgen.render.export.formulas import symbol_tex
from reportgen.render.export.grids import CellGrid
from reportgen.render.export.manuscript import Manuscript, classes, text_of

TEXT_INCHES, PAIRED_INCHES = 6.65, 3.05
"""Two plots of the second width share a line, even between margins of an inch."""

ROLES = ["alert", "answer", "note", "subtitle"]
ROLES += ["asked", "hint", "result", "marking", "course", "student", "allowed", "wait"]
"""Blocks of these classes are set apart from the body text. The first that applies counts."""

BLOCKS = {
    "p",
    "div",
    "section",
    "main",
    "header",
    "footer",
    "aside",
    "details",
    "summary",
    "figure",
}
BLOCKS |= {"table", "ul", "ol", "dl", "blockquote", "pre", "hr", *(f"h{n}" for n in range(1, 7))}

_RESTATED = {
    "b",
    "strong",
    "i",
    "em",
    "u",
    "sub",
    "sup",
    "ul",
    "li",
    "blockquote",
    "dl",
    "dt",
    "dd",
}
_ADDRESS = re.compile(r"(https?://|mailto:)[\w.~:/?#@!&()*+,;=%-]+", re.ASCII)
_LAST_NUMBER = re.compile(r"(.*?)([0-9]+)", re.DOTALL)
_CENTIMETRES = re.compile(r"height: *([0-9]{1,2}(?:\.[0-9]+)?)cm")
_LIST_TYPES = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}


class Writer(ABC):
    """Each method gives HTML for pandoc to read."""

    FIGURE_SUFFIX: ClassVar[str]

    def __init__(self, manuscript: Manuscript) -> None:
        self.manuscript = manuscript
        self.figures: dict[str, bytes] = {}
        """The files of the plots that have been written so far."""
        self.labels = {target: name for name, target in reversed(manuscript.targets.items())}
        self._is_key = any("key" in classes(main) for main in manuscript.root.iter("main"))
        """A key shades its questions, to set them apart from their solutions."""

    @abstractmethod
    def files(self) -> dict[str, bytes]:
        """Give the document's file, and then any that go beside it."""

    @abstractmethod
    def formula(self, tex: str, display: bool) -> str: ...

    @abstractmethod
    def heading(self, element: Element, level: int) -> str: ...

    @abstractmethod
    def table(self, grid: CellGrid) -> str: ...

    @abstractmethod
    def figure(self, element: Element, images: str) -> str: ...

    @abstractmethod
    def image(self, file: str, alt: str, inches: float) -> str: ...

    @abstractmethod
    def room(self, centimetres: float) -> str:
        """Leave room for an answer."""

    @abstractmethod
    def page_break(self) -> str: ...

    @abstractmethod
    def set_apart(self, role: str, html: str) -> str: ...

    @abstractmethod
    def anchor(self, target: Element) -> str:
        """Mark the place that a link leads to."""

    @abstractmethod
    def reference(self, target: Element, words: str, number: str) -> str:
        """Link to a target. If the link ends in the target's number, that is given apart."""

    def text(self, text: str) -> str:
        return escape(text, quote=False)

    def code(self, text: str) -> str:
        return f"<code>{escape(text)}</code>"

    def listing(self, text: str) -> str:
        return f"<pre><code>{escape(text)}</code></pre>"

    def symbol(self, element: Element) -> str:
        tex = symbol_tex(element)
        return self.formula(tex, False) if tex else f"<i>{self.inside(element)}</i>"

    def inside(self, element: Element) -> str:
        pieces = (self.write(child) + self.text(child.tail or "") for child in element)
        return self.text(element.text or "") + "".join(pieces)

    def cell(self, element: Element) -> str:
        """A cell or a caption is one run of text, whatever blocks it holds."""
        return re.sub(r"</?(p|div|ul|ol|li|br)\b[^>]*>", " ", self.inside(element)).strip()

    def write(self, element: Element) -> str:
        role = next((role for role in ROLES if role in classes(element)), None)
        if role == "asked" and self._is_key:
            role = "answer"
        if element.tag in BLOCKS and role:
            return self.set_apart(role, self._block(element))
        return self._block(element) if element.tag in BLOCKS else self._inline(element)

    def _block(self, element: Element) -> str:
        match element.tag:
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                return self.heading(element, min(int(element.tag[1]) - 1, 3))
            case "table":
                grid = CellGrid(element)
                return self.table(grid) if grid.lines else ""
            case "figure":
                return self.figure(element, self._images(element))
            case "pre":
                return self.listing("".join(element.itertext()))
            case "ol" | "ul" if any("labelled" in classes(item) for item in element):
                items = (self.inside(item) for item in element)
                return "".join(f"<div>{item}</div>" for item in items)
            case "ol":
                kinds = [*map(_LIST_TYPES.get, classes(element)), element.get("type")]
                kind = next((kind for kind in kinds if kind in _LIST_TYPES.values()), "1")
                return f'<ol type="{kind}">{self.inside(element)}</ol>'
            case "p":
                return self._paragraph(element)
        if "asked" in classes(element):
            return self._question(element)
        if "page-break" in classes(element):
            return self.page_break()
        if "room" in classes(element) and (height := _CENTIMETRES.search(element.get("style", ""))):
            return self.room(float(height[1]))
        html = self.inside(element)
        if element.tag in _RESTATED:
            return f"<{element.tag}>{html}</{element.tag}>"
        return html if any(child.tag in BLOCKS for child in element) else _as_paragraph(html)

    def _paragraph(self, element: Element) -> str:
        """What floats to the right of a line comes after it."""
        floats = [child for child in element if "right" in classes(child)]
        parts = (self.inside(element).strip(), *map(self.inside, floats))
        anchor = self.anchor(element) if element in self.labels else ""
        return _as_paragraph(anchor + " · ".join(filter(None, parts)))

    def _question(self, element: Element) -> str:
        """A part's letter and its marks hang in the margins of a page. Here they open its text."""
        hung = {kind: self.inside(child) for child in element for kind in classes(child)}
        html = self.inside(element).strip()
        html = html if html.startswith("<p>") else f"<p></p>{html}"
        letter = f"<b>{hung['letter']}</b> " if "letter" in hung else ""
        return f"<p>{letter}{hung.get('marks', '')} {html.removeprefix('<p>')}"

    def _inline(self, element: Element) -> str:
        kinds = set(classes(element))
        if "math" in kinds:
            return self.formula((element.text or "")[2:-2], "display" in kinds)
        if kinds & {"right", "letter", "marks"}:
            return ""
        if "blank" in kinds and not text_of(element):
            return self.text("_" * (36 if "name" in kinds else 18))
        match element.tag:
            case "var":
                return self.symbol(element)
            case "a":
                return self._link(element)
            case "img" if element.get("src") in self.manuscript.attachments.plots:
                return self._image(element, element.attrib["src"], TEXT_INCHES)
            case "img":
                return self.text(element.get("alt", ""))
            case "br":
                return "<br>"
            case "code":
                return self.code(text_of(element))
        html = self.inside(element)
        return f"<{element.tag}>{html}</{element.tag}>" if element.tag in _RESTATED else html

    def _link(self, element: Element) -> str:
        address = element.get("href", "")
        if _ADDRESS.fullmatch(address):
            return f'<a href="{escape(address)}">{self.inside(element)}</a>'
        if (target := self.manuscript.targets.get(address.removeprefix("#"))) is None:
            return self.inside(element)
        ending = None if len(element) else _LAST_NUMBER.fullmatch(element.text or "")
        if ending and int(ending[2]) == self.manuscript.numbers.get(target):
            return self.reference(target, self.text(ending[1]), ending[2])
        return self.reference(target, self.inside(element), "")

    def _images(self, figure: Element) -> str:
        plots, number = self.manuscript.attachments.plots, self.manuscript.numbers.get(figure)
        images = [image for image in figure.iter("img") if image.get("src") in plots]
        letters = ascii_lowercase if images[1:] else [""]
        widest = PAIRED_INCHES if images[1:] else TEXT_INCHES
        return " ".join(
            self._image(image, f"{number}{letter}" if number else image.attrib["src"], widest)
            for image, letter in zip(images, letters, strict=False)
        )

    def _image(self, image: Element, label: str, widest: float) -> str:
        manuscript, plot = self.manuscript, image.attrib["src"]
        file = f"figures/{manuscript.stem}-{label}.{self.FIGURE_SUFFIX}"
        self.figures[file] = manuscript.figure_file(plot, self.FIGURE_SUFFIX)
        drawn = manuscript.attachments.plots[plot]
        inches = min(drawn.figure.get_figwidth(), TEXT_INCHES if drawn.wide else widest)
        return self.image(file, " ".join(image.get("alt", "").split()), inches)

    def label(self, target: Element) -> str:
        """Name a target by its id, in the letters that every format allows."""
        return re.sub(r"[^A-Za-z0-9]", "-", self.labels[target])


def _as_paragraph(html: str) -> str:
    return f"<p>{html}</p>" if html.strip() else ""
