"""The effect of one variable, as the report tells it."""

from dataclasses import dataclass, field
from typing import Literal

from reportgen.stats.basis import Array
from reportgen.stats.fit import Undefined
from reportgen.stats.inference.effects import Estimate

Shape = Literal["levels", "two_values", "line", "logarithm", "curve", "irregular", "unknown"]
Direction = Literal["rises", "falls", "unclear"]


@dataclass(frozen=True)
class MeanChange:
    """This is the average probability, count or rate at the two ends of a comparison."""

    before: float
    after: float
    change: Estimate


@dataclass(frozen=True)
class Comparison:
    """What goes with a move from one value or level to another, on the response's `Scale`."""

    start: float | str
    end: float | str
    change: Estimate
    mean: MeanChange | None = None
    """Only logistic and count models have it, since their `change` is relative."""

    @property
    def direction(self) -> Direction:
        """It is unclear unless the whole interval lies on one side of zero."""
        lower, upper = self.change.lower, self.change.upper
        if isinstance(lower, Undefined) or isinstance(upper, Undefined):
            return "unclear"
        return "rises" if lower > 0 else "falls" if upper < 0 else "unclear"


@dataclass(frozen=True)
class Interaction:
    """How a variable's main comparison differs with a partner."""

    partners: tuple[str, ...]
    established: bool
    extremes: tuple[tuple[float | str, Comparison], ...]
    """The comparison at two values of the first partner, where it differs most."""


@dataclass(frozen=True)
class AdjustedMean:
    """The mean prediction if every row had this level, and its difference from the baseline's."""

    level: str
    rows: int
    mean: float
    change: Estimate | None


@dataclass(frozen=True)
class PartialEffect:
    """A variable's curve and the rows about it, in the response's original units.

    A factor's levels are at 0, 1, 2 and so on. The band is NaN where there is no interval.
    """

    grid: Array
    values: Array
    lower: Array
    upper: Array
    row_values: Array
    partial_residuals: Array


@dataclass(frozen=True)
class VariableEffect:
    name: str
    terms: tuple[str, ...]
    verdict: Literal["confirmed", "interchangeable", "doubtful"]
    share: float
    """Its part of R², averaged over the orders in which the variables could enter."""
    shape: Shape = "unknown"
    comparisons: tuple[Comparison, ...] = ()
    """A step along a line or a logarithm, a curve's two legs, or levels against the baseline."""
    span: Comparison | None = None
    """The greatest change within the variable's usual range."""
    curve_established: bool = True
    """It is false where the variable has terms besides its slope, and none is established."""
    in_equation: Literal["reversed", "smaller", "larger"] | None = None
    """How the equation's own `span` differs, where it is far from the one that is told."""
    interaction: Interaction | None = None
    gaps: Comparison | None = None
    """The rows that lack the variable, against those at its mean."""
    means: tuple[AdjustedMean, ...] = ()
    partial_effect: PartialEffect | None = field(default=None, repr=False)

    @property
    def flattens(self) -> bool:
        """Whether a curve's second leg changes less than its first."""
        first, second = (abs(leg.change.value) for leg in self.comparisons)
        return second < first
