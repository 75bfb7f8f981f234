"""Settings for making a response and candidate terms of a table's columns."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from reportgen.config.base import ConfigPath, Names, one_of
from reportgen.config.reading import ReadingSettings


def _column_or_false(value: object) -> object:
    if value is not None and value is not False and not isinstance(value, str):
        raise ValueError("it should be the name of a column, or false if there is none.")
    return False if isinstance(value, str) and value.lower() == "false" else value


ColumnOrNone = Annotated[str | Literal[False] | None, BeforeValidator(_column_or_false)]
"""The name of a column; false where there is none; or None, to have it looked for."""


def _as_level(value: object) -> object:
    return str(value) if isinstance(value, int | float) else value


Level = Annotated[str, BeforeValidator(_as_level)]
"""A level of a factor, which may be written as a number, or as true or false."""


class DataSettings(ReadingSettings):
    """How a table becomes a response and candidate terms."""

    data: ConfigPath | None = Field(None, description="The data file.")
    response: str = Field(description="The column to explain, or an expression such as log(y).")
    terms: Names | None = Field(
        None, description="The candidate terms. By default, every other usable column."
    )
    include: Names = Field((), description="Terms forced into every model.")
    exclude: Names = Field((), description="Columns or terms that are not candidates.")
    baseline: dict[str, Level] = Field(
        {}, description="For each factor, the level that its others are set against."
    )
    weights: str | None = Field(None, description="A column of weights for least squares.")
    group: ColumnOrNone = Field(
        None, description="The column that groups the rows, or false. By default it is found."
    )
    time: ColumnOrNone = Field(
        None, description="The column that orders the rows, or false. By default it is found."
    )
    incomplete: Annotated[str, one_of(("drop", "keep"))] | None = Field(
        None,
        description='Whether to "drop" or "keep" rows with a gap in a candidate. By default they '
        "are dropped if two thirds of the rows remain.",
    )
    intercept: bool = Field(True, description="Whether every model has an intercept.")
    hierarchy: bool = Field(
        True, description="Whether an interaction or a power needs its lower-order terms."
    )
    holdout: float | None = Field(
        None, gt=0, lt=1, description="The share of rows kept out of the selection, for testing."
    )
    seed: int = Field(1, ge=0, description="The seed of the hold-out split and of resampling.")
