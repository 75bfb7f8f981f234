"""Finding the column that says which subject, school or firm each row belongs to."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from reportgen.data import limits
from reportgen.data.names import words
from reportgen.data.structure.times import is_clock_name
from reportgen.data.table import Role, Table
from reportgen.stats.basis import Array, Indices
from reportgen.stats.dependence import (
    FEWEST_GROUPS,
    FEWEST_PERIODS,
    means_by,
    numbered,
    share_between,
)

_INDIVIDUALS = {
    *("subject", "subj", "patient", "participant", "respondent", "person", "individual"),
    *("volunteer", "donor", "animal", "rat", "mouse", "chick", "cluster"),
}
_CREATURES = {"cow", "pig", "dog", "horse", "sheep", "bird", "fish", "tree"}
"""A column of one of these names may also count them."""
_UNITS = {
    *_INDIVIDUALS,
    *_CREATURES,
    *("student", "pupil", "child", "mother", "couple", "pair", "twin", "family", "household"),
    *("teacher", "doctor", "rater", "judge", "worker", "employee", "operator", "driver", "player"),
    *("athlete", "user", "customer", "client", "author", "speaker", "owner", "team", "crew"),
    *("school", "class", "classroom", "clinic", "hospital", "ward", "centre", "center", "lab"),
    *("firm", "company", "bank", "store", "shop", "branch", "office", "plant", "factory", "ticker"),
    *("country", "nation", "state", "province", "county", "district", "city", "town", "village"),
    *("site", "station", "farm", "field", "plot", "block", "herd", "litter", "nest", "colony"),
    *("cage", "pen", "tank", "lake", "river"),
    *("batch", "lot", "machine", "device", "sensor", "engine", "specimen", "sample", "study"),
    *("unit", "group", "grp", "entity", "panel", "stratum", "psu", "pid", "sid", "hh"),
}
_KINDS = {
    *("variety", "cultivar", "genotype", "strain", "species", "breed", "treatment", "trt", "diet"),
    *("condition", "method", "category", "type", "brand", "model", "factor", "level"),
}
"""A column of one of these names holds what is being compared, however its levels are written."""
_TAGS = {"name", "code", "no", "nr", "num", "number", "key", "label", "ref"}
_CODE = re.compile(r"\D{1,20}\d+")

MANY_CODES, MANY_LEVELS, MANY_UNITS = 12, 20, 30
FEW_ROWS_EACH = 4
"""Text with many levels of so few rows each names things, and is of little use as a factor."""
HEAP = 4
"""Ids have much the same number of rows. Years of schooling heap up at 12."""
TRAIT_SHARE = 0.05
SAMPLED_ROWS, MOST_OTHERS = 2000, 20
ENOUGH_ROWS, ROWS_PER_LEVEL = 20_000, 20


def codes_of(column: pd.Series) -> Indices:
    """A row whose group is missing is a group of its own."""
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def find_group(
    table: Table, rows: Indices, names: Collection[str], response: Array, times: Array | None
) -> str | None:
    """The one of `names` that groups these rows.

    Of several, it is the one that costs the response most of its effective rows.
    """
    frame = table.frame[[name for name in names if not _is_time(table, name)]]
    frame = frame if len(rows) == len(frame) else frame.iloc[rows]
    measures = frame[[name for name in frame.columns if name not in table.roles]]
    found = {}
    for name in frame.columns:
        column = frame[name]
        role = table.roles.get(name)
        if _could_be_codes(column) and _names_units(column, role, measures, response, times):
            found[name] = codes_of(column)

    def weight(name: str) -> tuple[bool, float]:
        count = int(found[name].max()) + 1
        inflation = (len(rows) / count - 1) * share_between(found[name], response)
        return (True, inflation) if count >= FEWEST_GROUPS else (False, count)

    return max(found, key=weight, default=None)


def find_strands(table: Table, rows: Indices, names: Collection[str], times: Array) -> str | None:
    """A column that divides the rows into series, each with one row to a period."""
    if not FEWEST_PERIODS <= len(np.unique(times)) < len(times):
        return None
    frame = table.frame[names := [name for name in names if not _is_time(table, name)]].iloc[rows]
    return next((n for n in names if _could_be_codes(frame[n]) and _keys(frame[n], times)), None)


def _is_time(table: Table, name: str) -> bool:
    return table.roles.get(name) == "date" or is_clock_name(name)


def _could_be_codes(column: pd.Series) -> bool:
    """Text or whole numbers, mostly present, of which there are several and some recur."""
    if column.dtype == np.float64:
        first = column.to_numpy()[:SAMPLED_ROWS]
        if (first % 1 > 0).any():
            return False
    present = int(column.count())
    return 2 * present > len(column) and 1 < column.nunique() < present


def _names_units(
    column: pd.Series, role: Role | None, frame: pd.DataFrame, response: Array, times: Array | None
) -> bool:
    """`frame` has the columns that measure the rows, and none that names or numbers them."""
    name = str(column.name)
    if role:
        return role == "id" or (role == "name" and column.nunique() < 0.8 * column.count())
    parts = [word for word in words(name) if word not in _TAGS]
    noun = parts[0] if len(parts) == 1 else ""
    if noun not in _UNITS and noun.removesuffix("id") in _UNITS:
        return column.nunique() > 2
    if column.dtype == np.float64:
        return _numbers_are_ids(noun, column, response, frame)
    sizes = _sizes(column)
    coded = all(_CODE.fullmatch(str(text)) for text in column.dropna().unique()[:100])
    if coded and (noun in _INDIVIDUALS or "id" in parts):
        return len(sizes) > 2
    if len(sizes) >= (MANY_CODES if coded else MANY_LEVELS):
        if sizes.mean() <= FEW_ROWS_EACH or (coded and len(sizes) > limits.LEVELS.most):
            return True
        some = frame.iloc[_sample(len(column), len(sizes))]
        if coded and _KINDS.isdisjoint(parts) and _has_traits(some, name):
            return True
    # A few large countries among some that occur once are better read as a factor.
    unit = noun in _INDIVIDUALS or (noun in _UNITS and (sizes > 1).sum() >= FEWEST_GROUPS)
    return len(sizes) >= FEWEST_GROUPS and bool(unit or _keys(column, times))


def _numbers_are_ids(noun: str, column: pd.Series, response: Array, frame: pd.DataFrame) -> bool:
    sizes = _sizes(column)
    balanced = sizes.min() == sizes.max()
    in_runs = np.count_nonzero(np.diff(column.to_numpy())) == len(sizes) - 1
    if len(sizes) < FEWEST_GROUPS:
        followed = noun in _CREATURES and balanced and in_runs
        return bool(noun in _INDIVIDUALS or followed) and len(sizes) > 2
    filed = in_runs and len(sizes) >= MANY_UNITS
    if noun in _INDIVIDUALS or (noun in _UNITS and (balanced or filed)):
        return True
    consecutive = column.max() - column.min() < 1.25 * len(sizes)
    laid_out = (filed and column.is_monotonic_increasing) or (consecutive and (balanced or in_runs))
    if not (noun in _UNITS or laid_out or (consecutive and len(sizes) >= MANY_UNITS)):
        return False
    some = _sample(len(column), len(sizes))
    means = _compare_means(column.iloc[some], response[some], frame.iloc[some])
    if means.smooth:  # "school" may hold years of schooling, and "household" its size.
        return False
    if noun in _UNITS:
        heaped = sizes.max() > HEAP * sizes.mean()
        return bool(means.differ or (consecutive and (in_runs or not heaped)))
    return means.differ if laid_out else means.fixed


def _sample(rows: int, levels: int) -> Indices:
    """Enough rows for each level. They are drawn, since every tenth row might be the same level."""
    wanted = min(rows, max(ENOUGH_ROWS, ROWS_PER_LEVEL * levels))
    return np.sort(np.random.default_rng(0).choice(rows, wanted, replace=False))


def _sizes(column: pd.Series) -> Indices:
    """The number of rows that have each value."""
    sizes = column.value_counts(sort=False).to_numpy()
    return np.asarray(sizes[sizes > 0])


def _has_traits(frame: pd.DataFrame, name: str) -> bool:
    """Whether another column differs clearly among its levels, as age or sex does among subjects.

    Levels that merely cross the other columns are those of a factor.
    """
    codes = codes_of(frame[name])
    count, size = int(codes.max()) + 1, len(codes) / (codes.max() + 1)
    for other in frame.columns.drop(name)[:MOST_OTHERS]:
        column = frame[other]
        # Any numbers will do for levels, unless they follow the order of the file.
        values = column if column.dtype == np.float64 else pd.util.hash_pandas_object(column, False)
        share = share_between(codes, np.asarray(values.rank(na_option="bottom"), np.float64))
        f = 1 + size * share / max(1 - share, 1e-9)
        if share > TRAIT_SHARE and fdtrc(count - 1, len(codes) - count, f) < 1e-3:
            return True
    return False


def _keys(column: pd.Series, times: Array | None) -> bool:
    """Whether the column and the time tell every row apart, and fill much of their grid."""
    if times is None:
        return False
    codes, periods = codes_of(column), numbered(times)
    grid = (codes.max() + 1) * (periods.max() + 1)
    return bool(grid <= 2 * len(codes) and pd.Index(codes * len(codes) + periods).is_unique)


class MeansByCode(NamedTuple):
    """How the means of the response and of the other columns change from one code to the next."""

    differ: bool = False
    """Some column's means jump about."""
    fixed: bool = False
    """One of those columns has a single value to each code."""
    smooth: bool = False


