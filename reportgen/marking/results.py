"""One student's marks: those that their answers earn, and those that a person gave."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from reportgen.handout.record.scheme import PartScheme
from reportgen.handout.roster import Student
from reportgen.marking.judging import Judgement

Status = Literal["marked", "to review", "held", "no answers"]
"""Some answers of "to review" need a person. None of "held" could be marked."""


@dataclass(frozen=True)
class Entered:
    """What a person has typed into a student's row of marks.csv."""

    by_hand: Mapping[str, float] = field(default_factory=dict)
    """The marks of each part, by its key."""
    adjustment: float | None = None
    comment: str = ""
    others: Mapping[str, str] = field(default_factory=dict)
    """The cells of any columns that are not ours."""


@dataclass(frozen=True)
class StudentResult:
    student: Student
    parts: tuple[PartScheme, ...]
    judgements: dict[str, Judgement]
    """It is empty for a student whose answers were not marked."""
    is_held: bool
    entered: Entered

    @property
    def status(self) -> Status:
        if not self.judgements:
            return "held" if self.is_held else "no answers"
        is_open = any(judged.needs_a_person for judged in self.judgements.values())
        return "to review" if is_open and self.entered.adjustment is None else "marked"

    @property
    def automatic(self) -> float:
        return sum(judged.marks for judged in self.judgements.values())

    @property
    def by_hand(self) -> float:
        return sum(self.entered.by_hand.values())

    @property
    def adjustment(self) -> float:
        return self.entered.adjustment or 0

    @property
    def total(self) -> float:
        return self.automatic + self.by_hand + self.adjustment

    @property
    def automatic_out_of(self) -> float:
        return sum(part.automatic for part in self.parts)

    @property
    def out_of(self) -> float:
        return self.automatic_out_of + sum(part.by_hand for part in self.parts)

    @property
    def awaited(self) -> float:
        """The marks that a person has yet to decide on."""
        return sum(part.by_hand for part in self.parts if part.key not in self.entered.by_hand)

    @property
    def has_marks(self) -> bool:
        """Whether there is anything to pass on to the student and the gradebook."""
        is_entered = bool(self.entered.by_hand) or self.entered.adjustment is not None
        return bool(self.judgements) or (is_entered and not self.is_held)

    @property
    def is_provisional(self) -> bool:
        return bool(self.awaited) or self.status in ("held", "to review")
