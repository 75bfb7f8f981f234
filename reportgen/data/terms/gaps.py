"""What stands in for a missing value, where rows with gaps are kept."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.data.table import Table
from reportgen.data.terms.expressions import Array, Factor
from reportgen.data.terms.values import Positions, evaluated

MISSING = "(missing)"
"""The level of the rows that have none, and the mark of a numeric column's gaps."""
MOST_LOST = 1 / 3
"""By default, incomplete rows are dropped only if they are no more than this share."""


@dataclass(frozen=True)
class Fills:
    """All from the training rows."""

    means: Mapping[Factor, float]
    """What fills each numeric factor's gaps."""
    marked: frozenset[Factor]
    """The numeric factors that had gaps. Each gets a column that is 1 in a gap and 0 elsewhere."""
    shares: Mapping[Factor, Array]
    """The share of rows at each level. A factor that had no gaps fills a later one with these."""

    @classmethod
    def of(
        cls,
        table: Table,
        rows: Positions,
        factors: Iterable[Factor],
        levels: Mapping[Factor, Mapping[str, int]],
    ) -> "Fills":
        means, marked = {}, set()
        for factor in (factor for factor in factors if not factor.categorical):
            values = evaluated(table, factor, rows)
            present = values[~np.isnan(values)]
            means[factor] = float((present / len(present)).sum())
            if len(present) < len(values):
                marked.add(factor)
        shares = {f: np.array([*counts.values()]) / len(rows) for f, counts in levels.items()}
        return cls(means, frozenset(marked), shares)


def with_missing_level(counts: dict[str, int], rows: int) -> dict[str, int]:
    """The counts of a factor's levels among so many rows, with the rest as a last level."""
    gaps = rows - sum(counts.values())
    return counts | {MISSING: counts.get(MISSING, 0) + gaps} if gaps else counts
