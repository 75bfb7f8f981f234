"""The plots of worked solutions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from matplotlib.axes import Axes

from reportgen.handout.problems.test_error import SimulatedMean
from reportgen.render.plots import canvas, rows
from reportgen.render.plots.canvas import CONTRAST, Plot
from reportgen.stats.basis import Array

WIDTH, HEIGHT = 4.4, 2.0


def for_templates(accent: str) -> dict[str, Callable[..., Plot]]:
    """Give the functions that templates draw with, which must be called inside `plot_style`."""
    return {
        "errors": partial(errors, accent),
        "curves": partial(curves, accent),
        "scatter": lambda diagnostics, at, *words: rows.scatter(diagnostics, at, accent, *words),
    }


def errors(
    accent: str, estimates: Mapping[str, Sequence[SimulatedMean]], x_label: str, y_label: str
) -> Plot:
    """Simulated means as markers, on lines that show their expectations."""
    axes = canvas.frame(x_label, y_label, WIDTH, HEIGHT)
    for (label, curve), (colour, marker, line) in zip(
        estimates.items(), _looks(accent), strict=True
    ):
        sizes = range(1, len(curve) + 1)
        axes.plot(sizes, [each.expected for each in curve], line, color=colour, linewidth=0.9)
        axes.plot(sizes, [each.mean for each in curve], marker, color=colour, ms=4.5, label=label)
    return _with_legend(axes)


def curves(accent: str, values: Mapping[str, Sequence[float]], x_label: str, y_label: str) -> Plot:
    """Two curves against the number of terms, from none."""
    axes = canvas.frame(x_label, y_label, WIDTH, HEIGHT)
    for (label, curve), (colour, marker, line) in zip(values.items(), _looks(accent), strict=True):
        axes.plot(curve, marker + line, color=colour, ms=4.5, label=label)
    axes.set_ylim(bottom=0)
    return _with_legend(axes)


def _looks(accent: str) -> list[tuple[str, str, str]]:
    return [(accent, "o", "-"), (CONTRAST, "s", "--")]


def _with_legend(axes: Axes) -> Plot:
    canvas.whole_numbers(axes)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 0.96), ncols=2, frameon=False, borderpad=0)
    return canvas.finish(axes)


def against(x: Array, y: Array, accent: str, x_label: str, y_label: str) -> Plot:
    """Plot the response against one column."""
    axes = canvas.frame(x_label, y_label, left=0.64)
    canvas.dots(axes, x, y, accent)
    return canvas.finish(axes)
