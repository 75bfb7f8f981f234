"""Plots with a row for each term."""

from collections import defaultdict
from itertools import combinations_with_replacement

import numpy as np
from matplotlib.colors import to_rgb

from reportgen.analysis import Correlations
from reportgen.render.names import Names
from reportgen.render.outline import PLOTTED_TERMS
from reportgen.render.plots import canvas
from reportgen.render.plots.canvas import CONTRAST, FULL, GREY, Plot
from reportgen.selection.resampling import Stability


def correlations(found: Correlations, names: Names, accent: str) -> Plot:
    """Draw the lower triangle. Shade shows strength, and hue the sign."""
    labels = [names.text(name) for name in found.names]
    count = len(labels) - 1
    left = canvas.margin_for(labels[1:])
    upright = canvas.margin_for(labels[:-1]) < 0.62 and count <= 10
    bottom = 0.25 if upright else 0.1 + 0.52 * canvas.margin_for(labels[:-1])
    left = max(left, 0.8 * canvas.margin_for(labels[:1]))
    width = min(FULL, max(3.3, left + 0.1 + 0.52 * count))
    axes = canvas.frame("", "", width, bottom + 0.16 + 0.235 * count, left, bottom)
    shades = defaultdict(list)
    for column, row in combinations_with_replacement(range(count), 2):
        r = found.matrix[row + 1, column]
        shades[round(r, 1)].append((column, row))
        ink = "white" if abs(round(r, 1)) > 0.65 else "black"
        text = f"{r:z.2f}".replace("-", "−")
        axes.text(column, row, text, ha="center", va="center_baseline", size=7.5, color=ink)
    for r, cells in sorted(shades.items()):
        strength, hue = (
            0.04 + 0.96 * abs(r) ** 1.3,
            np.array(to_rgb(accent if r >= 0 else "#9c3d00")),
        )
        canvas.tiles(axes, cells, tuple(1 - strength * (1 - hue)))
    angle, side = (0, "center") if upright else (35, "right")
    for column, label in enumerate(map(canvas.clipped, labels[:-1])):
        axes.text(
            column,
            count - 0.3,
            label,
            size=8,
            va="top",
            ha=side,
            rotation=angle,
            rotation_mode="anchor",
        )
    axes.set_xlim(-0.5, count - 0.5)
    canvas.name_rows(axes, labels[1:])
    axes.set_axis_off()
    return canvas.finish(axes)


def inclusion(
    stability: Stability, chosen: tuple[str, ...], names: Names, accent: str, x_label: str
) -> Plot:
    """Draw filled bars for the chosen terms, and hollow ones for the others."""
    terms = _by_inclusion(stability)[:PLOTTED_TERMS]
    labels = [names.text(term) for term in terms]
    axes = canvas.rows_frame(labels, x_label)
    shares = [100 * stability.inclusion[term] for term in terms]
    fills = [accent if term in chosen else "white" for term in terms]
    axes.barh(range(len(terms)), shares, 0.62, color=fills, edgecolor=accent, linewidth=0.7)
    for row, share in enumerate(shares):
        axes.text(share + 2, row, f"{share:.0f}", va="center_baseline", size=7.5)
    axes.set_xlim(0, 112)
    canvas.whole_numbers(axes, most=3)
    canvas.name_rows(axes, labels)
    return canvas.finish(axes)


def coefficient_ranges(stability: Stability, names: Names, accent: str, x_label: str) -> Plot:
    """Where coefficients are many, each term is shown by the one with the largest median."""
    order, shown = _by_inclusion(stability), list(stability.spreads)
    if len(shown) > PLOTTED_TERMS:
        rising = sorted(shown, key=lambda spread: abs(spread.standardised[1]))
        shown = list({spread.term: spread for spread in rising}.values())
    shown = sorted(shown, key=lambda spread: order.index(spread.term))[:PLOTTED_TERMS]
    labels = [names.text(spread.name) for spread in shown]
    axes = canvas.rows_frame(labels, x_label)
    low, median, high = np.array([spread.standardised for spread in shown]).T
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.hlines(range(len(shown)), low, high, color=accent, linewidth=1.3)
    canvas.dots(axes, median, range(len(shown)), CONTRAST)
    axes.locator_params("x", nbins=3)
    canvas.name_rows(axes, labels)
    return canvas.finish(axes)


def _by_inclusion(stability: Stability) -> list[str]:
    return sorted(stability.inclusion, key=lambda term: -stability.inclusion[term])
