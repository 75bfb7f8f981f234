"""Worked regression variable-selection reports.

Names load on first use, so that the command's --help starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from reportgen.errors import ReportgenError
from reportgen.version import VERSION as __version__

if TYPE_CHECKING:
    from reportgen.api.analyze import analyze
    from reportgen.api.report import Report
    from reportgen.api.search import best_subset, best_subsets
    from reportgen.batch.reports import run_batch
    from reportgen.handout import make_handout
    from reportgen.marking import mark
    from reportgen.stats.fit import Undefined

__all__ = [
    "Report",
    "ReportgenError",
    "Undefined",
    "__version__",
    "analyze",
    "best_subset",
    "best_subsets",
    "make_handout",
    "mark",
    "run_batch",
]

_MODULES = {
    "Report": "api.report",
    "analyze": "api.analyze",
    "Undefined": "stats.fit",
    "best_subset": "api.search",
    "best_subsets": "api.search",
    "make_handout": "handout",
    "mark": "marking",
    "run_batch": "batch.reports",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
