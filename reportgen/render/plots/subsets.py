"""Plots of the search over all subsets."""

import numpy as np
from matplotlib.axes import Axes

from reportgen.render.names import Names
from reportgen.render.outline import MAPPED_TERMS, mapped_models
from reportgen.render.plots import canvas
from reportgen.render.plots.canvas import CONTRAST, FULL, GREY, Plot
from reportgen.selection.methods import Selection
from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import Fit, Undefined


def criterion(selection: Selection, accent: str, key: str, x_label: str, y_label: str) -> Plot:
    """Plot Cp against p, or another criterion against size, with far worse models off scale."""
    sign = -1 if CRITERIA[key].maximise else 1

    def position(fit: Fit) -> int:
        return fit.p if key == "cp" else fit.size

    values = [(scores.fit, scores.criteria[key]) for scores in selection.table]
    rated = [(fit, value) for fit, value in values if not isinstance(value, Undefined)]
    rated.sort(key=lambda pair: (pair[0].size, -sign * pair[1]))
    points = {fit.subset: (position(fit), value) for fit, value in rated}
    # Within a size the best comes last, and so is the one that stays.
    line_x, line_y = np.array([*{fit.size: points[fit.subset] for fit, _ in rated}.values()]).T
    x, y = np.array(list(points.values())).T
    axes = canvas.frame(x_label, y_label)
    canvas.whole_numbers(axes)
    canvas.dots(axes, x, y, GREY)
    axes.plot(line_x, line_y, color=accent)
    canvas.dots(axes, line_x, line_y, accent)
    best_x, best_y = points[selection.picks[key].subset]
    axes.plot(best_x, best_y, "D", color=CONTRAST, markersize=6.5, markeredgecolor="white")
    if key == "cp":
        ends = [x.min(), x.max()]
        axes.plot(ends, ends, color="black", linewidth=0.7, linestyle=(0, (4, 3)))
        low, high = min(best_y, ends[0]), min(max(y.max(), ends[1]), 2 * ends[1] + 4)
        _limit(axes, low, max(high, 1.3 * best_y))
    else:
        gaps = sign * (line_y - best_y)
        typical, tail = np.sort(gaps)[len(gaps) * 2 // 3], gaps[line_x >= best_x].max()
        reach = min(np.abs(y - best_y).max(), max(2.5 * tail, 1.6 * typical))
        _limit(axes, *sorted([best_y, best_y + sign * reach]))
    return canvas.finish(axes)


def _limit(axes: Axes, low: float, high: float) -> None:
    if high - low > 1e-12 * abs(high):
        axes.set_ylim(low - 0.08 * (high - low), high + 0.08 * (high - low))


def term_map(selection: Selection, chosen: Fit, names: Names, accent: str, x_label: str) -> Plot:
    """Map the terms in the first model of each size, with those that enter early at the top."""
    fits = mapped_models(selection)
    terms = sorted(selection.source.names, key=lambda term: -sum(term in f.terms for f in fits))
    terms = [term for term in terms[:MAPPED_TERMS] if any(term in fit.terms for fit in fits)]
    labels = [names.text(term) for term in terms]
    left = canvas.margin_for(labels)
    width = min(FULL, max(3.3, left + 0.42 * len(fits)))
    row_height = 0.17 if len(terms) <= 20 else 0.135
    axes = canvas.frame(x_label, "", width, 0.6 + row_height * len(terms), left)
    cells = [(fit.size, row, term in fit.terms) for fit in fits for row, term in enumerate(terms)]
    for held, colour in ((False, "#eceef1"), (True, accent)):
        canvas.tiles(axes, [(x, y) for x, y, inside in cells if inside == held], colour)
    if any(fit.subset == chosen.subset for fit in fits):
        axes.plot(chosen.size, -0.95, "v", color=CONTRAST, markersize=6, clip_on=False)
    axes.set_xlim(fits[0].size - 0.5, fits[-1].size + 0.5)
    canvas.whole_numbers(axes, most=21)
    axes.spines[:].set_visible(False)
    canvas.name_rows(axes, labels)
    return canvas.finish(axes)
