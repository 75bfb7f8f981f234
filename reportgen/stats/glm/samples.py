"""A generalised linear model's source for a part of the rows, and its predictions for the rest."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reportgen.stats.basis import Array, Indices
from reportgen.stats.fit import Subset
from reportgen.stats.glm.firth import finite_fit
from reportgen.stats.samples import average_unseen_levels

if TYPE_CHECKING:
    from reportgen.stats.glm.source import GlmSource

PRECISION = 1e-4
"""Firth's estimates need no more digits than this to predict with."""


@dataclass(frozen=True)
class GlmSample:
    whole: GlmSource
    source: GlmSource

    def slopes(self, subset: Subset) -> Array:
        """Each is the change in the linear predictor for a standard deviation of its column."""
        return np.asarray(self._coefficients(subset)[1:] * self.whole.design.scale)

    def linear_predictor(self, subset: Subset, positions: Indices) -> Array:
        coefficients, geometry = self._coefficients(subset), self.source.geometry
        columns = geometry.columns(subset)
        centre, scale = geometry.data.centre[columns], geometry.data.scale[columns]
        rows = (self.whole.x[np.ix_(positions, columns)] - centre) / scale
        average_unseen_levels(geometry, subset, rows)
        x = centre + rows * scale
        eta = coefficients[0] + x @ coefficients[1:][columns] + self.whole.family.offset[positions]
        return np.asarray(eta)

    def _coefficients(self, subset: Subset) -> Array:
        return finite_fit(self.source, subset, PRECISION).coefficients
