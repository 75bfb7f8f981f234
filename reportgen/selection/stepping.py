"""Forward, backward and stepwise selection, with a record of every comparison."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from typing import Literal

from reportgen.budget import NANOSECOND, OverBudgetError
from reportgen.progress import progress, stage
from reportgen.selection.rule import Action, Rule
from reportgen.stats.fit import Fit, NestedTest, Source, Undefined, Value
from reportgen.stats.space import Space
from reportgen.stats.ties import Side, precedence, tied

KEPT, FEWER_KEPT = 100, 20
"""A step keeps so many of its candidates, and fewer if it has very many."""

Outcome = Literal["made", "refused", "over_cap", "cycle"]
"""`over_cap` is a removal that only the cap on size forces; `cycle` leads to an earlier model."""

Stop = Literal["refused", "cycle", "none_left", "cap", "exact"]


@dataclass(frozen=True, slots=True)
class Candidate:
    """One term that could enter or leave."""

    index: int
    term: str
    after: Fit
    test: NestedTest
    value: Value | None
    """The rule's criterion after the move, if the rule is a criterion."""


@dataclass(frozen=True)
class Step:
    """One comparison. Its candidates are in order of merit, and the first is the one decided on."""

    action: Action
    before: Fit
    value: Value | None
    """The rule's criterion before the move, if the rule is a criterion."""
    candidates: tuple[Candidate, ...]
    tried: int
    """This many were tried. Where they are very many, only a refused entry keeps them all."""
    ties: tuple[str, ...]
    """These other terms have the same merit as the first."""
    bar: float | None
    """The first candidate's statistic is held to this, unless the rule is a criterion."""
    evidence: Side
    """This places the evidence for the larger model against what the rule asks of it."""
    outcome: Outcome

    @property
    def best(self) -> Candidate:
        return self.candidates[0]

    @property
    def made(self) -> bool:
        return self.outcome in ("made", "over_cap")

    @property
    def for_larger(self) -> bool:
        """Whether the rule prefers the model that holds the first candidate."""
        return (self.outcome in ("made", "cycle")) == (self.action == "add")


@dataclass(frozen=True)
class Path:
    """The whole course of one procedure."""

    rule: Rule
    start: Fit
    steps: tuple[Step, ...]
    """Every comparison, refused ones included."""
    fit: Fit
    stop: Stop
    work: float = field(compare=False)
    """It took this much, in the budget's unit."""

    @property
    def moves(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.made)

    @property
    def terms(self) -> tuple[str, ...]:
        return self.fit.terms


