"""Leave-one-out cross-validation without refitting."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from reportgen.handout.answers import ROUNDING, Answer, least_of, numeric
from reportgen.handout.givens import Data
from reportgen.handout.problems.base import ProblemType, Request, Solution, press_of
from reportgen.stats.diagnostics import diagnose, refit_without
from reportgen.stats.fit import Fit, Subset, plus
from reportgen.stats.model import fit_equation

CHECKED_ROWS = 3


@dataclass(frozen=True)
class Validation:
    data: Data
    models: tuple[Fit, ...]
    nested: bool
    """Whether one of the models holds another."""
    rows: int
    orders: dict[str, tuple[int, ...]]
    """The terms in the order in which they are added, under "given" and "reverse"."""

    @property
    def hierarchical(self) -> bool:
        return any(self.data.parents)


def pose(request: Request) -> Validation:
    data = request.data(fewest_terms=2)
    terms = data.source.full.subset
    given, reverse = (_parents_first(order, data.parents) for order in (terms, terms[::-1]))
    halves = (given[: len(terms) // 2], given[len(terms) // 2 :])
    fits = request.models() or [
        data.source.fit(plus(half, *(parent for term in half for parent in data.parents[term])))
        for half in halves
    ]
    nested = any(set(a.subset) < set(b.subset) for a, b in permutations(fits, 2))
    return Validation(data, tuple(fits), nested, CHECKED_ROWS, {"given": given, "reverse": reverse})


def _parents_first(terms: Sequence[int], parents: Sequence[Subset]) -> tuple[int, ...]:
    """The terms in their order, except that each waits for the terms that it needs."""
    order: list[int] = []
    for _ in terms:
        order.append(next(t for t in terms if t not in order and set(parents[t]) <= set(order)))
    return tuple(order)


def solve(posed: Validation) -> Solution:
    source = posed.data.source
    paths = {
        key: [source.fit(plus((), *order[:size])) for size in range(len(order) + 1)]
        for key, order in posed.orders.items()
    }
    curves = {key: [press_of(fit, source) for fit in path] for key, path in paths.items()}
    scores = [press_of(fit, source) for fit in posed.models]
    equation = fit_equation(posed.data.regression, source.full)
    diagnostics = diagnose(equation)
    refits = [refit_without(equation, position) for position in range(posed.rows)]
    first = refits[0]
    slack = 2 * ROUNDING * abs(first.error) / (1 - diagnostics.leverage[0])
    best = least_of("best", [fit.terms for fit in posed.models], scores)
    turns = {key: least_of(key, [fit.terms for fit in paths[key]], curves[key]) for key in paths}
    answers: dict[str, list[Answer]] = {
        "check": [numeric("deleted", first.error, [float(diagnostics.residual[0])], float(slack))],
        "compare": [*(numeric(f"cv_{at}", cv, scores) for at, cv in enumerate(scores, 1)), best],
        "order": list(turns.values()),
    }
    working = {
        "diagnostics": diagnostics,
        "refits": refits,
        "scores": scores,
        "best": best.correct,
        "curves": curves,
        "rises": any(curve != sorted(curve, reverse=True) for curve in curves.values()),
        "lowest": {key: paths[key][turn.correct] for key, turn in turns.items()},
    }
    lowest = (paths[key][turn.correct] for key, turn in turns.items())
    return Solution(working, answers, [*posed.models, *lowest])


TYPE = ProblemType(
    {"update": 4, "deleted": 3, "check": 2, "compare": 2, "order": 3},
    pose,
    solve,
    uses_file=True,
    automatic={"check": 1, "compare": 1.5, "order": 1},
)
