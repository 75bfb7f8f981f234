"""Labels beside notable points, placed where they cover least."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from reportgen.render.plots.canvas import CONTRAST, clipped, text_width
from reportgen.stats.basis import Array

GAP, HEIGHT = 6, 8
"""These lengths are in points."""
RISES = (0, 9, -9, 18, -18, 27, -27)


def mark(axes: Axes, x: Array, y: Array, labels: Sequence[str], crowd: Array) -> None:
    """Ring and label the points (x, y). `crowd` has a row for each other dot."""
    axes.plot(x, y, "o", color=CONTRAST, markerfacecolor="none", markersize=7, clip_on=False)
    axes.autoscale_view()
    to_points = 72 / axes.figure.dpi
    frame = np.array(axes.bbox.extents) * to_points + (0, 0, GAP, HEIGHT)
    centres = axes.transData.transform(np.column_stack([x, y])) * to_points
    dots = axes.transData.transform(crowd) * to_points
    taken, dotted = np.hstack([centres - 4, centres + 4]), np.hstack([dots - 2, dots + 2])
    for point, (cx, cy), label in zip(zip(x, y, strict=True), centres, labels, strict=True):
        text = clipped(label)
        width = 72 * text_width(text)
        offsets = [(side * GAP, rise) for rise in RISES for side in (1, -1)]
        corners = [(cx + dx - width * (dx < 0), cy + dy - HEIGHT / 2) for dx, dy in offsets]
        boxes = np.hstack([corners, np.add(corners, (width, HEIGHT))])
        outside = np.any(boxes[:, :2] < frame[:2], 1) | np.any(boxes[:, 2:] > frame[2:], 1)
        # A far label is as misleading as a hidden dot is a loss.
        distance = np.abs(np.array(offsets)[:, 1]) / 9
        cost = 100 * outside + 50 * _overlaps(boxes, taken) + distance**2
        best = int(np.argmin(cost + np.minimum(_overlaps(boxes, dotted), 3) * 0.8))
        taken = np.vstack([taken, boxes[best]])
        side = "left" if offsets[best][0] > 0 else "right"
        axes.annotate(
            text, point, offsets[best], textcoords="offset points", ha=side, va="center", size=7.5
        )


def _overlaps(boxes: Array, others: Array) -> Array:
    """Count the `others` that each box overlaps. A box is left, bottom, right, top."""
    meets = (boxes[:, None, :2] < others[:, 2:]) & (others[:, :2] < boxes[:, None, 2:])
    return np.asarray(meets.all(axis=2).sum(axis=1))
