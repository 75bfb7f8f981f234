"""The round numbers in which a numeric variable is described."""

from dataclasses import dataclass
from math import floor, log10

import numpy as np

from reportgen.stats.basis import Array

TAIL = 0.05
"""The usual range leaves out this share of the rows at each end."""


@dataclass(frozen=True)
class UsualRange:
    least: float
    most: float
    low: float
    high: float
    sd: float
    whole: bool
    """Whether every value is a whole number."""
    two_values: bool

    @classmethod
    def of(cls, values: Array) -> "UsualRange":
        values = values[~np.isnan(values)]
        least, most = float(values.min()), float(values.max())
        low, high = np.quantile(values, [TAIL, 1 - TAIL], method="nearest").tolist()
        two_values = bool(((values == least) | (values == most)).all())
        if low == high or two_values:
            low, high = least, most
        width = most - least or 1.0
        sd = float(((values - least) / width).std()) * width
        found = cls(least, most, low, high, sd, not (values % 1).any(), two_values)
        if two_values:
            return found
        return cls(least, most, found.rounded(low), found.rounded(high), sd, found.whole, False)

    def rounded(self, value: float) -> float:
        """To at most a tenth of the range, and more finely if that would leave the data."""
        place = floor(log10((self.high - self.low) / 10))
        place = max(place, 0) if self.whole else place
        nearby = (round(value, digits) for digits in range(-place, 8 - place))
        return next((x + 0.0 for x in nearby if self.least <= x <= self.most), value)

    @property
    def step(self) -> float:
        """The greatest of 1, 5, 10, 50 and so on that is not far above a standard deviation."""
        most = min(1.5 * self.sd, (self.high - self.low) / 2)
        power = floor(log10(most))
        step = float(f"{5 if most >= 5 * 10.0**power else 1}e{power}")
        return max(step, 1.0) if self.whole else step

    @property
    def ratio(self) -> float:
        """The step of a variable that acts through its logarithm: a doubling, 10% or 1%."""
        spread = self.high / self.low
        return 2.0 if spread >= 4 else 1.1 if spread >= 1.3 else 1.01
