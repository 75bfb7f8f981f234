"""Branch and bound, depth first, on as many nodes at a time as fit in the processor's cache."""

from math import inf

import numpy as np

from reportgen.search.budget import Meter, branching_work
from reportgen.search.glm.bounds import step_is_short
from reportgen.search.glm.branching import FittedNodes, children
from reportgen.search.glm.nodes import Nodes, TermLayout, narrow
from reportgen.search.goals import Goal, ScoredSubset, is_allowed
from reportgen.stats.basis import Array, Indices
from reportgen.stats.glm.newton import Flags, Iterate, tolerance

MANY_EVALUATIONS = 20.0

PAIR_CELLS = 1 << 21
"""A batch's arrays that go by pairs of terms have at most about this many cells."""

ROUGH_FIT = 0.2
"""A fit that is only to give bounds may stop when it has less than this deviance to lose."""


class GlmTree:
    """Searches one source for one goal. Its queue is a stack of groups of nodes."""

    def __init__(self, layout: TermLayout) -> None:
        self.source, self.layout = layout.source, layout
        self.doubts = np.full(len(layout.bins), inf)
        """In each bin, this is the floor under the subsets whose fits did not converge."""

    def root(self, bins: range) -> list[Nodes]:
        forced = self.layout.forced[None]
        floors = np.full((1, len(self.layout.bins)), inf)
        floors[0, bins.start : bins.stop] = 0
        start, dispersion = self.source.solution(self.source.full.subset)
        return [Nodes(forced, ~forced, floors, start[None], np.array([dispersion]))]

    def closed(self, queue: list[Nodes], bins: int) -> Flags:
        """Mark the bins in which no node of the queue could find a better subset."""
        floors = [np.full((1, bins), inf), *(nodes.floors for nodes in queue)]
        return np.asarray(np.concatenate(floors).min(axis=0) == inf)

    def run(
        self, goal: Goal, queue: list[Nodes], meter: Meter, discount: float = 1.0
    ) -> list[Nodes]:
        """Search until the queue or the meter is empty, and return what is left of the queue.

        With a `discount`, seek only subsets that come under that share of the goal's cutoffs.
        """
        while queue and meter.left > 0:
            nodes, cutoffs = self._pop(queue, meter), goal.cutoffs() * discount
            goal.close_lost_ties(nodes.fixed, nodes.free, nodes.floors)
            if not (live := narrow(nodes.floors, cutoffs)).any():
                continue
            fitted = self._fit(nodes if live.all() else nodes.at(live), cutoffs, meter)
            self._offer(goal, fitted, cutoffs, meter)
            cutoffs = goal.cutoffs() * discount
            live = narrow(fitted.nodes.floors, cutoffs) & fitted.nodes.free.any(axis=1)
            if live.any():
                fitted = fitted if live.all() else fitted.at(live)
                meter.spend(branching_work(self.source, *fitted.positions.shape))
                made = children(self.layout, fitted, cutoffs)
                queue += [made] if len(made.free) else []
        return queue

    def _pop(self, queue: list[Nodes], meter: Meter) -> Nodes:
        """Take a batch, but no more nodes than the meter is likely to pay for."""
        width = 1 + int((queue[-1].fixed[-1] | queue[-1].free[-1]) @ self.layout.widths)
        two, one = (self.source.newton_work(width, np.full(n, MANY_EVALUATIONS)) for n in (2, 1))
        most = min(
            self.source.design.batch_size(width), 1 + PAIR_CELLS // len(self.layout.bins) ** 2
        )
        wanted = int(min(most, 1 + meter.left / (two - one)))
        groups = []
        while queue and wanted > 0:
            nodes = queue.pop()
            if len(nodes.free) > wanted:
                queue.append(nodes.at(slice(-wanted)))
                nodes = nodes.at(slice(-wanted, None))
            groups.append(nodes)
            wanted -= len(nodes.free)
        return Nodes._make(map(np.concatenate, zip(*reversed(groups), strict=True)))

    def _fit(self, nodes: Nodes, cutoffs: Array, meter: Meter) -> FittedNodes:
        """Fit each U, to the last digit if the goal may want it, and raise its floors to match.

        If Newton's step is short, the deviance can fall by at most twice the step's gain.
        """
        source, family, each = self.source, self.source.family, np.arange(len(nodes.free))
        positions = self.layout.positions(nodes.fixed, nodes.free)
        batch = source.design.batch(positions)
        tops = self.layout.bins_of(nodes.fixed | nodes.free, positions)
        wanted = np.where(nodes.floors[each, tops] < inf, cutoffs[tops], -inf)
        # Under a fit that is all but perfect, zero is as good a floor as any.
        negligible = np.where(wanted < 0, ROUGH_FIT, -inf)

        def suffices(fits: Iterate) -> Flags:
            close = (fits.gain < ROUGH_FIT) & (self._least(fits) > wanted) & ~fits.settled
            close = close & step_is_short(family, batch, fits) if close.any() else close
            return close | (fits.deviance < negligible)

        start = nodes.start[each[:, None], positions]
        with meter.counting(source):
            rough = suffices if family.concave else None
            fits = source.maximise(batch, start, nodes.dispersion, rough)
        fits.step[fits.converged & fits.flat] = 0
        least = self._least(fits) * (fits.settled & (fits.deviance >= negligible))
        np.maximum(nodes.floors, least[:, None], out=nodes.floors)
        return FittedNodes(nodes, positions, tops, batch, fits)

    def _least(self, fits: Iterate) -> Array:
        least = fits.deviance - 2 * fits.gain - tolerance(self.source.family, fits.deviance)
        return least * (least > self.source.exact_below)

    def _offer(self, goal: Goal, fitted: FittedNodes, cutoffs: Array, meter: Meter) -> None:
        """Show the goal each U that is allowed and may beat its incumbents."""
        source, (nodes, positions, tops, batch, fits) = self.source, fitted
        floors = nodes.floors[np.arange(len(tops)), tops]
        offered: Indices = np.flatnonzero((floors <= cutoffs[tops]) & (floors < inf))
        if not len(offered):
            return
        held = nodes.fixed | nodes.free
        subsets = {node: tuple(held[node].nonzero()[0].tolist()) for node in offered.tolist()}
        source.keep(subsets, positions, batch, fits)
        found = []
        for node, subset in subsets.items():
            if is_allowed(source, self.layout.space, subset):
                fit = source.fit(subset)
                found.append(ScoredSubset(fit.deviance, fit.p - source.intercept, subset))
                if not fit.converged:
                    self.doubts[tops[node]] = min(self.doubts[tops[node]], floors[node])
        goal.update(found, meter)
