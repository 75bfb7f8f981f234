"""One draw that follows the instructor's story: the signs, slopes and factors of the config."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations

import numpy as np
from numpy.random import Generator

from reportgen.config.handout_givens import SimulatedGivens, SimulatedPredictor
from reportgen.errors import ReportgenError
from reportgen.handout.record import Cells
from reportgen.handout.simulation.lessons import Lesson, Role
from reportgen.handout.simulation.measurement import placed, rounded, stretched
from reportgen.stats.basis import Array, Indices

SHARED = 0.5
"""Without a lesson, the weight of a part that all predictors share. It gives them an r of 0.2."""
NOISE = 0.5
"""Without a lesson or `sigma`, the errors' standard deviation over that of the true means."""

Casting = tuple[int, ...]
"""For each predictor, the position of its role in the lesson."""


def draw_freely(settings: SimulatedGivens, rng: Generator) -> Cells | None:
    """Draw from a linear model with normal errors. It gives None if the response overflows."""
    n, predictors, response = settings.n, settings.predictors, settings.response
    latent = rng.normal(size=(len(predictors), n)) + SHARED * rng.normal(size=n)
    cells: Cells = {}
    columns: list[Array] = []
    for predictor, values in zip(predictors, latent * _signs(predictors)[:, None], strict=True):
        if predictor.levels:
            groups = _groups(values, len(predictor.levels))
            cells[predictor.name] = [predictor.levels[group] for group in groups]
            columns.append(groups.astype(float))
        else:
            cells[predictor.name] = rounded(predictor, stretched(predictor, values, rng))
            columns.append(np.array(cells[predictor.name], dtype=float))
    effects = [p.slope * x for p, x in zip(predictors, columns, strict=True) if p.slope]
    typical = np.mean([effect.std() for effect in effects]) if effects else settings.sigma or 1.0
    has_scale = bool(effects or settings.sigma)
    for predictor, sign, x in zip(predictors, _signs(predictors), columns, strict=True):
        if predictor.slope is None and predictor.sign != 0:
            effects.append(sign * typical * rng.uniform(0.6, 1.2) * x / x.std())
    means = np.sum([np.zeros(n), *effects], axis=0)
    y = means + rng.normal(0, settings.sigma or NOISE * means.std() or 1.0, n)
    observed = placed(response, y) if has_scale else rounded(response, stretched(response, y, rng))
    return cells | {response.name: observed} if observed else None


def _signs(predictors: Sequence[SimulatedPredictor]) -> Array:
    return np.array([predictor.sign or 1 for predictor in predictors], dtype=float)


def _groups(values: Array, count: int) -> Indices:
    """Cut the values into groups of nearly equal size, from the lowest up."""
    return values.argsort().argsort() * count // len(values)


