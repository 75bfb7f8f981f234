"""An analysis on its way out, as a page or as text."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from reportgen.analysis import Analysis
from reportgen.render.environment import render
from reportgen.render.names import Names
from reportgen.render.pages import Medium, late_address, page
from reportgen.render.pdf import begin_pdf
from reportgen.render.plot_orders import OrderForm, PlotOrders
from reportgen.render.record import to_json
from reportgen.render.semantic import Attachments

if TYPE_CHECKING:
    from reportgen.render.export.manuscript import Manuscript
    from reportgen.render.plots import Plot
    from reportgen.render.scripts import ScriptData


class Placement(NamedTuple):
    """What lies around the folder that a report is written to."""

    data_path: str | None = None
    """The way from there to the data file, for the scripts to read."""
    job: str | None = None
    """The folder's name, if it is a part of a batch."""


class Document:
    """Its body is worded once, and every format is made from that."""

    def __init__(self, analysis: Analysis, placement: Placement | None = None) -> None:
        self.placement = placement or Placement()
        self.analysis, self.settings = analysis, analysis.settings
        self.names = Names(analysis.design.labelled(analysis.labels), analysis.units)
        self._plots = PlotOrders(analysis, self.names)
        self._context = {"analysis": analysis, "glm": analysis.design.family != "normal"}

    @cached_property
    def title(self) -> str:
        """The reports of a batch ask one question, so each starts with its job's name."""
        title, job = self.settings.title or self.text("report/title.txt"), self.placement.job
        return f"{job}: {title}" if job else title

    @cached_property
    def body(self) -> str:
        """Plain HTML, whose formulas are still TeX and whose plots are in `attachments`."""
        context = {**self._context, "plots": OrderForm(), "attachments": self._plots}
        return render("report/report.html", self.settings, self.names, title=self.title, **context)

    @property
    def attachments(self) -> Attachments:
        """The plots that `body` has ordered."""
        return Attachments(plots={name: draw() for name, draw in self._plots.drawings().items()})

    @cached_property
    def pdf(self) -> Callable[[], bytes]:
        """Taking this begins the PDF, and calling it waits for the end."""
        html = page(self.body, Attachments(), self.settings, "print", self.title)
        plots = {
            late_address(name): partial(_svg, draw) for name, draw in self._plots.drawings().items()
        }
        return begin_pdf(html, plots=plots)

    @cached_property
    def manuscript(self) -> "Manuscript":
        from reportgen.render.export.manuscript import Manuscript

        return Manuscript(self.body, self.attachments, self.settings, self.title, "report")

    def html(self, medium: Medium) -> str:
        return page(
            self.body, self.attachments, self.settings, medium, self.title, job=self.placement.job
        )

    def text(self, template: str) -> str:
        return render(template, self.settings, self.names, **self._context).strip()

    def script(self, language: Literal["r", "py"]) -> dict[str, bytes]:
        from reportgen.render.scripts import PYTHON, R, script_files

        return script_files(self.analysis, self._script_data, R if language == "r" else PYTHON)

    @cached_property
    def _script_data(self) -> "ScriptData":
        from reportgen.render.scripts import script_data

        return script_data(self.analysis.design, self.placement.data_path)

    def json(self) -> bytes:
        return to_json(self.analysis)


def _svg(draw: Callable[[], "Plot"]) -> str:
    return draw().svg
