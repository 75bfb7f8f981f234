"""Runs the kernel in rounds, on threads.

A round splits the queue of open tasks into chunks, and gives each the same cutoffs and the same
allowance of work. Chunks share nothing until the round ends, so the number of threads changes only
how soon that is. Between rounds, Python can show progress and be interrupted.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from math import inf
from typing import Any

import numba
import numpy as np

from reportgen.budget import NANOSECOND
from reportgen.search.budget import Meter
from reportgen.search.goals import Goal, ScoredSubset
from reportgen.search.kernel.local_search import SweptGram, local_search
from reportgen.search.kernel.records import (
    FREE,
    HIGH,
    LOW,
    Flags,
    Pool,
    Scratch,
    Stack,
    Status,
    SubsetProblem,
)
from reportgen.search.kernel.tree import explore
from reportgen.search.workspace import new_pool, new_span, new_stack, new_swept, status_of
from reportgen.stats.basis import Array
from reportgen.stats.fit import Subset

MOST_CHUNKS = 32
SHORTEST_ROUND, LONGEST_ROUND = 2.0, 200.0
"""A chunk's allowance for one round grows between these limits as the search goes on."""

CALL_WORK = 0.06
FOUND_WORK = 0.01

Mapper = Callable[..., Iterator[Any]]


@contextmanager
def thread_map(threads: int | None) -> Iterator[Mapper]:
    """Give a `map` that runs on this many threads, or else on as many as numba is set to use."""
    count = min(MOST_CHUNKS, threads or numba.config.NUMBA_NUM_THREADS)
    if count == 1:
        yield map
        return
    executor = ThreadPoolExecutor(count)
    try:
        yield executor.map
    finally:
        executor.shutdown(cancel_futures=True)


class Engine:
    """Searches one problem for one goal at a time."""

    def __init__(self, problem: SubsetProblem, parallel_map: Mapper, excluded: Subset = ()) -> None:
        self.problem, self.parallel_map, self.excluded = problem, parallel_map, excluded
        self.terms = len(problem.forced)
        self._spare_stacks: list[tuple[Stack, Scratch]] = []

    def root(self, bins: range) -> Status:
        """Make a queue whose one task is to search these bins."""
        forced = tuple(np.flatnonzero(self.problem.forced).tolist())
        status = status_of(self.terms, forced, self.excluded)
        return np.array([[*status, bins.start, bins.stop - 1]], dtype=np.int16)

    @staticmethod
    def closed(queue: Status, bins: int) -> Flags:
        """Mark the bins in which no task of the queue could find a better subset."""
        outside = (np.arange(bins) < queue[:, LOW, None]) | (np.arange(bins) > queue[:, HIGH, None])
        return np.asarray(outside.all(axis=0))

    def run(self, goal: Goal, queue: Status, meter: Meter, discount: float = 1.0) -> Status:
        """Search until the queue or the meter is empty, and return what is left of the queue.

        With a `discount`, seek only subsets that come under that share of the goal's cutoffs.
        """
        while len(queue) and meter.left > 0:
            chunks, allowance = self._plan_round(len(queue), meter)
            search = partial(self._search_chunk, goal.cutoffs() * discount, goal.keep, allowance)
            free_terms = np.count_nonzero(queue[:, :LOW] == FREE, axis=1)
            queue = queue[np.argsort(-free_terms, kind="stable")]
            mapped = self.parallel_map if chunks > 1 else map
            results = mapped(search, [queue[chunk::chunks] for chunk in range(chunks)])
            queues, pools, work = zip(*results, strict=True)
            queue = np.concatenate(queues)
            self._report(goal, pools, sum(work), meter)
        return queue

    def _plan_round(self, tasks: int, meter: Meter) -> tuple[int, float]:
        """Choose the number of chunks, and the allowance of each."""
        # Each task that a round leaves costs a QR to take up, so wide data needs long rounds.
        count, length = self.problem.columns.shape
        shortest = SHORTEST_ROUND * max(1, count * count * length / 200_000)
        work = min(max(shortest, meter.spent / 16), LONGEST_ROUND)
        chunks = min(tasks, MOST_CHUNKS, 2 * int(1 + min(meter.spent, meter.left) / work / 2))
        return chunks, min(work, meter.left / chunks)

    def _search_chunk(
        self, cutoffs: Array, keep: int, allowance: float, tasks: Status
    ) -> tuple[Status, Pool, float]:
        """Return the tasks that are still open, the subsets found, and the work done."""
        try:
            stack, scratch = self._spare_stacks.pop()
        except IndexError:
            stack, scratch = new_stack(self.problem)
        span, pool = new_span(self.problem), new_pool(cutoffs, keep, self.terms)
        queue = np.concatenate([tasks, np.empty((3 * self.terms + 4, self.terms + 2), np.int16)])
        left = explore(
            self.problem, span, pool, stack, scratch, queue, len(tasks), allowance / NANOSECOND
        )
        self._spare_stacks.append((stack, scratch))
        return queue[:left], pool, float(span.work[0]) * NANOSECOND

    def improve(self, goal: Goal, start: Subset, divisors: Array, meter: Meter) -> None:
        """Show the goal the subset that local search reaches from `start`."""
        model, trial, room = self._swept
        model.matrix[:, : len(self._gram)], model.swept[:] = self._gram, False
        model.status[:] = status_of(self.terms, start, self.excluded)
        span, pool = new_span(self.problem), new_pool(goal.cutoffs(), goal.keep, self.terms)
        allowance = min(meter.left, LONGEST_ROUND) / NANOSECOND
        local_search(self.problem, span, pool, model, trial, room, divisors, allowance)
        self._report(goal, [pool], float(span.work[0] + self._gram.size) * NANOSECOND, meter)

    @cached_property
    def _gram(self) -> Array:
        return self.problem.columns @ self.problem.columns.T

    @cached_property
    def _swept(self) -> tuple[SweptGram, SweptGram, Array]:
        widest = int(self.problem.params["widest"][0])
        return new_swept(self.problem), new_swept(self.problem), np.empty((widest + 1, widest))

    def _report(self, goal: Goal, pools: Sequence[Pool], work: float, meter: Meter) -> None:
        found = [subset for pool in pools for subset in _contents(pool)]
        meter.spend(work + CALL_WORK * len(pools) + FOUND_WORK * len(found))
        goal.update(found, meter)


def _contents(pool: Pool) -> list[ScoredSubset]:
    filled = pool.values < inf
    subsets = (tuple(members.nonzero()[0].tolist()) for members in pool.members[filled])
    values, ranks = pool.values[filled].tolist(), pool.ranks[filled].tolist()
    return list(map(ScoredSubset, values, ranks, subsets))
