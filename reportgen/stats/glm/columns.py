"""The columns of many models side by side, in a form that Newton's method can trust."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.basis import Array, Indices
from reportgen.stats.fit import Subset
from reportgen.stats.observations import Observations

LEAST_SINGULAR_VALUE = 1e-3
"""Cross products square the condition, so columns more collinear than this are made orthogonal."""

PADDING = -1
ALL = slice(None)
BATCH_CELLS = 1 << 18


class ModelBatch(NamedTuple):
    """Some models' columns. Coefficients of `x` are `triangle` times those of the columns."""

    x: Array
    triangle: Array
    inverse: Array

    def inward(self, coefficients: Array) -> Array:
        return (self.triangle @ coefficients[..., None])[..., 0]

    def outward(self, coefficients: Array, models: Indices | slice = ALL) -> Array:
        inverse = self.inverse[models] if len(self.inverse) > 1 else self.inverse
        return (inverse @ coefficients[..., None])[..., 0]

    def at(self, models: NDArray[np.bool_]) -> "ModelBatch":
        """A matrix that is given once serves every model."""
        return ModelBatch._make(part[models] if len(part) == len(models) else part for part in self)


class ModelColumns:
    """The standardised columns, each with a mean square of 1.

    Position 0 is the intercept's, all zeros if there is none. Position j + 1 is column j of the
    terms, and the last position, PADDING, is all zeros.
    """

    def __init__(self, geometry: Observations) -> None:
        self.geometry, data, r = geometry, geometry.data, geometry.r[:, :-1]
        self.values = np.zeros((r.shape[1] + 2, geometry.n))
        self.values[0], self.values[1:-1] = data.unit, data.rows[:, :-1].T
        self.values *= np.sqrt(geometry.n)
        self.centre, self.scale = data.centre[:-1], data.scale[:-1] / np.sqrt(geometry.n)
        self.collinear = r.shape[1] > len(r) or (
            np.linalg.svd(r, compute_uv=False).min(initial=1) < LEAST_SINGULAR_VALUE
        )

    def independent(self, subset: Subset) -> Indices:
        """The positions of the intercept and of the columns that earlier ones do not span."""
        columns = self.geometry.columns(subset)
        kept = columns[self.geometry.basis(subset).kept] if self.collinear else columns
        return np.append(0, kept + 1)

    def estimated(self, subset: Subset) -> Indices:
        """The positions that have a coefficient: the independent ones, less an absent intercept."""
        return self.independent(subset)[0 if self.geometry.intercept else 1 :]

    def batch_size(self, width: int) -> int:
        """So many models of this width are fitted together."""
        return max(1, BATCH_CELLS // (width * max(self.geometry.n, 2 * width)))

    def batch(self, positions: Indices) -> ModelBatch:
        """Each row of `positions` is a model: 0, then independent columns or PADDING."""
        x, identity = self.values[positions], np.eye(positions.shape[1])[None]
        if not self.collinear:
            return ModelBatch(x, identity, identity)
        real = (positions > 0)[..., None]
        columns = np.concatenate([self.geometry.r.T[positions - 1] * real, identity * ~real], 2)
        triangle = np.asarray(np.linalg.qr(columns.mT, mode="r"))
        inverse = np.asarray(np.linalg.inv(triangle), dtype=np.float64)
        return ModelBatch(inverse.mT @ x, triangle, inverse)

    def in_units(self, coefficients: Array) -> Array:
        """Turn coefficients by position, along the last axis, into those of the data as given."""
        slopes = coefficients[..., 1:-1] / self.scale
        constant = coefficients[..., 0] - slopes @ self.centre
        return np.concatenate([constant[..., None], slopes], axis=-1)

    def standardised(self, in_units: Array) -> Array:
        """The inverse of `in_units`."""
        slopes = in_units[1:]
        return np.concatenate([[in_units[0] + slopes @ self.centre], slopes * self.scale, [0]])
