"""The marking scheme of one variant: each answer, its marks, and the wrong answers that we know.

It holds plain values only. The class record stores it, `reportgen mark` marks by it, and the
practice page's script checks typed answers against it.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

OWN_MODEL = "own_model"
"""The mistake of a figure that is right for the student's own, wrong, model."""


class Stored(BaseModel, frozen=True, defer_build=True):
    """Part of a class record."""


class WrongNumber(Stored, frozen=True):
    mistake: str
    value: float
    tolerance: float
    shifts: bool = False
    """Whether the mistake adds the same amount to the figure of every model."""


class WrongModel(Stored, frozen=True):
    mistake: str
    terms: tuple[str, ...]


class WrongOption(Stored, frozen=True):
    mistake: str
    option: int


class _Expected(Stored, frozen=True):
    key: str
    """The answer's column in a file of responses."""
    quantity: str
    """What is asked for, as plain text."""
    prompt: str
    """The same as HTML."""
    text: str
    """The right answer, as answers.csv gives it."""
    shown: str
    """The same as HTML."""
    marks: float


class ExpectedNumber(_Expected, frozen=True):
    kind: Literal["number"] = "number"
    value: float
    tolerance: float
    wrong: tuple[WrongNumber, ...] = ()
    follows: str = ""
    """The key of the model that this is a figure of, if that model is also asked for."""
    by_model: dict[int, float] = Field(default={})
    """The same figure for other models. Bit j of a key says that candidate j is in the model."""


class ExpectedModel(_Expected, frozen=True):
    kind: Literal["model"] = "model"
    terms: tuple[str, ...]
    candidates: tuple[str, ...]
    spellings: dict[str, str] = Field(default={})
    """Other ways to write a candidate, such as its label or its formula in R."""
    wrong: tuple[WrongModel, ...] = ()


class ExpectedOption(_Expected, frozen=True):
    kind: Literal["option"] = "option"
    options: tuple[str, ...]
    correct: int
    lettered: bool = False
    """Whether the sheet lists the options under letters."""
    wrong: tuple[WrongOption, ...] = ()


Expected = Annotated[ExpectedNumber | ExpectedModel | ExpectedOption, Field(discriminator="kind")]


class Diagnosis(Stored, frozen=True):
    """The words for one kind of mistake, as HTML."""

    label: str
    hint: str


class PartScheme(Stored, frozen=True):
    key: str
    """A name that stays the same when other parts are dropped, such as q3_forward."""
    problem: int
    letter: str
    title: str
    """The problem's title, as HTML."""
    by_hand: float
    """The marks that a person gives."""
    answers: tuple[Expected, ...] = ()
    diagnoses: dict[str, Diagnosis] = Field(default={})
    """The words for the mistakes that the instructor foresaw in this part."""
    credit: dict[str, float] = Field(default={})
    """The share of the marks that each of those earns."""

    @property
    def label(self) -> str:
        return f"{self.problem}({self.letter})"

    @property
    def automatic(self) -> float:
        return sum(answer.marks for answer in self.answers)
