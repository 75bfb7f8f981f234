"""An analysis on its way out, as a page or as text."""

from collections.abc import Callable
from functools import cached_property

from reportgen.analysis import Analysis
from reportgen.render.environment import render
from reportgen.render.names import Names, power_labels
from reportgen.render.pages import Medium, page
from reportgen.render.record import to_json
from reportgen.render.semantic import Attachments


class Document:
    """It holds the plots, so that HTML and PDF share them."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.settings = analysis, analysis.settings
        self.names = Names(power_labels(analysis.design) | analysis.labels, analysis.units)
        self.attachments = Attachments()

    @cached_property
    def _plots(self) -> dict[str, Callable[..., object]]:
        from reportgen.render.plots import report_plots

        return dict(report_plots(self.analysis, self.names))

    @cached_property
    def title(self) -> str:
        return self.settings.title or self.text("report/title.txt")

    def body(self, medium: Medium) -> str:
        """Plain HTML, whose formulas are still TeX and whose plots are in `attachments`."""
        from reportgen.render.plots import plot_style

        context = {"analysis": self.analysis, "plots": self._plots, "attachments": self.attachments}
        context |= {"medium": medium, "title": self.title}
        with plot_style(self.settings.templates):
            return render("report/report.html", self.settings, self.names, **context)

    def html(self, medium: Medium) -> str:
        return page(self.body(medium), self.attachments, self.settings, medium, self.title)

    def text(self, template: str) -> str:
        return render(template, self.settings, self.names, analysis=self.analysis).strip()

    def json(self) -> bytes:
        return to_json(self.analysis)
