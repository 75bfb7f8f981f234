"""Terms to columns of numbers, in the same way for the data and for new rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product
from math import prod

import numpy as np

from reportgen.config.design import DataSettings
from reportgen.data import limits
from reportgen.data.design import Rows, Term
from reportgen.data.names import find_column, matches
from reportgen.data.table import Table
from reportgen.data.terms.candidates import lower_terms, name_of
from reportgen.data.terms.expressions import Array, Factor, evaluate
from reportgen.data.terms.gaps import MISSING, Fills
from reportgen.data.terms.response import check_counts
from reportgen.data.terms.sample import weights_of
from reportgen.data.terms.values import Positions, evaluated, has_level, level_codes, numbers_of
from reportgen.errors import ReportgenError


@dataclass(frozen=True)
class Coding:
    response: Factor
    weights: str | None
    terms: tuple[tuple[Factor, ...], ...]
    levels: Mapping[Factor, tuple[str, ...]]
    fills: Fills | None
    """None where a row with a gap has no values."""
    settings: DataSettings
    size: str | None = None

    def coded_levels(self, factor: Factor, term: tuple[Factor, ...]) -> range:
        """The levels that get a column in this term.

        The baseline is left out only if what stands in for it is sure to be in the model: the
        intercept for a main effect, the lower terms for an interaction. So no model's fit depends
        on which level sorts first, though two such terms may overlap by a column.
        """
        covered = self.settings.intercept if len(term) == 1 else self.settings.hierarchy
        return range(int(covered), len(self.levels[factor]))

    @cached_property
    def widths(self) -> list[int]:
        return [
            prod(len(self.coded_levels(factor, term)) for factor in term if factor.categorical)
            + len(self._marked(term))
            for term in self.terms
        ]

    def term(self, factors: tuple[Factor, ...], parents: tuple[int, ...]) -> Term:
        levels: list[Sequence[str | None]] = [
            self.levels[f][self.coded_levels(f, factors).start :] if f.categorical else [None]
            for f in factors
        ]
        return Term(factors, tuple(product(*levels)), tuple(self._marked(factors)), parents)

    def _marked(self, term: tuple[Factor, ...]) -> list[Factor]:
        """The factors whose gaps get a column in this term, because no lower term has one."""
        if self.fills is None or (self.settings.hierarchy and lower_terms(frozenset(term))):
            return []
        return [factor for factor in term if factor in self.fills.marked]

    def known(self, table: Table, rows: Positions, terms: tuple[int, ...]) -> Positions:
        """Those of the data's own rows that the model with these terms can be applied to."""
        usable = np.ones(len(rows), dtype=bool)
        for factor in {self.response, *(factor for t in terms for factor in self.terms[t])}:
            if factor.categorical:
                known = has_level(table, factor.variables[0], rows, self.levels[factor])
            else:
                columns = {name: numbers_of(table, name, rows) for name in factor.variables}
                known = np.isfinite(evaluate(factor.tree, columns))
            gaps = table.frame[list(factor.variables)].iloc[rows].isna().any(axis=1).to_numpy()
            usable &= known | (gaps & (self.fills is not None))
        return rows[usable]

    def check_size(self, rows: int) -> None:
        width, term = max(zip(self.widths, map(name_of, self.terms), strict=True))
        model = f"The full model, in which {term} alone takes {width:,} columns,"
        subject = model if width > 1 else "The full model"
        limits.COEFFICIENTS.check(sum(self.widths), subject)
        limits.MATRIX.check(sum(self.widths) * rows, subject)

    def rows(self, table: Table, rows: Positions, terms: tuple[int, ...]) -> Rows:
        x = np.zeros((len(rows), sum(self.widths)), order="F")
        starts = np.cumsum([0, *self.widths])
        for position in terms:
            for j, column in enumerate(self.columns(table, rows, self.terms[position])):
                x[:, starts[position] + j] = column
        answered = all(name in table.frame for name in self.response.variables)
        weighted = self.weights is not None and self.weights in table.frame
        sized = self.size in table.frame
        return Rows(
            x,
            np.array(evaluated(table, self.response, rows)) if answered else None,
            np.array(weights_of(table, self.weights, rows)) if self.weights and weighted else None,
            table.rows[rows],
            sizes=numbers_of(table, self.size, rows) if self.size and sized else None,
        )

    def encode(self, table: Table, terms: tuple[int, ...]) -> Rows:
        """New rows, whose columns may be in another order, case or spacing."""
        self.check_size(len(table.rows))
        needed = [name for t in terms for factor in self.terms[t] for name in factor.variables]
        found = {name: find_column(table, name) for name in needed}
        # A column X that a term uses is not to be taken for a response x as well.
        spare = [name for name in table.columns if name not in found.values()]
        for name in filter(None, (*self.response.variables, self.weights, self.size)):
            if name not in found and len(same := matches(name, spare)) == 1:
                found[name] = same[0]
        table = _renamed(table, found)
        counted = self.settings.family not in (None, "normal")
        if counted and all(name in table.frame for name in self.response.variables):
            size = self.size if self.size in table.frame else None
            check_counts(table, self.response, self.settings.family or "", size)
        return self.rows(table, np.arange(len(table.rows)), terms)

    def columns(self, table: Table, rows: Positions, term: tuple[Factor, ...]) -> Iterator[Array]:
        values = {f: evaluated(table, f, rows) for f in term if not f.categorical}
        numeric = list(values.values())
        if self.fills:
            numeric = [np.where(np.isnan(v), self.fills.means[f], v) for f, v in values.items()]
        with np.errstate(over="ignore", invalid="ignore"):
            slope = reduce(np.multiply, numeric) if numeric else np.ones(len(rows))
        if len(numeric) > 1 and np.isinf(slope).any():
            raise ReportgenError(
                f"{table.name}, data row {table.rows[rows[np.isinf(slope).argmax()]]}: "
                f"{name_of(term)} is too large to compute.\nGive its columns in larger units."
            )
        factors = [factor for factor in term if factor.categorical]
        indicators = [self._indicator(table, rows, factor) for factor in factors]
        for cell in product(*(self.coded_levels(factor, term) for factor in factors)):
            inside = (indicator(level) for indicator, level in zip(indicators, cell, strict=True))
            yield reduce(np.multiply, inside, slope)
        for factor in self._marked(term):
            yield np.isnan(values[factor]).astype(np.float64)

    def _indicator(self, table: Table, rows: Positions, factor: Factor) -> Callable[[int], Array]:
        """A function that gives the column of a level: 1 in its rows, and 0 in the others."""
        levels = self.levels[factor]
        codes = level_codes(table, factor.variables[0], rows, levels, self.settings)
        in_gaps = np.full(len(levels), np.nan)
        if self.fills:
            is_missing = np.array(levels) == MISSING
            in_gaps = is_missing * 1.0 if is_missing.any() else self.fills.shares[factor]
        return lambda level: np.where(codes < 0, in_gaps[level], codes == level)


def _renamed(table: Table, found: Mapping[str, str]) -> Table:
    """The table's columns under the names that the design knows them by, and its ids."""
    sources = {name: name for name in table.roles if name not in found.values()} | dict(found)
    return replace(
        table,
        frame=table.frame[list(sources.values())].set_axis(list(sources), axis="columns"),
        roles={name: role for name, role in table.roles.items() if name not in found.values()},
        faults={name: table.faults[old] for name, old in sources.items() if old in table.faults},
        readings={
            name: table.readings[old] for name, old in sources.items() if old in table.readings
        },
    )
