"""What every type of problem is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from reportgen.config.handout import ProblemSettings
from reportgen.config.handout_givens import FigureGivens
from reportgen.errors import ReportgenError
from reportgen.handout.answers import Answer
from reportgen.handout.givens import WHOLE_TABLE_TERMS, Data, Givens, fits_named, printed_table
from reportgen.render.numbers import Figures
from reportgen.selection.printed import PrintedTable
from reportgen.selection.rule import Rule
from reportgen.stats.fit import Fit, Source, Undefined, minus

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

    def data(self, fewest_terms: int = 1) -> Data:
        if not isinstance(self.givens, Data):
            raise ReportgenError("It needs observations: givens with `data` or `lesson`.")
        if len(self.givens.source.names) < fewest_terms:
            raise ReportgenError(f"It needs at least {fewest_terms} terms.")
        return self.givens

    def models(self) -> list[Fit]:
        """The models that the config names, if any.

        An interaction with a factor has no columns for the baseline level, so without its
        lower-order terms the fit would depend on the coding, and students' software would differ.
        """
        data = self.data()
        source, fits = data.source, fits_named(data.source, self.settings.models or ())
        for fit in fits:
            for term, name in zip(fit.subset, fit.terms, strict=True):
                has_factor = data.regression.column_names[source.starts[term]] != name
                if has_factor and (lacking := minus(data.parents[term], *fit.subset)):
                    raise ReportgenError(
                        f'A model in `models` has "{name}" without its lower-order terms, so its '
                        "fit would depend on how the factor is coded.\n"
                        f"Add {', '.join(source.named(lacking))} to that model."
                    )
        return fits

    def table(self) -> PrintedTable:
        """A printed table as it is. From data, every subset, or else the best of each size."""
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
    """By part."""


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


def press_of(fit: Fit, source: Source) -> float:
    press = source.press(fit.subset)
    if isinstance(press, Undefined):
        raise ReportgenError(
            f"The model with {', '.join(fit.terms)} has no PRESS, because row {press.rows[0] + 1} "
            "has a leverage of 1.\nLeave out that row, or the term that singles it out."
        )
    return press
