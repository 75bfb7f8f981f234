"""Work is counted from the sizes of the matrices and never from a clock, so that results repeat.

One unit is about a millisecond of one core of a recent machine.
"""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.search.rows import PressRows
from reportgen.stats.fit import Subset
from reportgen.stats.observations import Observations

NANOSECOND = 1e-6


@dataclass
class Meter:
    """Counts work against an allowance, and reports what is spent to `on_spend`."""

    allowance: float
    on_spend: Callable[[float], object] = lambda work: None
    spent: float = 0.0

    @property
    def left(self) -> float:
        return self.allowance - self.spent

    def spend(self, work: float) -> None:
        self.spent += work
        self.on_spend(work)

    def part(self, share: float, most: float = float("inf")) -> "Meter":
        """Make a meter for a share of what is left of this one."""
        return Meter(min(share * self.left, most), self.spend)


def fit_work(obs: Observations, subset: Subset) -> float:
    columns = sum(obs.widths[term] for term in subset)
    return (40_000 + len(obs.r) * columns * (10 + columns / 6)) * NANOSECOND


def press_work(obs: Observations, subset: Subset) -> float:
    columns = sum(obs.widths[term] for term in subset)
    per_row = 10 + columns * (2 + columns / 25)
    return 2 * fit_work(obs, subset) + obs.n * per_row * NANOSECOND


def rows_work(obs: Observations, rows: PressRows) -> float:
    """Estimate the work of making `rows`."""
    return 4 * press_work(obs, obs.full.subset) if len(rows.summary) else 0.0
