"""Work is counted from the sizes of the matrices and never from a clock, so that results repeat.

One unit is about a millisecond of one core of a recent machine.
"""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.search.rows import PressRows
from reportgen.search.sources import Searchable
from reportgen.stats.basis import MANY_COLUMNS, Array
from reportgen.stats.fit import Subset
from reportgen.stats.glm.source import GlmSource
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


def fit_work(obs: Searchable, subset: Subset) -> float:
    if isinstance(obs, GlmSource):  # It has kept the fits that the search made.
        return 0.0
    columns = sum(obs.widths[term] for term in subset)
    if columns >= MANY_COLUMNS and obs.is_well_conditioned:
        return (len(obs.r) ** 2 + columns * columns * (6 + columns / 90)) * NANOSECOND
    return (40_000 + len(obs.r) * columns * (10 + columns / 6)) * NANOSECOND


def additions_work(obs: Observations, subset: Subset) -> float:
    """Estimate the work of adding each other term in turn."""
    return 3 * fit_work(obs, subset) + (len(obs.names) - len(subset)) * 20_000 * NANOSECOND


def press_work(obs: Observations, subset: Subset) -> float:
    columns = sum(obs.widths[term] for term in subset)
    sparse = columns >= MANY_COLUMNS and obs.sparse
    per_row = 10 + columns * (6 if sparse else 2 + columns / 25)
    return 2 * fit_work(obs, subset) + obs.n * per_row * NANOSECOND


def rows_work(obs: Observations, rows: PressRows) -> float:
    """Estimate the work of making `rows`."""
    return 4 * press_work(obs, obs.full.subset) if len(rows.summary) else 0.0


def newton_work(source: GlmSource, width: int, evaluations: Array) -> float:
    """Estimate the work of a batch of fits, each of which took so many evaluations."""
    each = source.n * (12 + width * (0.6 + width / 40)) + width * width * (6 + width / 20) + 1000
    times, calls = 1 if source.family.concave else 3, 1 + evaluations.max(initial=0)
    return times * float(each * evaluations.sum() + 70_000 * calls) * NANOSECOND


def branching_work(source: GlmSource, nodes: int, width: int) -> float:
    """Estimate the work of bounding a batch of fitted nodes and of making their children."""
    on_rows = source.n * (25 + width * (1.2 + width / 20)) * source.family.concave
    return (500_000 + nodes * (on_rows + width * width * (50 + width / 2) + 5000)) * NANOSECOND
