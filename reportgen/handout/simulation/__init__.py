"""A data set for each student: simulated, or sampled from a file.

Draws are seeded, and are repeated until one has no decision that rounding could change.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from reportgen.config.handout_givens import SimulatedGivens
from reportgen.errors import ReportgenError
from reportgen.handout.answers import close_calls
from reportgen.handout.givens import Data
from reportgen.handout.simulation.lessons import LESSONS, Lesson
from reportgen.handout.simulation.measurement import as_data, check_ranges
from reportgen.handout.simulation.stories import draw_for_lesson, draw_freely
from reportgen.selection.rule import Rule

MOST_DRAWS = 400
MOST_CLOSE_SAMPLES = 25
"""Real data may have close decisions in every sample, so the search for a clear one is short."""
SPARE_ROWS = 4
"""The rows that data need beyond their number of slopes."""

_OBSTACLES = {
    "lesson": "the lesson did not hold on the rounded data. Try other `n` or `predictors`, more "
    "`decimals`, wider ranges for terms with a `slope`, or the usual `rule` and thresholds",
    "close": "some decision was so close that rounding could change it. Try a smaller `n`, fewer "
    "`predictors` or more `decimals`",
    "range": "the slopes and the errors took the response outside its `range`. Widen that range, "
    "or leave it out",
    "rounding": "rounding left a model without a fit. Allow more `decimals`, or a larger `n`",
}

Result = TypeVar("Result")


def generator(*keys: str) -> Generator:
    """A stream that depends on the keys alone, and from which they cannot be worked out."""
    digest = hashlib.sha256(json.dumps(keys).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def simulate(
    settings: SimulatedGivens, rule: Rule, rng: Generator, use: Callable[[Data], Result | None]
) -> Result:
    """Return what `use` makes of the first good draw. It returns None to have another."""
    lesson = LESSONS[settings.lesson] if settings.lesson else None
    claim = f" on which {lesson.claim}" if lesson else ""
    _check_possible(settings, lesson, claim)
    failures: Counter[str] = Counter()
    for _ in range(MOST_DRAWS):
        cells = draw_for_lesson(settings, lesson, rng) if lesson else draw_freely(settings, rng)
        if cells is None:
            failures["range"] += 1
        elif not (data := as_data(settings, cells, rule)).is_regular:
            failures["lesson" if lesson else "rounding"] += 1
        elif lesson and not lesson.holds(data):
            failures["lesson"] += 1
        elif (lesson and any(close_calls(data.selection))) or (result := use(data)) is None:
            failures["close"] += 1
        else:
            return result
    obstacle = _OBSTACLES[failures.most_common(1)[0][0]]
    raise ReportgenError(
        f"None of {MOST_DRAWS} draws gave usable data{claim}.\nMostly, {obstacle}."
    )


def _check_possible(settings: SimulatedGivens, lesson: Lesson | None, claim: str) -> None:
    terms = len(settings.predictors)
    if lesson and terms < lesson.fewest_terms:
        raise ReportgenError(f"Data{claim} need at least {lesson.fewest_terms} `predictors`.")
    levels = [len(predictor.levels) for predictor in settings.predictors]
    slopes = sum(max(count - 1, 1) for count in levels)
    rows = max(lesson.fewest_rows if lesson else 0, slopes + SPARE_ROWS, 2 * max(levels))
    if settings.n < rows:
        raise ReportgenError(f"With {terms} predictors, data{claim} need `n` of at least {rows}.")
    check_ranges(settings)


def sample(whole: Data, size: int, rng: Generator, is_clear: Callable[[Data], bool]) -> Data:
    """Draw rows without replacement, and keep them in the file's order."""
    n, fewest = whole.source.n, whole.source.full.p + SPARE_ROWS - 1
    if not fewest <= size < n:
        raise ReportgenError(
            f"`sample` is {size:,}, and must be at least {fewest} and less than the {n:,} complete "
            "rows of the file."
        )
    regular: list[Data] = []
    for _ in range(MOST_DRAWS):
        data = whole.taking(sorted(rng.choice(n, size, replace=False).tolist()))
        if data.is_regular:
            regular.append(data)
            if is_clear(data):
                return data
        if len(regular) == MOST_CLOSE_SAMPLES:
            break
    if not regular:
        raise ReportgenError(
            f"None of {MOST_DRAWS} samples of {size:,} rows can fit every term, with two rows or "
            "more at each level of each factor.\nRaise `sample`, or drop a term with rare values."
        )
    return regular[0]
