"""The sources that hold their rows, so that a selection can be repeated on a part of them."""

import numpy as np

from reportgen.stats.basis import Array, Indices
from reportgen.stats.glm.samples import GlmSample
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.observations import Observations
from reportgen.stats.samples import Sample, sample

DataSource = Observations | GlmSource
AnySample = Sample | GlmSample


def part_of(whole: DataSource, positions: Indices) -> AnySample:
    if isinstance(whole, GlmSource):
        return GlmSample(whole, whole.take(positions))
    return sample(whole, positions)


def slope_units(whole: DataSource) -> Array:
    """Multiplying a sample's standardised slopes by these puts them in the data's units."""
    if isinstance(whole, GlmSource):
        return np.asarray(1 / whole.design.scale)
    return whole.y_scale / whole.data.scale[:-1]
