"""The numeric and multiple-choice answers as quizzes for Moodle and Canvas.

Neither has our fonts or our CSS, but both typeset LaTeX with MathJax.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from html import escape
from typing import NamedTuple
from xml.etree.ElementTree import Element, indent, tostring

from reportgen.handout.documents import Documents
from reportgen.handout.record.scheme import Expected, PartScheme
from reportgen.handout.wording import Marked, Part, Question, Worked
from reportgen.render.export.formulas import standard
from reportgen.render.semantic import Attachments, finish

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CELL = re.compile(r'<(t[dh])\b([^>]*?)(?: style="[^"]*")?>')
_SIGNS = {"\\": r"\backslash", "^": r"\hat{}", "~": r"\sim"} | {s: f"\\{s}" for s in "_$%&#"}
_SIGNS |= {"{": r"\lbrace ", "}": r"\rbrace "}
_BRACES = {r"\{": r"\lbrace ", r"\}": r"\rbrace "}
"""After a brace that has no partner, Moodle shows tags as text."""


class QuizPart(NamedTuple):
    part: Part
    worked: Worked
    scheme: PartScheme

    @property
    def answers(self) -> list[tuple[Marked, Expected]]:
        return list(zip(self.worked.answers, self.scheme.answers, strict=True))


class QuizProblem(NamedTuple):
    question: Question
    parts: list[QuizPart]


def quiz_problems(documents: Documents) -> Iterator[QuizProblem]:
    """Give each problem that has an answer to mark, with the parts that have one."""
    for question, worked, schemes in zip(
        documents.questions, documents.solutions, documents.schemes, strict=True
    ):
        parts = map(QuizPart, question.parts, worked, schemes)
        if asked := [part for part in parts if part.scheme.answers]:
            yield QuizProblem(question, asked)


def portable_html(
    html: str,
    attachments: Attachments,
    attach: Callable[[str, bytes], str],
    rest: Callable[[str], str] = str,
) -> str:
    """`attach` takes the name and content of a plot or a data file, and gives its address."""

    def plot(name: str, alt: str) -> str:
        address = attach(f"{name}.svg", attachments.plots[name].svg.encode())
        return f'<img src="{address}" alt="{escape(alt)}">'

    def link(name: str) -> str:
        return f'<a href="{attach(name, attachments.files[name])}">{name}</a>'

    def padded(stretch: str) -> str:
        return rest(_CELL.sub(r'<\1\2 style="padding:0.1em 0.6em">', stretch))

    return str(finish(html, formula=for_mathjax, plot=plot, file=link, rest=padded)).strip()


def for_mathjax(latex: str, display: bool) -> str:
    r"""MathJax reads no commands inside \text, so signs there are moved out of it."""

    def words(text: str) -> str:
        return "".join(rf"}}{{{_SIGNS[sign]}}}\text{{" if sign in _SIGNS else sign for sign in text)

    latex = escape(standard(latex, words, lambda sign: _BRACES.get(sign, sign)), quote=False)
    return rf"\[{latex}\]" if display else rf"\({latex}\)"


def xml_bytes(elements: Iterable[Element]) -> bytes:
    pieces = []
    for element in elements:
        indent(element)
        pieces.append(tostring(element, encoding="unicode") + "\n")
    return _NOT_XML.sub("", "".join(pieces)).encode()
