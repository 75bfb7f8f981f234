"""Why a stand-in fails: it is the average of some terms, and the response weighs them unequally."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from reportgen.handout.givens import Data, subset_named
from reportgen.selection.printed import PrintedTable
from reportgen.stats.fit import Subset, minus

CLOSE = 0.85
"""The least correlation of a term with an average that it is close to."""
UNEQUAL = 1.08
"""The least ratio of two standardised coefficients that counts as weighing them differently."""


@dataclass(frozen=True)
class Average:
    term: str
    of: tuple[str, ...]
    reversed: tuple[str, ...] = ()
    """Those that enter the average with a minus sign."""
    correlation: float | None = None
    """It is None for a printed table, of which only the config knows the average."""
    coefficients: tuple[float, ...] = ()
    """The standardised coefficients of the averaged terms, with the average's signs."""
    alone: tuple[float, ...] = ()
    """For a printed table that lists them, the SS_Res of each averaged term alone."""

    @property
    def is_unequal(self) -> bool:
        """Whether the response is known to weigh the standardised terms differently."""
        sizes = sorted(self.coefficients or self.alone)
        if not sizes or sizes[0] * sizes[-1] <= 0:
            return bool(sizes)
        return bool(abs(np.log(sizes[-1] / sizes[0])) > np.log(UNEQUAL))


def stated_average(table: PrintedTable, term: str, others: Sequence[str]) -> Average:
    """Two terms have equal standardised coefficients just when they fit equally well alone."""
    subset_named(table, [term, *others])
    singles = [subset_named(table, [other]) for other in others]
    is_known = len(singles) == 2 and all(single in table.ss_res for single in singles)
    return Average(term, tuple(others), alone=tuple(table.ss_res[s] for s in singles if is_known))


def averaging(data: Data) -> Average | None:
    """Find a term of forward selection that is the average of two which BIC has in its place.

    The terms have their own units, so it is their standardised values that are averaged.
    """
    source, picks = data.source, data.selection.picks

    def numeric(terms: Subset) -> list[int]:
        return [t for t in terms if source.widths[t] == 1 and source.names[t] not in data.factors]

    forward, best = picks["forward"].subset, picks["bic"].subset
    x, y = data.regression.x, data.regression.y
    z = ((x - x.mean(axis=0)) / x.std(axis=0))[:, source.starts[:-1]]
    r = z.T @ z / len(z)
    found: list[tuple[float, int, list[int], tuple[int, ...]]] = []
    for term in numeric(minus(forward, *best)):
        for (a, b), signs in product(combinations(numeric(best), 2), product((1, -1), repeat=2)):
            spread = np.sqrt(2 + 2 * signs[0] * signs[1] * r[a, b])
            closeness = float((signs[0] * r[term, a] + signs[1] * r[term, b]) / spread)
            if closeness > max(CLOSE, abs(r[term, a]), abs(r[term, b])):
                found.append((closeness, term, [a, b], signs))
    if not found:
        return None
    closeness, term, pair, signs = max(found)
    columns = source.columns(best)
    slopes = np.linalg.lstsq(
        (x - x.mean(axis=0))[:, columns] / x.std(axis=0)[columns], (y - y.mean()) / y.std()
    )[0]
    by_column = dict(zip(columns.tolist(), slopes.tolist(), strict=True))
    return Average(
        source.names[term],
        source.named(pair),
        source.named(each for each, sign in zip(pair, signs, strict=True) if sign < 0),
        closeness,
        tuple(
            sign * by_column[source.starts[each]] for each, sign in zip(pair, signs, strict=True)
        ),
    )
