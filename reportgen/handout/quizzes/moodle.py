"""Moodle XML. A quiz draws each question at random from a category, which has one for each variant.

So that a student has one data set throughout, the problems that share it are one cloze question.
"""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from html import escape
from math import lcm
from xml.etree.ElementTree import Element, SubElement

from reportgen.config.handout_givens import varies_by_student
from reportgen.handout.answers import Choice
from reportgen.handout.documents import Documents
from reportgen.handout.quizzes import QuizProblem, portable_html, quiz_problems, xml_bytes
from reportgen.handout.record.scheme import Expected, ExpectedModel, ExpectedNumber
from reportgen.handout.wording import NOTHING, Marked, same_data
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
    for problems in _sharing_data(documents):
        numbers = [problem.question.number for problem in problems]
        elements += [_category(documents.title(), numbers), _cloze(documents, problems)]
    return xml_bytes(elements)


def _sharing_data(documents: Documents) -> list[list[QuizProblem]]:
    settings = documents.settings
    groups: dict[object, list[QuizProblem]] = {}
    for problem in quiz_problems(documents):
        number = problem.question.number
        name = settings.givens_of(settings.problem[number - 1])
        varies = name is not None and varies_by_student(settings.givens[name])
        groups.setdefault(name if varies else number, []).append(problem)
    return list(groups.values())


def _category(title: str, numbers: Sequence[int]) -> Element:
    """A slash divides categories, so the title has none."""
    element = Element("question", type="category")
    name = f"Problem{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
    _text(element, "category", f"$course$/top/{escape(title.replace('/', '-'))}/{name}")
    return element


def _cloze(documents: Documents, problems: Sequence[QuizProblem]) -> Element:
    settings, questions = documents.settings, [problem.question for problem in problems]
    parts = [part for problem in problems for part in problem.parts]
    answers = [pair for part in parts for pair in part.answers]
    credit = settings.credit | {k: v for part in parts for k, v in part.scheme.credit.items()}
    slots = {expected.key: _FIELD.format(expected.key) for _, expected in answers}
    shared = {"questions": questions, "same_data": same_data(questions), "fields": slots}

    def worded(template: str, problem: QuizProblem) -> str:
        background = documents.front["background"] if problem is problems[0] else NOTHING
        pieces: dict[str, object] = {"student": documents.variant.student, "background": background}
        pieces |= shared | problem._asdict()
        return render(f"handout/quiz/{template}.html", settings, None, **pieces)

    element = Element("question", type="cloze")
    _text(element, "name", as_text(worded("name", problems[0])))
    asked, solved = ("".join(worded(t, p) for p in problems) for t in ("cloze", "solutions"))
    text = _html(element, "questiontext", asked, documents)
    weights = _weights([expected.marks for _, expected in answers])
    for (marked, expected), weight in zip(answers, weights, strict=True):
        kind = "NUMERICAL" if isinstance(expected, ExpectedNumber) else "MULTICHOICE_V"
        options = "~".join(_alternatives(marked, expected, documents, credit))
        field = f"{{{weight}:{kind}:{options}}}"
        text.text = (text.text or "").replace(slots[expected.key], field)
    _html(element, "generalfeedback", solved, documents)
    return element


def _weights(marks: Sequence[float]) -> list[int]:
    """A field's weight is a whole number, so the marks are multiplied until they all are."""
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
