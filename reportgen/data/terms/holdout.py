"""The rows that `holdout` keeps for testing: whole groups, the latest rows, or a random share."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from reportgen.config.design import DataSettings
from reportgen.data.table import Table
from reportgen.data.terms.candidates import Candidates
from reportgen.data.terms.expressions import Array
from reportgen.data.terms.sample import FEWEST_ROWS
from reportgen.data.terms.values import Positions, evaluated
from reportgen.errors import ReportgenError
from reportgen.stats.dependence import Dependence

Mask = np.typing.NDArray[np.bool_]


def held_out_rows(
    table: Table,
    candidates: Candidates,
    rows: Positions,
    dependence: Dependence,
    settings: DataSettings,
) -> tuple[Mask, str]:
    """Which of the rows are for testing, and whether they are "latest", "groups" or "rows"."""
    assert settings.holdout
    if dependence.serial:
        return _latest(dependence, settings.holdout), "latest"
    crossed = {tuple(f.variables[0] for f in t if f.categorical) for t in candidates.terms.values()}
    numeric = [f for f in (candidates.response, *candidates.factors) if not f.categorical]
    units = np.arange(len(rows)) if dependence.clusters is None else dependence.clusters
    noun = "rows" if dependence.groups is None else "groups"
    factors = (table.frame[list(names)].iloc[rows] for names in crossed if names)
    measures = (evaluated(table, factor, rows) for factor in numeric)
    return _at_random(units, settings.holdout, settings.seed, factors, measures, noun), noun


def _latest(dependence: Dependence, share: float) -> Mask:
    """The last periods of a series, which hold as near that share of its rows as can be."""
    assert dependence.periods is not None
    rows = len(dependence.periods)
    later = rows - np.cumsum(np.bincount(dependence.periods))
    last_trained = int(np.abs(later - share * rows).argmin())
    _check(share, int(later[last_trained]), rows - FEWEST_ROWS, rows, "rows")
    return dependence.periods > last_trained


def _at_random(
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
