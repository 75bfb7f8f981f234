"""QTI 1.2, in the form that Canvas exports and imports.

Canvas has no question with several numeric fields, and it draws each random question on its own.
So each variant is a whole quiz, in which a student has one data set throughout.
"""

from collections.abc import Callable, Iterable
from functools import partial
from xml.etree.ElementTree import Element, SubElement

from reportgen.files.fingerprints import digest
from reportgen.handout.answers import Choice
from reportgen.handout.documents import Documents
from reportgen.handout.quizzes import portable_html, quiz_problems, xml_bytes
from reportgen.handout.record.scheme import Expected, ExpectedNumber
from reportgen.handout.wording import NOTHING, Marked
from reportgen.render.environment import render
from reportgen.render.semantic import as_text

DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
QUIZ = "quiz.xml"
RESPONSE = "response1"
DECIMALS = 4
"""Canvas rounds a typed number to so many decimals, so the ends of a range are rounded alike."""
SMALLEST = 0.01
"""Of a smaller answer, that would leave fewer than three digits."""

Finisher = Callable[[str], str]


def quiz_files(documents: Documents) -> dict[str, bytes]:
    """Give one variant's quiz, with its data and plots, by their paths in the package.

    Identifiers stay the same from run to run, so that importing a mended quiz replaces it.
    """
    settings, student = documents.settings, documents.variant.student
    quiz = "g" + digest([settings.course, documents.title(), student.id])[:24]
    files: dict[str, bytes] = {}

    def attach(name: str, content: bytes) -> str:
        files[f"{quiz}/{name}"] = content
        return f"{quiz}/{name}"

    def worded(template: str, **pieces: object) -> str:
        return render(f"handout/quiz/{template}.html", settings, None, student=student, **pieces)

    finished = partial(portable_html, attachments=documents.attachments, attach=attach)
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    title = as_text(worded("title", title=documents.title()))
    assessment = SubElement(root, "assessment", ident=quiz, title=title)
    _metadata(assessment, cc_maxattempts="1")
    section = SubElement(assessment, "section", ident="root_section")
    background = documents.front["background"]
    for question, parts in quiz_problems(documents):
        alone = {"question": question, "questions": [question], "same_data": {}}
        stem = finished(worded("stem", background=background, **alone))
        name = as_text(worded("name", **alone))
        _item(section, f"{quiz}_q{question.number}", name, "text_only_question", 0, stem)
        background = NOTHING
        for part in parts:
            solution = finished(part.worked.solution)
            for marked, expected in part.answers:
                asked = {"part": part.part, "marked": marked, "factor": _factor(expected)}
                text = finished(worded("item", question=question, **asked))
                name = f"{part.scheme.label} {expected.quantity}".strip()
                kind = "multiple_choice_question" if marked.options else "numerical_question"
                item = _item(section, f"{quiz}_{expected.key}", name, kind, expected.marks, text)
                _scoring(item, marked, expected, solution, finished)
    return {f"{quiz}/{QUIZ}": DECLARATION + xml_bytes([root])} | files


def manifest(paths: Iterable[str]) -> dict[str, bytes]:
    root = Element(
        "manifest", identifier="reportgen", xmlns="http://www.imsglobal.org/xsd/imscp_v1p1"
    )
    SubElement(root, "organizations")
    resources = SubElement(root, "resources")
    for path in paths:
        quiz, _, name = path.partition("/")
        if name == QUIZ:
            resource = SubElement(resources, "resource", identifier=quiz, type="imsqti_xmlv1p2")
        else:
            identifier = f"{quiz}_{name.replace('.', '_')}"
            resource = SubElement(
                resources, "resource", identifier=identifier, type="webcontent", href=path
            )
        SubElement(resource, "file", href=path)
    return {"imsmanifest.xml": DECLARATION + xml_bytes([root])}


def _factor(expected: Expected) -> int:
    """The power of 1,000 that a student must multiply a small answer by."""
    factor = 1
    if isinstance(expected, ExpectedNumber):
        while 0 < factor * max(abs(expected.value), expected.tolerance) < SMALLEST:
            factor *= 1000
    return factor


def _metadata(parent: Element, **fields: str) -> None:
    holder = SubElement(parent, "qtimetadata")
    for label, entry in fields.items():
        field = SubElement(holder, "qtimetadatafield")
        SubElement(field, "fieldlabel").text = label
        SubElement(field, "fieldentry").text = entry


def _material(parent: Element, html: str) -> None:
    SubElement(SubElement(parent, "material"), "mattext", texttype="text/html").text = html


def _item(section: Element, ident: str, title: str, kind: str, marks: float, html: str) -> Element:
    item = SubElement(section, "item", ident=ident, title=title)
    _metadata(SubElement(item, "itemmetadata"), question_type=kind, points_possible=f"{marks:.4g}")
    _material(SubElement(item, "presentation"), f"<div>{html}</div>")
    return item


def _scoring(
    item: Element, marked: Marked, expected: Expected, solution: str, finished: Finisher
) -> None:
    """Canvas takes every numeric range that is listed as right, so no mistake is listed."""
    presentation, processing = item[-1], SubElement(item, "resprocessing")
    limits = {"maxvalue": "100", "minvalue": "0", "varname": "SCORE", "vartype": "Decimal"}
    SubElement(SubElement(processing, "outcomes"), "decvar", limits)
    if solution:
        always = SubElement(processing, "respcondition", {"continue": "Yes"})
        SubElement(SubElement(always, "conditionvar"), "other")
        SubElement(always, "displayfeedback", feedbacktype="Response", linkrefid="general_fb")
        _material(
            SubElement(SubElement(item, "itemfeedback", ident="general_fb"), "flow_mat"), solution
        )
    right = SubElement(processing, "respcondition", {"continue": "No"})
    condition = SubElement(right, "conditionvar")
    SubElement(right, "setvar", action="Set", varname="SCORE").text = "100"
    if isinstance(expected, ExpectedNumber):
        response = SubElement(presentation, "response_str", ident=RESPONSE, rcardinality="Single")
        SubElement(
            SubElement(response, "render_fib", fibtype="Decimal"), "response_label", ident="answer1"
        )
        for tag, sign in (("vargte", -1), ("varlte", 1)):
            end = _factor(expected) * (expected.value + sign * expected.tolerance)
            SubElement(condition, tag, respident=RESPONSE).text = f"{end:z.{DECIMALS}f}"
        return
    response = SubElement(presentation, "response_lid", ident=RESPONSE, rcardinality="Single")
    options = SubElement(response, "render_choice")
    for number, words in enumerate(marked.options, 1):
        _material(SubElement(options, "response_label", ident=str(number)), finished(words))
    assert isinstance(marked.answer, Choice)
    SubElement(condition, "varequal", respident=RESPONSE).text = str(marked.answer.correct + 1)
