"""A finished report, as Python programs hold it."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from reportgen.analysis import Analysis, forecast
from reportgen.api.ledger import tell_of_new_rows
from reportgen.api.tables import Data, as_table
from reportgen.files.fingerprints import contents_digest, digest
from reportgen.files.folder import OutputFolder, claim, report_files
from reportgen.files.names import path_from
from reportgen.progress import stage
from reportgen.render import frames
from reportgen.render.document import Document, Placement
from reportgen.render.formats import checked_formats, make_files
from reportgen.render.spreadsheet import to_csv


@dataclass(frozen=True, repr=False)
class Report(Analysis):
    """An analysis that can show itself as tables, as text, in a notebook and as files."""

    @property
    def terms(self) -> tuple[str, ...]:
        """The terms of the chosen model."""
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
        table = as_table(data, self.settings, "new rows", like=self.design.readings)
        found = forecast(self.design, self.meaning.scale, self.predictor, table)
        predictions = frames.predictions(found)
        predictions.attrs["ledger"] = tell_of_new_rows(table, self)
        return predictions

    def files(self, formats: str | Iterable[str] | None = None) -> dict[str, bytes]:
        """The contents of each output file, by name. A script comes with a copy of its data."""
        return report_contents(self, formats, Placement())

    def write(
        self,
        out: str | PathLike[str],
        formats: str | Iterable[str] | None = None,
        *,
        force: bool = False,
    ) -> list[Path]:
        """Write report.html, report.pdf and report.json, or those of `formats`, into `out`.

        A file that reportgen did not write, or that was changed since, is replaced only by `force`.
        """
        names = checked_formats(formats)
        with claim(Path(out), self.inputs, force) as folder:
            folder.check("report", report_files(names, bool(self.forecast)))
            return write_report(self, folder, names)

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


def report_contents(
    report: Report, formats: str | Iterable[str] | None, placement: Placement
) -> dict[str, bytes]:
    document = Document(report._record(), placement)
    contents = make_files(document, checked_formats(formats))
    if report.forecast:
        contents["predictions.csv"] = to_csv(frames.predictions(report.forecast).reset_index())
    return contents


def write_report(report: Report, folder: OutputFolder, formats: Iterable[str]) -> list[Path]:
    """Write into a claimed folder. Earlier files of other formats stay if they say the same."""
    settings, data = report.settings, report.design.probe.table.path
    placement = Placement(path_from(folder.path, data) if data else None)
    with stage("Writing the report"):
        contents = report_contents(report, formats, placement)
        record = contents.get("report.json") or Document(report._record()).json()
    look = contents_digest({"font": settings.font, "templates": settings.templates}, folder.path)
    written = folder.write("report", contents, digest([record.decode(), look]))
    folder.tell_of_removals()
    return written
