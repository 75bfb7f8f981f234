"""How a search spends its budget.

It tries for a proof first. If that looks slow, local search improves the best subsets so far and
the proof goes on. If it fails, the rest of the work goes to weaker statements that can be proved.
"""

from collections.abc import Callable, Sized
from math import inf
from typing import Protocol, TypeVar

import numpy as np

from reportgen.search.budget import Meter
from reportgen.search.goals import Goal
from reportgen.search.winners import CriterionGoal, JointGoal
from reportgen.stats.glm.newton import Flags

FIRST_TRY_WORK = 100.0
"""A proof that needs more work than this pauses for local search."""

RIVALS_WORK = 200.0

FIRST_GAP = 0.16
LEAST_GAP = 1e-5

Polish = Callable[[Meter], None]
Queue = TypeVar("Queue", bound=Sized)


class Tree(Protocol[Queue]):
    """A branch and bound that can be paused, with its open nodes in a queue."""

    def root(self, bins: range) -> Queue: ...
    def closed(self, queue: Queue, bins: int) -> Flags: ...
    def run(self, goal: Goal, queue: Queue, meter: Meter, discount: float = 1.0) -> Queue: ...


def prove_sizes(engine: Tree[Queue], goal: Goal, meter: Meter, polish: Polish) -> None:
    queue = _try_proof(engine, goal, meter, polish)
    # The proof is hopeless if even a wide gap cannot be proved.
    if len(queue) and _prove_gap(engine, goal, FIRST_GAP, meter.part(0.5)):
        queue = engine.run(goal, queue, meter.part(0.9))
    goal.floors[engine.closed(queue, len(goal.floors))] = inf
    for ascending in (True, False):
        _prove_end_bins(engine, goal, meter.part(0.5), ascending)
    _raise_floors(engine, goal, meter)


def prove_winner(engine: Tree[Queue], goal: CriterionGoal, meter: Meter, polish: Polish) -> None:
    if not np.all(goal.floors == inf):
        queue = _try_proof(engine, goal, meter, polish)
        queue = engine.run(goal, queue, meter.part(0.85))
        goal.floors[engine.closed(queue, len(goal.floors))] = inf
    if goal.open_bins():
        _raise_floors(engine, goal, meter)
    elif goal.rivals:
        with goal.seeking_rivals():
            engine.run(goal, engine.root(goal.bins), meter.part(0.25, RIVALS_WORK))


def prove_winners(engine: Tree[Queue], joint: JointGoal, meter: Meter) -> None:
    """Whatever this leaves open is left to each criterion's own search."""
    closed = engine.closed(engine.run(joint, engine.root(joint.bins), meter), len(joint.floors))
    for goal in joint.goals:
        goal.floors[closed] = inf


def _try_proof(engine: Tree[Queue], goal: Goal, meter: Meter, polish: Polish) -> Queue:
    """Start on the proof, and return the tasks that are still open."""
    queue = engine.run(goal, engine.root(goal.bins), meter.part(0.25, FIRST_TRY_WORK))
    if len(queue):
        polish(meter.part(0.3))
    return queue


def _prove_end_bins(engine: Tree[Queue], goal: Goal, meter: Meter, ascending: bool) -> None:
    """The sizes at either end cost the least, so some may yield one at a time."""
    for size in sorted(goal.open_bins(), reverse=not ascending):
        if len(engine.run(goal, engine.root(range(size, size + 1)), meter)):
            return
        goal.floors[size] = inf


def _raise_floors(engine: Tree[Queue], goal: Goal, meter: Meter) -> None:
    """Prove as small a gap as the work allows."""
    gap = FIRST_GAP
    while meter.left > meter.allowance / 50 > 0 and LEAST_GAP < gap < 1:
        gap *= 0.6 if _prove_gap(engine, goal, gap, meter.part(0.7)) else 2.5


def _prove_gap(engine: Tree[Queue], goal: Goal, gap: float, meter: Meter) -> bool:
    """Try to show that nothing unseen comes under the cutoffs by more than this share."""
    wanted = goal.cutoffs() * (1 - gap)
    bins = np.flatnonzero((goal.floors < wanted) & (wanted < inf))
    if not len(bins):
        return True
    queue = engine.run(goal, engine.root(range(bins[0], bins[-1] + 1)), meter, 1 - gap)
    done = bins[engine.closed(queue, len(wanted))[bins]]
    goal.floors[done] = np.maximum(goal.floors[done], goal.cutoffs()[done] * (1 - gap))
    return not len(queue)
