"""A document's plain HTML as a tree, with the numbers that its stylesheet would have given it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

import tinyhtml5

from reportgen.config.look import LookSettings
from reportgen.render.environment import render
from reportgen.render.export.figures import picture
from reportgen.render.semantic import Attachments

UNSEEN_TAGS = {"nav", "script", "style", "template", "noscript", "button", "input", "textarea"}
UNSEEN_CLASSES = {"screen-only", "owner"}

_SECTION_NUMBER = re.compile("([0-9]+)\u2002")
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufdd0-\ufdef\ufffe\uffff]")


def readable(text: str) -> str:
    """Drop the control characters, which neither XML nor TeX allows."""
    return _NOT_TEXT.sub("", str(text))


def classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def text_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


class Manuscript:
    """Every format of one document is written from this. Its files' names start with `stem`."""

    def __init__(
        self, body: str, attachments: Attachments, look: LookSettings, title: str, stem: str
    ) -> None:
        self.attachments, self.look, self.title, self.stem = attachments, look, title, stem
        self.root: Element = tinyhtml5.parse(readable(body), namespace_html_elements=False)[-1]
        self.numbers: dict[Element, int] = {}
        """Each numbered heading, table and figure has its number here."""
        self.targets: dict[str, Element] = {}
        """A link to an id leads to this heading, table, figure or paragraph."""
        self.figure_file = cache(self._figure_file)
        self._prune(self.root)
        self._number()

    def word(self, key: str) -> str:
        """Give one of the few words that the pages leave to their stylesheet."""
        return render("export/words.txt", self.look, key=key).strip()

    def _figure_file(self, plot: str, suffix: str) -> bytes:
        return picture(self.attachments.plots[plot], suffix, self.look)

    def _prune(self, parent: Element) -> None:
        for child in parent:
            is_foreign = not isinstance(child.tag, str) or "}" in child.tag
            is_hidden = "hidden" in child.attrib or UNSEEN_CLASSES & set(classes(child))
            if is_foreign or is_hidden or child.tag in UNSEEN_TAGS:
                tail = child.tail
                child.clear()
                child.tag, child.tail = "wbr", tail
            self._prune(child)

    def _number(self) -> None:
        counts: Counter[str] = Counter()
        for element in self.root.iter():
            if element.tag == "h2" and (found := _SECTION_NUMBER.match(element.text or "")):
                self.numbers[element], element.text = int(found[1]), found.string[found.end() :]
            elif any(child.tag in ("caption", "figcaption") for child in element):
                counts[element.tag] += 1
                self.numbers[element] = counts[element.tag]
            if (name := element.get("id")) and (
                target := next(_landmarks(element), None)
            ) is not None:
                self.targets.setdefault(name, target)


def _landmarks(element: Element) -> Iterator[Element]:
    tags = ("h2", "h3", "h4", "table", "figure", "p")
    return (each for each in element.iter() if each.tag in tags)
