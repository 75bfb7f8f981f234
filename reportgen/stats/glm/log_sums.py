"""Weighted sums of ln(1 + αμ) over the rows, which the search for θ needs at many close α.

With u = α₀μ/(1 + α₀μ), which lies between 0 and 1, and x = α/α₀ − 1,

    ln(1 + αμ)  =  ln(1 + α₀μ) + xu − x²u²/2 + x³u³/3 − …

So one logarithm for each row, and the sums of the powers of u, serve for every α near α₀.
"""

import numpy as np

from reportgen.stats.basis import Array

REACH, TERMS = 0.04, 9
"""For an x up to this size, so many terms leave an error of 10⁻¹⁵ on a row."""

FEW_CELLS = 2000
"""Up to this many logarithms cost less than the series does."""


class LogSums:
    """`mu` has a row for each model, and `weights` a column for each sum."""

    def __init__(self, mu: Array, weights: Array) -> None:
        self.mu, self.weights = mu, weights
        self._series: tuple[Array, Array] | None = None

    def at(self, alpha: Array) -> Array:
        """`alpha` has a few rows, each with a value for each model."""
        centre = alpha[len(alpha) // 2]
        if not (self._series and _near(alpha, self._series[0])):
            if len(alpha) == 1 or self.mu.size <= FEW_CELLS or not _near(alpha, centre):
                return np.asarray(np.log1p(alpha[..., None] * self.mu) @ self.weights)
            self._series = centre, self._coefficients(centre)
        origin, coefficients = self._series
        powers = (alpha / origin - 1)[..., None] ** np.arange(TERMS + 1)
        return np.asarray(np.einsum("amk,kmw->amw", powers, coefficients))

    def _coefficients(self, alpha: Array) -> Array:
        product = alpha[:, None] * self.mu
        sums = [np.log1p(product) @ self.weights]
        factor, power = product / (-1 - product), np.full(product.shape, -1.0)
        for k in range(1, TERMS + 1):
            power *= factor
            sums.append(power @ self.weights / k)
        return np.array(sums)


def _near(alpha: Array, origin: Array) -> bool:
    return bool((np.abs(alpha - origin) <= REACH * origin).all())
