"""The procedure that picks the final model, in a form that can be run again on other rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

from reportgen.search import winner
from reportgen.search.results import Winner
from reportgen.selection.rule import Rule
from reportgen.selection.stepping import PROCEDURES, run
from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import Fit, Undefined
from reportgen.stats.sources import DataSource
from reportgen.stats.space import Space

MANY_CANDIDATES = 20
ROWS_FOR_EACH = 3
"""So many candidates are many for the rows if they have fewer rows than this each."""


def default_method(source: DataSource, space: Space, distinct_rows: int) -> str:
    """BIC, or extended BIC where the candidates are so many that BIC would pick noise."""
    candidates = len(source.names) - len(space.forced)
    crowded = candidates >= MANY_CANDIDATES and distinct_rows < ROWS_FOR_EACH * candidates
    many = crowded or (space.saturated and 2 * candidates >= distinct_rows)
    smallest = source.fit(space.forced)
    has_room = source.criteria["ebic"].loss(replace(smallest, p=smallest.p + 2), source) < inf
    return "ebic" if many and has_room else "bic"


class Pick(NamedTuple):
    fit: Fit
    proven: bool


Choose = Callable[[DataSource], Pick | Undefined]


@dataclass(frozen=True)
class Chooser:
    method: str
    rule: Rule
    space_for: Callable[[DataSource], Space]
    """The cap on size depends on the number of rows."""

    @property
    def needs_rows(self) -> bool:
        criterion = CRITERIA.get(self.rule.key if self.method in PROCEDURES else self.method)
        return criterion is not None and criterion.needs_rows

    def choose(self, source: DataSource, budget: float) -> Pick | Undefined:
        space = self.space_for(source)
        smallest = source.fit(space.forced)
        if smallest.df_res < 1:
            return Undefined("too_few_rows")
        if smallest.deviance == 0:
            return Pick(smallest, proven=True)
        if self.method in PROCEDURES:
            found = run(self.method, source, space, self.rule)
            return found if isinstance(found, Undefined) else Pick(found.fit, proven=True)
        best = winner(source, space, self.method, budget=budget)
        return Pick(best.fit, best.proven) if isinstance(best, Winner) else best
