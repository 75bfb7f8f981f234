"""What a class found hard."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from reportgen.handout.record.scheme import Diagnosis
from reportgen.marking.judging import Judgement
from reportgen.marking.results import StudentResult


@dataclass(frozen=True)
class MistakeTally:
    name: str
    words: Diagnosis
    students: int
    answers: int
    credit: float


@dataclass(frozen=True)
class AnswerTally:
    key: str
    part: str
    prompt: str
    """It is empty where students were asked in different words."""
    right: int
    wrong: int
    blank: int
    unread: int
    commonest: MistakeTally | None


@dataclass(frozen=True)
class PartTally:
    part: str
    students: int
    mean: float
    out_of: float


@dataclass(frozen=True)
class ClassSummary:
    enrolled: int
    marked: int
    awaiting: int
    """The marked students who still lack some marks by hand."""
    lowest: float
    median: float
    highest: float
    out_of: float
    answers: list[AnswerTally]
    """The hardest come first."""
    mistakes: list[MistakeTally]
    by_hand: list[PartTally]

    @property
    def hardest(self) -> AnswerTally | None:
        """The answer that fewest got right, unless several share that place."""
        counts = [tally.right for tally in self.answers]
        return self.answers[0] if counts[1:] and counts[0] < counts[1] else None

    @property
    def commonest(self) -> MistakeTally | None:
        """The mistake that most students made, if they were several and it has no equal."""
        first, second, *_ = (*(tally.students for tally in self.mistakes), 1, 1)
        return self.mistakes[0] if first > second else None


def summarise(
    results: Sequence[StudentResult],
    diagnoses: Mapping[str, Diagnosis],
    credit: Mapping[str, float],
) -> ClassSummary:
    marked = [result for result in results if result.judgements]

    def tallied(students: Iterable[Iterable[Judgement]]) -> list[MistakeTally]:
        made = [[name for judged in own for name in judged.mistakes] for own in students]
        answers = Counter(name for own in made for name in own)
        makers = Counter(name for own in made for name in dict.fromkeys(own))
        return [
            MistakeTally(name, diagnoses[name], count, answers[name], credit.get(name, 0))
            for name, count in makers.most_common()
        ]

    answers, by_hand = [], []
    for part in results[0].parts:
        for key in (answer.key for answer in part.answers):
            judged = [result.judgements[key] for result in marked if key in result.judgements]
            verdicts, prompts = (
                Counter(j.verdict for j in judged),
                {j.expected.prompt for j in judged},
            )
            counts = (verdicts["right"], verdicts["wrong"], verdicts["blank"])
            commonest = next(iter(tallied([j] for j in judged)), None)
            prompt = min(prompts) if len(prompts) == 1 else ""
            answers.append(
                AnswerTally(key, part.label, prompt, *counts, len(judged) - sum(counts), commonest)
            )
        if given := [r.entered.by_hand[part.key] for r in results if part.key in r.entered.by_hand]:
            by_hand.append(PartTally(part.label, len(given), fmean(given), part.by_hand))
    earned = [result.automatic for result in marked] or [0]
    return ClassSummary(
        enrolled=len(results),
        marked=len(marked),
        awaiting=sum(bool(result.awaited) for result in marked),
        lowest=min(earned),
        median=median(earned),
        highest=max(earned),
        out_of=results[0].automatic_out_of,
        answers=sorted(answers, key=lambda tally: tally.right),
        mistakes=tallied(result.judgements.values() for result in marked),
        by_hand=sorted(by_hand, key=lambda tally: tally.mean / tally.out_of),
    )
