"""AIC and BIC as thresholds for a partial F."""

from bisect import bisect
from dataclasses import dataclass
from itertools import permutations
from math import expm1, log

from reportgen.errors import ReportgenError
from reportgen.handout.answers import (
    ROUNDING,
    Answer,
    Choice,
    defined,
    f_answer,
    f_is_clear,
    numeric,
)
from reportgen.handout.givens import fits_named, listed_fits
from reportgen.handout.problems.base import ProblemType, Request, Solution
from reportgen.selection.rule import DEFAULT_THRESHOLDS
from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import Fit
from reportgen.stats.ftest import f_test

USUAL_F = DEFAULT_THRESHOLDS["f"]


@dataclass(frozen=True)
class OneMoreTerm:
    """A model with p coefficients against one with p + 1, and their fits if any are given."""

    n: int
    p: int
    fits: tuple[Fit, Fit] | None = None


def pose(request: Request) -> OneMoreTerm:
    n, p = request.settings.n, request.settings.p
    if n is None or p is None:
        smaller, larger = _closest_call(request)
        return OneMoreTerm(smaller.n, smaller.p, (smaller, larger))
    if n < p + 2:
        raise ReportgenError(f"With p = {p}, `n` must be at least {p + 2}.")
    return OneMoreTerm(n, p)


def _closest_call(request: Request) -> tuple[Fit, Fit]:
    """Take BIC's model and its best extension, or the nearest pair that gives no answer away."""
    table = request.table()
    if request.handed_out:
        smaller, larger = fits_named(table, request.handed_out)
        return smaller, larger
    withheld = request.withheld if request.handed_out is None else ()
    pairs = [
        (smaller, larger)
        for smaller, larger in permutations(listed_fits(table), 2)
        if larger.size == smaller.size + 1 and set(smaller.subset) < set(larger.subset)
    ]
    if not pairs:
        raise ReportgenError("The table needs two models that differ by one added term.")

    def rank(pair: tuple[Fit, Fit]) -> tuple[float, ...]:
        given_away = sum(fit.subset in withheld for fit in pair)
        return given_away, CRITERIA["bic"].loss(pair[0], table), pair[1].ss_res

    return min(pairs, key=rank)


def threshold(penalty: float, n: int, p: int) -> float:
    """The partial F above which a criterion that charges `penalty` takes one more coefficient."""
    return (n - p - 1) * expm1(penalty / n)


def solve(comparison: OneMoreTerm) -> Solution:
    n, p = comparison.n, comparison.p
    bars = {"aic": threshold(2, n, p), "bic": threshold(log(n), n, p)}
    # Rounding the ratio to four digits costs more than the usual slack, since 1 is taken from it.
    slack = ROUNDING * min(n - p - 1, 20)
    answers: dict[str, list[Answer]] = {
        "numbers": [numeric(key, bar, bars.values(), slack) for key, bar in bars.items()]
    }
    test = f_test(*comparison.fits) if comparison.fits else None
    if test:
        aic_adds, bic_adds = (defined(test.f) > bar for bar in bars.values())
        clear = all(f_is_clear(test, bar) for bar in bars.values())
        options = ("neither", "aic_only", "bic_only", "both")
        verdict = Choice("verdict", options, aic_adds + 2 * bic_adds, clear)
        answers["numbers"] += [f_answer("f", test), verdict]
    sizes = range(p + 2, 10 * p + 100)
    crossing = sizes[bisect(sizes, USUAL_F, key=lambda rows: threshold(log(rows), rows, p))]
    return Solution({"bars": bars, "test": test, "usual": USUAL_F, "crossing": crossing}, answers)


TYPE = ProblemType(
    {"ratio": 3, "threshold": 2, "numbers": 3},
    pose,
    solve,
    automatic={"numbers": 2},
    printed_models=lambda posed: [fit.terms for fit in posed.fits or ()],
)