def _compare_means(column: pd.Series, response: Array, frame: pd.DataFrame) -> MeansByCode:
    """Along a dose or an age, neighbouring means are alike. Along an id they are not."""
    present = column.notna().to_numpy()
    codes = numbered(column.to_numpy()[present])
    others = frame.drop(columns=column.name).select_dtypes("float64").iloc[:, :MOST_OTHERS]
    values = np.column_stack([response, others.to_numpy()])[present]
    values = values[:, np.isfinite(values).all(axis=0) & (np.ptp(values, axis=0) > 0)]
    if not values.size:
        return MeansByCode()
    values = (values - values.mean(axis=0)) / np.ptp(values, axis=0)
    means, sizes = means_by(codes, values), np.bincount(codes)
    count, df = len(sizes), len(codes) - len(sizes)
    within = ((values - means[codes]) ** 2).sum(axis=0) / df
    steps = np.diff(means, axis=0) ** 2
    rough = (steps / (1 / sizes[1:] + 1 / sizes[:-1])[:, None]).mean(axis=0)
    between = sizes @ means**2 / (count - 1)
    differs = fdtrc(2 * count / 3, df, rough / np.maximum(within, 1e-30)) < 1e-4
    # Von Neumann's ratio is near 1 for means in no order, with a standard error of 1/√count.
    smooth = rough < between * max(0.3, 1 - 3 / np.sqrt(count))
    smooth &= fdtrc(count - 1, df, between / np.maximum(within, 1e-30)) < 0.01
    jumps = differs & ~smooth
    fixed = jumps & (within < 1e-20)
    return MeansByCode(jumps.any(), fixed.any(), smooth[0] or smooth.sum() > jumps.sum())
