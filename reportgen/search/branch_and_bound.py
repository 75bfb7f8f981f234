"""Branch and bound, for more terms than can be enumerated."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.search.budget import Meter, rows_work
from reportgen.search.engine import Engine, Mapper
from reportgen.search.goals import SizeGoal, is_allowed
from reportgen.search.greedy import nested_subsets
from reportgen.search.proofs import prove_sizes, prove_winner, prove_winners
from reportgen.search.rows import press_rows
from reportgen.search.winners import CriterionGoal, JointGoal, PressGoal
from reportgen.search.workspace import by_size, problem_for, with_rows
from reportgen.stats.basis import MANY_COLUMNS
from reportgen.stats.fit import Fit, Subset, Undefined, minus, plus
from reportgen.stats.observations import Observations
from reportgen.stats.space import Space

RESTARTS = 6
"""Local search starts from this many of the known subsets, besides the best."""

EXACT_CELLS = 1_000_000
"""The search for the least PRESS keeps at most this many cells of the data row by row."""


class BranchAndBound:
    def __init__(self, obs: Observations, space: Space, parallel_map: Mapper) -> None:
        self.obs, self.space, self.parallel_map = obs, space, parallel_map
        self.engine = Engine(problem_for(obs, space), parallel_map)

    def by_size(self, goal: SizeGoal, known: Sequence[Fit], meter: Meter) -> None:
        engine = Engine(by_size(self.engine.problem), self.parallel_map)
        goal.update_from_fits(known, meter)
        if self.obs.r.shape[1] > MANY_COLUMNS:
            meter.spend(2 * self.obs.fit_work(self.obs.full.subset))
            goal.update(nested_subsets(self.obs, self.space), meter)
        prove_sizes(engine, goal, meter, lambda part: _polish_sizes(engine, goal, part))

    def by_criterion(self, goal: CriterionGoal, known: Sequence[Fit], meter: Meter) -> None:
        def polish(part: Meter) -> None:
            for fit in (goal.fits[0], *known[:: 1 + len(known) // RESTARTS]):
                if part.left > 0:
                    self.engine.improve(goal, fit.subset, goal.cutoffs(), part)

        if self._begin(goal, known, meter):
            prove_winner(self.engine, goal, meter, polish)

    def by_criteria(
        self, goals: Sequence[CriterionGoal], known: Sequence[Fit], meter: Meter
    ) -> None:
        if begun := [goal for goal in goals if self._begin(goal, known, meter)]:
            prove_winners(self.engine, JointGoal(begun), meter)

    def _begin(self, goal: CriterionGoal, known: Sequence[Fit], meter: Meter) -> bool:
        """Find a good model, if any has a value of the criterion."""
        goal.update_from_fits(known, meter)
        if not goal.fits:
            return False
        # Local search ranks by the ratio to the cutoffs, which far from them misjudges Cp.
        for _ in range(1 if goal.criterion.logarithmic else 2):
            self.engine.improve(goal, goal.fits[0].subset, goal.cutoffs(), meter)
        return True

    def by_press(self, goal: PressGoal, known: Sequence[Fit], meter: Meter) -> None:
        goal.examine(self.space.forced, meter)
        if not goal.fits:  # Leverages only grow as terms are added.
            return
        excluded = self._seed_press(goal, known, meter)
        rows = press_rows(self.obs, max(64, EXACT_CELLS // self.obs.r.shape[1]))
        meter.spend(rows_work(self.obs, rows))
        engine = Engine(with_rows(self.engine.problem, self.obs, rows), self.parallel_map, excluded)
        prove_winner(engine, goal, meter, lambda part: self._polish_press(goal, excluded, part))

    def _seed_press(self, goal: PressGoal, known: Sequence[Fit], meter: Meter) -> Subset:
        """Start from the winner of AIC, which is close. Returns terms that no winner can hold."""
        obs, space, forced = self.obs, self.space, self.obs.fit(self.space.forced)
        close = self._local_optimum("aic", known, self.engine, meter)
        goal.examine(close, meter)
        if not isinstance(obs.press(close), Undefined):
            return ()
        alone = [plus(forced.subset, term, *parents) for term, parents in enumerate(space.parents)]
        meter.spend(sum(obs.press_work(subset) for subset in alone))
        excluded = tuple(t for t, s in enumerate(alone) if isinstance(obs.press(s), Undefined))
        engine = Engine(self.engine.problem, self.parallel_map, excluded)
        for key in ("aic", "bic"):
            goal.examine(self._local_optimum(key, [forced], engine, meter), meter)
        return excluded

    def _local_optimum(
        self, key: str, known: Sequence[Fit], engine: Engine, meter: Meter
    ) -> Subset:
        goal = CriterionGoal(self.obs, self.space, key, rivals=0)
        goal.update_from_fits(known, meter)
        engine.improve(goal, goal.fits[0].subset, goal.cutoffs(), meter.part(0.2))
        return goal.fits[0].subset

    def _polish_press(self, goal: PressGoal, excluded: Subset, meter: Meter) -> None:
        """Take each move that lowers PRESS, and try swaps only when nothing else does."""
        terms = [term for term in range(len(self.obs.names)) if term not in excluded]
        while meter.left > 0:
            start = goal.fits[0]
            for moves in _moves(start.subset, terms):
                if moves[0] != moves[-1] and goal.fits[0] != start:
                    break
                subset = tuple(sorted(set(goal.fits[0].subset).symmetric_difference(moves)))
                if meter.left <= 0:
                    return
                if is_allowed(self.obs, self.space, subset):
                    goal.examine(subset, meter)
            if goal.fits[0] == start:
                return


def _moves(subset: Subset, terms: Sequence[int]) -> Iterator[Subset]:
    """Yield the terms to take in or out: first each alone, and then each pair to swap."""
    yield from ((term,) for term in terms)
    yield from ((out, into) for out in subset for into in minus(tuple(terms), *subset))


def _polish_sizes(engine: Engine, goal: SizeGoal, meter: Meter) -> None:
    """Try each size from the best of the size below, from its own, and from that above."""
    sizes = goal.bins[1:]
    for step, order in ((-1, sizes), (0, sizes), (1, sizes[::-1])):
        for done, size in enumerate(order):
            if size + step in goal.best and (meter.left > 0 or size not in goal.best):
                only = np.where(np.arange(len(goal.floors)) == size, 1.0, 0.0)
                start = goal.best[size + step][0].subset
                engine.improve(goal, start, only, meter.part(1 / (len(sizes) - done)))
