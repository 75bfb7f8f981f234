"""Plots as SVG. Templates ask for them by name, and give the words for their axes."""

from collections.abc import Callable
from functools import partial

from reportgen.analysis import Analysis
from reportgen.render.names import Names
from reportgen.render.plots import effects, families, rows, subsets, terms
from reportgen.render.plots.canvas import Plot, plot_style
from reportgen.stats.glm.model import GlmModel

__all__ = ["Plot", "plot_style", "report_plots"]


def report_plots(analysis: Analysis, names: Names) -> dict[str, Callable[..., Plot]]:
    """Give the functions that templates draw with, which must be called inside `plot_style`."""
    accent, selection, fit = analysis.settings.accent, analysis.selection, analysis.model.fit
    plots: dict[str, Callable[..., Plot]] = {
        "correlations": partial(terms.correlations, analysis.correlations, names, accent),
        "shares": partial(effects.shares, names, accent),
        "spans": partial(effects.spans, names, analysis.meaning.scale, accent),
        "partial_effect": partial(effects.partial_effect, accent),
        "criterion": partial(subsets.criterion, selection, accent),
        "term_map": partial(subsets.term_map, selection, fit, names, accent),
        "scatter": partial(rows.scatter, analysis.diagnostics, analysis.design.rows, accent),
    }
    if (dependence := analysis.design.structure.dependence).times is not None:
        plots["in_order"] = partial(rows.in_order, analysis.diagnostics, dependence, accent)
    if isinstance(model := analysis.model, GlmModel):
        plots["calibration"] = partial(families.calibration, accent)
        plots["binned_residuals"] = partial(families.binned_residuals, model, accent)
        plots["frequencies"] = partial(families.frequencies, model, accent)
    if stability := analysis.stability:
        plots["inclusion"] = partial(terms.inclusion, stability, fit.terms, names, accent)
        plots["ranges"] = partial(terms.coefficient_ranges, stability, names, accent)
    return plots
