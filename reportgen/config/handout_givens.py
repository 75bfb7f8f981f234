"""Settings for what a handout's problems start from: a file, printed figures or a simulation."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, PlainValidator, ValidationInfo, model_validator

from reportgen.config.base import ConfigPath, Names, Section, one_of
from reportgen.config.reading import ReadingSettings
from reportgen.errors import nearest

MOST_SIMULATED_TERMS = 8
MOST_SIMULATED_ROWS = 200
"""With more rows, four significant digits of SS_Res no longer settle an F test."""


SIGNS = {"positive": 1, "negative": -1, "none": 0}


class LessonName(StrEnum):
    STAND_IN = auto()
    AIC_BIC = auto()
    OVERFITTING = auto()
    SIGN_FLIP = auto()
    AGREEMENT = auto()


class FileGivens(ReadingSettings):
    data: ConfigPath = Field(description="The data file.")
    response: str = Field(description="The column to explain.")
    terms: Names | None = Field(None, description="By default, every other usable column.")
    exclude: Names = Field((), description="Columns that are not candidates.")
    labels: dict[str, str] = Field({}, description="What each column measures, in a few words.")
    units: dict[str, str] = Field({}, description="The unit of each column.")
    sample: int | None = Field(None, ge=4, description="How many rows each student gets.")

    @model_validator(mode="before")
    @classmethod
    def _least_squares_only(cls, values: object) -> object:
        for key in ("family", "event", "trials", "exposure"):
            if isinstance(values, Mapping) and key in values:
                raise ValueError(f"handouts always use least squares, so take `{key}` out.")
        return values


class TableGivens(Section):
    n: int = Field(ge=3, le=10**9, description="The number of observations.")
    ss_res: dict[str, float] = Field(
        min_length=2, max_length=64, description='SS_Res of each subset: "none", "x1", "x1 + x2".'
    )
    average: dict[str, Annotated[Names, Field(min_length=2)]] = Field(
        {}, max_length=1, description="A term, and the terms whose average it is close to."
    )


class PrintedModel(Section):
    name: str = Field(min_length=1, description="What the sheet calls the model.")
    r2: float = Field(ge=0, lt=1, description="Its R².")
    press: float = Field(gt=0, description="Its PRESS.")


class FigureGivens(Section):
    ss_total: float = Field(gt=0, description="The total sum of squares.")
    models: tuple[PrintedModel, ...] = Field(
        min_length=2, max_length=10, description="The models to compare."
    )

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if len({model.name for model in self.models}) < len(self.models):
            raise ValueError("two models have the same name.")
        for model in self.models:
            # R² is printed rounded, so its last digit is given the benefit of the doubt.
            if model.press < (1 - model.r2 - 0.005) * self.ss_total:
                raise ValueError(
                    f'"{model.name}" has PRESS = {model.press:g}, below its SS_Res of '
                    f"{(1 - model.r2) * self.ss_total:.4g}. PRESS is never less than SS_Res."
                )
        return self


class SimulatedVariable(Section):
    name: str = Field(min_length=1, max_length=60, description="The column's name.")
    unit: str | None = Field(None, description="Its unit.")
    label: str | None = Field(None, description="What it measures, in a few words.")
    range: tuple[float, float] = Field((10, 50), description="The least and greatest value.")
    decimals: int | None = Field(
        None, ge=0, le=8, description="By default, enough for 300 steps across the range."
    )

    @model_validator(mode="after")
    def _range_has_room(self) -> Self:
        low, high = self.range
        if not (low + 1e-6 <= high and max(-low, high) <= min(1e9, 1e4 * (high - low))):
            raise ValueError(
                f"the range of {self.name} must run from a lower value to a clearly higher one, "
                "within ±1e9."
            )
        return self


class SimulatedPredictor(SimulatedVariable):
    effect: Annotated[str, one_of(SIGNS)] | None = Field(
        None, description="Whether its effect on the response is positive, negative or none."
    )
    slope: float | None = Field(
        None, ge=-1e9, le=1e9, description="The change in the response for each unit or level."
    )
    levels: tuple[Annotated[str, Field(min_length=1, max_length=60)], ...] = Field(
        (), max_length=8, description="The levels that make it a factor, in the effect's order."
    )

    @property
    def sign(self) -> int | None:
        """It is 0 for no effect, and None where the config does not say."""
        if self.slope is not None:
            return (self.slope > 0) - (self.slope < 0)
        return None if self.effect is None else SIGNS[self.effect]

    @model_validator(mode="after")
    def _one_story(self) -> Self:
        if self.effect and self.sign != SIGNS[self.effect]:
            raise ValueError(f"the `effect` of {self.name} contradicts its `slope`. Keep one.")
        if self.levels and not 1 < len(self.levels) == len({*map(str.casefold, self.levels)}):
            raise ValueError(f"the factor {self.name} needs two or more different `levels`.")
        if self.levels and self.model_fields_set & {"range", "decimals"}:
            raise ValueError(f"the factor {self.name} has `levels`, so no `range` or `decimals`.")
        return self


_BY_NAME = BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value)


class SimulatedGivens(Section):
    lesson: Annotated[str, one_of(list(LessonName))] | None = Field(
        None, description="What the data must show."
    )
    n: int = Field(20, ge=4, le=MOST_SIMULATED_ROWS, description="The number of observations.")
    response: Annotated[SimulatedVariable, _BY_NAME] = Field(
        "y", validate_default=True, description="The response."
    )
    predictors: tuple[Annotated[SimulatedPredictor, _BY_NAME], ...] = Field(
        ("x1", "x2", "x3"),
        validate_default=True,
        min_length=1,
        max_length=MOST_SIMULATED_TERMS,
        description="The candidate terms.",
    )
    shuffle: bool = Field(
        True, description="Whether the predictors swap roles in the lesson from variant to variant."
    )
    sigma: float | None = Field(
        None, ge=1e-6, le=1e9, description="The errors' standard deviation, without a lesson."
    )

    @property
    def variables(self) -> tuple[SimulatedVariable, ...]:
        return (*self.predictors, self.response)

    @model_validator(mode="after")
    def _lesson_has_room(self) -> Self:
        if self.lesson and self.sigma:
            raise ValueError("a `lesson` sets the size of the errors, so take out `sigma`.")
        for factor in self.predictors if self.lesson else ():
            if factor.levels and factor.slope:
                raise ValueError(
                    f"with a `lesson`, the factor {factor.name} takes an `effect`, and no `slope`."
                )
        return self

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        names = [variable.name.strip().casefold() for variable in self.variables]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f'two variables are called "{repeated[0]}".')
        return self


GivensSettings = FileGivens | TableGivens | FigureGivens | SimulatedGivens
GIVENS_BY_KEY: dict[str, type[GivensSettings]] = {
    "data": FileGivens,
    "lesson": SimulatedGivens,
    "predictors": SimulatedGivens,
    "ss_res": TableGivens,
    "ss_total": FigureGivens,
}


def varies_by_student(givens: GivensSettings) -> bool:
    return isinstance(givens, SimulatedGivens) or bool(getattr(givens, "sample", None))


def _by_key(values: object, info: ValidationInfo) -> GivensSettings:
    keys = list(values) if isinstance(values, Mapping) else []
    for key, kind in GIVENS_BY_KEY.items():
        if key in keys:
            return kind.model_validate(values, context=info.context)
    offers = [nearest(key, GIVENS_BY_KEY) for key in keys]
    offer = next((f" {offer}" for offer in offers if offer.endswith("?")), "")
    raise ValueError(
        "a table such as [givens.NAME] needs one of `data`, `lesson`, `predictors`, `ss_res` "
        f"and `ss_total`.{offer}"
    )


AnyGivens = Annotated[GivensSettings, PlainValidator(_by_key)]
