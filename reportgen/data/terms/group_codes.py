"""Telling codes for groups, such as 1, 2, 3 and 4, from measurements that take a few values."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.data.design import Design
from reportgen.data.names import words
from reportgen.data.table import Table
from reportgen.stats.turns import Profile, profile_of

Array = NDArray[np.float64]

MOST_VALUES = 8
MOST_VALUES_OF_A_NAMED_GROUP = 50
MOST_ROWS = 20_000
"""The evidence is taken from this many rows, evenly spread."""
MOST_COVARIATES = 100

_GROUP_WORDS = frozenset(
    {"group", "grp", "code", "type", "class", "category", "block", "batch", "site", "region"}
    | {"variety", "treatment", "trt", "arm", "condition", "species", "race", "brand", "method"}
)
_SCALE_WORDS = frozenset(
    {"dose", "dosage", "conc", "concentration", "temp", "temperature", "age", "size", "depth"}
    | {"t", "time", "year", "yr", "quarter", "month", "week", "day", "hour", "minute", "period"}
    | {"n", "num", "number", "count", "score", "rating", "rank", "rate", "amount", "level", "ph"}
    | {"length", "height", "weight", "distance", "speed", "pressure", "visit", "mg", "kg", "ml"}
)


class CodeVerdicts(NamedTuple):
    """The columns of a few whole numbers that a design fits as slopes."""

    groups: tuple[str, ...]
    """The data rule out a slope, and nothing suggests a scale."""
    curved: tuple[str, ...]
    """The data rule out a slope, but a curve on a real scale would explain that."""
    possible: tuple[str, ...]
    """A slope may be right."""


def judge_codes(table: Table, design: Design, measured: Collection[str]) -> CodeVerdicts:
    """`measured` are the columns that the user has declared to be measurements."""
    slopes = {
        name: position
        for name, position in design.plain_slopes.items()
        if name not in measured
        and name not in table.roles
        and _looks_coded(name, design.rows.x[:, position])
    }
    if not slopes:
        return CodeVerdicts((), (), ())
    sampled = slice(None, None, -(-len(design.rows.x) // MOST_ROWS))
    x, rows = design.rows.x[sampled], np.searchsorted(table.rows, design.rows.numbers[sampled])
    residuals, coefficients = _linear_fit(x, design.rows.rates[sampled])
    groups, curved, possible = [], [], []
    for name, position in slopes.items():
        values = x[:, position]
        partial = residuals + coefficients[position] * (values - values.mean())
        profile = profile_of(values, partial, _clusters(table, rows, values), len(slopes))
        if not profile.turns:
            # A year or a dose that does not count up from 0 or 1 is no code for anything.
            if values.min() <= 1 or not _is_named(name, _SCALE_WORDS):
                possible.append(name)
        elif _is_scale(name, np.unique(values), profile):
            curved.append(name)
        else:
            groups.append(name)
    return CodeVerdicts(tuple(groups), tuple(curved), tuple(possible))


def _looks_coded(name: str, column: Array) -> bool:
    """A few whole numbers that recur. Two values give the same fit either way."""
    head = column[:200]
    if (head != np.floor(head)).any():
        return False
    most = MOST_VALUES_OF_A_NAMED_GROUP if _is_named(name, _GROUP_WORDS) else MOST_VALUES
    if len(np.unique(head)) > most:
        return False
    values = pd.unique(column)
    return bool((values == np.floor(values)).all()) and 2 < len(values) <= min(
        most, len(column) / 2
    )


def _is_named(name: str, vocabulary: frozenset[str]) -> bool:
    return any({word, word.removesuffix("s")} & vocabulary for word in words(name))


def _is_scale(name: str, values: Array, profile: Profile) -> bool:
    """Codes count up from 0 or 1, and the means of groups follow no smooth curve."""
    if _is_named(name, _GROUP_WORDS):
        return False
    counting = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    if _is_named(name, _SCALE_WORDS) or not counting:
        return True
    # Any three or four means lie on some smooth curve, and a factor costs hardly more than it.
    return len(values) > 4 and not profile.jagged


def _linear_fit(x: Array, y: Array) -> tuple[Array, Array]:
    """Residuals and slopes, on a scale of their own. With too many columns, none is fitted."""
    y = y / (np.abs(y).max() or 1)
    y = y - y.mean()
    if x.shape[1] > min(MOST_COVARIATES, len(y) / 4):
        return y, np.zeros(x.shape[1])
    sizes = np.abs(x).max(axis=0)
    sizes[sizes == 0] = 1
    centred = x / sizes
    centred -= centred.mean(axis=0)
    slopes = np.linalg.lstsq(centred, y)[0]
    return y - centred @ slopes, slopes / sizes


def _clusters(table: Table, rows: NDArray[np.intp], values: Array) -> Iterator[NDArray[np.intp]]:
    """The columns that split each value's rows further, as subjects split a treatment's."""
    distinct = len(np.unique(values))
    for name in table.columns:
        clusters = pd.factorize(table.frame[name].iloc[rows], use_na_sentinel=False)[0]
        count = clusters.max() + 1
        if distinct < count <= len(rows) / 2:
            of_cluster = np.empty(count)
            of_cluster[clusters] = values
            if (of_cluster[clusters] == values).all():
                yield clusters
