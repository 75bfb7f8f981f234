"""The sources that hold their rows, so that a selection can be repeated on a part of them."""

from reportgen.stats.glm.samples import GlmSample
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.observations import Observations
from reportgen.stats.samples import Sample

DataSource = Observations | GlmSource
AnySample = Sample | GlmSample
