"""Work is counted from the sizes of the matrices and never from a clock, so that results repeat.

One unit is about a millisecond of one core.
"""

DEFAULT_BUDGET = 20_000.0

NANOSECOND = 1e-6


class OverBudgetError(Exception):
    """A source has done more work than it was allowed."""
