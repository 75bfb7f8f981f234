"""Whatever a caller gives as data, read into a table."""

from os import PathLike
from pathlib import Path

import pandas as pd

from reportgen.config.report import Settings
from reportgen.data import Table, read_table, table_from_frame

Data = pd.DataFrame | str | PathLike[str]


def as_table(data: Data | Table, settings: Settings, name: str) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        return table_from_frame(data, settings, name)
    return read_table(Path(data), settings)
