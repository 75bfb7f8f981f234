"""Where the search has to tell least squares from the other families."""

from reportgen.stats.observations import Observations
from reportgen.stats.sources import DataSource


def has_full_rank(source: DataSource) -> bool:
    """Whether that is known without a fit."""
    if isinstance(source, Observations):
        return source.is_well_conditioned
    return not source.design.collinear


def root_of_unit(source: DataSource) -> float:
    """The search divides each deviance by the square of this."""
    return source.y_scale if isinstance(source, Observations) else 1.0
