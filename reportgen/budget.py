"""Work is counted in units of about a millisecond of one core, so that results repeat."""

DEFAULT_BUDGET = 20_000.0
