"""The bias from leaving out a term, derived and then checked on printed sums of products."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.handout.answers import ROUNDING, numeric
from reportgen.handout.givens import Data, require_single_columns, subset_named
from reportgen.handout.problems.base import ProblemType, Request, Solution
from reportgen.handout.simulation.lessons import flipped_pair

LEAST_INDEPENDENCE = 1e-3
"""Where 1 − r² is below this, the printed sums no longer determine the two slopes."""


@dataclass(frozen=True)
class Sums:
    """Centred sums of squares and products: 1 is the kept term, and 2 the omitted one."""

    response: str
    kept: str
    omitted: str
    n: int
    s11: float
    s12: float
    s22: float
    s1y: float
    s2y: float


def pose(request: Request) -> Sums:
    data, settings = request.data(fewest_terms=2), request.settings
    require_single_columns(data)
    if settings.kept and settings.omitted:
        pair = [subset_named(data.source, [name])[0] for name in (settings.kept, settings.omitted)]
    else:
        pair = list(flipped_pair(data) or _most_correlated(data))
    columns = np.column_stack([data.regression.x[:, pair], data.regression.y])
    s = np.cov(columns.T) * (len(columns) - 1)
    exact = (s[0, 0], s[0, 1], s[1, 1], s[0, 2], s[1, 2])
    s11, s12, s22, s1y, s2y = (float(request.figures.amount.text(value)) for value in exact)
    # In an orthogonal design S₁₂ is zero but for rounding error.
    s12 = s12 if s12**2 > 1e-24 * s11 * s22 else 0.0
    kept, omitted = data.source.named(pair)
    if s12**2 > (1 - LEAST_INDEPENDENCE) * s11 * s22:
        raise ReportgenError(
            f'"{kept}" and "{omitted}" are too nearly the same to be told apart by hand.\n'
            "Name another pair with `kept` and `omitted`."
        )
    return Sums(data.response, kept, omitted, data.source.n, s11, s12, s22, s1y, s2y)


def _most_correlated(data: Data) -> tuple[int, ...]:
    r = np.atleast_2d(np.corrcoef(data.regression.x.T))
    return max(combinations(range(len(r)), 2), key=lambda pair: abs(r[pair]))


def solve(s: Sums) -> Solution:
    short, alias = s.s1y / s.s11, s.s12 / s.s11
    determinant = s.s11 * s.s22 - s.s12**2
    kept = (s.s22 * s.s1y - s.s12 * s.s2y) / determinant
    omitted = (s.s11 * s.s2y - s.s12 * s.s1y) / determinant
    products = abs(s.s22 * s.s1y) + abs(s.s12 * s.s2y) + abs(kept) * (s.s11 * s.s22 + s.s12**2)
    answers = [
        numeric("short", short, [kept]),
        numeric("long", kept, [short], slack=ROUNDING * products / determinant),
    ]
    working = {"short": short, "alias": alias, "kept": kept, "omitted": omitted}
    return Solution(working, {"check": answers})


TYPE = ProblemType(
    {"bias": 3, "alias": 3, "check": 3, "story": 2}, pose, solve, automatic={"check": 2}
)
