"""A finished report, as Python programs hold it."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from reportgen.analysis import Analysis, forecast
from reportgen.api.tables import Data, as_table
from reportgen.files import write_files
from reportgen.render import frames
from reportgen.render.document import Document
from reportgen.render.formats import FORMATS, checked_formats
from reportgen.render.spreadsheet import to_csv


@dataclass(frozen=True, repr=False)
class Report(Analysis):
    """An analysis that can show itself as tables, as text, in a notebook and as files."""

    @property
    def terms(self) -> tuple[str, ...]:
        """Those of the chosen model."""
        return self.model.terms

    @property
    def coefficients(self) -> pd.DataFrame:
        return frames.coefficients(self)

    @property
    def choices(self) -> pd.DataFrame:
        """Which method chose which terms."""
        return frames.choices(self)

    @property
    def steps(self) -> pd.DataFrame:
        """Every decision of the three procedures, refusals included."""
        return frames.steps(self)

    @property
    def subsets(self) -> pd.DataFrame:
        return frames.subsets(self)

    @property
    def residuals(self) -> pd.DataFrame:
        """The diagnostics of every row, indexed by its number in the data."""
        return frames.diagnostics(self)

    def predict(self, data: Data) -> pd.DataFrame:
        """The chosen model's predictions for new rows, with intervals."""
        table = as_table(data, self.settings.for_other_files(), "new rows")
        return frames.predictions(forecast(self.design, self.model, table))

    def files(self, formats: str | Iterable[str] | None = None) -> dict[str, bytes]:
        """The contents of each output file, by name."""
        document = Document(self._record())
        files = {f"report.{name}": FORMATS[name](document) for name in checked_formats(formats)}
        if self.forecast:
            files["predictions.csv"] = to_csv(frames.predictions(self.forecast).reset_index())
        return files

    def write(
        self, out: str | PathLike[str], formats: str | Iterable[str] | None = None
    ) -> list[Path]:
        """Write report.html, report.pdf and report.json, or those of `formats`, into `out`."""
        contents = {Path(out, name): content for name, content in self.files(formats).items()}
        write_files(contents, self.inputs)
        return list(contents)

    def _record(self) -> Analysis:
        """What templates get: the numbers, without the methods that read and write files."""
        return Analysis(**vars(self))

    def __repr__(self) -> str:
        return Document(self._record()).text("report/summary.txt")

    def _repr_html_(self) -> str:
        frame = (
            '<iframe title="Report" style="width:100%;height:45em;border:0" srcdoc="{}"></iframe>'
        )
        return str(Markup(frame).format(Document(self._record()).html("screen")))
