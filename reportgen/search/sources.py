"""The two kinds of source that can be searched."""

from reportgen.stats.glm.source import GlmSource
from reportgen.stats.observations import Observations

Searchable = Observations | GlmSource


def geometry(source: Searchable) -> Observations:
    """Give a source whose subsets have the same ranks, and whose fits cost little."""
    return source if isinstance(source, Observations) else source.geometry


def has_full_rank(source: Searchable) -> bool:
    """Whether that is known without a fit."""
    if isinstance(source, Observations):
        return source.is_well_conditioned
    return not source.design.collinear


def root_of_unit(source: Searchable) -> float:
    """The search divides each deviance by the square of this."""
    return source.y_scale if isinstance(source, Observations) else 1.0
