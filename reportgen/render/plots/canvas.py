"""What every plot shares: its style, its frame, dots, labels, and SVG."""

import io
import warnings
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Polygons
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from reportgen.render.names import length_in_letters
from reportgen.render.plots.scales import draw_scales
from reportgen.render.plots.svg import tidy
from reportgen.stats.basis import Array

HALF, FULL = 3.2, 6.6
"""These widths are in inches."""
CONTRAST, GREY = "#c2510a", "#8a8f98"
LETTER = 0.062
"""The width of an average letter, in inches."""
LONGEST_NAME = 24
MOST_DOTS = 1500

_METADATA = dict.fromkeys(["Date", "Creator", "Format", "Type"])


@dataclass(frozen=True)
class Plot:
    svg: str
    wide: bool
    figure: Figure
    """Other formats than SVG are drawn from this."""

    @property
    def url(self) -> str:
        return "data:image/svg+xml;base64," + b64encode(self.svg.encode()).decode()


@contextmanager
def plot_style(overrides: Path | None) -> Iterator[None]:
    """Draw in our style, whatever the user's matplotlibrc says."""
    sheets = [Path(str(files("reportgen_templates") / "plots.mplstyle"))]
    if overrides and (overrides / "plots.mplstyle").is_file():
        sheets.append(overrides / "plots.mplstyle")
    with matplotlib.style.context(["default", *sheets]), warnings.catch_warnings():
        # Matplotlib only measures the text. The page draws it, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def frame(
    x_label: str = "",
    y_label: str = "",
    width: float = HALF,
    height: float = 2.05,
    left: float = 0.64,
    bottom: float = 0.42,
) -> Axes:
    """Make axes with fixed margins, in inches, since automatic layout takes twice as long."""
    figure = Figure(figsize=(width, height))
    box = (left / width, bottom / height, 1 - (left + 0.1) / width, 1 - (bottom + 0.16) / height)
    axes = figure.add_axes(box)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    x_label = clipped(x_label, 48)
    centre = min(box[0] + box[2] / 2, 1 - text_width(x_label) / width / 2)
    figure.text(centre, 0.02, x_label, ha="center", va="bottom")
    upright = {"rotation": 90, "rotation_mode": "anchor", "ha": "center", "va": "top"}
    figure.text(0.006, box[1] + box[3] / 2, clipped(y_label, 30), upright)
    axes.set_title("", y=1)
    return axes


def whole_numbers(axes: Axes, most: int = 7) -> None:
    axes.xaxis.set_major_locator(
        MaxNLocator(most, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    )


def finish(axes: Axes) -> Plot:
    figure, out = axes.get_figure(root=True), io.StringIO()
    assert figure
    if axes.axison:
        draw_scales(axes)
    FigureCanvasSVG(figure).print_svg(out, metadata=_METADATA)  # type: ignore[no-untyped-call]
    return Plot(tidy(out.getvalue()), bool(figure.get_figwidth() > HALF), figure)


def clipped(name: str, most: int = LONGEST_NAME) -> str:
    """Shorten a name in its middle, since long names often differ only at their ends."""
    name = " ".join("".join(c if c.isprintable() else " " for c in name).split())
    return name if len(name) <= most else f"{name[: most * 2 // 3 - 1]}…{name[-most // 3 :]}"


def margin_for(names: Sequence[str], most: int = LONGEST_NAME) -> float:
    return 0.2 + max((text_width(clipped(name, most)) for name in names), default=0)


def rows_frame(labels: Sequence[str], x_label: str, most: int = LONGEST_NAME) -> Axes:
    """Make axes with a row for each label, which `name_rows` then writes."""
    left = min(margin_for(labels, most), HALF - 0.9)
    return frame(x_label, height=0.58 + 0.17 * max(len(labels), 3), left=left)


def name_rows(axes: Axes, names: Sequence[str], most: int = LONGEST_NAME) -> None:
    """Label the rows 0, 1, … from the top."""
    axes.yaxis.set_major_locator(NullLocator())
    axes.set_ylim(len(names) - 0.5, -0.5)
    edge = axes.get_yaxis_transform()
    for row, name in enumerate(names):
        axes.text(-0.015, row, clipped(name, most), ha="right", va="center", size=8, transform=edge)


def dots(axes: Axes, x: ArrayLike, y: ArrayLike, colour: str, most: int = MOST_DOTS) -> Array:
    """Draw a scatter as one path of round dashes, and return the points drawn.

    A crowd is thinned, but not its extremes.
    """
    points = np.column_stack([np.asarray(x, dtype=float), np.asarray(y, dtype=float)])
    if len(points) > most:
        tail = most // 30
        sampled = np.random.default_rng(0).choice(len(points), most - 4 * tail, replace=False)
        ends = np.argpartition(points, (tail, -tail), axis=0)
        points = points[np.unique([*sampled, *ends[:tail].ravel(), *ends[-tail:].ravel()])]
    path = np.repeat(points, 3, axis=0)
    path[1::3, 0] += 1e-5 * np.ptp(points[:, 0]) if len(points) else 0
    path[2::3] = np.nan
    size = 4.0 if len(points) <= 100 else 3.0 if len(points) <= 400 else 1.9
    axes.plot(*path.T, color=colour, linewidth=size, solid_capstyle="round", snap=False)
    return points


def tiles(axes: Axes, centres: Sequence[tuple[float, float]], colour: ColorType) -> None:
    """Draw squares of nearly unit size as one path."""
    if centres:
        corners = 0.46 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        path = Polygons.make_compound_path_from_polys(np.array(centres)[:, None] + corners)
        axes.add_artist(PathPatch(path, facecolor=colour, linewidth=0))


def text_width(text: str) -> float:
    """Estimate a width in inches. Capitals are a fifth wider than other letters."""
    return LETTER * (length_in_letters(text) + 0.2 * sum(map(str.isupper, text)))
