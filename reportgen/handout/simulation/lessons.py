"""Data that teach a lesson: how each is made, and how to tell that it really happens.

A lesson fixes the predictors' correlations and the t statistic of each term in the full model.
That makes it likely at any n, and `holds` then checks it on the rounded data.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from math import exp, sqrt
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from reportgen.config.handout_givens import LessonName
from reportgen.handout.answers import defined
from reportgen.handout.givens import Data
from reportgen.handout.stand_in import averaging
from reportgen.selection.findings.traps import stand_ins
from reportgen.selection.rule import DEFAULT_THRESHOLDS
from reportgen.stats.basis import Array
from reportgen.stats.ftest import f_test

CLEAR_F = 4.0
CLOSEST_STAND_IN = 30
"""A stand-in gets closer to its average up to this many rows. A closer one would need equal
weights to mislead forward selection."""
CLEAR_LOSS = 0.01
"""The least fall in R²_pred that counts as predicting worse."""


class Sketch(NamedTuple):
    """Predictors in the order of their roles, and the t statistic of each."""

    x: Array
    t: Array


class Role(NamedTuple):
    kind: Literal["real", "disputed", "stand_in", "idle"]
    needs_numbers: bool = False
    """Whether a factor is unfit for it."""


REAL, IDLE = Role("real"), Role("idle")


@dataclass(frozen=True)
class Lesson:
    claim: str
    """It completes "data on which ..."."""
    sketch: Callable[[Generator, int, int, int], Sketch]
    """It takes the numbers of rows, of predictors, and of those with a clear effect."""
    holds: Callable[[Data], bool]
    usual_real: Callable[[int], int]
    """How many of so many predictors have a clear effect, unless the config says otherwise."""
    first_roles: tuple[Role, ...] = (REAL,)
    next_role: Role | None = None
    """The role that must follow the real terms, if there is one."""
    fewest_rows: int = 8

    @property
    def fewest_terms(self) -> int:
        return len(self.first_roles) + bool(self.next_role)

    def role_lists(self, terms: int) -> dict[int, tuple[Role, ...]]:
        """The predictors' roles for each possible number of real terms."""
        last = (self.next_role,) if self.next_role else ()
        spare = terms - self.fewest_terms
        lists = [(*self.first_roles, *[REAL] * more, *last) for more in range(spare + 1)]
        return {
            sum(role.kind == "real" for role in roles): (*roles, *[IDLE] * (terms - len(roles)))
            for roles in lists
        }


def _background(rng: Generator, n: int, k: int, real: int, strength: float = 5) -> Sketch:
    """Mildly correlated predictors, of which the first few matter and the rest clearly do not."""
    # Start from orthogonal columns, since chance alone makes few rows highly collinear.
    orthogonal = sqrt(n) * np.linalg.qr(rng.normal(size=(n, k))).Q
    x = orthogonal + 0.3 * (rng.normal(size=(n, k)) + rng.normal(size=(n, 1)))
    return Sketch(x, np.append(strength * rng.uniform(1, 1.6, real), _idle(rng, k - real)))


def _idle(rng: Generator, count: int) -> Array:
    """Small t statistics, spread out so that the order in which their terms leave is clear."""
    f = 0.85 * (np.arange(count) + rng.uniform(0.1, 0.6, count)) / max(count, 1)
    t: Array = rng.permutation(np.sqrt(f) * rng.choice([-1, 1], count))
    return t


def _strength(n: int) -> float:
    """A t that gives a plausible R² at any n."""
    return max(4.0, 0.9 * sqrt(n))


def _stand_in(rng: Generator, n: int, k: int, real: int) -> Sketch:
    """The first is nearly the mean of the next two, which the response weighs unequally.

    A lenient rule sees any difference in the weights, so some draws have none.
    """
    x, t = _background(rng, n, k, real)
    t[0], t[real] = t[real], t[0]
    rows = min(n, CLOSEST_STAND_IN)
    blur = sqrt(1.1 / rows)
    x[:, 1:3] /= x[:, 1:3].std(axis=0)
    x[:, 0] = x[:, 1:3].mean(axis=1) + blur * rng.normal(size=n)
    ratio = sqrt(1 + rng.uniform(1, 1.3) * min(0.25, 3.3 / rows) * (rng.random() < 0.7))
    t[1:3] = rng.uniform(0.9, 1.6) * min(sqrt(n), 3.3) * rng.permutation([ratio, 1 / ratio])
    return Sketch(x, t)