class _Walk:
    """A path under way."""

    def __init__(self, source: Source, space: Space, rule: Rule, start: Fit) -> None:
        self.source, self.space, self.rule = source, space, rule
        self.criterion = source.criteria.get(rule.key)
        self.start = self.current = start
        self.steps: list[Step] = []
        self.visited = {start.subset}
        self.stop: Stop = "none_left"
        self.earlier_work = source.work

    def add(self, keep_all: bool = False) -> bool:
        """Try an entry, and say whether it was made."""
        subset = self.current.subset
        everyone = self.space.addable(subset)
        terms = everyone if keep_all else self._shortlist(everyone)
        fits = self.source.additions(subset, terms) if terms else []
        gaining = [(t, fit) for t, fit in zip(terms, fits, strict=True) if fit.p > self.current.p]
        allowed = [(term, fit) for term, fit in gaining if fit.p <= self.space.max_p]
        passed_over = len(everyone) - len(terms)
        if self.current.deviance == 0:
            self.stop = "exact"
        elif allowed:
            if (made := self._decide("add", allowed, passed_over)) or not passed_over:
                return made
            self.steps.pop()
            return self.add(keep_all=True)
        else:
            at_cap = self.space.max_size <= len(subset) < len(self.source.names)
            self.stop = "cap" if gaining or at_cap else "none_left"
        return False

    def remove(self) -> bool:
        """Try a removal, and say whether it was made."""
        terms = self.space.removable(self.current.subset)
        if not terms:
            self.stop = "none_left"
            return False
        likely = self._shortlist(terms)
        fits = self.source.removals(self.current.subset, likely)
        return self._decide(
            "remove", list(zip(likely, fits, strict=True)), len(terms) - len(likely)
        )

    def path(self) -> Path:
        work = self.source.work - self.earlier_work
        return Path(self.rule, self.start, tuple(self.steps), self.current, self.stop, work)

    def _shortlist(self, terms: list[int]) -> list[int]:
        """Among many candidates, only those that the step may keep need a fit and a test."""
        if len(terms) <= KEPT or (self.criterion and self.criterion.needs_rows):
            return terms
        return self.source.shortlist(self.current.subset, terms, self._kept(len(terms)))

    def _kept(self, tried: int) -> int:
        return KEPT if tried <= self.source.very_many else FEWER_KEPT

    def _decide(self, action: Action, options: list[tuple[int, Fit]], passed_over: int) -> bool:
        candidates, ties = self._rank(action, [self._candidate(action, *o) for o in options])
        best = candidates[0]
        bar = None if self.criterion else self.rule.bar(best.test, action, self.source)
        value, outcome = self._value(self.current), self._outcome(action, best)
        tried = len(candidates) + passed_over
        kept = candidates[: None if (action, outcome) == ("add", "refused") else self._kept(tried)]
        evidence = self.rule.evidence(best.test, action, self.source)
        step = Step(action, self.current, value, kept, tried, ties, bar, evidence, outcome)
        self.steps.append(step)
        if step.made:
            self.current = best.after
            self.visited.add(best.after.subset)
        else:
            self.stop = "cycle" if outcome == "cycle" else "refused"
        return step.made

    def _candidate(self, action: Action, term: int, after: Fit) -> Candidate:
        pair = (self.current, after) if action == "add" else (after, self.current)
        test = self.source.test(*pair)
        self.source.spend((40_000 + 60 * after.size) * NANOSECOND)
        return Candidate(term, self.source.names[term], after, test, self._value(after))

    def _value(self, fit: Fit) -> Value | None:
        return self.criterion.value(fit, self.source) if self.criterion else None

    def _merit(self, action: Action, candidate: Candidate) -> tuple[float, ...]:
        """Lower is better. A term that adds no rank is the first to leave."""
        test = candidate.test
        evidence = test.log_p if action == "add" else -test.log_p
        if not self.criterion:
            return (test.df1 > 0, evidence)
        loss = self.criterion.loss(candidate.after, self.source)
        if loss == inf and isinstance(candidate.value, Undefined):
            return (test.df1 > 0, loss, len(candidate.value.rows), evidence)
        return (test.df1 > 0, loss)

    def _rank(
        self, action: Action, candidates: list[Candidate]
    ) -> tuple[tuple[Candidate, ...], tuple[str, ...]]:
        """Ties go to the smaller model, then to the one that holds the earlier column."""
        merit = {candidate.index: self._merit(action, candidate) for candidate in candidates}
        ranked = sorted(candidates, key=lambda candidate: merit[candidate.index])
        top = merit[ranked[0].index]
        leaders = [c for c in ranked if all(map(tied, merit[c.index], top))]
        leaders.sort(key=lambda candidate: precedence(candidate.after))
        return (*leaders, *ranked[len(leaders) :]), tuple(c.term for c in leaders[1:])

    def _outcome(self, action: Action, best: Candidate) -> Outcome:
        if self.rule.prefers_larger(best.test, action, self.source) == (action == "add"):
            return "cycle" if best.after.subset in self.visited else "made"
        too_large = self.current.size > self.space.max_size or self.current.p > self.space.max_p
        return "over_cap" if action == "remove" and too_large else "refused"


def forward(source: Source, space: Space, rule: Rule) -> Path | Undefined:
    walk = _Walk(source, space, rule, source.fit(space.forced))
    with stage("Forward selection", delay=1):
        while walk.add():
            pass
    return walk.path()


def backward(source: Source, space: Space, rule: Rule) -> Path | Undefined:
    if source.full.df_res < 1 or space.saturated:
        return Undefined("no_residual_df")
    walk = _Walk(source, space, rule, source.full)
    with progress("Backward elimination", source.full.size) as advance:
        while walk.remove():
            advance(1)
    return walk.path()


def stepwise(source: Source, space: Space, rule: Rule) -> Path | Undefined:
    """Try a removal before each entry. No model is visited twice, so it cannot cycle."""
    walk = _Walk(source, space, rule, source.fit(space.forced))
    with stage("Stepwise selection", delay=1):
        while walk.remove() or walk.add():
            pass
    return walk.path()


PROCEDURES: dict[str, Callable[[Source, Space, Rule], Path | Undefined]] = {
    "forward": forward,
    "backward": backward,
    "stepwise": stepwise,
}


def run(
    procedure: str, source: Source, space: Space, rule: Rule, budget: float = inf
) -> Path | Undefined:
    """Run a procedure, unless its criterion has no value even for the smallest model.

    A path that the budget cuts short is dropped, since the procedure would not have stopped there.
    """
    if criterion := source.criteria.get(rule.key):
        smallest = source.fit(space.forced)
        value = criterion.value(smallest, source)
        if isinstance(value, Undefined) and criterion.loss(smallest, source) == inf:
            return value
    try:
        with source.allowing(budget):
            return PROCEDURES[procedure](source, space, rule)
    except OverBudgetError:
        return Undefined("over_budget")
