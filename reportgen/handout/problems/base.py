"""What every type of problem is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from reportgen.config.handout import ProblemSettings
from reportgen.config.handout_givens import FigureGivens
from reportgen.errors import ReportgenError
from reportgen.handout.answers import Answer
from reportgen.handout.givens import (
    WHOLE_TABLE_TERMS,
    Data,
    Givens,
    fits_named,
    printed_table,
    require_lower_order_terms,
)
from reportgen.handout.stand_in import Average
from reportgen.render.numbers import Figures
from reportgen.selection.printed import PrintedTable
from reportgen.selection.rule import Rule
from reportgen.stats.fit import Fit, Source, Subset, Undefined

Posed = TypeVar("Posed")


@dataclass(frozen=True)
class Request:
    """One problem of one variant, before it is posed."""

    settings: ProblemSettings
    givens: Givens | None
    parts: tuple[str, ...]
    rule: Rule
    figures: Figures
    seed: tuple[str, ...]
    withheld: frozenset[Subset] = frozenset()
    """The models that other problems ask for, which this one should not print."""
    handed_out: Sequence[Sequence[str]] | None = None
    """For a sheet that was handed out, the models that this problem printed. They are empty for a
    sheet of release 0.1.0, which always printed the usual ones in their usual order."""
    average: Average | None = None
    """What the config says of a printed table's stand-in."""

    def data(self, fewest_terms: int = 1) -> Data:
        if not isinstance(self.givens, Data):
            raise ReportgenError("It needs observations: givens with `data` or `lesson`.")
        if len(self.givens.source.names) < fewest_terms:
            raise ReportgenError(f"It needs at least {fewest_terms} terms.")
        return self.givens

    def models(self) -> list[Fit]:
        """Fit the models that the config names, if it names any."""
        data = self.data()
        fits = fits_named(data.source, self.settings.models or ())
        for fit in fits:
            require_lower_order_terms(data, fit, "A model in `models`")
        return fits

    def table(self) -> PrintedTable:
        """A printed table stays as it is. Data give every subset, or else the best of each size."""
        if self.givens is None or isinstance(self.givens, FigureGivens):
            raise ReportgenError("It needs givens with `ss_res`, `data` or `lesson`.")
        if isinstance(self.givens, PrintedTable):
            return self.givens
        sizes = self.givens.selection.search.subsets.sizes
        whole = len(self.givens.source.names) <= WHOLE_TABLE_TERMS
        fits = [fit for size in sizes for fit in (size.fits if whole else size.fits[:1])]
        return printed_table(self.givens, fits, self.figures)


@dataclass(frozen=True)
class Solution:
    working: Mapping[str, object]
    """What the type's template in templates/handout/solutions/ is given."""
    answers: Mapping[str, Sequence[Answer]]
    """The answers of each part."""
    models: Sequence[Fit] = ()
    """The models that it asks for, or whose figures it asks for."""


@dataclass(frozen=True)
class ProblemType(Generic[Posed]):
    """`pose` gives all that the questions may see, and `solve` works from that alone."""

    marks: Mapping[str, float]
    """Each part, in order, with its usual marks."""
    pose: Callable[[Request], Posed]
    solve: Callable[[Posed], Solution]
    optional: tuple[str, ...] = ()
    """The parts that are asked only if `parts` names them."""
    uses_file: bool = False
    """Whether students work from the data file, and not from printed figures."""
    automatic: Mapping[str, float] = field(default_factory=dict)
    """Of each part's usual marks, those that its answers alone earn."""
    printed_models: Callable[[Posed], Sequence[tuple[str, ...]]] | None = None
    """For a type that singles out some models on the sheet, this gives their terms."""


def press_of(fit: Fit, source: Source) -> float:
    press = source.press(fit.subset)
    if isinstance(press, Undefined):
        raise ReportgenError(
            f"The model with {', '.join(fit.terms)} has no PRESS, because row {press.rows[0] + 1} "
            "has a leverage of 1.\nLeave out that row, or the term that singles it out."
        )
    return press
