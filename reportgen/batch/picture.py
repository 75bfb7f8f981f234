"""Which terms were chosen where: a row for each term, and a column for each report."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from matplotlib.axes import Axes

from reportgen.batch.results import Headline
from reportgen.render.names import Names
from reportgen.render.plots import canvas
from reportgen.render.plots.canvas import FULL, Plot

MOST_TERMS = 40
MOST_NAMED = 30
PASSED_OVER = "#e2e5ea"
COLUMN_WIDTH, ROW_HEIGHT, COUNTS_WIDTH = 0.42, 0.21, 0.85
"""In inches."""


@dataclass(frozen=True)
class ChoiceGrid:
    terms: tuple[str, ...]
    """Those that were chosen most often come first."""
    left_out: int
    reports: dict[str, Headline]
    named: bool
    """Whether the columns are named. If there are too many, similar models stand together."""

    @classmethod
    def of(cls, reports: Mapping[str, Headline]) -> Self:
        times = Counter({term: 0 for found in reports.values() for term in found.candidates})
        times.update(term for found in reports.values() for term in found.terms)
        terms = tuple(term for term, _ in times.most_common(MOST_TERMS))
        named = len(reports) <= MOST_NAMED

        def likeness(name: str) -> list[tuple[bool, bool]]:
            found = reports[name]
            return [(term not in found.terms, term not in found.candidates) for term in terms]

        order = reports if named else sorted(reports, key=likeness)
        return cls(terms, len(times) - len(terms), {name: reports[name] for name in order}, named)


def choices(picture: ChoiceGrid, names: Names, accent: str, x_label: str) -> Plot:
    labels = [names.text(term) for term in picture.terms]
    axes = _frame(picture, labels, x_label)
    reports, edge = picture.reports.values(), axes.get_yaxis_transform()
    for row, term in enumerate(picture.terms):
        offered = [term in found.candidates for found in reports]
        chosen = [term in found.terms for found in reports]
        for flags, colour in ((offered, PASSED_OVER), (chosen, accent)):
            axes.broken_barh(_runs(flags), (row - 0.43, 0.86), color=colour, linewidth=0)
        count = f"\N{EN SPACE}{sum(chosen):,} of {sum(offered):,}"
        axes.text(1, row, count, va="center", size=8, transform=edge)
    if picture.named:
        _name_columns(axes, picture)
    axes.set_xlim(0, len(reports))
    canvas.name_rows(axes, labels)
    return canvas.finish(axes)


def _frame(picture: ChoiceGrid, labels: list[str], x_label: str) -> Axes:
    left, bottom = canvas.margin_for(labels), 0.42
    if picture.named:
        longest = canvas.margin_for(_headings(picture))
        left, bottom, x_label = max(left, 0.6 * longest), 0.09 + 0.72 * longest, ""
    width = min(FULL, left + COLUMN_WIDTH * len(picture.reports) + COUNTS_WIDTH)
    axes = canvas.frame(x_label, "", width, bottom + 0.16 + ROW_HEIGHT * len(labels), left, bottom)
    box = axes.get_position()
    axes.set_position((box.x0, box.y0, 1 - COUNTS_WIDTH / width - box.x0, box.height))
    canvas.whole_numbers(axes)
    axes.spines[:].set_visible(False)
    return axes


def _name_columns(axes: Axes, picture: ChoiceGrid) -> None:
    axes.set_xticks([])
    bottom = len(picture.terms) - 0.5
    axes.vlines(range(len(picture.reports) + 1), -0.5, bottom, color="white", linewidth=2)
    for column, name in enumerate(map(canvas.clipped, _headings(picture))):
        axes.text(
            column + 0.5,
            bottom + 0.15,
            name,
            size=8,
            va="top",
            ha="right",
            rotation=45,
            rotation_mode="anchor",
        )


def _headings(picture: ChoiceGrid) -> list[str]:
    """The reports' names. If some are too long to show, the words that all share are cut."""
    if all(canvas.clipped(name) == name for name in picture.reports):
        return list(picture.reports)
    words = [name.split("-") for name in picture.reports]
    for end in (0, -1):
        while min(map(len, words)) > 1 and len({own[end] for own in words}) == 1:
            for own in words:
                del own[end]
    return ["-".join(own) for own in words]


def _runs(flags: Iterable[bool]) -> list[tuple[float, float]]:
    """The start and length of each run of true flags, so that 1,000 columns make few shapes."""
    runs = [list(run) for flag, run in groupby(enumerate(flags), key=lambda at: at[1]) if flag]
    return [(run[0][0], len(run)) for run in runs]
