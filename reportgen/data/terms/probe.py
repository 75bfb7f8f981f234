"""What a term's columns would be on average, if some variables had given values in every row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.data.table import Table
from reportgen.data.terms.coding import Coding
from reportgen.data.terms.expressions import Array, Factor
from reportgen.data.terms.values import Positions, level_codes, numbers_of

MOST_PATTERNS = 1000
"""The other variables are averaged over so many of their distinct values, evenly spaced in rank."""


@dataclass(frozen=True)
class Probe:
    coding: Coding
    table: Table
    rows: Positions
    """Those that the models are fitted to."""
    weights: Array | None

    def numbers(self, name: str) -> Array:
        """A numeric variable's value in each row, which is NaN in a gap."""
        return numbers_of(self.table, name, self.rows)

    def level_positions(self, factor: Factor) -> Positions:
        """Each row's position among the factor's levels. The level for gaps is the last."""
        levels, name = self.coding.levels[factor], factor.variables[0]
        codes = level_codes(self.table, name, self.rows, levels, self.coding.settings)
        return codes % len(levels)

    def at_levels(self, factor: Factor, positions: Positions) -> pd.Series:
        """The values of the factor's column that stand for the levels at these positions."""
        first = np.unique(self.level_positions(factor), return_index=True)[1]
        return self.table.frame[factor.variables[0]].iloc[self.rows[first[positions]]]

    def mean_columns(self, term: int, given: Mapping[str, pd.Series]) -> Array:
        """One row for each of the given values, which are equally many for every variable."""
        others, shares = self._patterns(self._other_variables(term, given))
        return np.column_stack([column @ shares for column in self._crossed(term, given, others)])

    def row_columns(self, term: int, given: Mapping[str, pd.Series], rows: Positions) -> Array:
        """The same for each of the given values and each of these rows, with no averaging."""
        others = self.table.frame[self._other_variables(term, given)].iloc[self.rows[rows]]
        return np.stack(list(self._crossed(term, given, others)), axis=-1)

    def _other_variables(self, term: int, given: Mapping[str, pd.Series]) -> list[str]:
        names = (name for factor in self.coding.terms[term] for name in factor.variables)
        return [name for name in dict.fromkeys(names) if name not in given]

    def _crossed(
        self, term: int, given: Mapping[str, pd.Series], others: pd.DataFrame
    ) -> Iterator[Array]:
        """Yield each of the term's columns, by given value and by row of `others`."""
        count, patterns = len(next(iter(given.values()))), max(len(others), 1)
        setting, pattern = np.divmod(np.arange(count * patterns), patterns)
        columns = {name: values.array[setting] for name, values in given.items()}
        columns |= {name: others[name].array[pattern] for name in others.columns}
        table = replace(self.table, frame=pd.DataFrame(columns), rows=setting + 1)
        found = self.coding.columns(table, np.arange(len(setting)), self.coding.terms[term])
        return (column.reshape(count, -1) for column in found)

    def _patterns(self, names: list[str]) -> tuple[pd.DataFrame, Array]:
        """The distinct values of these variables, and the share of the weight that each has."""
        if not names:
            return pd.DataFrame(), np.ones(1)
        frame = self.table.frame[names].iloc[self.rows]
        codes = frame.groupby(names, dropna=False, observed=True).ngroup().to_numpy()
        first = np.unique(codes, return_index=True)[1]
        totals = np.bincount(codes, self.weights)
        shares: Array = totals / float(totals.sum())
        if len(first) > MOST_PATTERNS:
            middles = (np.arange(MOST_PATTERNS) + 0.5) / MOST_PATTERNS
            first = first[np.searchsorted(np.cumsum(shares), middles)]
            shares = np.full(MOST_PATTERNS, 1 / MOST_PATTERNS)
        return frame.iloc[first], shares
