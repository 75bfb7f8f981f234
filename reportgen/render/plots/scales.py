"""Tick marks and their labels, for linear axes.

Matplotlib's own ticks are five artists each, and make a report's plots take half as long again.
"""

from functools import partial

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D

from reportgen.stats.basis import Array

TICK = 2.5 / 72
"""The length of a tick, in inches."""


def draw_scales(axes: Axes) -> None:
    assert axes.get_xscale() == axes.get_yscale() == "linear"
    width, height = np.array(axes.bbox.size) / axes.figure.dpi
    text = partial(axes.text, size=8, transform=axes.transAxes)

    places, labels, factor = _ticks(axes.xaxis, *axes.get_xlim())
    for place, label in zip(places, labels, strict=True):
        text(place, -0.08 / height, label, ha="center", va="top")
    text(1, -0.34 / height, factor, ha="right")
    if axes.spines["bottom"].get_visible():
        _marks(axes, places, 0 * places, 0, -TICK / height)

    places, labels, factor = _ticks(axes.yaxis, *axes.get_ylim())
    for place, label in zip(places, labels, strict=True):
        text(-0.07 / width, place, label, ha="right", va="center_baseline")
    text(0, 1 + 0.04 / height, factor, ha="left")
    if axes.spines["left"].get_visible():
        _marks(axes, 0 * places, places, -TICK / width, 0)


def _ticks(axis: Axis, start: float, end: float) -> tuple[Array, list[str], str]:
    """Hide the axis, and give the ticks' places from 0 to 1, labels, and common factor."""
    axis.set_visible(False)
    ticks = [t for t in axis.get_major_locator()() if min(start, end) <= t <= max(start, end)]
    formatter = axis.get_major_formatter()
    labels, factor = formatter.format_ticks(ticks), formatter.get_offset()
    factor = f"×{factor}" if factor[:1].isdigit() else factor
    return (np.array(ticks) - start) / (end - start), labels, factor


def _marks(axes: Axes, x: Array, y: Array, across: float, up: float) -> None:
    """Draw the ticks as one broken line, which is quicker to put in a PDF than many markers."""
    x, y = (
        np.add.outer(start, (0, step, np.nan)).ravel() for start, step in ((x, across), (y, up))
    )
    ink = matplotlib.rcParams["axes.edgecolor"]
    marks = Line2D(x, y, linewidth=0.6, color=ink, solid_capstyle="butt", clip_on=False)
    marks.set_transform(axes.transAxes)
    axes.add_artist(marks)