def _is_trapped(data: Data) -> bool:
    picks = data.selection.picks
    if not picks["backward"].subset == picks["bic"].subset != picks["forward"].subset:
        return False
    average = averaging(data)
    is_missed = any(story.missed for story in stand_ins(data.selection, "bic"))
    has_own_rule = data.rule.criterion or data.rule.enter != DEFAULT_THRESHOLDS[data.rule.key]
    return is_missed and average is not None and (average.is_unequal or bool(has_own_rule))


def _marginal_term(rng: Generator, n: int, k: int, real: int) -> Sketch:
    """After the real terms comes one whose F is between the thresholds of AIC and BIC."""
    x, t = _background(rng, n, k, real + 1, _strength(n))
    low, high = exp(2 / n) - 1, n ** (1 / n) - 1
    t[real] = sqrt((n - k - 1) * (low + rng.uniform(0.3, 0.8) * (high - low)))
    return Sketch(x, t)


def _criteria_disagree(data: Data) -> bool:
    picks = data.selection.picks
    return set(picks["bic"].subset) < set(picks["aic"].subset)


def _few_real_terms(rng: Generator, n: int, k: int, real: int) -> Sketch:
    return _background(rng, n, k, real, strength=3.5)


def _overfits(data: Data) -> bool:
    selection = data.selection
    smaller, larger = map(selection.score, (selection.picks["bic"], data.source.full))
    worse = defined(larger.r2_pred) < defined(smaller.r2_pred) - CLEAR_LOSS
    return worse and larger.r2 > smaller.r2 + 0.002


def _opposed_pair(rng: Generator, n: int, k: int, real: int) -> Sketch:
    """The first lowers the response, but rises with the second, which raises it more."""
    x, t = _background(rng, n, k, real)
    x[:, 0] = x[:, 1] + 0.55 * rng.normal(size=n)
    t[0] = -0.8 * _strength(n) * rng.uniform(1, 1.3)
    t[1] = -t[0] * rng.uniform(2.2, 3)
    return Sketch(x, t)


def flipped_pair(data: Data) -> tuple[int, int] | None:
    """A term, and another whose omission turns its clear slope into a clear opposite one."""
    source = data.source
    numeric = [term for term, width in enumerate(source.widths) if width == 1]
    for kept, omitted in permutations(numeric, 2):
        both = (min(kept, omitted), max(kept, omitted))
        column = source.starts[kept]
        if source.slopes((kept,))[column] * source.slopes(both)[column] < 0:
            alone = f_test(source.null, source.fit((kept,)))
            beside = f_test(source.fit((omitted,)), source.fit(both))
            if min(defined(alone.f), defined(beside.f)) > CLEAR_F:
                return kept, omitted
    return None


def _clear_terms(rng: Generator, n: int, k: int, real: int) -> Sketch:
    return _background(rng, n, k, real, _strength(n))


def _all_agree(data: Data) -> bool:
    (fit, _), *others = data.selection.distinct_picks
    return not others and 0 < fit.size < len(data.source.names)


_PAIR = (Role("real", needs_numbers=True),) * 2

LESSONS: dict[str, Lesson] = {
    LessonName.STAND_IN: Lesson(
        "forward selection is trapped by a stand-in",
        _stand_in,
        _is_trapped,
        usual_real=lambda terms: 2,
        first_roles=(Role("stand_in", needs_numbers=True), *_PAIR),
    ),
    LessonName.AIC_BIC: Lesson(
        "AIC and BIC disagree",
        _marginal_term,
        _criteria_disagree,
        usual_real=lambda terms: max(1, (terms - 1) // 2),
        next_role=Role("disputed", needs_numbers=True),
        # Below n = 8, ln n is under 2. Below 10, the two penalties are too close to tell apart.
        fewest_rows=10,
    ),
    LessonName.OVERFITTING: Lesson(
        "the larger model predicts worse",
        _few_real_terms,
        _overfits,
        usual_real=lambda terms: max(1, terms // 3),
        next_role=IDLE,
    ),
    LessonName.SIGN_FLIP: Lesson(
        "omitting a term flips a sign",
        _opposed_pair,
        lambda data: flipped_pair(data) is not None,
        usual_real=lambda terms: 2,
        first_roles=_PAIR,
    ),
    LessonName.AGREEMENT: Lesson(
        "all methods agree",
        _clear_terms,
        _all_agree,
        usual_real=lambda terms: (terms + 1) // 2,
        next_role=IDLE,
    ),
}
