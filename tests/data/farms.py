"""One small table, and ways to save it and to compare what is read back."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from reportgen.config.design import DataSettings
from reportgen.config.reading import ReadingSettings
from reportgen.data import make_design, read_table, table_from_frame
from reportgen.errors import ReportgenError


def farms(n=24, seed=3):
    rng = np.random.default_rng(seed)
    rain, income = rng.normal(60, 9, n).round(1), rng.integers(4400, 16000, n) / 4
    tillage = np.resize(["Light", "Deep", "None"], n)
    crop = 5 + 0.3 * rain + 4 * (tillage == "Deep") + rng.normal(size=n)
    cover = rng.integers(5, 99, n).astype(float)
    return pd.DataFrame(
        {"yield": crop.round(2), "rain": rain, "income": income, "cover": cover, "tillage": tillage}
    )


FARMS = farms()

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "txt": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", encoding="utf-16"),
    "dat": lambda frame, path: frame.to_csv(path, sep=" ", index=False, na_rep="NA"),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "dta": lambda frame, path: frame.to_stata(path, write_index=False),
    "118.dta": lambda frame, path: frame.to_stata(path, write_index=False, version=118),
    "sav": pyreadstat.write_sav,
    "xpt": pyreadstat.write_xport,
}


def csv(frame=FARMS, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def with_line(number, line, text=None):
    """The text with a line put in, so that it has this number."""
    lines = (text or csv()).splitlines()
    return "\n".join([*lines[: number - 1], line, *lines[number - 1 :], ""])


def with_cell(row, column, cell, frame=FARMS):
    changed = frame.astype({column: object})
    changed.loc[row, column] = cell
    return changed


def saved(folder, content, name="farms.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, content, **settings):
    return read_table(saved(folder, content), ReadingSettings.of(settings))


def design_of(source, response="yield", **options):
    settings = DataSettings.of({"response": response, **options})
    reader = table_from_frame if isinstance(source, pd.DataFrame) else read_table
    return make_design(reader(source, settings), settings)


def names(design):
    return [term.name for term in design.terms]


def kinds(holder):
    return [note.kind for note in holder.ledger]


def assert_is_farms(design, frame=FARMS):
    """Bit for bit, against a matrix that is made without the code under test."""
    expected = [frame.rain, frame.income, frame.cover]
    expected += [frame.tillage == "Light", frame.tillage == "None"]
    assert [name.lower() for name in names(design)] == ["rain", "income", "cover", "tillage"]
    np.testing.assert_array_equal(design.rows.x, np.column_stack(expected))
    np.testing.assert_array_equal(design.rows.y, frame["yield"])


def refusal(call, *arguments, **options):
    with pytest.raises(ReportgenError) as caught:
        call(*arguments, **options)
    return str(caught.value)
