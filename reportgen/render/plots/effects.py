"""Plots of what each variable goes with."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from reportgen.meaning.records import PartialEffect, VariableEffect
from reportgen.meaning.scales import Scale
from reportgen.render.names import Names
from reportgen.render.plots import canvas
from reportgen.render.plots.canvas import CONTRAST, GREY, HALF, Plot
from reportgen.stats.basis import Array

LONGEST_COMPARISON = 32
MOST_LEVELS = 14
"""Of more levels than this, the commonest are drawn."""
ROWS_GREY = "#b4b8bf"


def shares(names: Names, accent: str, variables: Sequence[VariableEffect], x_label: str) -> Plot:
    """Draw filled bars for the established variables, and hollow ones for the others."""
    labels = [names.text(variable.name) for variable in variables]
    axes = canvas.rows_frame(labels, x_label)
    percents = [100 * variable.share for variable in variables]
    fills = [accent if variable.verdict == "confirmed" else "white" for variable in variables]
    axes.barh(range(len(labels)), percents, 0.62, color=fills, edgecolor=accent, linewidth=0.7)
    axes.set_xlim(0, 1.05 * max(*percents, 1))
    canvas.whole_numbers(axes, most=4)
    canvas.name_rows(axes, labels)
    return canvas.finish(axes)


def spans(
    names: Names,
    scale: Scale,
    accent: str,
    variables: Sequence[VariableEffect],
    moves: Sequence[str],
    x_label: str,
) -> Plot:
    """Draw each variable's greatest change within its usual range, with its interval."""
    moves = [canvas.clipped(move, LONGEST_COMPARISON - 12) for move in moves]
    labels = [
        f"{canvas.clipped(names.text(variable.name), LONGEST_COMPARISON - len(move) - 2)}: {move}"
        for variable, move in zip(variables, moves, strict=True)
    ]
    axes = canvas.rows_frame(labels, x_label, LONGEST_COMPARISON)
    moved = [variable.span for variable in variables if variable.span]
    figures = [(span.mean or span).change.figures for span in moved]
    percent = scale.kind == "odds" or (scale.kind == "ratio" and not moved[0].mean)
    value, lower, upper = np.array(figures).T * (100 if percent else 1)
    rows, sure = np.arange(len(value)), np.array([v.verdict == "confirmed" for v in variables])
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.hlines(rows, lower, upper, color=accent, linewidth=1.3)
    axes.plot(value[sure], rows[sure], "o", color=accent, markersize=5)
    axes.plot(value[~sure], rows[~sure], "o", color=accent, markerfacecolor="white", markersize=5)
    axes.locator_params("x", nbins=3)
    canvas.name_rows(axes, labels, LONGEST_COMPARISON)
    return canvas.finish(axes)


def partial_effect(accent: str, variable: VariableEffect, x_label: str, y_label: str) -> Plot:
    effect = variable.partial_effect
    assert effect
    if variable.means:
        return _levels(accent, variable, effect, y_label)
    axes = canvas.frame(x_label, y_label, height=1.85)
    x, y = effect.row_values, effect.partial_residuals
    if variable.shape == "two_values":
        x = x + 0.1 * np.ptp(effect.grid) * _jitter(len(x))
        axes.set_xticks(effect.grid)
    _rows(axes, x, y)
    if variable.shape == "two_values":
        axes.vlines(effect.grid, effect.lower, effect.upper, color=accent, linewidth=2, zorder=3)
        axes.plot(effect.grid, effect.values, "o", color=accent, markersize=5)
    else:
        band = (effect.grid, effect.lower, effect.upper)
        axes.fill_between(*band, color=accent, alpha=0.25, linewidth=0, zorder=3)
        axes.plot(effect.grid, effect.values, color=accent, linewidth=1.4, zorder=4)
    return canvas.finish(axes)


def _levels(accent: str, variable: VariableEffect, effect: PartialEffect, x_label: str) -> Plot:
    """Draw a row for each level, the baseline first."""
    commonest = sorted(range(1, len(effect.grid)), key=lambda j: -variable.means[j].rows)
    shown = np.array([0, *sorted(commonest[: MOST_LEVELS - 1])])
    labels = [variable.means[level].level for level in shown]
    left = min(canvas.margin_for(labels), HALF / 2) + 0.18
    height = max(1.85, 0.58 + 0.135 * len(shown))
    axes = canvas.frame(x_label, "", height=height, left=left)
    place = np.full(len(effect.grid), np.nan)
    place[shown] = rows = np.arange(len(shown))
    y = place[effect.row_values.astype(np.intp)]
    _rows(axes, effect.partial_residuals, y + 0.28 * _jitter(len(y)))
    ends = (effect.lower[shown], effect.upper[shown])
    axes.hlines(rows, *ends, color=accent, linewidth=2, zorder=3)
    axes.plot(effect.values[shown], rows, "o", color=CONTRAST, markersize=4.5, zorder=4)
    axes.locator_params("x", nbins=4)
    canvas.name_rows(axes, labels)
    return canvas.finish(axes)


def _rows(axes: Axes, x: Array, y: Array) -> None:
    known = np.isfinite(x) & np.isfinite(y)
    canvas.dots(axes, x[known], y[known], ROWS_GREY, most=500)


def _jitter(count: int) -> Array:
    return np.random.default_rng(0).uniform(-1, 1, count)
