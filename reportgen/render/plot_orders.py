"""A report's plots, which its templates order and which are drawn only when they are needed.

So the command's second process can lay out the PDF while matplotlib loads and draws.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from reportgen.analysis import Analysis
from reportgen.render.environment import blaming_templates
from reportgen.render.names import Names
from reportgen.render.semantic import plot_element

if TYPE_CHECKING:
    from reportgen.render.plots import Plot


class PlotOrder(NamedTuple):
    kind: str
    arguments: tuple[object, ...]
    keywords: dict[str, object]


class OrderForm(dict[str, Callable[..., PlotOrder]]):
    """Templates know it as `plots`. Its keys are those of `report_plots`."""

    def __missing__(self, kind: str) -> Callable[..., PlotOrder]:
        return lambda *arguments, **keywords: PlotOrder(kind, arguments, keywords)


class PlotOrders:
    """Templates know it as `attachments`."""

    def __init__(self, analysis: Analysis, names: Names) -> None:
        self._analysis, self._names = analysis, names
        self._orders: dict[str, PlotOrder] = {}
        self._drawn: dict[str, Plot] = {}

    def image(self, order: PlotOrder, alt: str) -> Markup:
        self._orders[name := f"plot-{len(self._orders) + 1}"] = order
        return plot_element(name, alt)

    def _draw(self, name: str) -> "Plot":
        from reportgen.render.plots import plot_style

        if name not in self._drawn:
            settings = self._analysis.settings
            with plot_style(settings.templates), blaming_templates(settings):
                kind, arguments, keywords = self._orders[name]
                self._drawn[name] = self._functions[kind](*arguments, **keywords)
        return self._drawn[name]

    @cached_property
    def _functions(self) -> dict[str, Callable[..., "Plot"]]:
        from reportgen.render.plots import report_plots

        return report_plots(self._analysis, self._names)

    def drawings(self) -> dict[str, Callable[[], "Plot"]]:
        """Give a function for each plot, which draws it at the first call."""
        return {name: partial(self._draw, name) for name in self._orders}
