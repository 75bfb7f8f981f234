"""What a search over all subsets finds."""

from dataclasses import dataclass

from reportgen.stats.fit import Fit, Undefined, Value


@dataclass(frozen=True)
class SizeResult:
    """The subsets of one size with the least deviance, or SS_Res, best first."""

    fits: tuple[Fit, ...]
    proven: bool
    floor: float
    """No subset of this size has a smaller deviance. If proven, this is the first fit's."""


@dataclass(frozen=True)
class Subsets:
    """The best subsets of every size that has any, smallest size first."""

    sizes: tuple[SizeResult, ...]

    @property
    def by_size(self) -> list[Fit]:
        """Every kept subset, by size and then by deviance."""
        return [fit for size in self.sizes for fit in size.fits]

    @property
    def proven(self) -> bool:
        return all(size.proven for size in self.sizes)


@dataclass(frozen=True)
class Winner:
    """The subset that one criterion picks."""

    criterion: str
    fit: Fit
    value: Value
    """This is undefined only where an exact fit wins a criterion that takes ln SS_Res."""
    proven: bool
    limit: Value
    """No subset has a better value. If proven, this is the winner's own."""
    rivals: tuple[Fit, ...] = ()
    """These are the runners-up, best first, among the subsets that the search met."""
    work: float = 0.0
    """The search for it spent this much, in the budget's unit."""

    @property
    def terms(self) -> tuple[str, ...]:
        return self.fit.terms

    @property
    def deviance(self) -> float:
        return self.fit.deviance

    @property
    def ss_res(self) -> float:
        return self.fit.ss_res


@dataclass(frozen=True)
class SearchResult:
    """Everything that a report needs from the search."""

    subsets: Subsets
    winners: dict[str, Winner | Undefined]
    """For each criterion that was searched for."""
    exhaustive: bool
    """Whether every subset was fitted, with none passed over by a bound."""
    work: float = 0.0
    """The whole search spent this much, in the budget's unit."""
