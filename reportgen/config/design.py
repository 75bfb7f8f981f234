"""Settings for making a response and candidate terms of a table's columns."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from reportgen.config.base import ConfigPath, Names, one_of
from reportgen.config.reading import ReadingSettings

FAMILY_NAMES = ("normal", "binomial", "poisson", "negative_binomial")


def _as_level(value: object) -> object:
    return str(value).lower().removesuffix(".0") if isinstance(value, int | float) else value


Level = Annotated[str, BeforeValidator(_as_level)]
"""A level of a factor, which may be written as a number, or as true or false."""


def _column_or_false(value: object) -> object:
    if value is not None and value is not False and not isinstance(value, str):
        raise ValueError("it should be the name of a column, or false if there is none.")
    return False if isinstance(value, str) and value.lower() == "false" else value


ColumnOrNone = Annotated[str | Literal[False] | None, BeforeValidator(_column_or_false)]
"""The name of a column; false where there is none; or None, to have it looked for."""


class DataSettings(ReadingSettings):
    """How a table becomes a response and candidate terms."""

    data: ConfigPath | None = Field(None, description="The data file.")
    response: str = Field(description="The column to explain, or an expression such as log(y).")
    family: Annotated[str, one_of(FAMILY_NAMES)] | None = Field(
        None,
        description='"normal", "binomial", "poisson" or "negative_binomial". By default binomial '
        "for a response of two words, of 0 and 1, or of 1 and 2, and otherwise normal.",
    )
    event: Level | None = Field(
        None,
        description="The value of a yes/no response that is modelled. By default 1, true or yes, "
        "or else the second in sorted order.",
    )
    trials: str | None = Field(
        None, description="The column of totals, for a response that counts successes."
    )
    exposure: str | None = Field(
        None, description="The column, such as time at risk, that a count is proportional to."
    )
    terms: Names | None = Field(
        None, description="The candidate terms. By default, every other usable column."
    )
    include: Names = Field((), description="Terms forced into every model.")
    exclude: Names = Field((), description="Columns or terms that are not candidates.")
    baseline: dict[str, Level] = Field(
        {}, description="For each factor, the level that its others are set against."
    )
    weights: str | None = Field(None, description="A column of weights for the rows.")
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

    @property
    def implied_family(self) -> str | None:
        """It is None where the response's values have to decide."""
        if self.family is None and (self.trials or self.event is not None):
            return "binomial"
        return self.family or ("poisson" if self.exposure else None)

    @model_validator(mode="after")
    def _keys_suit_the_family(self) -> Self:
        family = self.implied_family
        suited = {"event": FAMILY_NAMES[1:2], "trials": FAMILY_NAMES[1:2]}
        for key, families in (suited | {"exposure": FAMILY_NAMES[2:]}).items():
            if getattr(self, key) is not None and family not in families:
                raise ValueError(f'`{key}` has no meaning with family = "{family}". Take it out.')
        if self.trials and self.event is not None:
            raise ValueError("with `trials` the response counts the events. Take `event` out.")
        return self
