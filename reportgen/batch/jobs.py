"""One report to be made, as a batch plans it."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from reportgen.config.report import Settings
from reportgen.files.names import path_from
from reportgen.runner import Failure

INDEX, SUMMARY = "index.html", "summary.csv"


@dataclass(frozen=True)
class RowGroup:
    """The rows in which a column has one value."""

    column: str
    value: str


@dataclass(frozen=True)
class Job:
    name: str
    """This is also the name of its folder."""
    source: Path
    settings: Settings | Failure
    other_responses: tuple[str, ...] = ()
    group: RowGroup | None = None

    @property
    def inputs(self) -> dict[str, Path]:
        """The files and folders that its settings name, by key."""
        if isinstance(self.settings, Failure):
            return {}
        return {key: value for key, value in self.settings if isinstance(value, Path)}

    def data_path(self, out: Path, formats: Collection[str]) -> str | None:
        """How its scripts get from their folder to the data. A group's get a copy of its rows."""
        data = self.inputs.get("data")
        if data is None or self.group or {"r", "py"}.isdisjoint(formats):
            return None
        return path_from(out / self.name, data)
