"""A variant's questions and solutions as pieces of plain HTML, which every document shares.

A problem's template hands in its pieces with `{% call question("forward") %}` and the like.
Questions are worded apart from solutions, and their templates never see one.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from string import ascii_lowercase

from markupsafe import Markup

from reportgen.config.handout import HandoutSettings, OwnPart, ProblemSettings
from reportgen.errors import ReportgenError
from reportgen.handout import plots
from reportgen.handout.answers import Answer, Choice, Numeric, numeric
from reportgen.handout.givens import Data, listed_fits, lossless
from reportgen.handout.latex.macros import macros_in
from reportgen.handout.mistakes import Slip
from reportgen.handout.prose import Prose
from reportgen.handout.r_code import r_names
from reportgen.handout.record.scheme import Diagnosis
from reportgen.handout.values import values_of
from reportgen.handout.variant import Problem, Variant, inside, place_of
from reportgen.handout.verdicts import VERDICTS
from reportgen.render.environment import render
from reportgen.render.numbers import Figures
from reportgen.render.plots import plot_style
from reportgen.render.semantic import Attachments, file_link

NOTHING = Markup()
EXAM_ROOM = 2.0
"""An exam leaves this many centimetres for each mark."""
_OF_A_PART = ("question", "hint", "solution", "rubric", "code")


@dataclass(frozen=True)
class Part:
    letter: str
    marks: float
    question: Markup
    hint: Markup
    room: float
    """The centimetres that the sheet leaves for the answer."""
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
    foreseen: tuple[tuple[Slip, Diagnosis, float], ...] = ()
    """The instructor's own mistakes for it, each with its words and its credit."""


@dataclass(frozen=True)
class Worked:
    """The key to one part."""

    name: str
    solution: Markup
    answers: tuple[Marked, ...]
    automatic: float
    """The marks that its answers share."""
    rubric: Markup
    code: Markup = NOTHING
    """The R that gets its answers, after that of the parts before it."""


class _Pieces:
    def __init__(self, parts: Collection[str] = ()) -> None:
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
        if kind not in _OF_A_PART or key in self.parts:
            self.pieces[kind, key] = caller().strip()
        return ""


def prose_for(
    settings: HandoutSettings, attachments: Attachments, problem: Problem | None = None
) -> Prose:
    """A macro holds in the whole handout, but a problem's own definition of it comes first."""
    anywhere = [text for each in settings.problem[::-1] for text in _texts(each)]
    own = _texts(problem.settings) if problem else ()
    macros = macros_in([*anywhere, settings.macros, settings.background, *own])
    values = partial(values_of, problem.givens if problem else None, settings.stepping_rule)
    return Prose(settings, values, macros, attachments)


def _texts(problem: ProblemSettings) -> Iterator[str]:
    yield problem.text
    for part in problem.part:
        yield from (part.question, part.solution)


def word_question(variant: Variant, problem: Problem, attachments: Attachments) -> Question:
    settings, own, pieces = variant.settings, problem.settings, _Pieces(problem.marks)
    usual_room = EXAM_ROOM if settings.time_allowed else 0
    room = usual_room if settings.room is None else settings.room
    with inside(place_of(problem.number, own)):
        prose = prose_for(settings, attachments, problem)
        context = pieces.collectors("title", "givens", "intro", "question", "hint")
        _render("questions", variant, problem, link=pieces.link, **context)
        hints = pieces if settings.hints else _Pieces()
        parts = [
            Part("", marks, pieces["question", key], hints["hint", key], room * marks)
            for key, marks in problem.marks.items()
        ]
        for part in own.part:
            question, hint = prose.html(part.question), prose.html(part.hint, inline=True)
            space = room * part.marks * (not part.choices) if part.room is None else part.room
            parts.append(Part("", part.marks, question, hint, space, _choices(part, prose)))
        return Question(
            problem.number,
            prose.html(own.title, inline=True) if own.title else pieces["title", ""],
            prose.html(own.text),
            pieces["givens", ""],
            pieces["intro", ""],
            tuple(replace(p, letter=a) for a, p in zip(ascii_lowercase, parts, strict=False)),
            pieces.file,
        )


def same_data(questions: Sequence[Question]) -> dict[int, int]:
    """For each problem whose data file was described before, the number of that problem."""
    first = {question.file: question.number for question in reversed(questions)}
    later = (each for each in questions if each.file and first[each.file] != each.number)
    return {question.number: first[question.file] for question in later}


