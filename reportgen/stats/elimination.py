"""What a least-squares model loses with each of its terms, and the model without one of them."""

from typing import NamedTuple

import numpy as np

from reportgen.stats.basis import RANK_TOLERANCE, Array, Basis, Indices, complement, orthonormal

MOST_ROTATED = 20

GREATEST_SHRINKAGE = 100.0
"""A row of R⁻¹ that rotations have shortened by more than this has lost too many digits."""


class Elimination(NamedTuple):
    """A model in the coordinates of an orthonormal basis for its columns."""

    owners: Indices
    """This has the term of each independent column."""
    dependent_owners: Indices
    triangle: Array
    """The independent columns come first, as R, then the dependent ones, and last the response."""
    inverse: Array
    """The rows of R⁻¹ span what only their columns add, unless dependent ones restore it."""
    solved_lengths: Array
    """Each row of `inverse` had this length when it was last solved for."""
    ss: float

    @classmethod
    def of(cls, model: Basis, r: Array, columns: Indices, owners: Indices) -> "Elimination":
        """`model` is the basis of these columns of `r`, whose last is the response."""
        dependent, e = np.delete(np.arange(len(columns)), model.kept), model.residual(r[:, -1])
        triangle = np.hstack([model.r, model.effects(r[:, np.append(columns[dependent], -1)])])
        owned, inverse = (owners[model.kept], owners[dependent]), model.inverse
        return cls(*owned, triangle, inverse, _lengths(inverse), float(e @ e))

    @property
    def rank(self) -> int:
        return len(self.owners)

    @property
    def effects(self) -> Array:
        return self.triangle[:, -1]

    def own_span(self, *terms: int) -> Array:
        """Give an orthonormal basis of what only these terms add to the model."""
        lost = self.inverse[_among(self.owners, terms)]
        lost = lost.T / _lengths(lost)
        if lost.shape[1] > 1:
            lost = np.eye(self.rank) if lost.shape[1] == self.rank else orthonormal(lost)
        if len(self.dependent_owners):
            restored = (lost.T @ self._dependent)[:, ~_among(self.dependent_owners, terms)]
            if np.linalg.norm(restored) > RANK_TOLERANCE:
                lost = lost @ complement(restored)
        return np.asarray(lost, dtype=np.float64)

    def rises(self, terms: list[int]) -> Array:
        """Give the rise in SS_Res without each term of one column, or NaN if it may add no rank."""
        lengths = _lengths(self.inverse)
        rises = (self.inverse @ self.effects / lengths) ** 2
        rises[_lengths(self.inverse @ self._dependent) > RANK_TOLERANCE / 10 * lengths] = np.nan
        by_term = np.full(max(terms) + 1 + self.owners.max(initial=0), np.nan)
        by_term[self.owners] = rises
        return by_term[terms]

    def without(self, term: int) -> "Elimination | None":
        """Rotate the term out, in a small part of the time that a new decomposition takes.

        Returns None if the term is too wide for that, or a dependent column would take its place.
        """
        from scipy.linalg import qr_delete, solve_triangular

        kept, dependent = self.owners != term, self.dependent_owners != term
        triangle, inverse, rank = self.triangle, self.inverse, int(kept.sum())
        if self.rank - rank > MOST_ROTATED:
            return None
        if not dependent.all():
            triangle = triangle[:, np.concatenate([np.ones_like(kept), dependent, [True]])]
        if rank < self.rank:
            # The rotations that make R triangular again would act on Q, and act on R⁻¹ alike.
            first, count = int(kept.argmin()), self.rank - rank
            rotated = qr_delete(inverse, triangle, first, count, "col", check_finite=False)
            inverse, triangle = (np.asarray(part, dtype=np.float64) for part in rotated)
        if np.abs(triangle[rank:, rank:-1]).max(initial=0) > RANK_TOLERANCE:
            return None
        lost, triangle, inverse = triangle[rank:, -1], triangle[:rank], inverse[kept, :rank]
        lengths = self.solved_lengths[kept]
        if len(stale := np.flatnonzero(_lengths(inverse) * GREATEST_SHRINKAGE < lengths)):
            units = np.asarray(np.arange(rank)[:, None] == stale, dtype=float)
            inverse[stale] = solve_triangular(triangle[:, :rank], units, "T").T
            lengths[stale] = _lengths(inverse[stale])
        owned = self.owners[kept], self.dependent_owners[dependent]
        return Elimination(*owned, triangle, inverse, lengths, self.ss + float(lost @ lost))

    @property
    def _dependent(self) -> Array:
        return self.triangle[:, self.rank : -1]


def _lengths(rows: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows)))


def _among(owners: Indices, terms: tuple[int, ...]) -> np.typing.NDArray[np.bool_]:
    return np.asarray(owners == terms[0] if len(terms) == 1 else np.isin(owners, terms))
