"""The marking scheme of a problem, from its worded solutions and its foreseen mistakes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from string import ascii_uppercase
from typing import Any

from markupsafe import Markup

from reportgen.errors import ReportgenError
from reportgen.handout.answers import ROUNDING, USUAL_TOLERANCE, Choice, Numeric
from reportgen.handout.givens import Data
from reportgen.handout.mistakes import FollowThrough, Slip, foresee
from reportgen.handout.record.scheme import (
    Expected,
    ExpectedModel,
    ExpectedNumber,
    ExpectedOption,
    PartScheme,
    WrongModel,
    WrongNumber,
    WrongOption,
)
from reportgen.handout.variant import Problem
from reportgen.handout.wording import Marked, Question, Worked
from reportgen.render.semantic import as_text, finish
from reportgen.selection.printed import PrintedTable

NEAR = 4
"""An answer within this many tolerances is told that it is close."""


def schemes_of(
    problem: Problem, question: Question, solutions: Sequence[Worked]
) -> list[PartScheme]:
    foreseen, prefix = foresee(problem), f"q{problem.number}_"
    asked = Counter(marked.answer.key for worked in solutions for marked in worked.answers)
    for name, count in (asked | Counter(worked.name for worked in solutions)).items():
        if count > 1:
            raise ReportgenError(f'Two of its parts have the `key` "{name}".\nRename one of them.')
    schemes = []
    for part, worked in zip(question.parts, solutions, strict=True):
        answers: list[Expected] = []
        for marked in worked.answers:
            key = marked.answer.key
            own = [s._replace(mistake=f"{prefix}{key}_{s.mistake}") for s, _, _ in marked.foreseen]
            slips = [*own, *foreseen.slips.get(key, ())]
            shared: dict[str, Any] = {
                "key": prefix + key,
                "quantity": as_text(marked.prompt),
                "prompt": marked.prompt,
            }
            shared["marks"] = round(worked.automatic / len(worked.answers), 9)
            if isinstance(marked.answer, Numeric):
                follows = foreseen.follow_through.get(key)
                if follows and follows.model_key in asked:
                    shared |= _follow_through(follows, prefix)
                answers.append(_number(marked.answer, slips, shared))
            elif isinstance(marked.answer.options[0], tuple):
                answers.append(_model(marked, marked.answer, problem, slips, shared))
            else:
                answers.append(_option(marked, marked.answer, slips, shared))
        theirs = {
            f"{prefix}{marked.answer.key}_{slip.mistake}": (words, credit)
            for marked in worked.answers
            for slip, words, credit in marked.foreseen
        }
        schemes.append(
            PartScheme(
                key=prefix + worked.name,
                problem=problem.number,
                letter=part.letter,
                title=question.title,
                by_hand=round(part.marks - worked.automatic * bool(answers), 9),
                answers=tuple(answers),
                diagnoses={name: words for name, (words, _) in theirs.items()},
                credit={name: credit for name, (_, credit) in theirs.items()},
            )
        )
    return schemes


def _follow_through(follows: FollowThrough, prefix: str) -> dict[str, Any]:
    masks = {sum(1 << term for term in subset): v for subset, v in follows.values.items()}
    by_model = {mask: float(f"{value:.7g}") for mask, value in masks.items()}
    return {"follows": prefix + follows.model_key, "by_model": by_model}


def _number(answer: Numeric, slips: Sequence[Slip], shared: dict[str, Any]) -> ExpectedNumber:
    value, tolerance = float(f"{answer.value:.12g}"), answer.tolerance
    share = min(tolerance / abs(value), USUAL_TOLERANCE) if value else USUAL_TOLERANCE
    general = [Slip("sign", -value), *[Slip("percent", 100 * value)] * (abs(value) < 1)]
    wrong = []
    for mistake, result, shifts in (*slips, *general):
        assert isinstance(result, float | int)
        width = max(tolerance if shifts else share * abs(result), 1.2 * ROUNDING * abs(result))
        if abs(result - value) > tolerance:
            result, width = float(f"{result:.7g}"), float(f"{width:.2g}")
            wrong.append(WrongNumber(mistake=mistake, value=result, tolerance=width, shifts=shifts))
    if tolerance:
        wrong.append(WrongNumber(mistake="near", value=value, tolerance=NEAR * tolerance))
    return ExpectedNumber(
        text=repr(value),
        shown=answer.form(value),
        value=value,
        tolerance=tolerance,
        wrong=tuple(wrong),
        **shared,
    )


def _model(
    marked: Marked, answer: Choice, problem: Problem, slips: Sequence[Slip], shared: dict[str, Any]
) -> ExpectedModel:
    givens, right = problem.givens, answer.options[answer.correct]
    assert isinstance(givens, Data | PrintedTable)
    assert isinstance(right, tuple)
    candidates = givens.source.names if isinstance(givens, Data) else givens.names
    others = dict.fromkeys((s.mistake, s.result) for s in slips if s.result != right)
    return ExpectedModel(
        text=", ".join(right) or as_text(marked.options[answer.correct]),
        shown=marked.options[answer.correct],
        terms=right,
        candidates=candidates,
        spellings=dict(sorted(_spellings(candidates, givens))),
        wrong=tuple(WrongModel(mistake=mistake, terms=terms) for mistake, terms in others),  # type: ignore[arg-type]
        **shared,
    )


def _spellings(candidates: Sequence[str], givens: object) -> Iterator[tuple[str, str]]:
    """Give each other way to write a candidate, with the candidate that it means."""
    labels = givens.meanings.labels if isinstance(givens, Data) else {}
    for name in candidates:
        if name in labels and list(labels.values()).count(labels[name]) == 1:
            yield labels[name], name
        if name[:1].isalpha() and name[1:].isdecimal():
            yield from ((form.format(name[0], name[1:]), name) for form in ("{}_{}", "{}_{{{}}}"))
        if isinstance(givens, Data) and name in givens.factors:
            yield from ((f"{call}({name})", name) for call in ("factor", "as.factor"))
        factors = [f"I({factor})" if "^" in factor else factor for factor in name.split(":")]
        for written in {tuple(factors), tuple(name.split(":"))} if len(factors) <= 3 else ():
            yield from (
                (text, name) for text in map(":".join, permutations(written)) if text != name
            )


def _option(
    marked: Marked, answer: Choice, slips: Sequence[Slip], shared: dict[str, Any]
) -> ExpectedOption:
    """A formula keeps its TeX, since ½ and 1² are alike without it."""
    options = [
        finish(o, formula=lambda tex, _: Markup.escape(f"${tex}$")).striptags()
        for o in marked.options
    ]
    text, letters = options[answer.correct], ascii_uppercase[: len(options)]
    folded = [option.casefold() for option in options]
    is_clear = text and folded.count(text.casefold()) == 1 and text.upper() not in set(letters)
    wrong = [
        (s.mistake, answer.options.index(s.result)) for s in slips if s.result in answer.options
    ]
    return ExpectedOption(
        text=text if is_clear or not answer.lettered else f"({letters[answer.correct]}) {text}",
        shown=marked.options[answer.correct],
        options=tuple(options),
        correct=answer.correct,
        lettered=answer.lettered,
        wrong=tuple(WrongOption(mistake=m, option=at) for m, at in wrong if at != answer.correct),
        **shared,
    )
