"""The two kinds of source that can be searched."""

from reportgen.stats.glm.source import GlmSource
from reportgen.stats.observations import Observations

Searchable = Observations | GlmSource


def geometry(source: Searchable) -> Observations:
    """Give a source whose subsets have the same ranks, and whose fits cost little."""
    return source if isinstance(source, Observations) else source.geometry


def root_of_unit(source: Searchable) -> float:
    """The search divides each deviance by the square of this."""
    return source.y_scale if isinstance(source, Observations) else 1.0
