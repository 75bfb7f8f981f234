"""A variant as a sheet, a key, a practice page, data files and a marking scheme."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from reportgen.config.handout import HandoutSettings
from reportgen.config.handout_givens import FileGivens, SimulatedGivens
from reportgen.handout.record.scheme import Diagnosis, ExpectedNumber, ExpectedOption, PartScheme
from reportgen.handout.roster import Student
from reportgen.handout.schemes import schemes_of
from reportgen.handout.variant import Variant, inside, place_of
from reportgen.handout.verdicts import VERDICTS
from reportgen.handout.wording import (
    Question,
    Worked,
    prose_for,
    same_data,
    word_mistakes,
    word_question,
    word_solutions,
)
from reportgen.render.environment import render
from reportgen.render.pages import Medium, page
from reportgen.render.semantic import Attachments, finish
from reportgen.render.spreadsheet import to_csv

ANSWER_COLUMNS = ("id", "name", "problem", "part", "quantity", "answer", "tolerance", "marks")


class RequestedAnswer(NamedTuple):
    """What a sheet says of one answer that is to be handed in."""

    key: str
    part: str
    prompt: Markup
    kind: str
    options: tuple[str, ...] = ()
    """The words to choose from, where the sheet has not listed them under letters."""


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
        key: dict[str, Any] = {"solutions": []} if kind == "sheet" else self._for_markers(kind)
        return render(
            "handout/document.html",
            self.settings,
            kind=kind,
            title=self.title(kind),
            student=self.variant.student,
            front=self.front,
            questions=self.questions,
            same_data=same_data(self.questions),
            entries=self._entries() if self.variant.student.id else [],
            verdicts=VERDICTS,
            **key,
        )

    def _for_markers(self, kind: str) -> dict[str, Any]:
        """A sheet's template is given none of this."""
        known = {"solutions": self.solutions, "schemes": self.schemes, "diagnoses": self.diagnoses}
        if kind == "key":
            return known
        checks = {
            "answers": {
                a.key: a.model_dump(mode="json") for part in self.parts for a in part.answers
            },
            "hints": {name: str(finish(words.hint)) for name, words in self.diagnoses.items()},
            "units": units_in(self.settings),
        }
        return known | {"checks": checks}

    def _entries(self) -> list[RequestedAnswer]:
        return [
            RequestedAnswer(
                answer.key,
                part.label,
                Markup(answer.prompt),
                answer.kind,
                answer.options
                if isinstance(answer, ExpectedOption) and not answer.lettered
                else (),
            )
            for part in self.parts
            for answer in part.answers
        ]

    @cached_property
    def attachments(self) -> Attachments:
        return Attachments(self.data_files)

    @cached_property
    def questions(self) -> list[Question]:
        return [word_question(self.variant, p, self.attachments) for p in self.variant.problems]

    @cached_property
    def solutions(self) -> list[list[Worked]]:
        problems = self.variant.problems
        return [word_solutions(self.variant, each, self.attachments) for each in problems]

    @cached_property
    def schemes(self) -> list[list[PartScheme]]:
        schemes = []
        for problem, question, worked in zip(
            self.variant.problems, self.questions, self.solutions, strict=True
        ):
            with inside(place_of(problem.number, problem.settings)):
                schemes.append(schemes_of(problem, question, worked))
        return schemes

    @property
    def parts(self) -> list[PartScheme]:
        return [part for problem in self.schemes for part in problem]

    @cached_property
    def diagnoses(self) -> dict[str, Diagnosis]:
        own = {name: words for part in self.parts for name, words in part.diagnoses.items()}
        return word_mistakes(self.settings) | own

    @cached_property
    def data_files(self) -> dict[str, bytes]:
        return {name: data.csv for name, data in self.variant.files.items()}

    @cached_property
    def front(self) -> dict[str, Markup]:
        """The instructor's text above the problems."""
        texts = {}
        for key in ("submission", "collaboration", "background"):
            with inside(f"`{key}`"):
                prose = prose_for(self.settings, self.attachments)
                texts[key] = prose.html(getattr(self.settings, key), inline=key != "background")
        return texts

    def title(self, kind: str = "sheet") -> str:
        return render("handout/title.txt", self.settings, kind=kind).strip()

    def answer_rows(self) -> list[tuple[object, ...]]:
        """Give a row of answers.csv for each answer."""
        student = self.variant.student
        rows: list[tuple[object, ...]] = []
        for part in self.parts:
            for answer in part.answers:
                result = (
                    (answer.value, answer.tolerance)
                    if isinstance(answer, ExpectedNumber)
                    else (answer.text, "")
                )
                place = (student.id, student.name, part.problem, part.letter, answer.quantity)
                rows.append((*place, *result, answer.marks, answer.key))
        return rows

    def _page(self, kind: str, medium: Medium) -> str:
        body, styles = self.body(kind), ["handout/handout.css", f"handout/{medium}.css"]
        return page(body, self.attachments, self.settings, medium, self.title(kind), styles)


def answers_csv(rows: Sequence[tuple[object, ...]]) -> bytes:
    return to_csv(pd.DataFrame(rows, columns=[*ANSWER_COLUMNS, "key"], dtype=object))


def blank_responses(students: Sequence[Student], parts: Sequence[PartScheme]) -> bytes:
    keys = [answer.key for part in parts for answer in part.answers]
    rows = [[student.id, student.name, *[""] * len(keys)] for student in students]
    return to_csv(pd.DataFrame(rows, columns=["id", "name", *keys]))


def units_in(settings: HandoutSettings) -> list[str]:
    units: set[str | None] = set()
    for givens in settings.givens.values():
        if isinstance(givens, FileGivens):
            units |= set(givens.units.values())
        elif isinstance(givens, SimulatedGivens):
            units |= {variable.unit for variable in givens.variables}
    return sorted(filter(None, units))
