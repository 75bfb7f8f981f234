"""One table split by a column. Each part keeps the file's own row numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from reportgen.batch.jobs import Job, RowGroup
from reportgen.config.reading import ReadingSettings
from reportgen.config.report import Settings
from reportgen.data import Table, find_column, read_table
from reportgen.data.kinds.levels import compare_spellings
from reportgen.data.read import part_of
from reportgen.errors import ReportgenError
from reportgen.progress import log
from reportgen.render.names import series
from reportgen.runner import Failure

FEWEST_ROWS = 3
"""The least that a typical group may have. Below it, the column is a measurement or an id."""


@dataclass
class TableCache:
    """Jobs that split one file come together, so only the last file is kept."""

    _last: tuple[tuple[object, ...], Table] | None = None

    def whole(self, settings: Settings, column: str) -> Table:
        assert settings.data
        key = (settings.data, *(getattr(settings, name) for name in ReadingSettings.model_fields))
        if self._last is None or self._last[0] != key:
            self._last = key, read_grouped(settings.data, settings, column)
        return self._last[1]


def read_grouped(path: Path, settings: Settings, column: str, data: Table | None = None) -> Table:
    """The column is read as a factor, so that a group is called 007 or 2024, as in the file.

    Test rows and new rows are read as `data` were.
    """
    reading = settings if path == settings.data else settings.for_other_files()
    grouped = reading.model_copy(update={"categorical": (*settings.categorical, column)})
    return read_table(path, grouped, like=data.readings if data else None)


def split(jobs: Sequence[Job], column: str) -> Iterator[Job]:
    """Replace each job by one for each group. A job that cannot be split fails whole."""
    tables = TableCache()
    for _, same_file in groupby(jobs, key=lambda job: job.source):
        siblings = list(same_file)
        groups = _groups(tables, siblings[0].settings, column)
        for job in siblings:
            if isinstance(groups, Failure):
                yield replace(job, settings=groups)
            else:
                yield from (replace(job, name=f"{job.name} {g.value}", group=g) for g in groups)


def _groups(
    tables: TableCache, settings: Settings | Failure, column: str
) -> list[RowGroup] | Failure:
    if isinstance(settings, Failure):
        return settings
    try:
        return _groups_in(tables.whole(settings, column), column)
    except Exception as error:
        return Failure.of(error)


def _groups_in(table: Table, name: str) -> list[RowGroup]:
    column = find_column(table, name)
    cells = table.frame[column]
    values = [str(value) for value in cells.dropna().unique()]
    if not values:
        raise ReportgenError(f'{table.name} has no values in "{column}".\nSplit by another column.')
    if cells.count() < FEWEST_ROWS * len(values):
        raise ReportgenError(
            f'"{column}" has {len(values):,} values in {cells.count():,} rows of {table.name}, so '
            "its groups are too small to fit.\nSplit by a column that names groups."
        )
    if blank := table.rows[cells.isna().to_numpy()].tolist():
        listed = series(blank, 10)
        log.warning('%s: rows with no "%s" are in no report: %s.', table.name, column, listed)
    return [RowGroup(column, value) for value in sorted(values, key=_natural_order)]


def _natural_order(text: str) -> tuple[list[str], str]:
    """Week 2 comes before week 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text)], text


def rows_of_group(table: Table, group: RowGroup, settings: Settings) -> Table:
    """The group's rows, or all of them where the table has no such column."""
    try:
        cells = table.frame[find_column(table, group.column)]
    except ReportgenError:
        return table
    inside = cells.isin(_spellings(group.value, list(cells.cat.categories), settings)).to_numpy()
    title = f"{table.name} ({group.column} = {group.value})"
    return replace(part_of(table, inside, settings), name=title)


def _spellings(value: str, levels: list[str], settings: Settings) -> list[str]:
    """A file of test rows or new rows may spell the group in its own way."""
    if value in levels or not settings.merge_levels:
        return [value]
    merged, _ = compare_spellings(dict.fromkeys([value, *levels], 1))
    return [level for level in levels if merged.get(level, level) == merged.get(value, value)]
