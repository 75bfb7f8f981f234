"""One model's coefficients in the data's own units, with their covariance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.basis import Array, Indices
from reportgen.stats.fit import Subset
from reportgen.stats.glm.separation import (
    NEGLIGIBLE,
    Separation,
    orthonormal_columns,
    row_and_null_space,
    separation,
)
from reportgen.stats.glm.source import GlmFit, GlmSource


@dataclass(frozen=True)
class GlmEstimate:
    """Arrays go by coefficient: the intercept's first if there is one, and then `columns`.

    A coefficient that is aliased or diverges is NaN, and so are its covariances. Where the data are
    separated, the others are those of the limit, which the remaining rows determine.
    """

    fit: GlmFit
    columns: Indices
    """The columns of x that the model's terms have."""
    coefficients: Array
    covariance: Array
    """The inverse of the expected information, with θ taken as known, as in R."""
    aliased: NDArray[np.bool_]
    """Marks the columns that earlier ones already span."""
    diverging: NDArray[np.bool_]
    """Marks the coefficients that separation leaves with no finite estimate."""
    separation: Separation | None


def estimate(source: GlmSource, subset: Subset) -> GlmEstimate:
    design, fit, found = source.design, source.fit(subset), separation(source, subset)
    columns = source.geometry.columns(subset)
    positions = np.append(0, columns + 1)[0 if source.intercept else 1 :]
    remaining = ~np.isin(np.arange(source.n), found.rows if found else ())
    q, by_position = orthonormal_columns(source, subset)
    in_units = design.in_units(by_position)[:, positions].T
    determined, free = row_and_null_space(q[remaining])
    weights = remaining * source.family.information(source.linear_predictor(subset), fit.theta)
    triangle = np.linalg.qr(np.sqrt(weights)[:, None] * (q @ determined), mode="r")
    root = in_units @ determined @ np.linalg.pinv(triangle)
    aliased = ~np.isin(positions, design.independent(subset))
    scale = 100 * NEGLIGIBLE * np.linalg.norm(in_units, axis=1)
    diverging = np.linalg.norm(in_units @ free, axis=1) > scale
    blank = np.where(aliased | diverging, np.nan, 0.0)
    return GlmEstimate(
        fit=fit,
        columns=columns,
        coefficients=source.coefficients(subset)[positions] + blank,
        covariance=root @ root.T + blank + blank[:, None],
        aliased=aliased,
        diverging=diverging,
        separation=found,
    )
