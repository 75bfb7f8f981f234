"""A fitted subset, and the source that every procedure asks for fits."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from typing import Literal

Subset = tuple[int, ...]
"""Positions of terms, in column order."""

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
]


@dataclass(frozen=True)
class Undefined:
    """A value that does not exist, and why. `rows` are positions of the observations at fault."""

    reason: Reason
    rows: tuple[int, ...] = ()


Value = float | Undefined


@dataclass(frozen=True, slots=True)
class Fit:
    """One least-squares fit. p is the rank, intercept included. An exact fit has ss_res == 0."""

    subset: Subset
    terms: tuple[str, ...]
    n: int
    p: int
    ss_res: float

    @property
    def size(self) -> int:
        return len(self.subset)

    @property
    def df_res(self) -> int:
        return self.n - self.p

    @property
    def ms_res(self) -> float:
        return self.ss_res / self.df_res

    def beyond(self, other: "Fit") -> tuple[str, ...]:
        """The terms of this fit that `other` lacks."""
        return tuple(term for term in self.terms if term not in other.terms)


def plus(subset: Subset, *terms: int) -> Subset:
    return tuple(sorted({*subset, *terms}))


def minus(subset: Subset, *terms: int) -> Subset:
    return tuple(filterfalse(set(terms).__contains__, subset))


class Source(ABC):
    """Answers for the fit of any subset, from observations or from a printed table."""

    n: int
    names: tuple[str, ...]

    @abstractmethod
    def fit(self, subset: Subset) -> Fit: ...

    def additions(self, subset: Subset, terms: Sequence[int]) -> list[Fit]:
        """The fits with each of `terms` added in turn."""
        return [self.fit(plus(subset, term)) for term in terms]

    def removals(self, subset: Subset, terms: Sequence[int]) -> list[Fit]:
        """The fits with each of `terms` removed in turn."""
        return [self.fit(minus(subset, term)) for term in terms]

    def press(self, subset: Subset) -> Value:
        return Undefined("no_observations")

    @cached_property
    def null(self) -> Fit:
        """The model with no terms. Its SS_Res is SS_T."""
        return self.fit(())

    @cached_property
    def full(self) -> Fit:
        return self.fit(tuple(range(len(self.names))))

    def named(self, subset: Iterable[int]) -> tuple[str, ...]:
        return tuple(map(self.names.__getitem__, subset))
