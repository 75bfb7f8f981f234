"""Chooses the method, shares out the budget, and gathers the results."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from typing import Protocol

from reportgen.budget import DEFAULT_BUDGET
from reportgen.progress import progress
from reportgen.search.budget import Meter
from reportgen.search.exhaustive import MOST_TERMS, Exhaustive
from reportgen.search.goals import SizeGoal, is_allowed
from reportgen.search.one_by_one import OneByOne, suits
from reportgen.search.results import SearchResult, Subsets, Winner
from reportgen.search.winners import CriterionGoal, LikelihoodGoal, PressGoal
from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import Fit, Subset, Undefined
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.sources import DataSource
from reportgen.stats.space import Space

RIVALS = 4

CRITERION_SHARE = 0.125
"""A criterion on the deviance and p may spend this share of the budget. These criteria go first."""

CHOOSING_SHARE = 0.25
"""The criterion that chooses the final model may spend this share."""

HARD_PROOF, JOINT_SHARE = 500.0, 0.25
"""If the first criterion's proof takes more work, the others try for one between them, on this
share of the budget. Only the kernel's search does that."""

TABLE_SHARE = 0.9
"""The best subsets of each size may spend this share of what those criteria leave."""

PRESS_SHARE = 0.2
EXCHANGE_SHARE = 0.05
"""An unproven criterion may spend this share on trying what the other searches found."""


class SearchMethod(Protocol):
    """Shows a goal its best subsets and raises its floors, given some `known` allowed fits."""

    def by_size(self, goal: SizeGoal, known: Sequence[Fit], meter: Meter) -> None: ...
    def by_criterion(self, goal: CriterionGoal, known: Sequence[Fit], meter: Meter) -> None: ...
    def by_press(self, goal: PressGoal, known: Sequence[Fit], meter: Meter) -> None: ...


def search(
    obs: DataSource,
    space: Space,
    *,
    keep: int,
    budget: float = DEFAULT_BUDGET,
    starts: Sequence[Subset] = (),
    criteria: Collection[str] = CRITERIA,
    choosing: str | None = None,
) -> SearchResult:
    """Find the best `keep` subsets of every size, and each criterion's winner with its rivals.

    No result is worse than an allowed one of `starts`. Criteria that the source lacks are left out.
    """
    criteria = [key for key in criteria if key in obs.criteria]
    with (
        _method(obs, space, with_press="press" in criteria) as method,
        progress("Searching subsets", budget) as advance,
    ):
        meter, given = Meter(budget, advance), _known(obs, space, starts)
        known, table = list(given), SizeGoal(obs, space, keep)
        goals: dict[str, tuple[CriterionGoal, Meter]] = {}

        def find_winner(goal: CriterionGoal, share: float) -> None:
            part = meter.part(1, (CHOOSING_SHARE if goal.key == choosing else share) * budget)
            _search_for(method, goal, known, part)
            goal.try_fits(given, Meter(inf, part.spend))
            known.extend(goal.fits)
            goals[goal.key] = goal, part

        wanted = [_goal(obs, space, key, RIVALS) for key in criteria]
        plain = [goal for goal in wanted if not goal.criterion.needs_rows]
        plain.sort(key=lambda goal: goal.key != choosing)
        for goal in plain:
            find_winner(goal, CRITERION_SHARE)
            was_hard = meter.spent > HARD_PROOF and not goal.open_bins()
            if goal is plain[0] and was_hard and (jointly := getattr(method, "by_criteria", None)):
                jointly(plain[1:], known, meter.part(1, JOINT_SHARE * budget))
        method.by_size(table, known, meter.part(TABLE_SHARE))
        known.extend(table.fits())
        for goal in wanted:
            if goal.criterion.needs_rows:
                find_winner(goal, PRESS_SHARE)
        table.update_from_fits(known, meter)
        sizes_are_ranks = obs.full.p - obs.intercept == len(obs.names) == sum(obs.widths)
        for goal, part in goals.values():
            goal.try_fits(known, Meter(EXCHANGE_SHARE * budget, part.spend))
            if sizes_are_ranks and not goal.criterion.needs_rows:
                goal.adopt_floors(table)
        winners = {key: goals[key][0].result(goals[key][1]) for key in criteria}
        subsets = table.result(meter)
    return SearchResult(subsets, winners, isinstance(method, Exhaustive | OneByOne), meter.spent)


def winner(
    obs: DataSource,
    space: Space,
    criterion: str,
    *,
    budget: float = DEFAULT_BUDGET,
    starts: Sequence[Subset] = (),
    threads: int | None = None,
    on_spend: Callable[[float], object] = lambda work: None,
) -> Winner | Undefined:
    """Find one criterion's winner, with no rivals. Only PRESS makes this read the data's rows."""
    meter, known = Meter(budget, on_spend), _known(obs, space, starts)
    goal = _goal(obs, space, criterion, 0)
    with _method(obs, space, threads) as method:
        _search_for(method, goal, known, meter)
    goal.try_fits(known, Meter(inf, meter.spend))
    return goal.result(meter)


def best_by_size(
    obs: DataSource, space: Space, keep: int, meter: Meter, threads: int | None
) -> Subsets:
    """Find the best `keep` subsets of every size, and no winners."""
    goal = SizeGoal(obs, space, keep)
    with _method(obs, space, threads) as method:
        method.by_size(goal, _known(obs, space, ()), meter)
    return goal.result(meter)


@contextmanager
def _method(
    obs: DataSource, space: Space, threads: int | None = None, with_press: bool = False
) -> Iterator[SearchMethod]:
    if isinstance(obs, GlmSource):
        from reportgen.search.glm.method import GlmSearch

        yield GlmSearch(obs, space)
        return
    if suits(obs, space):
        yield OneByOne(obs, space, with_press)
        return
    if len(obs.names) - len(space.forced) <= MOST_TERMS:
        yield Exhaustive(obs, space)
        return
    from reportgen.search.branch_and_bound import BranchAndBound
    from reportgen.search.engine import thread_map

    with thread_map(threads) as parallel_map:
        yield BranchAndBound(obs, space, parallel_map)


def _known(obs: DataSource, space: Space, starts: Sequence[Subset]) -> list[Fit]:
    allowed = (start for start in dict.fromkeys(starts) if is_allowed(obs, space, start))
    return [obs.fit(subset) for subset in (space.forced, *allowed)]


def _goal(obs: DataSource, space: Space, key: str, rivals: int) -> CriterionGoal:
    if isinstance(obs, GlmSource):
        return LikelihoodGoal(obs, space, key, rivals)
    if obs.criteria[key].needs_rows:
        return PressGoal(obs, space, key, rivals)
    return CriterionGoal(obs, space, key, rivals)


def _search_for(
    method: SearchMethod, goal: CriterionGoal, known: Sequence[Fit], meter: Meter
) -> None:
    if isinstance(goal, PressGoal):
        method.by_press(goal, known, meter)
    else:
        method.by_criterion(goal, known, meter)
