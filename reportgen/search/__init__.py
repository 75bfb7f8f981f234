"""Finds the best subsets of each size, and each criterion's winner. See docs/search.md."""

from reportgen.search.budget import DEFAULT_BUDGET
from reportgen.search.driver import search, winner

__all__ = ["DEFAULT_BUDGET", "search", "winner"]
