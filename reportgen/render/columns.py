"""The figures of the table of subsets, as columns that fit the page."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from reportgen.render.numbers import Figures, Format
from reportgen.selection.methods import Selection
from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import Undefined, Value
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.scores import Scores

MOST_LETTERS = 70
"""One line's figures may take this many, which leaves a fifth of the page for the terms."""


@dataclass(frozen=True)
class TableColumn:
    key: str
    cells: tuple[Markup, ...]
    best: int | None
    """The criterion's pick is on this line."""

    @property
    def letters(self) -> int:
        return max(len(cell.striptags()) for cell in self.cells)


@dataclass(frozen=True)
class SubsetTable:
    columns: list[TableColumn]

    @property
    def keys(self) -> list[str]:
        return [column.key for column in self.columns]

    def cells(self, line: int) -> list[Markup]:
        return [column.cells[line] for column in self.columns]

    def best(self, line: int, start: int) -> list[int]:
        """Give the positions, counted from `start`, of the criteria that pick this line."""
        return [at for at, column in enumerate(self.columns, start) if column.best == line]


def subset_columns(
    listed: Sequence[Scores], selection: Selection, figures: Figures
) -> list[SubsetTable]:
    """Give one table or, where the columns are too wide for that, two."""
    subsets = [scores.fit.subset for scores in listed]

    def column(key: str, values: Sequence[Value], form: Format) -> TableColumn:
        pick = selection.picks.get(key)
        best = subsets.index(pick.subset) if pick and pick.subset in subsets else None
        return TableColumn(key, tuple(map(form, values)), best)

    ss_res, ms_res = [s.fit.deviance for s in listed], [s.ms_res for s in listed]
    share = figures.share(*(r2 := [scores.r2 for scores in listed]))
    columns = [
        column("ss_res", ss_res, figures.column(ss_res)),
        column("ms_res", ms_res, figures.column(ms_res, extra=0)),
        column("r2", r2, share),
    ]
    if isinstance(selection.source, GlmSource):
        columns[:2] = [column("ss_res", ss_res, figures.statistic)]
        columns[1] = column("explained", r2, share)
    for key in filter(selection.picks.__contains__, CRITERIA):
        values = [scores.criteria[key] for scores in listed]
        columns.append(column(key, values, _telling_the_best_apart(key, values, figures)))
    if "press" in selection.picks:
        columns.append(column("r2_pred", [scores.r2_pred for scores in listed], share))
    if sum(found.letters for found in columns) <= MOST_LETTERS:
        return [SubsetTable(columns)]
    half = len(columns) // 2
    return [SubsetTable(columns[:half]), SubsetTable(columns[half:])]


def _telling_the_best_apart(key: str, values: Sequence[Value], figures: Figures) -> Format:
    existing = [value for value in values if not isinstance(value, Undefined)]
    best = sorted(existing, reverse=CRITERIA[key].maximise)[:2]
    if CRITERIA[key].scale == "squares":
        return figures.column(existing).apart(*best)
    return figures.criterion(key, *best)
