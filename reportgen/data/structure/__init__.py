"""Finding how the rows hang together: as copies, in groups, in time, or not at all."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.config.design import DataSettings
from reportgen.data.names import all_matches, find_column
from reportgen.data.structure.copies import find_copies
from reportgen.data.structure.groups import codes_of, find_group, find_strands
from reportgen.data.structure.serial import MOST_COLUMNS, SAMPLED_ROWS, serial_correlation
from reportgen.data.structure.times import Clock, evenly_spaced, find_clock, given_clock
from reportgen.data.table import Table
from reportgen.errors import ReportgenError
from reportgen.stats.basis import Array, Indices
from reportgen.stats.dependence import FEWEST_GROUPS, FEWEST_PERIODS, Dependence


@dataclass(frozen=True)
class Structure:
    """The dependence among the rows, and what shows it."""

    dependence: Dependence
    group: str | None = None
    time: str | None = None
    serial_correlation: float | None = None
    """That of neighbouring rows, where it alone makes a series of the file's order."""
    group_is_candidate: bool = False
    """A factor of a few levels stays a candidate, though each level is a series of its own."""

    def on(self, rows: Indices) -> "Structure":
        return replace(self, dependence=self.dependence.on(rows))

    def without_names(self, hidden: Collection[str]) -> "Structure":
        """An excluded column still groups or orders the rows, but no page may name it."""
        group, time = (None if name in hidden else name for name in (self.group, self.time))
        return replace(self, group=group, time=time)


def find_structure(
    table: Table,
    settings: DataSettings,
    response: Array,
    used: Collection[str],
    named: Collection[str],
) -> Structure:
    """From the table's own columns. `used` are the response's and the weights.

    A column that the settings have `named` as a term or a factor is not taken for an id.
    """
    dependence = Dependence(originals=find_copies(table))
    rows = dependence.distinct_rows(len(response))
    rows = rows[np.isfinite(response[rows])]
    if len(rows) < 3:
        return Structure(dependence)
    free = [name for name in table.columns if name not in used]
    if settings.time:
        clock: Clock | None = given_clock(table, _given(table, "time", settings.time, used))
    else:
        clock = find_clock(table, free) if settings.time is None else None
    times = clock.times[rows] if clock else None

    group, stays = None, False
    if settings.group:
        group = _given(table, "group", settings.group, used)
        stays = group in named
    elif settings.group is None:
        free = [n for n in free if n not in table.faults and not (clock and n == clock.name)]
        declared = {*named, *all_matches(settings.categorical, free)}
        ids = [name for name in free if name not in declared]
        group = find_group(table, rows, ids, response[rows], times)
        if not group and clock and clock.calendar:
            group = find_strands(table, rows, free, clock.times[rows])
            few = group is not None and table.frame[group].nunique() < FEWEST_GROUPS
            stays = few or group in declared
    if group:
        dependence = replace(dependence, groups=codes_of(table.frame[group]))
    groups = None if dependence.groups is None else dependence.groups[rows]
    if clock and times is not None and (settings.time or _orders_rows(clock, times, groups)):
        seasons, calendar = clock.seasons, clock.calendar
        dependence = replace(dependence, times=clock.times, seasons=seasons, calendar=calendar)
        return Structure(dependence, group, clock.name, group_is_candidate=stays)
    return Structure(dependence, group, group_is_candidate=stays)


def in_file_order(
    structure: Structure, table: Table, rows: Indices, x: Array, y: Array
) -> Structure:
    """The structure of these rows of the table, as a series if their order shows one."""
    dependence = structure.dependence
    if dependence.kind != "independent":
        return structure
    distinct = dependence.distinct_rows(len(rows))
    first = distinct[:SAMPLED_ROWS]
    measures = table.frame.drop(columns=list(table.roles)).iloc[rows[first], :MOST_COLUMNS]
    columns = np.column_stack([_as_numbers(column) for _, column in measures.items()])
    named = "name" in table.roles.values()
    if (r := serial_correlation(x[first], y[first], columns, named)) is None:
        return structure
    times = table.rows[rows].astype(np.float64)
    if dependence.originals is not None:
        times = times[np.unique(dependence.originals, return_index=True)[1]][dependence.originals]
    timed = replace(dependence, times=times, calendar=True)
    return replace(structure, dependence=timed, serial_correlation=r)


def _as_numbers(column: pd.Series) -> Array:
    """Levels are numbered as they first appear, and a gap counts as the greatest number."""
    if column.dtype != np.float64:
        return pd.factorize(column)[0].astype(np.float64)
    return np.nan_to_num(column.replace([np.inf, -np.inf], np.nan).fillna(column.max()))


def _given(table: Table, key: str, name: str, used: Collection[str]) -> str:
    if (column := find_column(table, name)) in used:
        raise ReportgenError(
            f"`{key}` names column {column}, which is the response or its weights.\n"
            "Name another column, or set it to false."
        )
    return column


def _orders_rows(clock: Clock, times: Array, groups: Indices | None) -> bool:
    """Whether a column that looks like a time is that of the observations.

    A year that many unrelated rows share may be when a house was built, and a time of day may be
    how long something took. Groups of which most have one row are not followed in time.
    """
    periods = len(np.unique(times))
    if groups is not None:
        followed = np.median(np.unique(groups, return_counts=True)[1]) > 1
        return bool(followed) and periods > 1 and (clock.calendar or 2 * periods <= len(times))
    if periods < FEWEST_PERIODS:
        return False
    one_each = periods > 0.9 * len(times)
    return clock.dated or (one_each and (clock.calendar or evenly_spaced(times)))
