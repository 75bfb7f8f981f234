"""Answers that are wrong for a student's own data, and right for another student's.

In a large class one number often fits someone else by chance. So a pair is noted only if several
answers fit, and chance would give that for no pair in 99 classes of 100.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.handout.record.scheme import ExpectedNumber
from reportgen.marking.results import StudentResult

FEWEST_ANSWERS = 2
FALSE_ALARMS = 0.01
NEIGHBOURHOOD = 0.05
"""The chance of a fit is judged by the answers within this share of the typed number."""


@dataclass(frozen=True)
class FitToOtherData:
    id: str
    other: str
    keys: tuple[str, ...]


def likenesses(results: Sequence[StudentResult]) -> Iterator[FitToOtherData]:
    schemes = [
        {a.key: a for part in result.parts for a in part.answers if isinstance(a, ExpectedNumber)}
        for result in results
    ]
    keys = [key for key in schemes[0] if all(key in scheme for scheme in schemes)]
    values, tolerances = (
        np.array([[getattr(scheme[key], field) for key in keys] for scheme in schemes])
        for field in ("value", "tolerance")
    )
    for result in results:
        judged = [result.judgements.get(key) for key in keys]
        wrong = {
            at: j.number for at, j in enumerate(judged) if j and j.verdict == "wrong" and j.number
        }
        if len(wrong) < FEWEST_ANSWERS:
            continue
        columns, typed = list(wrong), np.array(list(wrong.values()))
        distances = np.abs(values[:, columns] - typed)
        # A copied number agrees to the digits typed, which is far closer than the tolerance.
        widths = np.minimum(tolerances[:, columns], [_last_half_digit(number) for number in typed])
        fits = distances <= widths + 1e-11 * np.abs(typed)
        near = (distances <= NEIGHBOURHOOD * np.abs(typed)).mean(axis=0)
        by_density = np.maximum(near, 0.1) * widths.max(axis=0) / (NEIGHBOURHOOD * np.abs(typed))
        chances = np.maximum(by_density, (fits.sum(axis=0) - 1) / (len(results) - 1)).clip(1e-6, 1)
        # Any of the wrong answers could have been the ones to fit.
        odds = np.where(fits, (chances * len(wrong)).clip(max=1), 1).prod(axis=1)
        is_clear = (fits.sum(axis=1) >= FEWEST_ANSWERS) & (odds * len(results) ** 2 < FALSE_ALARMS)
        if is_clear.any():
            other = int(np.argmin(np.where(is_clear, odds, np.inf)))
            fitting = tuple(keys[at] for at, fit in zip(columns, fits[other], strict=True) if fit)
            yield FitToOtherData(result.student.id, results[other].student.id, fitting)


def _last_half_digit(number: float) -> float:
    """Give the most by which rounding to the typed digits moves a number, or to five if more."""
    digits, _, exponent = f"{abs(number):.4e}".partition("e")
    return 0.51 * 10.0 ** (int(exponent) - len(digits.rstrip("0")) + 2)
