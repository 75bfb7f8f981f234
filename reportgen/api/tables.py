"""Whatever a caller gives as data, read into a table."""

from os import PathLike
from pathlib import Path

import pandas as pd

from reportgen.config.report import Settings
from reportgen.data import Table, read_table, table_from_frame
from reportgen.data.table import Readings

Data = pd.DataFrame | str | PathLike[str]


def as_table(
    data: Data | Table, settings: Settings, name: str, like: Readings | None = None
) -> Table:
    """`like` is how the data were read, if these are test rows or new rows."""
    if isinstance(data, Table):
        return data
    reading = settings if like is None else settings.for_other_files()
    if isinstance(data, pd.DataFrame):
        return table_from_frame(data, reading, name, like=like)
    return read_table(Path(data), reading, like=like)
