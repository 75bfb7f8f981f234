"""The variables that a model's terms are made from, and the model's columns as each one varies."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
import pandas as pd

from reportgen.data import Design
from reportgen.data.terms.expressions import Factor
from reportgen.stats.basis import Array, Indices
from reportgen.stats.fit import Subset
from reportgen.stats.model import Equation


@dataclass(frozen=True)
class ModelVariable:
    """A column of the data, or an expression such as weight/height² that is a term of its own."""

    design: Design
    name: str
    terms: Subset
    factor: Factor | None = None
    """It is set where the variable has levels."""
    derived: bool = False

    @property
    def levels(self) -> tuple[str, ...]:
        return self.design.probe.coding.levels[self.factor] if self.factor else ()

    @cached_property
    def values(self) -> Array:
        """Each row's number, which is NaN in a gap, or the position of its level."""
        if self.factor:
            return self.design.probe.level_positions(self.factor).astype(np.float64)
        if self.derived:
            return self.design.rows.x[:, self._starts[self.terms[0]]]
        return self.design.probe.numbers(self.name)

    def spoken(self, value: float) -> float | str:
        return self.levels[int(value)] if self.factor else float(value)

    def columns_at(
        self, values: Array, partner: "tuple[ModelVariable, Array] | None" = None
    ) -> Array:
        """The mean of the design's columns if every row had each value, and the partner its own.

        The columns of terms that do not hold the variable are left at zero.
        """
        found = np.zeros((len(values), self._starts[-1]))
        if self.derived:
            found[:, self._starts[self.terms[0]]] = values
            return found
        given = {self.name: self._as_column(values)}
        if partner:
            given[partner[0].name] = partner[0]._as_column(partner[1])
        for term in self.terms:
            own = slice(self._starts[term], self._starts[term + 1])
            found[:, own] = self.design.probe.mean_columns(term, given)
        return found

    def rows_at(self, value: float, rows: Indices) -> Array:
        """Give the design's columns for these rows, if each had this value of the variable."""
        x = self.design.rows.x[rows]
        for own, columns in self._row_columns(np.array([value]), rows):
            x[:, own] = columns[0]
        return x

    def predictions_at(self, values: Array, rows: Indices, equation: Equation) -> Array:
        """Give the equation's prediction for each of these rows, at each of the values."""
        x, slopes = self.design.rows.x[rows], np.zeros(self._starts[-1])
        slopes[equation.columns] = equation.slopes
        found = np.tile(equation.predict(x), (len(values), 1))
        for own, columns in self._row_columns(values, rows):
            found += columns @ slopes[own] - x[:, own] @ slopes[own]
        return found

    def _row_columns(self, values: Array, rows: Indices) -> Iterator[tuple[slice, Array]]:
        """Yield each term's columns by value and row, or by value alone if rows cannot differ."""
        common = self.columns_at(values)[:, None]
        for term in self.terms:
            own = slice(self._starts[term], self._starts[term + 1])
            if self.derived or self.design.terms[term].variables == (self.name,):
                yield own, common[..., own]
            else:
                given = {self.name: self._as_column(values)}
                yield own, self.design.probe.row_columns(term, given, rows)

    def mean_columns(self) -> Array:
        """The same columns, averaged over the rows as they are."""
        rows, found = self.design.rows, np.zeros(self._starts[-1])
        for term in self.terms:
            own = slice(self._starts[term], self._starts[term + 1])
            found[own] = np.average(rows.x[:, own], axis=0, weights=rows.weights)
        return found

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(self.design.probe.coding.widths, initial=0))

    def _as_column(self, values: Array) -> pd.Series:
        if self.factor:
            return self.design.probe.at_levels(self.factor, values.astype(np.intp))
        return pd.Series(values)


def variables_in(design: Design, subset: Subset) -> list[ModelVariable]:
    terms_of: dict[str, Subset] = {}
    for term in subset:
        for name in design.terms[term].variables:
            terms_of[name] = (*terms_of.get(name, ()), term)
    return list({v.name: v for v in _variables(design, terms_of)}.values())


def _variables(design: Design, terms_of: dict[str, Subset]) -> Iterator[ModelVariable]:
    for name, terms in terms_of.items():
        first = design.terms[terms[0]]
        alone = len(first.factors) == 1 and all(len(terms_of[n]) == 1 for n in first.variables)
        if alone and len(first.variables) > 1:
            yield ModelVariable(design, first.name, terms, derived=True)
        else:
            factors = (factor for term in terms for factor in design.terms[term].factors)
            levelled = (f for f in factors if f.categorical and f.variables == (name,))
            yield ModelVariable(design, name, terms, next(levelled, None))
