"""The rows that every model uses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.data.kinds.numbers import spell
from reportgen.data.table import Fact, Note, Table
from reportgen.data.terms.expressions import Array
from reportgen.data.terms.gaps import MOST_LOST
from reportgen.data.terms.values import Positions, numbers_of
from reportgen.errors import ReportgenError

FEWEST_ROWS = 3


class UsableRows(NamedTuple):
    rows: Positions
    ledger: tuple[Note, ...]
    answered: Positions
    """The rows that have a response and a weight, whatever else they lack."""
    keeps_gaps: bool = False


def weights_of(table: Table, name: str, rows: Positions) -> Array:
    weights = numbers_of(table, name, rows)
    for i in np.flatnonzero(weights < 0)[:1]:
        raise ReportgenError(
            f"{table.name}, data row {table.rows[rows[i]]}: the weight in column {name} is "
            f"{spell(weights[i])}, but a weight cannot be negative.\n"
            "Correct it, or give the row a weight of 0 to set it aside."
        )
    return weights


def usable_rows(
    table: Table,
    response: Sequence[str],
    predictors: Sequence[str],
    weights: str | None,
    incomplete: str | None,
    size: str | None = None,
) -> UsableRows:
    """The complete rows or, if too many would be lost, all that have a response."""
    needed = [*response, *filter(None, (weights, size))]
    answered, ledger, _ = _complete_rows(table, needed, weights, size)
    gaps = {name: int(table.frame[name].isna().to_numpy()[answered].sum()) for name in predictors}
    gaps = dict(sorted(((name, n) for name, n in gaps.items() if n), key=lambda gap: -gap[1]))
    rows, dropped, costs = _complete_rows(table, [*response, *predictors, *needed], weights, size)
    too_many = len(answered) - len(rows) > MOST_LOST * len(answered)
    if len(answered) >= FEWEST_ROWS and (incomplete == "keep" or (too_many and not incomplete)):
        facts: dict[str, Fact] = {"count": len(answered) - len(rows), "total": len(answered)}
        kept = Note("kept_gaps", facts | {"costly": tuple(gaps), "counts": tuple(gaps.values())})
        return UsableRows(answered, (*ledger, kept) if gaps else ledger, answered, keeps_gaps=True)
    if len(rows) < FEWEST_ROWS:
        raise _too_few(table, len(rows), costs)
    return UsableRows(rows, dropped, answered)


def _complete_rows(
    table: Table, variables: Sequence[str], weights: str | None, size: str | None
) -> tuple[Positions, tuple[Note, ...], dict[str, int]]:
    """The rows, the notes on the others, and how many rows each column costs."""
    total = len(table.rows)
    dropped, costs = np.zeros(total, dtype=bool), {}
    for name in variables:
        missing = table.frame[name].isna().to_numpy()
        if missing.any():
            dropped |= missing
            costs[name] = int(missing.sum())
    costs = dict(sorted(costs.items(), key=lambda cost: -cost[1]))
    ledger = []
    if costs:
        rows = tuple(table.rows[dropped].tolist())
        costly, counts = tuple(costs), tuple(costs.values())
        ledger.append(
            Note(
                "incomplete_rows",
                {"rows": rows, "total": total, "costly": costly, "counts": counts},
            )
        )
    for kind, column in (("zero_weights", weights), ("zero_sizes", size)):
        if column and (zero := ~dropped & (weights_of(table, column, np.arange(total)) == 0)).any():
            rows = tuple(table.rows[zero].tolist())
            ledger.append(Note(kind, {"rows": rows, "column": column}))
            dropped |= zero
            costs[column] = costs.get(column, 0) + len(rows)
    return np.flatnonzero(~dropped), tuple(ledger), costs


def _too_few(table: Table, usable: int, costs: dict[str, int]) -> ReportgenError:
    message = (
        f"{table.name} has {usable} usable {'row' if usable == 1 else 'rows'}, "
        f"and a regression needs at least {FEWEST_ROWS}."
    )
    if costs:
        worst = ", ".join(f"{name} ({count:,})" for name, count in list(costs.items())[:5])
        message += (
            f"\nOf its {len(table.rows):,} rows, the others are lost to these columns: {worst}. "
            "Fill them in, or leave them out with `exclude`."
        )
    return ReportgenError(message)
