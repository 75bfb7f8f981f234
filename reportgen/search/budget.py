"""Shares out the budget, and estimates the work of the search's own steps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from reportgen.budget import NANOSECOND
from reportgen.search.rows import PressRows
from reportgen.stats.fit import Source
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.observations import Observations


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

    @contextmanager
    def counting(self, source: Source) -> Iterator[None]:
        """Spend the work that the source does meanwhile."""
        before = source.work
        yield
        self.spend(source.work - before)


def rows_work(obs: Observations, rows: PressRows) -> float:
    """Estimate the work of making `rows`."""
    return 4 * obs.press_work(obs.full.subset) if len(rows.summary) else 0.0


def branching_work(source: GlmSource, nodes: int, width: int) -> float:
    """Estimate the work of bounding a batch of fitted nodes and of making their children."""
    on_rows = source.n * (30 + width * (2 + width / 10)) * source.family.concave
    by_term = len(source.names) ** 2 * 20 + width * len(source.names) * (4 + width / 20)
    each = (
        on_rows
        + by_term
        + width * width * (50 + width / 2) * (1 + source.design.collinear)
        + 10_000
    )
    return float(500_000 + nodes * each) * NANOSECOND
