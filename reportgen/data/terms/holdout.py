"""The rows that `holdout` keeps for testing: whole groups, the latest rows, or a random share."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from reportgen.data.terms.expressions import Array
from reportgen.data.terms.sample import FEWEST_ROWS
from reportgen.data.terms.values import Positions
from reportgen.errors import ReportgenError
from reportgen.stats.dependence import Dependence

Mask = np.typing.NDArray[np.bool_]


def latest(dependence: Dependence, share: float) -> Mask:
    """The last periods of a series, which hold as near that share of its rows as can be."""
    assert dependence.periods is not None
    rows = len(dependence.periods)
    later = rows - np.cumsum(np.bincount(dependence.periods))
    last_trained = int(np.abs(later - share * rows).argmin())
    _check(share, int(later[last_trained]), rows - FEWEST_ROWS, rows, "rows")
    return dependence.periods > last_trained


def at_random(
    units: Positions,
    share: float,
    seed: int,
    factors: Iterable[pd.DataFrame],
    measures: Iterable[Array],
    noun: str,
) -> Mask:
    """The rows of a share of the `units`, which are the rows themselves or their groups.

    Training keeps a row of every combination of levels in each of `factors`, and two different
    values of each of `measures`, so that all that is tested can be estimated.
    """
    count = int(units.max()) + 1
    drawn = np.random.default_rng(seed).permutation(count)
    order = np.argsort(np.argsort(drawn)[units], kind="stable")
    reserved = np.zeros(len(units), dtype=bool)
    reserved[:FEWEST_ROWS] = True
    for levels in factors:
        reserved |= ~levels.iloc[order].duplicated().to_numpy()
    for values in measures:
        reserved[(values[order] != values[order[0]]).argmax()] = True
    wanted, free = round(share * count), drawn[~np.isin(drawn, units[order[reserved]])]
    _check(share, wanted, len(free), count, noun)
    return np.isin(units, free[-wanted:])


def _check(share: float, wanted: int, spare: int, total: int, noun: str) -> None:
    if not 0 < wanted <= spare:
        raise ReportgenError(
            f"`holdout = {share:g}` would keep {wanted:,} of the {total:,} usable {noun} for "
            f"testing, but it takes at least 1, and {spare:,} can be spared.\n"
            "Choose another share, or take `holdout` out."
        )
