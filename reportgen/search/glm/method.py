"""Finds good subsets to start from, and then runs the proof."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from reportgen.budget import NANOSECOND
from reportgen.search.budget import Meter
from reportgen.search.glm.branching import strength
from reportgen.search.glm.nodes import TermLayout
from reportgen.search.glm.tree import GlmTree
from reportgen.search.goals import Goal, SizeGoal, is_allowed
from reportgen.search.proofs import prove_sizes, prove_winner
from reportgen.search.winners import CriterionGoal, PressGoal
from reportgen.stats.basis import MANY_COLUMNS
from reportgen.stats.fit import Fit, Subset, minus, plus
from reportgen.stats.glm.newton import WarmStart, cross_products
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.space import Space

RIDGE = 1e-6
"""The backward path is only a guess, so it may damp what is aliased or separated."""

MOVES = 8
"""Local search fits this many of a subset's neighbours."""


class GlmSearch:
    def __init__(self, source: GlmSource, space: Space) -> None:
        self.source, self.space = source, space

    def by_size(self, goal: SizeGoal, known: Sequence[Fit], meter: Meter) -> None:
        def polish(part: Meter) -> None:
            for size in [*goal.bins, *reversed(goal.bins)]:
                if size in goal.best and part.left > 0:
                    self._try_neighbours(goal, goal.best[size][0].subset, part)

        goal.update_from_fits(known, meter)
        with meter.counting(self.source):
            path = self._backward_path
        # Each size gets a model whatever the budget, unless that takes a fit of very many columns.
        part = meter.part(0.5)
        for subset, _, start in reversed(path):
            needed = len(subset) not in goal.best and len(subset) <= MANY_COLUMNS
            if len(subset) in goal.bins and (part.left > 0 or needed):
                self._try(goal, [subset], start, part)
        for size in goal.bins:
            missing = size not in goal.best and size - 1 in goal.best
            if missing and (part.left > 0 or size <= MANY_COLUMNS):
                self._try_neighbours(goal, goal.best[size - 1][0].subset, part)
        tree = GlmTree(TermLayout(self.source, self.space, by_size=True))
        prove_sizes(tree, goal, meter, polish)
        np.minimum(goal.floors, tree.doubts, out=goal.floors)

    def by_criterion(self, goal: CriterionGoal, known: Sequence[Fit], meter: Meter) -> None:
        def polish(part: Meter) -> None:
            tried: set[Fit] = set()
            while goal.fits[0] not in tried and part.left > 0:
                tried.add(goal.fits[0])
                self._try_neighbours(goal, goal.fits[0].subset, part)

        source = self.source
        goal.update_from_fits(known, meter)
        if not goal.fits:
            return
        if source.full.deviance == 0:  # The expansion says little about a perfect fit.
            self._step_forward(goal, meter)
        cutoffs = goal.cutoffs()
        with meter.counting(source):
            path = [step for step in self._backward_path if len(step[0]) <= self.space.max_size]
        if path:
            most = source.full.p - source.intercept
            ranks = [min(source.geometry.width(subset), most) for subset, _, _ in path]
            subset, _, start = path[int(np.argmax(cutoffs[ranks] - [step[1] for step in path]))]
            self._try(goal, [subset], start, meter)
        tree = GlmTree(TermLayout(source, self.space, by_size=False))
        prove_winner(tree, goal, meter, polish)
        np.minimum(goal.floors, tree.doubts, out=goal.floors)

    def by_press(self, goal: PressGoal, known: Sequence[Fit], meter: Meter) -> None:
        raise AssertionError("Only least squares has a search for the least PRESS.")

    def _step_forward(self, goal: CriterionGoal, meter: Meter) -> None:
        last = None
        while goal.fits[0] != last and (last is None or meter.left > 0):
            last = goal.fits[0]
            terms = self.space.addable(last.subset)
            if len(terms) > self.source.very_many:
                working = self.source.working_problem(last.subset)
                meter.spend(working.press_work(self.source.full.subset))
                terms = working.shortlist(last.subset, terms, MOVES)
            larger = [plus(last.subset, term) for term in terms]
            self._try(goal, larger, self.source.solution(last.subset), meter)

    @cached_property
    def _backward_path(self) -> list[tuple[Subset, float, WarmStart]]:
        """Eliminate terms by their Wald statistics in the full model's quadratic expansion.

        Each subset comes with the deviance and the coefficients that the expansion gives it.
        """
        source, design, subset = self.source, self.source.design, self.source.full.subset
        (coefficients, dispersion), deviance = source.solution(subset), source.full.deviance
        eta = source.linear_predictor(subset)
        weights = source.family.information(eta, source.fit(subset).theta)
        information = cross_products(design.values[None], weights[None])[0]
        h = np.linalg.inv(information + RIDGE * information.max() * np.eye(len(information)))
        source.spend(len(h) ** 2 * (source.n / 40 + len(h) + 200) * NANOSECOND)
        least = 0.5 / information.max()
        starts = source.geometry.starts + 1
        path = [(subset, deviance, WarmStart(coefficients, dispersion))]
        while removable := self.space.removable(subset):
            by_column = strength(coefficients, np.maximum(h.diagonal(), least))
            strengths = np.add.reduceat(by_column[:-1], starts[:-1]) / source.widths
            term = removable[int(np.argmin(strengths[removable]))]
            for j in range(starts[term], starts[term + 1]):
                pull = h[j] / max(h[j, j], least)
                deviance += coefficients[j] ** 2 / max(h[j, j], least)
                coefficients = coefficients - coefficients[j] * pull
                h -= pull[:, None] * h[j]
            subset = minus(subset, term)
            path.append((subset, deviance, WarmStart(coefficients, dispersion)))
        return path

    def _try_neighbours(self, goal: Goal, subset: Subset, meter: Meter) -> None:
        """Judge each addition, removal and swap by least squares, and fit the likeliest ones."""
        source, space = self.source, self.space
        working = source.working_problem(subset)
        meter.spend(working.press_work(source.full.subset))
        moves = [*working.removals(subset, space.removable(subset))] if subset else []
        for start in [subset, *(fit.subset for fit in sorted(moves, key=lambda fit: fit.ss_res))]:
            with meter.counting(working):
                terms = working.shortlist(start, space.addable(start), MOVES)
                moves += working.additions(start, terms)
            meter.spend(2 * working.fit_work(start) + len(terms) * 30_000 * NANOSECOND)
            if meter.left <= 0:
                break
        cutoffs, by_size = goal.cutoffs(), isinstance(goal, SizeGoal)

        def shortfall(move: Fit) -> tuple[float, float]:
            cutoff = cutoffs[move.size if by_size else move.p - source.intercept]
            return move.ss_res - cutoff, move.ss_res

        likeliest = sorted((m for m in moves if m.subset != subset), key=shortfall)[:MOVES]
        self._try(goal, [move.subset for move in likeliest], source.solution(subset), meter)

    def _try(self, goal: Goal, subsets: Iterable[Subset], start: WarmStart, meter: Meter) -> None:
        source = self.source
        with meter.counting(source):
            fits = source.fits([s for s in subsets if is_allowed(source, self.space, s)], start)
        goal.update_from_fits(fits, meter)