def word_solutions(variant: Variant, problem: Problem, attachments: Attachments) -> list[Worked]:
    """They come in the order of the question's parts."""
    settings, pieces = variant.settings, _Pieces(problem.marks)

    def marked(answer: Answer) -> Marked:
        options = answer.options if isinstance(answer, Choice) else ()
        words = (pieces["option", option] for option in options)
        return Marked(answer, pieces["prompt", answer.key], tuple(words))

    answers = {key: problem.solution.answers.get(key, ()) for key in problem.marks}
    choices = [answer for each in answers.values() for answer in each if isinstance(answer, Choice)]
    numbers = [one for each in answers.values() for one in each if not isinstance(one, Choice)]
    with inside(place_of(problem.number, problem.settings)), plot_style(settings.templates):
        context = {
            "options": {option for choice in choices for option in choice.options},
            "plots": plots.for_templates(settings.accent),
            "attachments": attachments,
            "figures": Figures(settings.digits, tuple((each.value, each.form) for each in numbers)),
            "r": r_names(problem.givens) if isinstance(problem.givens, Data) else None,
            **pieces.collectors("solution", "prompt", "option", "rubric", "code"),
            **problem.solution.working,
        }
        _render("solutions", variant, problem, **context)
        worked = [
            Worked(
                key,
                pieces["solution", key],
                tuple(map(marked, answers[key])),
                problem.automatic[key],
                pieces["rubric", key],
                pieces["code", key],
            )
            for key in answers
        ]
        prose = prose_for(settings, attachments, problem)
        for at, part in enumerate(problem.settings.part):
            usual = f"extra{at + 1}" if problem.settings.type != "own" else ascii_lowercase[at]
            worked.append(_own_solution(part.key or usual, part, prose))
        return worked


def word_mistakes(settings: HandoutSettings) -> dict[str, Diagnosis]:
    found: dict[str, Diagnosis] = {}

    def mistake(name: str, label: str, *, caller: Callable[[], Markup]) -> str:
        found[name] = Diagnosis(label=Markup.escape(label), hint=" ".join(caller().split()))
        return ""

    render("handout/mistakes.html", settings, mistake=mistake)
    return found


def _render(side: str, variant: Variant, problem: Problem, **context: object) -> None:
    file = next((name for name, data in variant.files.items() if data is problem.givens), None)
    shared = {"lossless": lossless, "listed_fits": listed_fits, "parts": list(problem.marks)}
    shared |= {"posed": problem.posed, "rule": variant.settings.stepping_rule, "file": file}
    shared |= {"verdicts": VERDICTS, "number": problem.number, "side": side}
    shared["has_own_parts"] = any(each.part for each in variant.settings.problem)
    kind = problem.settings.type
    render("handout/problem.html", variant.settings, None, kind=kind, **shared, **context)


def _choices(part: OwnPart, prose: Prose) -> tuple[Markup, ...]:
    return tuple(prose.html(choice, inline=True) for choice in part.choices)


def _own_solution(name: str, part: OwnPart, prose: Prose) -> Worked:
    def option(expression: str, setting: str) -> int:
        if (number := prose.number(expression)) not in range(1, len(part.choices) + 1):
            raise ReportgenError(
                f"{setting} is {number:g}, but the choices count from 1 to {len(part.choices)}."
            )
        return int(number) - 1

    answer: Answer | None = None
    if part.correct is not None:
        answer = Choice(name, part.choices, option(part.correct, "`correct`"), lettered=True)
    elif part.answer is not None:
        value = prose.number(part.answer)
        usual = 0.0 if isinstance(value, int) else numeric("", value).tolerance
        answer = Numeric(name, value, usual if part.tolerance is None else part.tolerance)
    foreseen = []
    for number, mistake in enumerate(part.mistakes, 1):
        text = mistake.answer
        result = part.choices[option(text, "A mistake")] if part.choices else prose.number(text)
        words = Diagnosis(label="", hint=prose.html(mistake.hint, inline=True))
        foreseen.append((Slip(f"mistake{number}", result), words, mistake.credit))
    answers = (Marked(answer, NOTHING, _choices(part, prose), tuple(foreseen)),) if answer else ()
    # A rubric says that a person has something to mark, so it halves the answer's share.
    usual_share = (0.5 if part.rubric else 1) if answer else 0
    automatic = usual_share * part.marks if part.automatic is None else part.automatic
    rubric = prose.html(part.rubric, inline=True)
    return Worked(name, prose.html(part.solution), answers, automatic, rubric)
