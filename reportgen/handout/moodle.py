"""The numeric and multiple-choice answers as Moodle XML.

The format is that of "Moodle XML format" in Moodle's documentation. Each answer is a category,
with one question for each variant, so that a quiz can draw one at random.
"""

import re
from base64 import b64encode
from html import escape
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reportgen.handout.answers import Numeric
from reportgen.handout.documents import Documents
from reportgen.handout.wording import Marked, Part, Question, Worked
from reportgen.render.environment import render
from reportgen.render.semantic import Attachments, as_text, finish

OPENING, CLOSING = b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n', b"</quiz>\n"

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CELL = re.compile(r'<(t[dh])\b([^>]*?)(?: style="[^"]*")?>')


def questions_xml(documents: Documents) -> bytes:
    """One variant's questions, to go between OPENING and CLOSING."""
    elements: list[Element] = []
    worded = zip(documents.questions, documents.solutions, strict=True)
    for question, solutions in worded:
        for part, worked in zip(question.parts, solutions, strict=True):
            for number, marked in enumerate(worked.answers, 1):
                label = f"{question.number}{part.letter}"
                label += f".{number}" if len(worked.answers) > 1 else ""
                elements.append(_category(documents.title(), label))
                elements.append(_question(documents, label, question, part, worked, marked))
    for element in elements:
        indent(element)
    xml = "".join(tostring(element, encoding="unicode") + "\n" for element in elements)
    return _NOT_XML.sub("", xml).encode()


def _category(title: str, label: str) -> Element:
    """A slash divides categories, so the title has none."""
    element = Element("question", type="category")
    _text(element, "category", f"$course$/top/{escape(title.replace('/', '-'))}/{label}")
    return element


def _question(
    documents: Documents, label: str, question: Question, part: Part, worked: Worked, marked: Marked
) -> Element:
    answer, student = marked.answer, documents.variant.student
    element = Element(
        "question", type="numerical" if isinstance(answer, Numeric) else "multichoice"
    )
    topic = as_text(marked.prompt or question.title)
    _text(element, "name", " ".join(filter(None, [label, topic, student.id and f"({student.id})"])))
    pieces = {"question": question, "part": part, "marked": marked}
    background = documents.front["background"]
    text = render("handout/moodle.html", documents.settings, None, background=background, **pieces)
    _html(element, "questiontext", text, documents.attachments)
    _html(element, "generalfeedback", worked.solution, documents.attachments)
    SubElement(element, "defaultgrade").text = f"{part.marks / len(worked.answers):.7g}"
    if isinstance(answer, Numeric):
        right = _text(element, "answer", f"{answer.value:.12g}", fraction="100")
        SubElement(right, "tolerance").text = f"{answer.tolerance:.12g}"
        return element
    for tag, value in {"single": "true", "shuffleanswers": "0", "answernumbering": "ABCD"}.items():
        SubElement(element, tag).text = value
    for at, option in enumerate(marked.options):
        choice = _html(element, "answer", option, documents.attachments)
        choice.set("fraction", "100" if at == answer.correct else "0")
    return element


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element


def _html(parent: Element, tag: str, html: str, attachments: Attachments) -> Element:
    """Plots and data go along as files, which the text names by Moodle's own prefix."""
    files: dict[str, bytes] = {}

    def plot(name: str, alt: str) -> str:
        files[file := f"plot-{len(files) + 1}.svg"] = attachments.plots[name].svg.encode()
        return f'<img src="@@PLUGINFILE@@/{file}" alt="{escape(alt)}">'

    def link(name: str) -> str:
        files[name] = attachments.files[name]
        return f'<a href="@@PLUGINFILE@@/{name}">{name}</a>'

    html = finish(html, formula=_for_mathjax, plot=plot, file=link, rest=_without_our_css)
    element = _text(parent, tag, str(html).strip(), format="html")
    for name, content in files.items():
        file = SubElement(element, "file", name=name, path="/", encoding="base64")
        file.text = b64encode(content).decode()
    return element


def _without_our_css(html: str) -> str:
    return _CELL.sub(r'<\1\2 style="padding:0.1em 0.6em">', html)


def _for_mathjax(latex: str, display: bool) -> str:
    """Moodle has none of our fonts, but it typesets LaTeX."""
    latex = escape(_portable(latex), quote=False)
    return rf"\[{latex}\]" if display else rf"\({latex}\)"


def _portable(latex: str) -> str:
    r"""MathJax knows \boldsymbol but not \bm, and reads no commands inside \text."""
    signs = {"backslash": r"\backslash", "braceleft": r"\{", "braceright": r"\}"}
    signs |= {"asciicircum": r"\hat{}", "asciitilde": r"\sim"}

    def outside(match: re.Match[str]) -> str:
        return f"}}{{{signs[match[1]] if match[1] else match[0]}}}\\text{{"

    def split(text: re.Match[str]) -> str:
        return "\\text{" + re.sub(rf"\\text({'|'.join(signs)}) |\\[_$%&#]", outside, text[1]) + "}"

    return re.sub(r"\\bm\b", r"\\boldsymbol", re.sub(r"\\text\{([^{}]*)\}", split, latex))
