"""Seeded data sets on which a lesson holds and no decision is close."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from math import ceil, floor, log10
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from reportgen.config.handout_givens import SimulatedGivens, SimulatedVariable
from reportgen.errors import ReportgenError
from reportgen.handout.answers import close_calls
from reportgen.handout.givens import Data
from reportgen.handout.lessons import LESSONS, Lesson, Sketch
from reportgen.render.names import Names
from reportgen.selection.rule import Rule
from reportgen.stats.basis import Array
from reportgen.stats.fit import Undefined
from reportgen.stats.model import Regression
from reportgen.stats.observations import Observations

MOST_DRAWS = 400
USUAL_STEPS = 300
FEWEST_STEPS = 10
SPARE_ROWS = 4
"""Beyond the number of predictors."""

_OBSTACLES = {
    "lesson": "the lesson did not hold on the rounded data. Try other `n` or `predictors`, more "
    "`decimals`, or the usual `rule` and thresholds",
    "close": "some decision was so close that rounding could change it. Try a smaller `n`, fewer "
    "`predictors` or more `decimals`",
}

Result = TypeVar("Result")


def generator(*keys: str) -> Generator:
    """A stream that depends on the keys alone, and from which they cannot be worked out."""
    digest = hashlib.sha256(json.dumps(keys).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def simulate(
    settings: SimulatedGivens, rule: Rule, rng: Generator, use: Callable[[Data], Result | None]
) -> Result:
    """What `use` makes of the first good draw. It returns None to have another."""
    lesson = LESSONS[settings.lesson]
    _check_possible(settings, lesson)
    failures: Counter[str] = Counter()
    for _ in range(MOST_DRAWS):
        data = _draw(settings, lesson, rule, rng)
        if not (_is_regular(data) and lesson.holds(data)):
            failures["lesson"] += 1
        elif any(close_calls(data.selection)) or (result := use(data)) is None:
            failures["close"] += 1
        else:
            return result
    obstacle = _OBSTACLES[failures.most_common(1)[0][0]]
    raise ReportgenError(
        f"None of {MOST_DRAWS} draws gave usable data on which {lesson.claim}.\nMostly, {obstacle}."
    )


def _check_possible(settings: SimulatedGivens, lesson: Lesson) -> None:
    terms = len(settings.predictors)
    rows = max(lesson.fewest_rows, terms + SPARE_ROWS)
    if terms < lesson.fewest_terms:
        raise ReportgenError(
            f"Data on which {lesson.claim} need at least {lesson.fewest_terms} `predictors`."
        )
    if settings.n < rows:
        raise ReportgenError(
            f"With {terms} predictors, data on which {lesson.claim} need `n` of at least {rows}."
        )
    for variable in settings.variables:
        low, high = _steps(variable)
        if high - low < FEWEST_STEPS:
            raise ReportgenError(
                f'The range of "{variable.name}" holds only {high - low + 1} values with '
                f"{variable.decimals} decimals.\nWiden its `range`, or allow more `decimals`."
            )


def _draw(settings: SimulatedGivens, lesson: Lesson, rule: Rule, rng: Generator) -> Data:
    names = tuple(variable.name for variable in settings.predictors)
    sketch = lesson.sketch(rng, settings.n, len(names))
    x = rng.permutation(sketch.x, axis=1) if settings.shuffle else sketch.x
    columns = zip(settings.variables, (*x.T, _response(sketch, rng)), strict=True)
    cells = {variable.name: _measured(variable, values, rng) for variable, values in columns}
    numbers = np.array(list(cells.values()), dtype=float).T
    x, y = numbers[:, :-1], numbers[:, -1]
    problem = Regression(Observations.of(x, y, names), x, y, None, names)
    labels = {variable.name: variable.label for variable in settings.variables if variable.label}
    units = {variable.name: variable.unit for variable in settings.variables if variable.unit}
    parents = ((),) * len(names)
    return Data(settings.response.name, cells, Names(labels, units), problem, parents, rule)


def _response(sketch: Sketch, rng: Generator) -> Array:
    """Noise orthogonal to the predictors, with σ̂ = 1, leaves each t just as the sketch has it."""
    n, k = sketch.x.shape
    q, r = np.linalg.qr(np.column_stack([np.ones(n), sketch.x]))
    noise = rng.normal(size=n)
    noise -= q @ (q.T @ noise)
    noise *= np.sqrt((n - k - 1) / (noise @ noise))
    standard_errors = np.linalg.norm(np.linalg.inv(r), axis=1)[1:]
    response: Array = sketch.x @ (sketch.t * standard_errors) + noise
    return response


def _decimals(variable: SimulatedVariable) -> int:
    low, high = variable.range
    usual = max(0, ceil(log10(USUAL_STEPS / (high - low))))
    return usual if variable.decimals is None else variable.decimals


def _steps(variable: SimulatedVariable) -> tuple[int, int]:
    """The ends of the range, in units of the last decimal."""
    low, high = (round(end * 10 ** _decimals(variable), 6) for end in variable.range)
    return ceil(low), floor(high)


def _measured(variable: SimulatedVariable, values: Array, rng: Generator) -> list[str]:
    """Spread over most of the range, and rounded as a measurement would be."""
    (low, high), decimals = _steps(variable), _decimals(variable)
    first, last = low + (high - low) * (rng.uniform(0, 0.12, 2) + np.array([0, 0.88]))
    steps = np.interp(values, [values.min(), values.max()], [first, last]).round()
    return [f"{step / 10**decimals:z.{decimals}f}" for step in steps]


def _is_regular(data: Data) -> bool:
    """Whether every figure exists, which coarse rounding can prevent."""
    source, full = data.source, data.source.full
    has_press = not isinstance(source.press(full.subset), Undefined)
    return full.p > full.size and full.ss_res > 0 and has_press
