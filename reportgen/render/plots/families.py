"""The plots that only logistic and count models have."""

import numpy as np

from reportgen.render.plots import canvas
from reportgen.render.plots.canvas import CONTRAST, GREY, Plot
from reportgen.stats.glm.diagnostics import cumulative
from reportgen.stats.glm.model import GlmModel
from reportgen.stats.glm.performance import CalibrationBin, Performance, calibration_bins

MOST_BINS = 20
MOST_BARS, MOST_ROWS = 25, 5000
BAR_GREY = "#c9ccd1"


def calibration(accent: str, found: Performance, x_label: str, y_label: str) -> Plot:
    return _bins(accent, found.calibration, x_label, y_label, residuals=False)


def binned_residuals(model: GlmModel, accent: str, x_label: str, y_label: str) -> Plot:
    bins = calibration_bins(model.family, model.finite.at.eta, model.fit.theta, MOST_BINS)
    return _bins(accent, bins, x_label, y_label, residuals=True)


def _bins(
    accent: str, bins: tuple[CalibrationBin, ...], x_label: str, y_label: str, residuals: bool
) -> Plot:
    """Each bar reaches two standard errors to either side of its dot."""
    x, y, errors = np.array([(each.predicted, each.observed, each.error) for each in bins]).T
    lower, upper, line = np.maximum(y - 2 * errors, 0), y + 2 * errors, np.array([0, x.max()])
    axes = canvas.frame(x_label, y_label)
    axes.plot(line, line * (not residuals), color=GREY, linewidth=0.7, zorder=1)
    axes.vlines(x, lower - residuals * x, upper - residuals * x, color=accent, linewidth=0.8)
    canvas.dots(axes, x, y - residuals * x, accent)
    return canvas.finish(axes)


def frequencies(model: GlmModel, accent: str, x_label: str, y_label: str) -> Plot:
    """Draw the observed and the expected number of rows for all but the rarest, highest counts."""
    rows = np.arange(0, model.fit.n, model.fit.n // MOST_ROWS + 1)
    family, eta = model.family.take(rows), model.finite.at.eta[rows]
    top = max(2, int(np.quantile(family.y, 0.98, method="higher")))
    width = top // MOST_BARS + 1
    ends = np.arange(-1, top + width, width)
    below = [cumulative(family, np.full(len(rows), end), eta, model.fit.theta) for end in ends]
    expected = np.diff(np.mean(below, axis=1)) * model.fit.n
    observed = np.histogram(model.family.y, ends + 0.5)[0]
    axes, middles = canvas.frame(x_label, y_label, left=0.55), ends[1:] - (width - 1) / 2
    axes.vlines(middles, 0, observed, color=BAR_GREY, linewidth=150 / len(middles) * 0.85)
    axes.plot(middles, expected, "o-", color=CONTRAST, markersize=3, linewidth=0.7)
    axes.set_xlim(ends[0] + 0.3, ends[-1] + 0.7)
    axes.set_ylim(bottom=0)
    canvas.whole_numbers(axes)
    return canvas.finish(axes)
