"""The rows that a search for the least PRESS carries, with a summary of those that it does not.

On the bulk of a large data set leverages are small, and 1/(1 − h)² ≥ 1 + 2h loses little. With f
the residuals of the full model and η the greatest leverage in the bulk, the triangle inequality
gives

    √Σ h e²  ≥  √Σ h f²  −  √(η · (SS_Res − SS_Res of the full model)).

Σ h f² is the sum of the leverages of a few summary rows: the R of the bulk's rows times their f.
"""

from typing import NamedTuple, TypeVar

import numpy as np

from reportgen.stats.basis import Array
from reportgen.stats.observations import Observations
from reportgen.stats.standardise import triangular

SMALL_LEVERAGE = 0.01
FEW_ROWS = 512
BLOCK_ROWS = 1 << 15

Number = TypeVar("Number", float, Array)


class PressRows(NamedTuple):
    exact: Array
    leverage: Array
    """This is the intercept's part in the leverage of each exact row."""
    summary: Array
    bulk_moment: float
    """This is the intercept's part in Σ h f²."""
    bulk_leverage: float


def press_rows(obs: Observations, most: int) -> PressRows:
    """Carry at most `most` rows, those with the greatest leverage."""
    rows, unit = obs.data.rows, obs.data.unit
    whole = PressRows(rows, unit**2, rows[:0], 0.0, 0.0)
    if len(rows) <= min(most, FEW_ROWS):
        return whole
    f, h = obs.residuals_and_leverages(obs.full.subset)
    count = min(most, max(FEW_ROWS // 8, int(np.count_nonzero(h > SMALL_LEVERAGE))))
    if len(rows) <= min(most, 2 * count):
        return whole
    exact = np.sort(np.argpartition(h, -count)[-count:])
    f[exact] = h[exact] = 0
    blocks = (slice(start, start + BLOCK_ROWS) for start in range(0, len(rows), BLOCK_ROWS))
    summary = triangular(np.vstack([triangular(rows[b] * f[b, None]) for b in blocks]))
    return PressRows(rows[exact], unit[exact] ** 2, summary, float(unit**2 @ f**2), float(h.max()))


def bulk_floor(moment: Number, leverage: float, excess: Number) -> Number:
    """Bound 2 Σ h e² from below, given Σ h f², η, and SS_Res less that of the full model."""
    floor: Number = 2 * np.maximum(moment**0.5 - (leverage * np.maximum(excess, 0)) ** 0.5, 0) ** 2
    return floor
