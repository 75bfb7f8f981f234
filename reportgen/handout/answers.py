"""Answers with their tolerances, and whether a student's rounding could change a decision."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import floor, inf

from reportgen.files.fingerprints import digest
from reportgen.render.numbers import Format, magnitude
from reportgen.search.results import Winner
from reportgen.selection.methods import Selection
from reportgen.selection.stepping import Path, Step
from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import Fit, NestedTest, Source, Undefined, Value, minus, plus
from reportgen.stats.ties import tied

ROUNDING = 5e-4
"""The greatest relative error of a number that is rounded to four significant digits."""
USUAL_TOLERANCE = 0.005
OPEN_TERMS = 3
"""A quiz's options for a model differ in so many terms."""


@dataclass(frozen=True)
class Numeric:
    """`key` names the quantity, and the problem's template words it."""

    key: str
    value: float
    tolerance: float
    safe: bool = True
    """Whether work done to four significant digits is sure to fall within the tolerance."""

    @property
    def form(self) -> Format:
        """Print enough digits that the value is well within the tolerance."""
        if not self.tolerance:
            return Format(12, trim="always")
        return Format(max(4, magnitude(self.value) - magnitude(self.tolerance) + 2))


@dataclass(frozen=True)
class Choice:
    """An option is a model's terms, or a word."""

    key: str
    options: tuple[tuple[str, ...] | str, ...]
    correct: int
    safe: bool = True
    """Whether rounding cannot change the choice."""
    lettered: bool = False
    """Whether the sheet lists the options under letters."""


Answer = Numeric | Choice


def numeric(key: str, value: float, rivals: Iterable[float] = (), slack: float = 0) -> Numeric:
    """The tolerance reaches less than halfway to what any rival model would give.

    `slack` is how far rounding the operands can move the value.
    """
    slack += ROUNDING * abs(value)
    gap = min((abs(rival - value) for rival in rivals if not tied(rival, value)), default=inf)
    tolerance = min(max(USUAL_TOLERANCE * abs(value), 2 * slack), 0.49 * gap)
    unit = 10.0 ** (magnitude(tolerance) - 1)
    tolerance = float(f"{floor(tolerance / unit + 1e-9) * unit:.2g}")
    return Numeric(key, value, tolerance, safe=tolerance >= slack)


def model_choice(key: str, right: Fit, source: Source, picks: Iterable[Fit] = ()) -> Choice:
    """The options are all the ways to take or leave a few terms, so that none stands out.

    A list of the best models would not do, since the winner is what they all have in common. The
    terms on which the methods' `picks` differ come first, and then others at random.
    """
    disputed = {term for fit in picks for term in {*fit.subset} ^ {*right.subset}}
    terms = sorted(
        range(len(source.names)),
        key=lambda term: (term not in disputed, digest([term, f"{source.null.ss_res:.4g}"])),
    )
    subsets = [minus(right.subset, *terms[:OPEN_TERMS])]
    for term in terms[:OPEN_TERMS]:
        subsets += [plus(subset, term) for subset in subsets]
    subsets.sort(key=lambda subset: (len(subset), subset))
    options = tuple(tuple(source.names[term] for term in subset) for subset in subsets)
    return Choice(key, options, subsets.index(right.subset))


def least_of(key: str, options: Sequence[tuple[str, ...] | str], values: Sequence[float]) -> Choice:
    least, second, *_ = sorted(values)
    return Choice(key, tuple(options), values.index(least), safe=apart(least, second))


def defined(value: Value) -> float:
    """Narrow the type of a figure that the givens were checked to have."""
    assert not isinstance(value, Undefined)
    return value


def f_answer(key: str, test: NestedTest, rivals: Sequence[NestedTest] = ()) -> Numeric:
    slack = _f_slack(test, ROUNDING)
    return numeric(
        key, defined(test.statistic), (defined(rival.statistic) for rival in rivals), slack
    )


def criterion_answer(key: str, fit: Fit, rivals: Iterable[Fit], source: Source) -> Numeric:
    value = CRITERIA[key].value
    others = (value(rival, source) for rival in rivals)
    known = [other for other in others if not isinstance(other, Undefined)]
    slacks = {"cp": 2 * fit.ss_res / source.full.ms_res, "aic": fit.n, "bic": fit.n + fit.p}
    answer = numeric(key, defined(value(fit, source)), known, ROUNDING * slacks.get(key, 0))
    # One coefficient too few changes a criterion by 2 or more, and that must not pass as right.
    rounding = ROUNDING * (slacks.get(key, 0) + abs(answer.value))
    return replace(answer, tolerance=0.9) if rounding < 0.9 < answer.tolerance else answer


def _f_slack(test: NestedTest, error: float) -> float:
    """How far F moves if each SS_Res is out by this share."""
    return 2 * error * test.smaller.ss_res / test.larger.ms_res / test.df1


def margin(n: int) -> float:
    """The share by which a decision must survive an error in every SS_Res.

    It is four times the worst rounding, until that would make a wide band of F undecidable.
    """
    return max(ROUNDING, min(4 * ROUNDING, 0.08 / n))


def apart(first: float, second: float, error: float = 2 * ROUNDING) -> bool:
    return abs(first - second) > error * (abs(first) + abs(second))


def f_is_clear(test: NestedTest, bar: float) -> bool:
    return abs(defined(test.statistic) - bar) > _f_slack(test, margin(test.larger.n))


def close_calls(selection: Selection) -> Iterator[str]:
    """The methods with a decision that rounding could change."""
    for method, outcome in selection.outcomes.items():
        if isinstance(outcome, Path) and not all(
            _step_is_clear(s, selection) for s in outcome.steps
        ):
            yield method
        if isinstance(outcome, Winner) and not _winner_is_clear(outcome, selection.source):
            yield method


def _last_digit(value: float) -> float:
    """One unit in the fourth significant digit."""
    return 10.0 ** (magnitude(value) - 3)


def _step_is_clear(step: Step, selection: Selection) -> bool:
    source, best, error = selection.source, step.best, margin(selection.source.n)
    bar = selection.rule.bar(best.test, step.action, source)
    if bar is None:  # PRESS decides, and has no equivalent F.
        values = [defined(source.press(c.after.subset)) for c in step.candidates[:2]]
        before = defined(source.press(step.before.subset))
        return all(apart(values[0], other, error) for other in (before, *values[1:]))
    runners_up = step.candidates[1:2] if step.made else ()
    gaps = (abs(best.after.ss_res - other.after.ss_res) for other in runners_up)
    ranked = all(gap > 1.5 * _last_digit(best.after.ss_res) for gap in gaps)
    return ranked and f_is_clear(best.test, bar)


def _winner_is_clear(winner: Winner, source: Source) -> bool:
    if not winner.rivals:
        return True
    key, rival, error = winner.criterion, winner.rivals[0], margin(source.n)
    best, second = defined(winner.value), defined(CRITERIA[key].value(rival, source))
    scales = {"press": best, "adj_r2": 1 - best, "cp": rival.ss_res / source.full.ms_res}
    return abs(best - second) > max(2 * error * scales.get(key, source.n), _last_digit(best))
