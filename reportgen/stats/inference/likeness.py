"""How alike the rows of one group, or of neighbouring periods, turn out to be."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.basis import Array, Indices
from reportgen.stats.dependence import Dependence, share_between


@dataclass(frozen=True)
class Likeness:
    between: float | None
    """The share of the response's variation that lies between groups."""
    between_residuals: float | None
    durbin_watson: float | None
    """It is taken within groups. It is near 2 for independent rows, and 0 for a random walk."""
    effective_rows: float
    """This many independent rows would tell as much about the size of the errors."""


def likeness(dependence: Dependence, y: Array, residuals: Array) -> Likeness:
    rows = dependence.distinct_rows(len(y))
    dependence, y, e = dependence.on(rows), y[rows], residuals[rows]
    e = e / (np.abs(e).max() or 1)
    between = left = watson = None
    effective = float(len(rows))
    if (groups := dependence.groups) is not None:
        between, left = share_between(groups, y), share_between(groups, e)
        effective /= 1 + (len(rows) / dependence.group_count - 1) * left
    if dependence.times is not None and e.any():
        order = in_time_order(dependence)
        together = True if groups is None else np.diff(groups[order]) == 0
        steps = (np.diff(e[order]) * together) ** 2
        watson = float(steps.sum() / (e @ e))
        persistence = max(0.0, 1 - watson / 2)
        if dependence.serial:
            effective = min(effective, len(rows) * (1 - persistence) / (1 + persistence))
    return Likeness(between, left, watson, effective)


def in_time_order(dependence: Dependence) -> Indices:
    """The positions of the rows, group by group."""
    assert dependence.times is not None
    groups = dependence.groups
    return np.lexsort((dependence.times,) if groups is None else (dependence.times, groups))
