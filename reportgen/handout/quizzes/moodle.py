"""Moodle XML, in which a problem is one cloze question, so that all its parts have the same data.

Each problem is a category with one question for each variant, from which a quiz draws at random.
"""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from html import escape
from math import lcm
from xml.etree.ElementTree import Element, SubElement

from reportgen.handout.answers import Choice
from reportgen.handout.documents import Documents
from reportgen.handout.quizzes import QuizPart, portable_html, quiz_problems, xml_bytes
from reportgen.handout.record.scheme import Expected, ExpectedModel, ExpectedNumber
from reportgen.handout.wording import Marked, Question
from reportgen.render.environment import render
from reportgen.render.semantic import as_text

OPENING, CLOSING = b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n', b"</quiz>\n"

_FIELD = "\ue000{}\ue001"
"""A field's place in the text, until the text around it has been made safe."""
_FILTERED = re.compile(r"(<[^>]*>|&#?\w+;)|[(){}\\]|[:;8^|](?=[-(\[)_oOpP])|\$(?=\$)")
"""Outside tags, what Moodle's filters would take for an icon such as (y), or for mathematics."""


def questions_xml(documents: Documents) -> bytes:
    """Give one variant's questions, to go between OPENING and CLOSING."""
    elements: list[Element] = []
    for question, parts in quiz_problems(documents):
        pieces = {"question": question, "parts": parts, "student": documents.variant.student}
        name = as_text(render("handout/quiz/name.html", documents.settings, None, **pieces))
        elements += [
            _category(documents.title(), question.number),
            _cloze(documents, name, question, parts),
        ]
    return xml_bytes(elements)


def _category(title: str, number: int) -> Element:
    """A slash divides categories, so the title has none."""
    element = Element("question", type="category")
    _text(element, "category", f"$course$/top/{escape(title.replace('/', '-'))}/Problem {number}")
    return element


def _cloze(
    documents: Documents, name: str, question: Question, parts: Sequence[QuizPart]
) -> Element:
    answers = [pair for part in parts for pair in part.answers]
    credit = documents.settings.credit | {k: v for p in parts for k, v in p.scheme.credit.items()}
    weights = _weights([expected.marks for _, expected in answers])
    element = Element("question", type="cloze")
    _text(element, "name", name)
    pieces = {"question": question, "parts": parts, "background": documents.front["background"]}
    slots = {expected.key: _FIELD.format(expected.key) for _, expected in answers}
    asked = render("handout/quiz/cloze.html", documents.settings, None, fields=slots, **pieces)
    text = _html(element, "questiontext", asked, documents)
    for (marked, expected), weight in zip(answers, weights, strict=True):
        kind = "NUMERICAL" if isinstance(expected, ExpectedNumber) else "MULTICHOICE_V"
        field = (
            f"{{{weight}:{kind}:{'~'.join(_alternatives(marked, expected, documents, credit))}}}"
        )
        text.text = (text.text or "").replace(slots[expected.key], field)
    solutions = render("handout/quiz/solutions.html", documents.settings, None, parts=parts)
    _html(element, "generalfeedback", solutions, documents)
    return element


def _weights(marks: Sequence[float]) -> list[int]:
    """A field's weight is a whole number, so these are the least that keep the proportions."""
    shares = [Fraction(mark).limit_denominator(100) for mark in marks]
    unit = lcm(*(share.denominator for share in shares))
    return [int(share * unit) for share in shares] if any(shares) else [1] * len(shares)


def _alternatives(
    marked: Marked, expected: Expected, documents: Documents, credit: Mapping[str, float]
) -> Iterator[str]:
    """A known mistake gets its hint, and its credit. Moodle takes the first that matches."""

    def wrong(answer: str, mistakes: Sequence[str]) -> str:
        if not mistakes:
            return f"%0%{answer}"
        best = max(mistakes, key=lambda mistake: credit.get(mistake, 0))
        hint = _in_field(documents.diagnoses[best].hint, documents)
        return f"%{round(100 * credit.get(best, 0))}%{answer}#{hint}"

    if isinstance(expected, ExpectedNumber):
        yield f"={expected.value:.12g}:{expected.tolerance:.12g}"
        for slip in sorted(expected.wrong, key=lambda slip: -credit.get(slip.mistake, 0)):
            yield wrong(f"{slip.value:.12g}:{slip.tolerance:.12g}", [slip.mistake])
        return
    choice = marked.answer
    assert isinstance(choice, Choice)
    for at, (option, words) in enumerate(zip(choice.options, marked.options, strict=True)):
        if isinstance(expected, ExpectedModel):
            mistakes = [slip.mistake for slip in expected.wrong if slip.terms == option]
        else:
            mistakes = [slip.mistake for slip in expected.wrong if slip.option == at]
        answer = _in_field(words, documents)
        yield f"={answer}" if at == choice.correct else wrong(answer, mistakes)


def _in_field(html: str, documents: Documents) -> str:
    """The importer decodes entities once, so they hide what would end an answer or a field."""
    embedded = portable_html(html, documents.attachments, _data_address, _unfiltered)
    return re.sub("[&~#{}]", lambda sign: f"&#{ord(sign[0])};", " ".join(embedded.split()))


def _data_address(name: str, content: bytes) -> str:
    return "data:image/svg+xml;base64," + b64encode(content).decode()


def _unfiltered(html: str) -> str:
    return _FILTERED.sub(lambda found: found[1] or f"&#{ord(found[0])};", html)


def _text(parent: Element, tag: str, text: str) -> None:
    SubElement(SubElement(parent, tag), "text").text = text


def _html(parent: Element, tag: str, html: str, documents: Documents) -> Element:
    """Plots and data go along as files, which the text names by Moodle's own prefix."""
    holder = SubElement(parent, tag, format="html")
    text = SubElement(holder, "text")
    files: dict[str, bytes] = {}

    def attach(name: str, content: bytes) -> str:
        files[name] = content
        return f"@@PLUGINFILE@@/{name}"

    text.text = portable_html(html, documents.attachments, attach, _unfiltered)
    for name, content in files.items():
        file = SubElement(holder, "file", name=name, path="/", encoding="base64")
        file.text = b64encode(content).decode()
    return text
