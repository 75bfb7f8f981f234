"""A fitted subset, and the source that every procedure asks for fits, tests and criteria.

Nothing here depends on the family of the model, or loads a numerical library.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from math import exp, inf
from typing import TYPE_CHECKING, Literal

from reportgen.budget import OverBudgetError

if TYPE_CHECKING:
    from reportgen.stats.criteria import Criterion

Subset = tuple[int, ...]
"""A subset lists the positions of its terms, in column order."""

Reason = Literal[
    "exact_fit",
    "no_residual_df",
    "too_few_rows",
    "too_few_groups",
    "too_large",
    "leverage_one",
    "no_observations",
    "dependent",
    "switched_off",
    "over_budget",
    "separated",
    "not_converged",
]


@dataclass(frozen=True)
class Undefined:
    """A value that does not exist, and why. `rows` are positions of the observations at fault."""

    reason: Reason
    rows: tuple[int, ...] = ()


Value = float | Undefined


@dataclass(frozen=True, slots=True)
class Fit:
    """One fitted model. p is the rank, intercept included. An exact fit has a deviance of 0."""

    subset: Subset
    terms: tuple[str, ...]
    n: int
    p: int
    deviance: float

    @property
    def ss_res(self) -> float:
        """The deviance of a least-squares fit is its residual sum of squares."""
        return self.deviance

    @property
    def size(self) -> int:
        return len(self.subset)

    @property
    def df_res(self) -> int:
        return self.n - self.p

    @property
    def ms_res(self) -> float:
        return self.deviance / self.df_res

    def beyond(self, other: "Fit") -> tuple[str, ...]:
        """List the terms of this fit that `other` lacks."""
        return tuple(filterfalse(set(other.terms).__contains__, self.terms))


@dataclass(frozen=True, slots=True)
class NestedTest(ABC):
    """A test of the terms that `larger` has beyond `smaller`."""

    smaller: Fit
    larger: Fit
    statistic: Value
    log_p: float

    @property
    def df1(self) -> int:
        return self.larger.p - self.smaller.p

    @property
    def gain(self) -> float:
        return fall_in_deviance(self.smaller, self.larger)

    @property
    def p_value(self) -> float:
        return exp(self.log_p)

    @property
    def extra(self) -> tuple[str, ...]:
        return self.larger.beyond(self.smaller)

    @abstractmethod
    def log_tail_on_one_df(self, statistic: float) -> float:
        """Give ln p for this statistic, were it that of a single coefficient."""

    @abstractmethod
    def critical(self, tail: float) -> float:
        """Give the statistic that chance exceeds with this probability."""

    @abstractmethod
    def gain_at(self, statistic: float) -> float:
        """Give the fall in deviance that would have this statistic."""


def fall_in_deviance(smaller: Fit, larger: Fit) -> float:
    """A fall that rounding could account for is zero."""
    gain = smaller.deviance - larger.deviance
    return gain if gain > 1e-14 * smaller.deviance else 0.0


def plus(subset: Subset, *terms: int) -> Subset:
    return tuple(sorted({*subset, *terms}))


def minus(subset: Subset, *terms: int) -> Subset:
    if len(terms) == 1 and terms[0] in subset:
        place = subset.index(terms[0])
        return subset[:place] + subset[place + 1 :]
    return tuple(filterfalse(set(terms).__contains__, subset))


class Source(ABC):
    """A source gives the fit of any subset, from observations or from a printed table."""

    n: int
    names: tuple[str, ...]
    criteria: Mapping[str, "Criterion"]
    saturated_log_likelihood = 0.0
    """Outside least squares, the deviance is twice the fall in ln L from this."""
    extra_parameters = 0
    """So many parameters besides the coefficients count in a likelihood's criteria."""
    very_many = 300
    """A step that has more candidates than this keeps fewer of them."""
    work = 0.0
    """The source has done this much so far, in the budget's unit."""
    _most_work = inf

    @abstractmethod
    def fit(self, subset: Subset) -> Fit: ...

    @abstractmethod
    def test(self, smaller: Fit, larger: Fit) -> NestedTest: ...

    def additions(self, subset: Subset, terms: Sequence[int]) -> list[Fit]:
        """Fit the subset with each of `terms` added in turn."""
        return [self.fit(plus(subset, term)) for term in terms]

    def removals(self, subset: Subset, terms: Sequence[int]) -> list[Fit]:
        """Fit the subset with each of `terms` removed in turn."""
        return [self.fit(minus(subset, term)) for term in terms]

    def r2(self, fit: Fit, deviance: float | None = None) -> float:
        """Give the share explained by the fit, or by predictions from it with this deviance."""
        return 1 - (fit.deviance if deviance is None else deviance) / self.null.deviance

    def shortlist(self, subset: Subset, terms: Sequence[int], count: int) -> list[int]:
        """Leave out terms that a test or a penalty cannot rank among the best `count` moves.

        Either all of `terms` are in the subset and would leave it, or all would enter.
        """
        return list(terms)

    def spend(self, work: float) -> None:
        self.work += work
        if self.work > self._most_work:
            raise OverBudgetError

    @contextmanager
    def allowing(self, work: float) -> Iterator[None]:
        """Raise OverBudgetError as soon as the source has done this much more work."""
        self._most_work = self.work + work
        try:
            yield
        finally:
            self._most_work = inf

    def press(self, subset: Subset) -> Value:
        """Sum each row's deviance under the fit to all the other rows."""
        return Undefined("no_observations")

    @cached_property
    def null(self) -> Fit:
        """This is the model with no terms. In least squares its SS_Res is SS_T."""
        return self.fit(())

    @cached_property
    def full(self) -> Fit:
        return self.fit(tuple(range(len(self.names))))

    def named(self, subset: Iterable[int]) -> tuple[str, ...]:
        return tuple(map(self.names.__getitem__, subset))
