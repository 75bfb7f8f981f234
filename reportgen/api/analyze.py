"""Data and settings in, a report out."""

from os import PathLike
from pathlib import Path

import pandas as pd

from reportgen.analysis import run_analysis
from reportgen.api.ledger import with_notes
from reportgen.api.report import Report
from reportgen.api.tables import Data, as_table
from reportgen.config.base import read_toml
from reportgen.config.overrides import overridden
from reportgen.config.report import Settings
from reportgen.data import Table
from reportgen.errors import ReportgenError
from reportgen.progress import stage
from reportgen.stats.blas import one_blas_thread


def analyze(data: Data, /, **settings: object) -> Report:
    """Select variables for a data frame, a data file or a .toml config.

    The keywords are the config's keys. `test` and `predict` may be data frames too.
    """
    given = {k: v for k in ("test", "predict") if isinstance(v := settings.get(k), pd.DataFrame)}
    values = {key: value for key, value in settings.items() if key not in given}
    if isinstance(data, str | PathLike):
        return analyze_with(load_settings(Path(data), **values), **given)
    if not isinstance(data, pd.DataFrame):
        raise ReportgenError(f"The data must be a DataFrame or a path, not {type(data).__name__}.")
    return analyze_with(Settings.of(values), data=data, **given)


def load_settings(path: Path, /, **overrides: object) -> Settings:
    """The settings of a .toml config, or those for a data file. `overrides` win."""
    if path.suffix.lower() != ".toml":
        values, config = {"data": path, **overrides}, None
    else:
        here = {k: Path(str(v)).absolute() for k, v in overrides.items() if k in PATH_KEYS and v}
        values, config = overridden(read_toml(path), overrides | here), path
    if "response" not in values:
        raise ReportgenError(
            "Which column is the response?\nName it with -y, or as `response` in a config."
        )
    return Settings.of(values, config)


PATH_KEYS = ("data", "test", "predict", "font", "templates")
LATER_FILES = {"test": "test rows", "predict": "new rows"}


def analyze_with(settings: Settings, **given: pd.DataFrame | Table) -> Report:
    """`given` holds tables to use in place of the files that `data`, `test` and `predict` name."""
    if (source := given.get("data", settings.data)) is None:
        raise ReportgenError(
            'The config names no data file.\nAdd a line such as data = "farms.csv".'
        )
    with stage("Reading the data"):
        tables = {"data": as_table(source, settings, "data frame")}
        for key, use in LATER_FILES.items():
            if (source := given.get(key, getattr(settings, key))) is not None:
                tables[key] = as_table(source, settings, use, like=tables["data"].readings)
    with one_blas_thread(), stage("Analysing"):
        analysis = run_analysis(tables["data"], settings, tables.get("test"), tables.get("predict"))
    later = {use: tables[key] for key, use in LATER_FILES.items() if key in tables}
    return Report(**vars(with_notes(analysis, later)))
