"""Fits looked up in a printed table of residual sums of squares."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from math import inf

from reportgen.errors import ReportgenError
from reportgen.search.results import SearchResult, SizeResult, Subsets, Winner
from reportgen.selection.methods import Selection, all_paths
from reportgen.selection.rule import Rule
from reportgen.stats.criteria import CRITERIA, USUAL_CRITERIA
from reportgen.stats.fit import Fit, Subset, Undefined
from reportgen.stats.ftest import LeastSquares
from reportgen.stats.space import Space
from reportgen.stats.ties import by_criterion


class PrintedTable(LeastSquares):
    """Each term has one coefficient, and every model has an intercept."""

    def __init__(self, n: int, names: Sequence[str], ss_res: Mapping[Subset, float]) -> None:
        self.n = n
        self.names = tuple(names)
        self.ss_res = dict(ss_res)
        self._check()

    def fit(self, subset: Subset) -> Fit:
        if subset not in self.ss_res:
            raise ReportgenError(
                f"The table has no SS_Res for {self._entry(subset)}, which the solution needs.\n"
                "Add that entry."
            )
        return Fit(subset, self.named(subset), self.n, len(subset) + 1, float(self.ss_res[subset]))

    def _entry(self, subset: Iterable[int]) -> str:
        return "the model with " + (", ".join(self.named(subset)) or "no terms")

    def _check(self) -> None:
        if self.n < len(self.names) + 2:
            raise ReportgenError(
                f"n = {self.n} leaves no residual degrees of freedom for {len(self.names)} terms."
            )
        for larger, ss_larger in self.ss_res.items():
            if not 0 < ss_larger < inf:
                raise ReportgenError(f"SS_Res of {self._entry(larger)} must be above zero.")
            for smaller, ss_smaller in self.ss_res.items():
                if ss_larger > ss_smaller and set(smaller) < set(larger):
                    raise ReportgenError(
                        f"SS_Res of {self._entry(larger)} is {ss_larger:g}, above the "
                        f"{ss_smaller:g} of {self._entry(smaller)}.\n"
                        "Adding a term cannot raise SS_Res: correct one of the two entries."
                    )


def select_printed(table: PrintedTable, rule: Rule) -> Selection:
    """Every method on the table. The criteria compare the subsets that it lists."""
    space = Space.unconstrained(len(table.names), table.n)
    fits = sorted(map(table.fit, table.ss_res), key=lambda fit: (fit.size, fit.ss_res, fit.subset))
    groups = [tuple(group) for _, group in groupby(fits, key=lambda fit: fit.size)]
    sizes = tuple(SizeResult(group, proven=True, floor=group[0].ss_res) for group in groups)
    winners = {key: _winner(key, fits, table) for key in USUAL_CRITERIA}
    found = SearchResult(Subsets(sizes), winners, exhaustive=len(fits) == 2 ** len(table.names))
    return Selection(table, space, rule, all_paths(table, space, rule), found)


def _winner(key: str, fits: list[Fit], table: PrintedTable) -> Winner | Undefined:
    criterion = CRITERIA[key]
    best, *rest = by_criterion(fits, criterion, table, 5) or fits
    value = criterion.value(best, table)
    if isinstance(value, Undefined):
        return value
    return Winner(key, best, value, proven=True, limit=value, rivals=tuple(rest))
