"""Fits from observations, all answered by one QR of the centred, scaled data."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from reportgen.stats.basis import (
    MANY_COLUMNS,
    RANK_TOLERANCE,
    Array,
    Basis,
    CholeskyBasis,
    Indices,
    basis,
    cholesky,
    complement,
    orthonormal,
)
from reportgen.stats.fit import Fit, Subset, Undefined, Value, minus, plus
from reportgen.stats.ftest import LeastSquares
from reportgen.stats.sparse import SparseRows, sparse_rows
from reportgen.stats.standardise import Standardised, sharpen_dependencies, standardise, triangular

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
        return Observations(data, self.r * kept, self.n, self.names, self.widths, self.intercept)

    def owners(self, subset: Subset) -> Indices:
        """Give the term that each of `columns(subset)` belongs to."""
        return np.searchsorted(self.starts, self.columns(subset), side="right") - 1

    def basis(self, subset: Subset) -> Basis:
        if subset not in self._bases:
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
            model = self.basis(subset)
            e = model.residual(self.r[:, -1])
            self._fits[subset] = self.as_fit(subset, len(model.kept), float(e @ e))
        return self._fits[subset]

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
        model = self.basis(subset)
        effects, e = model.effects(self.r[:, -1]), model.residual(self.r[:, -1])
        fits = []
        for term, lost in zip(terms, self.own_spans(subset, [(t,) for t in terms]), strict=True):
            lost_effects = lost.T @ effects
            ss_scaled = float(e @ e + lost_effects @ lost_effects)
            fits.append(self.as_fit(minus(subset, term), len(effects) - lost.shape[1], ss_scaled))
        return fits

    def shortlist(self, subset: Subset, terms: Sequence[int], count: int) -> list[int]:
        """Rank the terms of one column by their change in SS_Res. Any doubtful one is kept."""
        model, single = self.basis(subset), [term for term in terms if self.widths[term] == 1]
        columns, own = self.starts[single], self.columns(subset)
        if len(single) <= count or len(model.kept) < len(own):
            return list(terms)
        if terms[0] in subset:
            dual = model.inverse[np.searchsorted(own, columns)]
            changes = (dual @ model.effects(self.r[:, -1])) ** 2 / np.vecdot(dual, dual)
        else:
            spanned = model.effects(self.r)
            lengths = (self._products.diagonal() - np.vecdot(spanned.T, spanned.T))[columns]
            overlaps = (model.residual(self.r[:, -1]) @ self.r)[columns]
            changes = np.where(lengths > 1e-8, -(overlaps**2) / np.maximum(lengths, 1e-8), np.nan)
        bar = np.sort(changes)[count - 1]
        ss = self.fit(subset).ss_res / self.y_scale / self.y_scale
        losers = np.array(single)[changes > bar + 1e-6 * abs(bar) + 1e-9 * ss + self.exact_below]
        return list(minus(tuple(terms), *losers.tolist()))

    def own_spans(self, subset: Subset, sets: Iterable[Subset]) -> Iterator[Array]:
        """For each set of terms, give an orthonormal basis of what only they add to the model.

        It is in the coordinates of `basis(subset).q`. The rows of R⁻¹ span these directions, less
        any that another term's dependent columns restore.
        """
        model, columns, owner = self.basis(subset), self.columns(subset), self.owners(subset)
        dependent = np.delete(np.arange(len(columns)), model.kept)
        restoring = model.effects(self.r[:, columns[dependent]])
        for terms in sets:
            own = owner == terms[0] if len(terms) == 1 else np.isin(owner, terms)
            lost = model.inverse[own[model.kept]].T
            lost = lost / np.sqrt(np.vecdot(lost.T, lost.T))
            if lost.shape[1] > 1:
                lost = np.eye(len(lost)) if own.all() else orthonormal(lost)
            if len(dependent) and lost.shape[1]:
                lost = lost @ complement(lost.T @ restoring[:, ~own[dependent]])
            yield np.asarray(lost, dtype=np.float64)

    def coordinates(self, subset: Subset) -> Array:
        """Give each row in an orthonormal basis of the model's columns, the intercept apart."""
        model = self.basis(subset)
        if len(model.kept) < MANY_COLUMNS and 4 * len(model.kept) > self.r.shape[1]:
            inverse = np.zeros((self.r.shape[1], len(model.kept)))
            inverse[self.columns(subset)[model.kept]] = model.inverse
            return self.data.rows @ inverse
        inverse = np.ascontiguousarray(model.inverse)
        return self._row_product(slice(None), self.columns(subset)[model.kept], inverse)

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
            e, h = self.residuals_and_leverages(subset)
            if len(alone := np.flatnonzero(h == 1)):
                self._press[subset] = Undefined("leverage_one", tuple(alone.tolist()))
            else:
                deleted = e / (1 - h)
                self._press[subset] = float(deleted @ deleted) * self.y_scale * self.y_scale
        return self._press[subset]
