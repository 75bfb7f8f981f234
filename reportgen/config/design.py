"""Settings for making a response and candidate terms of a table's columns."""

from pydantic import Field

from reportgen.config.base import ConfigPath, Names
from reportgen.config.reading import ReadingSettings


class DataSettings(ReadingSettings):
    """How a table becomes a response and candidate terms."""

    data: ConfigPath | None = Field(None, description="The data file.")
    response: str = Field(description="The column to explain, or an expression such as log(y).")
    terms: Names | None = Field(
        None, description="The candidate terms. By default, every other usable column."
    )
    include: Names = Field((), description="Terms forced into every model.")
    exclude: Names = Field((), description="Columns or terms that are not candidates.")
    weights: str | None = Field(None, description="A column of weights for least squares.")
    intercept: bool = Field(True, description="Whether every model has an intercept.")
    hierarchy: bool = Field(
        True, description="Whether an interaction or a power needs its lower-order terms."
    )
    holdout: float | None = Field(
        None, gt=0, lt=1, description="The share of rows kept out of the selection, for testing."
    )
    seed: int = Field(1, ge=0, description="The seed of the hold-out split and of resampling.")
