"""The level of a factor that its other levels are set against."""

from typing import NamedTuple

import numpy as np

from reportgen.config.design import DataSettings
from reportgen.data.design import Design
from reportgen.data.kinds import marks
from reportgen.data.names import find_column, shorten, tidy
from reportgen.data.table import Note, Table
from reportgen.data.terms.gaps import MISSING, with_missing_level
from reportgen.data.terms.values import Positions, level_counts, same_level
from reportgen.errors import ReportgenError, nearest

FEWEST_ROWS = 3
"""Against a baseline with fewer, every coefficient would mostly describe those one or two rows."""


class Levels(NamedTuple):
    counts: dict[str, int]
    """The rows at each level, baseline first."""
    note: Note | None = None
    """Why the baseline is not the level that one would expect."""


def levels_of(table: Table, name: str, rows: Positions, settings: DataSettings) -> Levels:
    """The baseline is the level that the settings name, or the first, unless that one is rare."""
    counts = with_missing_level(level_counts(table, name, rows), len(rows))
    wanted = named_baseline(table, name, settings)
    if wanted is not None and wanted in counts:
        return Levels({wanted: counts[wanted]} | counts)
    first = baseline = next(iter(counts))
    common = [level for level, count in counts.items() if count >= FEWEST_ROWS]
    if common and first not in common:
        baseline = max(common, key=lambda level: (level != MISSING, counts[level]))
    note = None
    if wanted is not None:
        note = Note("absent_baseline", {"column": name, "level": wanted, "baseline": baseline})
    elif baseline != first:
        facts = {"level": first, "baseline": baseline}
        note = Note("rare_baseline", {"column": name, "count": counts[first], **facts})
    return Levels({baseline: counts[baseline]} | counts, note)


def named_baseline(table: Table, name: str, settings: DataSettings) -> str | None:
    """As the file spells it. A labelled level may be named by its code."""
    named = {find_column(table, column): level for column, level in settings.baseline.items()}
    if name not in named:
        return None
    text, reading = tidy(named[name]), table.readings.get(name)
    known = [
        *level_counts(table, name, np.arange(len(table.rows))),
        *table.absent_levels.get(name, ()),
    ]
    if text in (*known, MISSING):
        return text
    if reading:
        labels = (reading.value_labels.get(code) for code in marks.as_numbers([text]))
        text = next(labels, None) or reading.dummies.get(text, text)
    if (level := text if text in known else same_level(text, known)) is None:
        raise ReportgenError(
            f'`baseline`: column {name} of {table.name} has no level "{shorten(text)}". '
            + nearest(text, known)
        )
    return level


def refuse_numeric_baselines(table: Table, design: Design, settings: DataSettings) -> None:
    named = {find_column(table, column) for column in settings.baseline}
    for variable in design.variables:
        if variable.name in named and variable.levels is None:
            remedy = "List it in `categorical`, or take" if variable.role == "predictor" else "Take"
            raise ReportgenError(
                f"`baseline` names column {variable.name}, which is not fitted as a factor.\n"
                f"{remedy} it out of `baseline`."
            )
