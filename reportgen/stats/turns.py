"""Whether the means of a response rise and fall over a few ordered values, beyond doubt.

A step between two means counts only if it is large, and a t test finds it at a strict level. The
test takes the greater of each value's own variance and the pooled one, and counts rows that
resemble their neighbours as fewer. It must also hold on the means of any clusters of rows.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc, stdtr

from reportgen.stats.basis import Array, Indices

LEVEL = 2e-4
"""A step is tested at this level, shared among the columns and values that are tried."""
LEAST_STEP = 0.25
"""A step must be this many standard deviations of the rows about their means."""
FEWEST_ROWS = 3
ROUNDING = 1e-9


class Profile(NamedTuple):
    turns: int
    """The means change direction this often, counting only steps that are beyond doubt."""
    roughness: float = 0.0
    """The mean squared second difference of the means, over their variance.

    It is about 6 for means in a random order, and under 2 for a parabola or one wave.
    """

    @property
    def jagged(self) -> bool:
        """A single peak must be sharper than a bell curve; a zigzag, than a wave."""
        return self.roughness > (2.5 if self.turns > 1 else 7)


def profile_of(x: Array, y: Array, clusterings: Iterable[Indices], tried: int = 1) -> Profile:
    """`y` is of order 1 at most, and `tried` is the number of columns that get this test."""
    groups = np.unique(x, return_inverse=True)[1]
    level = LEVEL / tried / max(1, groups.max() - 2)
    rises = _rises(groups, y, level)
    if not _turns(rises):
        return Profile(0)
    for clusters in clusterings:
        firsts = np.unique(clusters, return_index=True)[1]
        rises &= _rises(groups[firsts], _means(clusters, y), level)
    means = _means(groups, y)
    return Profile(_turns(rises), float(np.mean(np.diff(means, 2) ** 2) / means.var()))


def _means(groups: Indices, y: Array) -> Array:
    return np.bincount(groups, y) / np.bincount(groups)


def _rises(groups: Indices, y: Array, level: float) -> NDArray[np.bool_]:
    """Entry (i, j) says that mean j exceeds mean i beyond doubt."""
    counts, means = np.bincount(groups), _means(groups, y)
    residuals = y - means[groups]
    squares = np.bincount(groups, residuals**2)
    pooled = max(squares.sum() / max(len(y) - len(counts), 1), ROUNDING**2)
    own = squares / np.maximum(counts - 1, 1)
    effective = counts / _inflation(groups, residuals)
    errors = np.maximum(own, pooled) / effective
    steps, variance = means - means[:, None], errors + errors[:, None]
    # Welch's degrees of freedom.
    shares = errors**2 / np.maximum(effective - 1, 0.5)
    freedom = variance**2 / (shares + shares[:, None])
    # Where one mean's error swamps the other's, skewness no longer cancels between them.
    lopsided = own / counts > 9 * (own / counts)[:, None]
    lopsided |= lopsided.T
    certain = stdtr(freedom, -steps / np.sqrt(variance)) < np.where(lopsided, level / 300, level)
    enough = counts >= FEWEST_ROWS
    found: NDArray[np.bool_] = certain & (steps > LEAST_STEP * np.sqrt(pooled))
    return found & enough & enough[:, None]


def _inflation(groups: Indices, residuals: Array) -> float:
    """How much the likeness of neighbouring rows in one group adds to the variance of its mean.

    It is the greater of an autoregression's (1 + ρ)/(1 − ρ) and the excess variance of batch
    means, which also sees long runs of rows that are only a little alike.
    """
    total, together = residuals @ residuals, groups[1:] == groups[:-1]
    if total <= ROUNDING**2:
        return 1.0
    rho = (residuals[1:] * residuals[:-1]) @ together / total
    # Residuals about a short run's own mean understate the correlation.
    rho += together.mean() * (1 + 4 * rho) * (groups.max() + 1) / len(groups)
    rho = float(np.clip(rho, 0, 0.999))
    return max((1 + rho) / (1 - rho), *(_batch_ratio(groups, residuals, n) for n in (3, 8)))


def _batch_ratio(groups: Indices, residuals: Array, parts: int) -> float:
    """The F ratio of each group's rows, cut in file order into parts, or 1 if it is ordinary."""
    order, counts = np.argsort(groups, kind="stable"), np.bincount(groups)
    group = groups[order]
    rank = np.arange(len(order)) - (np.cumsum(counts) - counts)[group]
    batches = np.unique(group * parts + rank * parts // counts[group], return_inverse=True)[1]
    fitted = _means(batches, residuals[order])[batches]
    between, within = batches.max() + 1 - len(counts), len(order) - batches.max() - 1
    if min(between, within) < 1:
        return 1.0
    rest = max(np.sum((residuals[order] - fitted) ** 2), ROUNDING**2)
    ratio = float(fitted @ fitted / between / (rest / within))
    return ratio if fdtrc(between, within, ratio) < 0.02 else 1.0


def _turns(rises: NDArray[np.bool_]) -> int:
    """Count the turns in the longest chain of steps that goes up and down alternately."""
    up, down = np.zeros((2, len(rises)), dtype=int)
    for j in range(1, len(rises)):
        up[j] = (down[:j] + 1)[rises[:j, j]].max(initial=0)
        down[j] = (up[:j] + 1)[rises[j, :j]].max(initial=0)
    return max(int(max(up.max(), down.max())) - 1, 0)
