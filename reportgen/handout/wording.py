"""A variant's questions and solutions as pieces of plain HTML, which every document shares.

A problem's template hands in its pieces with `{% call question("forward") %}` and the like.
Questions are worded apart from solutions, and their templates never see one.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from string import ascii_lowercase

from markupsafe import Markup

from reportgen.config.handout import HandoutSettings, OwnPart
from reportgen.errors import ReportgenError
from reportgen.handout import plots
from reportgen.handout.answers import Answer, Choice, Numeric, numeric
from reportgen.handout.givens import Givens, listed_fits, lossless
from reportgen.handout.prose import Prose
from reportgen.handout.values import values_of
from reportgen.handout.variant import Problem, Variant, inside, place_of
from reportgen.handout.verdicts import VERDICTS
from reportgen.render.environment import render
from reportgen.render.numbers import Figures
from reportgen.render.plots import plot_style
from reportgen.render.semantic import Attachments, file_link

NOTHING = Markup()


@dataclass(frozen=True)
class Part:
    letter: str
    marks: float
    question: Markup
    hint: Markup
    choices: tuple[Markup, ...] = ()


@dataclass(frozen=True)
class Question:
    """All that a student sees of a problem."""

    number: int
    title: Markup
    text: Markup
    givens: Markup
    intro: Markup
    parts: tuple[Part, ...]
    file: str | None
    """The data file that its givens link to."""


@dataclass(frozen=True)
class Marked:
    """An answer, with the words that ask for it and those of its options."""

    answer: Answer
    prompt: Markup
    options: tuple[Markup, ...]


@dataclass(frozen=True)
class Worked:
    """The key to one part."""

    solution: Markup
    answers: tuple[Marked, ...]


class _Pieces:
    def __init__(self, parts: Collection[str]) -> None:
        self.parts = parts
        self.pieces: dict[tuple[str, object], Markup] = {}
        self.file: str | None = None

    def __getitem__(self, key: tuple[str, object]) -> Markup:
        return self.pieces.get(key, NOTHING)

    def collectors(self, *kinds: str) -> dict[str, Callable[..., str]]:
        return {kind: partial(self._collect, kind) for kind in kinds}

    def link(self, file: str) -> Markup:
        self.file = file
        return file_link(file)

    def _collect(self, kind: str, key: object = "", *, caller: Callable[[], Markup]) -> str:
        if kind not in ("question", "hint", "solution") or key in self.parts:
            self.pieces[kind, key] = caller().strip()
        return ""


def prose_for(settings: HandoutSettings, givens: Givens | None = None) -> Prose:
    return Prose(partial(values_of, givens, settings.stepping_rule), Figures(settings.digits))


def word_question(variant: Variant, problem: Problem) -> Question:
    settings, own, pieces = variant.settings, problem.settings, _Pieces(problem.marks)
    prose = prose_for(settings, problem.givens)
    file = next((name for name, data in variant.files.items() if data is problem.givens), None)
    with inside(place_of(problem.number, own)):
        context = pieces.collectors("title", "givens", "intro", "question", "hint")
        _render("questions", variant, problem, file=file, link=pieces.link, **context)
        parts: list[tuple[float, Markup, Markup, tuple[Markup, ...]]] = [
            (marks, pieces["question", key], pieces["hint", key] if settings.hints else NOTHING, ())
            for key, marks in problem.marks.items()
        ]
        parts += [
            (part.marks, prose.html(part.question), prose.html(part.hint, inline=True), choices)
            for part in own.part
            for choices in [_choices(part, prose)]
        ]
        return Question(
            problem.number,
            prose.html(own.title, inline=True) if own.title else pieces["title", ""],
            prose.html(own.text),
            pieces["givens", ""],
            pieces["intro", ""],
            tuple(
                Part(letter, *part) for letter, part in zip(ascii_lowercase, parts, strict=False)
            ),
            pieces.file,
        )


def word_solutions(variant: Variant, problem: Problem, attachments: Attachments) -> list[Worked]:
    """In the order of the question's parts."""
    settings, pieces = variant.settings, _Pieces(problem.marks)

    def marked(answer: Answer) -> Marked:
        options = answer.options if isinstance(answer, Choice) else ()
        words = (pieces["option", option] for option in options)
        return Marked(answer, pieces["prompt", answer.key], tuple(words))

    answers = {key: problem.solution.answers.get(key, ()) for key in problem.marks}
    choices = [answer for each in answers.values() for answer in each if isinstance(answer, Choice)]
    with inside(place_of(problem.number, problem.settings)), plot_style(settings.templates):
        context = {
            "options": {option for choice in choices for option in choice.options},
            "plots": plots.for_templates(settings.accent),
            "attachments": attachments,
            **pieces.collectors("solution", "prompt", "option"),
            **problem.solution.working,
        }
        _render("solutions", variant, problem, **context)
        ours = [
            Worked(pieces["solution", key], tuple(map(marked, answers[key]))) for key in answers
        ]
        prose = prose_for(settings, problem.givens)
        return ours + [_own_solution(part, prose) for part in problem.settings.part]


def _render(side: str, variant: Variant, problem: Problem, **context: object) -> None:
    shared = {"lossless": lossless, "listed_fits": listed_fits, "parts": list(problem.marks)}
    shared |= {"posed": problem.posed, "rule": variant.settings.stepping_rule}
    shared["verdicts"] = VERDICTS
    template = f"handout/{side}/{problem.settings.type}.html"
    render("handout/problem.html", variant.settings, None, pieces=template, **shared, **context)


def _choices(part: OwnPart, prose: Prose) -> tuple[Markup, ...]:
    return tuple(prose.html(choice, inline=True) for choice in part.choices)


def _own_solution(part: OwnPart, prose: Prose) -> Worked:
    answer: Answer | None = None
    if part.correct is not None:
        correct = prose.number(part.correct)
        if correct not in range(1, len(part.choices) + 1):
            raise ReportgenError(
                f"`correct` is {correct:g}, but the choices count from 1 to {len(part.choices)}."
            )
        answer = Choice("choice", part.choices, int(correct) - 1)
    elif part.answer is not None:
        value = prose.number(part.answer)
        usual = 0.0 if isinstance(value, int) else numeric("", value).tolerance
        answer = Numeric("answer", value, usual if part.tolerance is None else part.tolerance)
    answers = (Marked(answer, NOTHING, _choices(part, prose)),) if answer else ()
    return Worked(prose.html(part.solution), answers)
