"""Finds the best subsets of each size, and each criterion's winner. See docs/search.md."""

from reportgen.search.driver import search, winner

__all__ = ["search", "winner"]
