"""A variant as a sheet, a key, a practice page, data files and rows of answers."""

import re
from codecs import BOM_UTF8
from decimal import Decimal
from functools import cached_property

import pandas as pd
from markupsafe import Markup

from reportgen.handout.answers import Numeric
from reportgen.handout.givens import Data
from reportgen.handout.variant import Variant, inside
from reportgen.handout.wording import Question, Worked, prose_for, word_question, word_solutions
from reportgen.render.environment import render
from reportgen.render.pages import Medium, page
from reportgen.render.semantic import Attachments, as_text
from reportgen.render.spreadsheet import to_csv

ANSWER_COLUMNS = ("id", "name", "problem", "part", "quantity", "answer", "tolerance", "marks")
NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+][0-9]+)?")


class Documents:
    """The documents of one variant. They share their wording, so it is made only once."""

    def __init__(self, variant: Variant) -> None:
        self.variant, self.settings = variant, variant.settings

    def sheet(self) -> str:
        return self._page("sheet", "print")

    def key(self) -> str:
        return self._page("key", "print")

    def practice(self) -> str:
        return self._page("practice", "screen")

    def body(self, kind: str) -> str:
        """The plain HTML of a "sheet", a "key" or a "practice" page."""
        return render(
            "handout/document.html",
            self.settings,
            kind=kind,
            title=self.title(kind),
            student=self.variant.student,
            front=self.front,
            questions=self.questions,
            same_data=self._same_data(),
            solutions=[] if kind == "sheet" else self.solutions,
        )

    @cached_property
    def attachments(self) -> Attachments:
        return Attachments(self.data_files)

    @cached_property
    def questions(self) -> list[Question]:
        return [word_question(self.variant, problem) for problem in self.variant.problems]

    @cached_property
    def solutions(self) -> list[list[Worked]]:
        problems = self.variant.problems
        return [word_solutions(self.variant, each, self.attachments) for each in problems]

    @cached_property
    def data_files(self) -> dict[str, bytes]:
        return {name: _csv(data) for name, data in self.variant.files.items()}

    @cached_property
    def front(self) -> dict[str, Markup]:
        """The instructor's text above the problems."""
        prose, texts = prose_for(self.settings), {}
        for key in ("submission", "collaboration", "background"):
            with inside(f"`{key}`"):
                texts[key] = prose.html(getattr(self.settings, key), inline=key != "background")
        return texts

    def title(self, kind: str = "sheet") -> str:
        return render("handout/title.txt", self.settings, kind=kind).strip()

    def answer_rows(self) -> list[tuple[object, ...]]:
        """A row of ANSWER_COLUMNS for each answer. A part's answers share its marks."""
        student = self.variant.student
        rows: list[tuple[object, ...]] = []
        for question, solutions in zip(self.questions, self.solutions, strict=True):
            for part, worked in zip(question.parts, solutions, strict=True):
                for marked in worked.answers:
                    answer, marks = marked.answer, round(part.marks / len(worked.answers), 4)
                    result: tuple[object, object] = (
                        (float(f"{answer.value:.12g}"), answer.tolerance)
                        if isinstance(answer, Numeric)
                        else (as_text(marked.options[answer.correct]), "")
                    )
                    place = (student.id, student.name, question.number, part.letter)
                    rows.append((*place, as_text(marked.prompt), *result, marks))
        return rows

    def _same_data(self) -> dict[int, int]:
        """For each problem whose data file was described before, the number of that problem."""
        first = {question.file: question.number for question in reversed(self.questions)}
        later = (each for each in self.questions if each.file and first[each.file] != each.number)
        return {question.number: first[question.file] for question in later}

    def _page(self, kind: str, medium: Medium) -> str:
        body, styles = self.body(kind), ["handout/handout.css", f"handout/{medium}.css"]
        return page(body, self.attachments, self.settings, medium, self.title(kind), styles)


def _csv(data: Data) -> bytes:
    """Numbers keep their trailing zeros. R would take a byte-order mark for part of a name."""
    cells = {
        name: [Decimal(cell) if NUMBER.fullmatch(cell) else cell for cell in column]
        for name, column in data.cells.items()
    }
    return to_csv(pd.DataFrame(cells)).removeprefix(BOM_UTF8)
