"""The files of Stata, SPSS and SAS. Codes and their labels are read apart."""

import io
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.io.stata import StataReader

from reportgen.data import limits
from reportgen.data.cells import Cells, Codebook
from reportgen.data.names import tidy
from reportgen.data.sources.frames import cells_of_frame

_DURATION_FORMAT = re.compile(r"([DM]?TIME|HHMM|MMSS|HOUR)[\d.]*")


def read_stata(data: bytes, name: str) -> Cells:
    with StataReader(io.BytesIO(data), convert_categoricals=False) as reader:
        frame = reader.read()  # type: ignore[attr-defined]
        label_sets, described = reader.value_labels(), reader.variable_labels()
        # pandas has no public way to a column's display format, or to the name of its labels.
        formats, set_names = (vars(reader)[key] for key in ("_fmtlist", "_lbllist"))
    codebooks = {}
    for column, form, set_name in zip(frame.columns, formats, set_names, strict=True):
        if re.match(r"%-?ty", form) and frame[column].dtype.kind == "M":
            frame[column] = frame[column].dt.year
        codebooks[column] = _codebook(described[column], label_sets.get(set_name, {}), [])
    return _with_codebooks(frame, name, codebooks)


def read_readstat(load: Callable[..., Any], data: bytes, name: str, spss: bool) -> Cells:
    """`load` is one of pyreadstat's readers."""
    _, about = load(io.BytesIO(data), metadataonly=True)
    limits.CELLS.check((about.number_rows or 0) * about.number_columns, name)
    frame, about = load(io.BytesIO(data), **({"user_missing": True} if spss else {}))
    formats = about.original_variable_types
    # pyreadstat makes a time of day of each duration, which loses its whole days.
    if timed := [c for c in frame.columns if _DURATION_FORMAT.fullmatch(formats[c] or "")]:
        seconds, _ = load(io.BytesIO(data), usecols=timed, disable_datetime_conversion=True)
        frame[timed] = seconds[timed].apply(pd.to_timedelta, unit="s")
    codebooks = {}
    for column in frame.columns:
        labels = about.variable_value_labels.get(column, {})
        missing = [(ends["lo"], ends["hi"]) for ends in about.missing_ranges.get(column, [])]
        if about.readstat_variable_types[column] == "string":
            answers = frame[column].mask(frame[column].isin([low for low, _ in missing]))
            frame[column], labels, missing = answers.replace(labels), {}, []
        codebooks[column] = _codebook(about.column_names_to_labels[column], labels, missing)
    return _with_codebooks(frame, name, codebooks)


def _codebook(
    label: str | None, value_labels: Mapping[Any, str], missing: list[tuple[float, float]]
) -> Codebook:
    numbered = {float(code): text for code, text in value_labels.items() if np.isreal(code)}
    return Codebook(tidy(label or ""), numbered, tuple(missing))


def _with_codebooks(frame: pd.DataFrame, name: str, codebooks: Mapping[str, Codebook]) -> Cells:
    named = {tidy(column): codebook for column, codebook in codebooks.items()}
    cells = cells_of_frame(frame, name)
    return replace(cells, codebooks={c: named[c] for c in cells.columns if c in named})
