"""Whether each typed answer is right, and if it is not, which known mistake gives it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from reportgen.handout.record.scheme import (
    OWN_MODEL,
    Expected,
    ExpectedModel,
    ExpectedNumber,
    ExpectedOption,
)
from reportgen.marking import typed

Verdict = Literal["right", "wrong", "blank", "unreadable", "ambiguous"]
Mistakes = tuple[str, ...]
"""Those that together give an answer: one, or a wrong model and then a wrong formula."""


@dataclass(frozen=True)
class Judgement:
    expected: Expected
    typed: str
    verdict: Verdict
    mistakes: Mistakes = ()
    share: float = 0
    """Of the answer's marks."""
    number: float | None = None

    @property
    def marks(self) -> float:
        return self.share * self.expected.marks

    @property
    def needs_a_person(self) -> bool:
        return self.verdict in ("unreadable", "ambiguous")


class Marker:
    """Marks one student's answers, which may depend on each other."""

    def __init__(
        self,
        answers: Mapping[str, Expected],
        cells: Mapping[str, str],
        credit: Mapping[str, float],
        units: Collection[str] = (),
    ) -> None:
        self.answers, self.cells, self.credit, self.units = answers, cells, credit, units
        numbers = (key for key, answer in answers.items() if isinstance(answer, ExpectedNumber))
        self.mark = typed.decimal_mark(cells.get(key, "") for key in numbers)

    def judge(self, key: str) -> Judgement:
        expected, text = self.answers[key], self.cells.get(key, "")
        if len(text) > typed.LONGEST_CELL:
            return Judgement(expected, text[: typed.LONGEST_CELL], "unreadable")
        if not text:
            return Judgement(expected, text, "blank")
        if isinstance(expected, ExpectedNumber):
            judged = self._number(expected, text)
        elif isinstance(expected, ExpectedModel):
            judged = self._model(expected, text)
        else:
            judged = self._option(expected, text)
        # NA is no answer, unless it is the name of a term or an option.
        skipped = judged is None and typed.is_blank(text)
        return judged or Judgement(expected, text, "blank" if skipped else "unreadable")

    def _number(self, expected: ExpectedNumber, text: str) -> Judgement | None:
        readings = typed.read_number(text, self.units, self.mark)
        outcomes = [self._reading(expected, text, value) for value in readings]
        if "%" in text and outcomes and outcomes[0].verdict == "wrong":
            # The sign may be the answer's unit, and not a hundredth.
            at_face = self._reading(expected, text, 100 * readings[0])
            outcomes += [at_face] if at_face.verdict == "right" else []
        if len({(outcome.verdict, outcome.mistakes) for outcome in outcomes}) > 1:
            return Judgement(expected, text, "ambiguous")
        return outcomes[0] if outcomes else None

    def _reading(self, expected: ExpectedNumber, text: str, value: float) -> Judgement:
        if is_within(value, expected.value, expected.tolerance):
            return Judgement(expected, text, "right", share=1, number=value)
        causes = [*self._from_own_model(expected, value)]
        causes += [(w.mistake,) for w in expected.wrong if is_within(value, w.value, w.tolerance)]
        return self._wrong(expected, text, causes, value)

    def _from_own_model(self, expected: ExpectedNumber, value: float) -> Iterator[Mistakes]:
        model = self.answers.get(expected.follows)
        if not isinstance(model, ExpectedModel):
            return
        terms = typed.read_terms(self.cells.get(model.key, "")[: typed.LONGEST_CELL], model)
        if terms is None or not self.cells.get(model.key) or terms == set(model.terms):
            return
        own = expected.by_model.get(sum(1 << model.candidates.index(term) for term in terms))
        if own is None:
            return
        shifts: dict[Mistakes, float] = {(): 0.0}
        shifts |= {(w.mistake,): w.value - expected.value for w in expected.wrong if w.shifts}
        for mistakes, shift in shifts.items():
            if is_within(value, own + shift, max(expected.tolerance, 0.001 * abs(own + shift))):
                yield (OWN_MODEL, *mistakes)

    def _model(self, expected: ExpectedModel, text: str) -> Judgement | None:
        terms = (
            frozenset(expected.terms) if text == expected.text else typed.read_terms(text, expected)
        )
        if terms is None:
            return None
        if terms == set(expected.terms):
            return Judgement(expected, text, "right", share=1)
        causes: list[Mistakes] = [(w.mistake,) for w in expected.wrong if terms == set(w.terms)]
        return self._wrong(expected, text, causes)

    def _option(self, expected: ExpectedOption, text: str) -> Judgement | None:
        if (option := typed.read_option(text, expected)) is None:
            return None
        if option == expected.correct:
            return Judgement(expected, text, "right", share=1)
        causes: list[Mistakes] = [(w.mistake,) for w in expected.wrong if w.option == option]
        return self._wrong(expected, text, causes)

    def _wrong(
        self, expected: Expected, text: str, causes: list[Mistakes], number: float | None = None
    ) -> Judgement:
        """Where several mistakes give the same answer, the one that earns most is named."""

        def share(mistakes: Mistakes) -> float:
            return min((self.credit.get(mistake, 0) for mistake in mistakes), default=0)

        best = max(causes, key=share, default=())
        return Judgement(expected, text, "wrong", best, share(best), number)


def is_within(value: float, target: float, tolerance: float) -> bool:
    """The ends of the interval count, whatever binary arithmetic makes of them."""
    return abs(value - target) <= tolerance + 1e-11 * abs(target)
