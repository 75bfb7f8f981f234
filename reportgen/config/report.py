"""The settings of a report."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from reportgen.budget import DEFAULT_BUDGET
from reportgen.config.base import ConfigPath, Section, one_of
from reportgen.config.design import DataSettings
from reportgen.config.look import LookSettings
from reportgen.selection.rule import DEFAULT_THRESHOLDS, Rule
from reportgen.selection.stepping import PROCEDURES
from reportgen.stats.criteria import CRITERIA

SECTIONS = (
    "model",
    "cautions",
    "validation",
    "predictions",
    "data",
    "forward",
    "backward",
    "stepwise",
    "subsets",
    "findings",
    "press",
    "methods",
)


class RuleSettings(Section):
    """How forward, backward and stepwise selection decide."""

    rule: Annotated[str, one_of([*DEFAULT_THRESHOLDS, *CRITERIA])] = Field(
        "f", description='What the three procedures go by: "f", "p" or a criterion.'
    )
    enter: float | None = Field(
        None, gt=0, description="A term enters with an F above this (4), or a p below it (0.05)."
    )
    remove: float | None = Field(
        None, gt=0, description="The same threshold for staying in. By default, as `enter`."
    )

    @model_validator(mode="after")
    def _thresholds_suit_the_rule(self) -> Self:
        given = {"enter": self.enter, "remove": self.remove}
        for key, value in given.items():
            if value is not None and self.rule in CRITERIA:
                raise ValueError(f'`{key}` has no meaning with rule = "{self.rule}". Take it out.')
            if value is not None and self.rule == "p" and value > 1:
                raise ValueError(f'`{key}` is {value:g}, but with rule = "p" it is a probability.')
        return self

    @property
    def stepping_rule(self) -> Rule:
        if self.rule in CRITERIA:
            return Rule(self.rule)
        enter = self.enter or DEFAULT_THRESHOLDS[self.rule]
        return Rule(self.rule, enter, self.remove or enter)


class Settings(LookSettings, RuleSettings, DataSettings):
    choose: Annotated[str, one_of([*CRITERIA, *PROCEDURES])] | None = Field(
        None,
        description='The criterion or procedure that picks the final model. By default "bic", or '
        '"ebic" where the candidates are many for the rows.',
    )
    max_size: int | None = Field(
        None, ge=0, description="The most terms in any model, forced ones included."
    )
    keep: int | None = Field(
        None, ge=1, le=1000, description="How many subsets of each size are listed."
    )
    budget: float = Field(
        DEFAULT_BUDGET, gt=0, description="The work that the search, and stepping, may each spend."
    )
    confidence: float = Field(0.95, gt=0, lt=1, description="The level of every interval.")
    resample: bool = Field(
        True, description="Whether to cross-validate the selection and measure its stability."
    )
    subsamples: int = Field(
        100, ge=10, le=10_000, description="How many subsamples measure stability."
    )
    test: ConfigPath | None = Field(None, description="A file of rows to test every model on.")
    predict: ConfigPath | None = Field(None, description="A file of new rows to predict.")
    sections: tuple[Annotated[str, one_of(SECTIONS)], ...] = Field(
        SECTIONS, description="The sections after the first page, in order."
    )
    labels: dict[str, str] = Field({}, description="What to call each column in the report.")
    units: dict[str, str] = Field({}, description="The unit of each column.")

    @model_validator(mode="after")
    def _one_test_set(self) -> Self:
        if self.test and self.holdout:
            raise ValueError("`test` and `holdout` are both set. Keep one of them.")
        return self
