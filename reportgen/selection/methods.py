"""Every method run once on one source, and the model that each picks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import TypeVar

from reportgen.search import search
from reportgen.search.results import SearchResult, Winner
from reportgen.selection.rule import Rule
from reportgen.selection.stepping import PROCEDURES, Path, run
from reportgen.stats.criteria import CRITERIA, USUAL_CRITERIA
from reportgen.stats.fit import Fit, Source, Undefined
from reportgen.stats.scores import Scores, score
from reportgen.stats.sources import DataSource
from reportgen.stats.space import Space

MOST_SIZES = 80

FEW_CANDIDATES = 20
"""With no more candidates than this, every procedure runs to its end whatever the budget."""
LEAST_STEPPING_BUDGET = 1000.0
"""A procedure may do this much work, however little is left."""

T = TypeVar("T")


@dataclass(frozen=True)
class Selection:
    """A method is a key of PROCEDURES or of CRITERIA."""

    source: Source
    space: Space
    rule: Rule
    paths: dict[str, Path | Undefined]
    search: SearchResult

    @property
    def outcomes(self) -> dict[str, Path | Winner | Undefined]:
        return {**self.paths, **self.search.winners}

    @cached_property
    def picks(self) -> dict[str, Fit]:
        """The model of each method that has one."""
        outcomes = self.outcomes.items()
        return {method: o.fit for method, o in outcomes if not isinstance(o, Undefined)}

    @cached_property
    def distinct_picks(self) -> list[tuple[Fit, tuple[str, ...]]]:
        """List each distinct model with the methods that pick it, smallest model first."""
        fits = {fit.subset: fit for fit in self.picks.values()}.values()
        ordered = sorted(fits, key=lambda fit: (fit.p, fit.subset))
        return [(fit, self.picked_by(fit)) for fit in ordered]

    @cached_property
    def table(self) -> list[Scores]:
        """The kept subsets and every criterion's winner, by size and then by deviance.

        PRESS costs a pass over the data for each, so very many sizes are thinned.
        """
        sizes = self.search.subsets.sizes
        kept = [fit for size in thinned(sizes, MOST_SIZES) for fit in size.fits]
        winners = [w.fit for w in self.search.winners.values() if isinstance(w, Winner)]
        fits = {fit.subset: fit for fit in kept + winners}.values()
        return [self.score(fit) for fit in sorted(fits, key=lambda fit: fit.size)]

    def compared(self) -> list[tuple[Scores, tuple[str, ...]]]:
        """Score each method's model, and the full one if it has residuals, and say who picks it."""
        fits, full = [fit for fit, _ in self.distinct_picks], self.source.full
        if full.df_res and not self.picked_by(full):
            fits.append(full)
        return [(self.score(fit), self.picked_by(fit)) for fit in fits]

    def picked_by(self, fit: Fit) -> tuple[str, ...]:
        return tuple(method for method, pick in self.picks.items() if pick.subset == fit.subset)

    def proven(self, method: str) -> bool:
        """A method is proven unless it is a criterion whose search ran out of budget."""
        outcome = self.outcomes[method]
        return not isinstance(outcome, Winner) or outcome.proven

    @property
    def all_proven(self) -> bool:
        return all(map(self.proven, self.outcomes))

    def size_proven(self, size: int) -> bool:
        return all(
            found.proven for found in self.search.subsets.sizes if found.fits[0].size == size
        )

    @property
    def greatest_gap(self) -> float:
        """A size's least deviance may lie below the least found by at most this share."""
        unproven = [found for found in self.search.subsets.sizes if not found.proven]
        return max(
            (1 - s.floor / s.fits[0].deviance for s in unproven if s.fits[0].deviance), default=0
        )

    def score(self, fit: Fit) -> Scores:
        return score(fit, self.source)


def thinned(items: Sequence[T], most: int) -> list[T]:
    """Keep at most `most` items: half in a run from the first, and half evenly spaced after."""
    if len(items) <= most:
        return list(items)
    run, spaced = most // 2, most - most // 2
    stride = (len(items) - run) / spaced
    return [*items[:run], *(items[run + round(stride * (k + 1)) - 1] for k in range(spaced))]


def all_paths(
    source: Source, space: Space, rule: Rule, budget: float = inf, method: str = "bic"
) -> dict[str, Path | Undefined]:
    """Each procedure may spend what the earlier ones leave of the budget.

    The one that chooses the final model goes first and has no limit. Backward elimination costs the
    most, so it goes last.
    """
    few = len(source.names) - len(space.forced) <= FEW_CANDIDATES
    end = inf if few else source.work + budget
    paths = {method: run(method, source, space, rule)} if method in PROCEDURES else {}
    for key in sorted((key for key in PROCEDURES if key != method), key="backward".__eq__):
        paths[key] = run(key, source, space, rule, max(end - source.work, LEAST_STEPPING_BUDGET))
    return {key: paths[key] for key in PROCEDURES}


def select(
    source: DataSource, space: Space, rule: Rule, keep: int, budget: float, method: str = "bic"
) -> Selection:
    """`method` is the one that will choose the final model."""
    usual = USUAL_CRITERIA if source.criteria is CRITERIA else tuple(source.criteria)
    criteria = [key for key in source.criteria if key in (*usual, method, rule.key)]
    paths = all_paths(source, space, rule, budget, method)
    starts = [path.fit.subset for path in paths.values() if isinstance(path, Path)]
    found = search(
        source, space, keep=keep, budget=budget, starts=starts, criteria=criteria, choosing=method
    )
    return Selection(source, space, rule, paths, found)