def draw_for_lesson(settings: SimulatedGivens, lesson: Lesson, rng: Generator) -> Cells | None:
    predictors = settings.predictors
    real, castings = _castings(predictors, lesson)
    sketch = lesson.sketch(rng, settings.n, len(predictors), real)
    casting = list(castings[rng.integers(len(castings)) if settings.shuffle else 0])
    x, t = sketch.x[:, casting], sketch.t[casting]
    roles = lesson.role_lists(len(predictors))[real]
    cells: Cells = {predictor.name: [] for predictor in predictors}
    for at, predictor in enumerate(predictors):
        if predictor.sign:
            # Reversing a column reverses its effect, and leaves every fit as it was.
            t[at] = t[at] if roles[casting[at]].kind == "real" else abs(t[at])
            reversal = predictor.sign * np.sign(t[at])
            x[:, at], t[at] = reversal * x[:, at], reversal * t[at]
        if predictor.levels:
            x[:, at] = groups = _groups(x[:, at], len(predictor.levels))
            cells[predictor.name] = [predictor.levels[group] for group in groups]
    slopes, y = _response(x, t, rng)
    measured = np.column_stack([stretched(p, c, rng) for p, c in zip(predictors, x.T, strict=True)])
    response = stretched(settings.response, y, rng)
    if sloped := [at for at, predictor in enumerate(predictors) if predictor.slope]:
        # An estimate is near the true slope, and differs from student to student.
        error = rng.normal(size=len(sloped)).clip(-2, 2) / np.maximum(np.abs(t[sloped]), 5)
        wanted = np.array([predictors[at].slope for at in sloped]) * (1 + error)
        # Each slope, with its predictor over its whole range, asks for a scale of the response.
        scales = (
            wanted * np.ptp(measured, axis=0)[sloped] / np.ptp(x, axis=0)[sloped] / slopes[sloped]
        )
        has_range = "range" in settings.response.model_fields_set
        scale = min(*scales, np.ptp(response) / np.ptp(y) if has_range else np.inf)
        middles = measured[:, sloped].mean(axis=0)
        measured[:, sloped] = middles + (measured[:, sloped] - middles) * scale / scales
        observed = placed(settings.response, scale * y)
    else:
        observed = rounded(settings.response, response)
    cells |= {
        p.name: rounded(p, c) for p, c in zip(predictors, measured.T, strict=True) if not p.levels
    }
    return cells | {settings.response.name: observed} if observed else None


def _response(x: Array, t: Array, rng: Generator) -> tuple[Array, Array]:
    """Give the slopes and the response that have these t statistics.

    Noise that is orthogonal to the predictors, with σ̂ = 1, leaves each t just as it is asked for.
    """
    n, k = x.shape
    q, r = np.linalg.qr(np.column_stack([np.ones(n), x]))
    noise = rng.normal(size=n)
    noise -= q @ (q.T @ noise)
    noise *= np.sqrt((n - k - 1) / (noise @ noise))
    slopes = t * np.linalg.norm(np.linalg.pinv(r), axis=1)[1:]
    return slopes, x @ slopes + noise


@lru_cache(maxsize=16)
def _castings(
    predictors: tuple[SimulatedPredictor, ...], lesson: Lesson
) -> tuple[int, list[Casting]]:
    """Give the number of real terms, and the ways to share out the roles that fit the story best.

    The number of real terms is the lesson's usual one, unless another fits the story better.
    """
    terms = len(predictors)
    lists = lesson.role_lists(terms)
    best: tuple[float, int, list[Casting]] = np.inf, 0, []
    for real in sorted(lists, key=lambda real: abs(real - lesson.usual_real(terms))):
        misfits = np.array([[_misfit(p, role) for role in lists[real]] for p in predictors])
        castings = np.array(list(permutations(range(terms))))
        costs = misfits[np.arange(terms), castings].sum(axis=1)
        if costs.min() < best[0]:
            best = costs.min(), real, list(map(tuple, castings[costs == costs.min()].tolist()))
        if best[0] == 0:
            break
    if not best[2]:
        roles = lists[min(lists)][: lesson.fewest_terms]
        raise ReportgenError(
            f"Data on which {lesson.claim} need {' and '.join(map(_described, roles))}.\n"
            "Add predictors, or take out some `effect`, `slope` or `levels`."
        )
    return best[1], best[2]


def _misfit(predictor: SimulatedPredictor, role: Role) -> float:
    """Say how badly a role goes with what the config says of a predictor."""
    if role.needs_numbers and predictor.levels:
        return np.inf
    if predictor.sign == 0:
        return {"idle": 0, "stand_in": 1}.get(role.kind, np.inf)
    if predictor.slope:
        return {"real": 0, "disputed": 2}.get(role.kind, np.inf)
    return {"idle": 2, "real": 0}.get(role.kind, 1) if predictor.sign else 0


def _described(role: Role) -> str:
    effect = {"real": "that may have an effect", "disputed": "that may have a slight effect"}
    return (
        f"a {'numeric ' * role.needs_numbers}predictor {effect.get(role.kind, 'without a slope')}"
    )
