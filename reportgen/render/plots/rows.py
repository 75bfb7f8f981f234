"""Plots with a point for each row."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reportgen.data import Rows
from reportgen.render.plots import canvas
from reportgen.render.plots.canvas import GREY, Plot
from reportgen.render.plots.labels import mark
from reportgen.stats.basis import Array
from reportgen.stats.dependence import Dependence
from reportgen.stats.diagnostics import Diagnostics, largest, normal_scores
from reportgen.stats.glm.diagnostics import GlmDiagnostics
from reportgen.stats.inference.likeness import in_time_order

LABELLED = 3
LONGEST_LABEL = 19


class Scatter(NamedTuple):
    x: Array
    y: Array
    notable: Array
    """The rows where this is greatest are labelled."""
    slope: float | None = None
    """A reference line through the origin has this slope."""
    vertical: float | None = None


def _quantile_residuals(diagnostics: Diagnostics, against_normal: bool) -> Scatter:
    assert isinstance(diagnostics, GlmDiagnostics)
    y = diagnostics.quantile
    if against_normal:
        return Scatter(normal_scores(np.ma.asarray(y)), y, y, slope=1)
    return Scatter(diagnostics.linear_predictor, y, y, slope=0)


SCATTERS: dict[str, Callable[[Diagnostics], Scatter]] = {
    "residuals": lambda d: Scatter(d.fitted, d.standardised, d.standardised, slope=0),
    "normal": lambda d: Scatter(
        normal_scores(d.standardised), d.standardised, d.standardised, slope=1
    ),
    "scale_location": lambda d: Scatter(d.fitted, abs(d.standardised) ** 0.5, d.standardised),
    "quantile": lambda d: _quantile_residuals(d, against_normal=False),
    "quantile_normal": lambda d: _quantile_residuals(d, against_normal=True),
    "influence": lambda d: Scatter(d.leverage, d.cooks, d.cooks, vertical=d.high_leverage),
}


def scatter(
    diagnostics: Diagnostics, rows: Rows, accent: str, kind: str, x_label: str, y_label: str
) -> Plot:
    x, y, notable, slope, vertical = SCATTERS[kind](diagnostics)
    exists = ~np.ma.getmaskarray(y)
    if np.ptp(x) <= 1e-10 * np.abs(x).max():
        x = np.full(len(x), x[0])
    axes = canvas.frame(x_label, y_label, left=0.55)
    drawn = canvas.dots(axes, x[exists], y[exists], accent)
    if vertical is not None and vertical < 1:
        axes.axvline(vertical, color=GREY, linewidth=0.7, linestyle=(0, (4, 3)))
    if slope is not None:
        ends = np.array([x[exists].min(), x[exists].max()])
        axes.plot(ends, slope * ends, color=GREY, linewidth=0.7, zorder=1)
    if len(marked := largest(notable, LABELLED)):
        labels = [rows.label(row) for row in marked]
        if max(map(len, labels)) > LONGEST_LABEL:
            labels = [f"row {rows.numbers[row]}" for row in marked]
        mark(axes, np.asarray(x[marked]), np.asarray(y[marked]), labels, drawn)
    return canvas.finish(axes)


def in_order(
    diagnostics: Diagnostics, dependence: Dependence, accent: str, x_label: str, y_label: str
) -> Plot:
    """Join the residuals, or an even sample of very many, by a line that breaks at groups."""
    order = in_time_order(dependence)
    places = np.arange(0, len(order), len(order) // canvas.MOST_DOTS + 1)
    points = np.column_stack([places + 1.0, diagnostics.residual[order[places]]])
    if dependence.groups is not None:
        starts = np.flatnonzero(np.diff(dependence.groups[order[places]])) + 1
        points = (
            np.insert(points, starts, np.nan, axis=0) if 4 * len(starts) < len(places) else points
        )
    axes = canvas.frame(x_label, y_label, width=canvas.FULL, height=1.6)
    axes.axhline(0, color=GREY, linewidth=0.7)
    axes.plot(*points.T, color=accent, linewidth=0.9)
    canvas.whole_numbers(axes)
    return canvas.finish(axes)
