"""Fits from observations, all answered by one QR of the centred, scaled data."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from reportgen.budget import NANOSECOND
from reportgen.stats.basis import (
    MANY_COLUMNS,
    RANK_TOLERANCE,
    Array,
    Basis,
    CholeskyBasis,
    Indices,
    basis,
    cholesky,
)
from reportgen.stats.elimination import Elimination
from reportgen.stats.fit import Fit, Subset, Undefined, Value, minus, plus
from reportgen.stats.ftest import LeastSquares
from reportgen.stats.samples import Sample, sample
from reportgen.stats.sparse import SparseRows, sparse_rows
from reportgen.stats.standardise import Standardised, sharpen_dependencies, standardise, triangular

CLEARLY_INDEPENDENT = 1e-4
"""So much of a standardised column lies outside those before it."""

LEVERAGE_TOLERANCE = 1e-9
"""A leverage this close to 1 is 1."""

EXACT_TOLERANCE = 1e-12
"""Residuals shorter than this share of the centred response are rounding error."""

CHUNK_CELLS = 1 << 17
KEPT_BASES = 8
KEPT_CELLS = 1 << 22


class Observations(LeastSquares):
    """Weighted least squares on any subset of the terms.

    `r` has the inner products of the standardised [X y] with the intercept projected out, so a
    regression on its few rows has the SS_Res of the regression on the data, divided by
    `y_scale`². Its columns have at most unit length, and its last column is the response.
    """

    iterates = False
    """Whether each fit takes several passes over the rows, so that no factor can stand for them."""
    strata = None
    """Every part of the rows should have the same mean of these as all rows have."""

    def __init__(
        self,
        data: Standardised,
        r: Array,
        n: int,
        names: Sequence[str],
        widths: Sequence[int],
        intercept: bool,
    ) -> None:
        self.data = data
        self.r = sharpen_dependencies(r, data.noise)
        self.n = n
        self.names = tuple(names)
        self.widths = tuple(widths)
        self.intercept = intercept
        self.starts: Indices = np.concatenate([[0], np.cumsum(widths, dtype=np.intp)])
        """Term j has the columns from starts[j] up to starts[j + 1]."""
        self.y_scale = float(data.scale[-1])
        self.exact_below = float(EXACT_TOLERANCE + data.noise[-1]) ** 2
        """An SS_Res on the scale of `r` that is no greater than this counts as zero."""
        self._bases: dict[Subset, Basis] = {}
        self._fits: dict[Subset, Fit] = {}
        self._press: dict[Subset, Value] = {}
        self._last_elimination: tuple[Subset, Elimination] | None = None

    @classmethod
    def of(
        cls,
        x: Array,
        y: Array,
        names: Sequence[str],
        widths: Sequence[int] | None = None,
        weights: Array | None = None,
        intercept: bool = True,
    ) -> "Observations":
        """`widths` gives each term's number of columns, one by default."""
        data = standardise(x, y, weights, intercept)
        return cls(
            data, triangular(data.rows), len(y), names, widths or [1] * len(names), intercept
        )

    @property
    def geometry(self) -> "Observations":
        """Every source with rows has one of these, to answer for its columns and their ranks."""
        return self

    @property
    def slope_units(self) -> Array:
        """Multiplying a sample's standardised slopes by these puts them in the data's units."""
        return self.y_scale / self.data.scale[:-1]

    def sample(self, positions: Indices) -> Sample:
        return sample(self, positions)

    def like(self, data: Standardised, r: Array, n: int) -> "Observations":
        """Make a source for the same terms on other data."""
        return Observations(data, r, n, self.names, self.widths, self.intercept)

    def width(self, subset: Subset) -> int:
        if self.starts[-1] == len(self.widths):
            return len(subset)
        return sum(map(self.widths.__getitem__, subset))

    def fit_work(self, subset: Subset) -> float:
        rows, columns = len(self.r), self.width(subset)
        if columns >= MANY_COLUMNS and self.is_well_conditioned:
            return (rows**2 + columns * columns * (6 + columns / 90)) * NANOSECOND
        return (40_000 + rows * columns * (10 + columns / 6)) * NANOSECOND

    def press_work(self, subset: Subset) -> float:
        columns = self.width(subset)
        sparse = columns >= MANY_COLUMNS and self.sparse
        per_row = 10 + columns * (6 if sparse else 2 + columns / 25)
        return 2 * self.fit_work(subset) + self.n * per_row * NANOSECOND

    def columns(self, subset: Sequence[int]) -> Indices:
        if self.starts[-1] == len(self.widths):
            return np.array(subset, dtype=np.intp)
        spans = (range(self.starts[term], self.starts[term + 1]) for term in subset)
        return np.array([column for span in spans for column in span], dtype=np.intp)

    def distinct_rows(self) -> int:
        """Count the rows that differ in some column of the terms."""
        if not len(rows := self.data.rows[:, :-1]):
            return self.n
        lengths = np.maximum(np.linalg.norm(rows, axis=1), 1e-300)
        scale = self.data.unit if self.intercept else lengths
        return len(np.unique(np.round(rows @ np.cos(np.arange(rows.shape[1])) / scale, 9)))

    def without(self, terms: Subset) -> "Observations":
        """These terms keep their places, but their columns are zero, so no model takes them."""
        kept = ~np.isin(np.arange(self.r.shape[1]), self.columns(terms))
        data = self.data._replace(rows=self.data.rows * kept)
        return self.like(data, self.r * kept, self.n)

    def owners(self, subset: Subset) -> Indices:
        """Give the term that each of `columns(subset)` belongs to."""
        return np.searchsorted(self.starts, self.columns(subset), side="right") - 1

    def basis(self, subset: Subset) -> Basis:
        if subset not in self._bases:
            self.spend(self.fit_work(subset))
            columns, r = self.columns(subset), None
            if MANY_COLUMNS <= len(columns) <= len(self.r):
                r = cholesky(self._products[columns][:, columns], self.is_well_conditioned)
            model = basis(self.r[:, columns]) if r is None else CholeskyBasis(self.r, columns, r)
            while len(self._bases) >= KEPT_BASES or self._kept_cells() > KEPT_CELLS:
                del self._bases[next(iter(self._bases))]
            self._bases[subset] = model
        return self._bases[subset]

    def _kept_cells(self) -> int:
        return sum(len(self.r) * len(model.kept) for model in self._bases.values())

    @cached_property
    def _products(self) -> Array:
        return self.r.T @ self.r

    @cached_property
    def is_well_conditioned(self) -> bool:
        """Whether the columns are many, and inner products serve for every subset of them."""
        wide = MANY_COLUMNS < self.r.shape[1] <= len(self.r) + 1
        return wide and cholesky(self._products[:-1, :-1]) is not None

    @cached_property
    def replaceable(self) -> frozenset[int]:
        """Only these terms can add nothing to a model's rank, as the others together span them."""
        everything, columns = tuple(range(len(self.names))), self.r.shape[1] - 1
        if columns >= self.n - self.intercept:
            return frozenset(everything)
        if np.all(np.abs(self.r.diagonal()[:columns]) > RANK_TOLERANCE):
            return frozenset()
        removals = enumerate(self.removals(everything, everything))
        return frozenset(term for term, fit in removals if fit.p == self.full.p)

    @cached_property
    def sparse(self) -> SparseRows | None:
        return sparse_rows(self.data)

    def _row_product(self, part: slice, columns: Indices, matrix: Array) -> Array:
        if len(columns) >= MANY_COLUMNS and self.sparse:
            return self.sparse.times(part, columns, matrix)
        return self.data.rows[part, columns] @ matrix

    def as_fit(self, subset: Subset, rank: int, ss_scaled: float) -> Fit:
        """Make a fit from its rank, the intercept apart, and its SS_Res on the scale of `r`."""
        p = rank + self.intercept
        exact = ss_scaled <= self.exact_below or p >= self.n
        ss_res = 0.0 if exact else float(ss_scaled) * self.y_scale * self.y_scale
        return Fit(subset, self.named(subset), self.n, p, ss_res)

    def fit(self, subset: Subset) -> Fit:
        if subset not in self._fits:
            self._fits[subset] = self._plain_fit(subset) or self._any_fit(subset)
        return self._fits[subset]

    def _plain_fit(self, subset: Subset) -> Fit | None:
        """A few independent columns that do not fit exactly need only the diagonal of their R."""
        columns = self.columns(subset)
        if len(columns) >= min(MANY_COLUMNS, len(self.r)):
            return None
        factored = np.linalg.qr(self.r[:, np.append(columns, -1)], mode="raw")[0]
        diagonal = np.abs(factored.diagonal())
        if diagonal.min() < CLEARLY_INDEPENDENT:
            return None
        self.spend(self.fit_work(subset))
        return self.as_fit(subset, len(columns), diagonal[-1] ** 2)

    def _any_fit(self, subset: Subset) -> Fit:
        model = self.basis(subset)
        e = model.residual(self.r[:, -1])
        return self.as_fit(subset, len(model.kept), float(e @ e))

    def additions(self, subset: Subset, terms: Sequence[int]) -> list[Fit]:
        if wide := {term for term in terms if self.widths[term] >= MANY_COLUMNS}:
            narrow = iter(self.additions(subset, minus(tuple(terms), *wide)))
            return [
                self.fit(plus(subset, term)) if term in wide else next(narrow) for term in terms
            ]
        if not terms:
            return []
        model = self.basis(subset)
        rest = model.residual(self.r[:, np.append(self.columns(terms), -1)])
        fits, start = [], 0
        for term in terms:
            block, start = rest[:, start : start + self.widths[term]], start + self.widths[term]
            if block.shape[1] == 1 and (length := np.linalg.norm(block)) > RANK_TOLERANCE:
                gained = block / length
            else:
                gained = basis(block).q
            e = rest[:, -1] - gained @ (gained.T @ rest[:, -1])
            rank = len(model.kept) + gained.shape[1]
            fits.append(self.as_fit(plus(subset, term), rank, float(e @ e)))
        return fits

    def removals(self, subset: Subset, terms: Sequence[int]) -> list[Fit]:
        model, fits = self._elimination(subset), []
        for term in terms:
            lost = model.effects @ model.own_span(term)
            ss_scaled = model.ss + float(lost @ lost)
            fits.append(self.as_fit(minus(subset, term), model.rank - len(lost), ss_scaled))
        return fits

    def shortlist(self, subset: Subset, terms: Sequence[int], count: int) -> list[int]:
        """Rank the terms of one column by their change in SS_Res. Any doubtful one is kept."""
        if len(single := [term for term in terms if self.widths[term] == 1]) <= count:
            return list(terms)
        if terms[0] in subset:
            model = self._elimination(subset)
            changes, ss = model.rises(single), model.ss
        else:
            changes, ss = self._falls(subset, self.starts[single])
        bar = np.sort(changes)[count - 1]
        losers = np.array(single)[changes > bar + 1e-6 * abs(bar) + 1e-9 * ss + self.exact_below]
        return list(minus(tuple(terms), *losers.tolist()))

    def _falls(self, subset: Subset, columns: Indices) -> tuple[Array, float]:
        """Give the change in SS_Res with each column, or NaN if it is doubtful, and SS_Res."""
        model = self.basis(subset)
        self.spend(self.r.size * (1 + len(model.kept) / 20) * NANOSECOND)
        spanned, e = model.effects(self.r), model.residual(self.r[:, -1])
        lengths = (self._products.diagonal() - np.vecdot(spanned.T, spanned.T))[columns]
        falls = (e @ self.r)[columns] ** 2 / np.maximum(lengths, 1e-8)
        return np.where(lengths > 1e-8, -falls, np.nan), float(e @ e)

    def own_spans(self, subset: Subset, sets: Iterable[Subset]) -> Iterator[Array]:
        """For each set of terms, give an orthonormal basis of what only they add to the model.

        It is in the coordinates of `basis(subset).q`.
        """
        model = self._new_elimination(subset)
        return (model.own_span(*terms) for terms in sets)

    def _elimination(self, subset: Subset) -> Elimination:
        """A large model that lacks one term of the last is made from it."""
        if (width := self.width(subset)) < MANY_COLUMNS:
            return self._new_elimination(subset)
        last, model = self._last_elimination or ((), None)
        if model and subset != last:
            gone = set(last).difference(subset) if len(last) == len(subset) + 1 else set()
            model = model.without(*gone) if len(gone) == 1 else None
            self.spend(width * width * 8 * NANOSECOND)
        self._last_elimination = subset, model or self._new_elimination(subset)
        return self._last_elimination[1]

    def _new_elimination(self, subset: Subset) -> Elimination:
        return Elimination.of(self.basis(subset), self.r, self.columns(subset), self.owners(subset))

    def coordinates(self, subset: Subset) -> Array:
        """Give each row in an orthonormal basis of the model's columns, the intercept apart."""
        model = self.basis(subset)
        if len(model.kept) < MANY_COLUMNS and 4 * len(model.kept) > self.r.shape[1]:
            inverse = np.zeros((self.r.shape[1], len(model.kept)))
            inverse[self.columns(subset)[model.kept]] = model.inverse
            return self.data.rows @ inverse
        inverse = np.ascontiguousarray(model.inverse)
        return self._row_product(slice(None), self.columns(subset)[model.kept], inverse)

    def coordinates_along(self, subset: Subset, span: Array) -> Array:
        """Give `coordinates(subset) @ span`, which for sparse rows is quicker worked afresh."""
        model = self.basis(subset)
        return self._row_product(
            slice(None), self.columns(subset)[model.kept], model.inverse @ span
        )

    def slopes(self, subset: Subset) -> Array:
        """Give every standardised column's slope, which is zero if it is left out or dependent."""
        model, slopes = self.basis(subset), np.zeros(self.starts[-1])
        slopes[self.columns(subset)[model.kept]] = model.slopes(self.r[:, -1])
        return slopes

    def residuals_and_leverages(self, subset: Subset) -> tuple[Array, Array]:
        """Give each row's weighted residual √w·e, on the scale of `r`, and its leverage."""
        model = self.basis(subset)
        columns = self.columns(subset)[model.kept]
        inverse, effects = np.ascontiguousarray(model.inverse), model.effects(self.r[:, -1])
        rows = self.data.rows
        e, h = np.empty(len(rows)), self.data.unit**2
        step = max(256, CHUNK_CELLS // rows.shape[1])
        for start in range(0, len(rows), step):
            chunk = slice(start, start + step)
            coordinates = self._row_product(chunk, columns, inverse)
            e[chunk] = rows[chunk, -1] - coordinates @ effects
            h[chunk] += np.einsum("ij,ij->i", coordinates, coordinates)
        if self.fit(subset).ss_res == 0:
            e[:] = 0
        return e, np.where(h > 1 - LEVERAGE_TOLERANCE, 1.0, h)

    def press(self, subset: Subset) -> Value:
        if subset not in self._press:
            self.spend(self.press_work(subset) - self.fit_work(subset))
            e, h = self.residuals_and_leverages(subset)
            if len(alone := np.flatnonzero(h == 1)):
                self._press[subset] = Undefined("leverage_one", tuple(alone.tolist()))
            else:
                deleted = e / (1 - h)
                self._press[subset] = float(deleted @ deleted) * self.y_scale * self.y_scale
        return self._press[subset]
