"""What a sheet prints in full, and what a key concludes. Templates only put these into words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, exp

from reportgen.handout.answers import defined
from reportgen.handout.givens import Data
from reportgen.handout.problems.prediction import Judged
from reportgen.handout.record.scheme import Expected, PartScheme
from reportgen.handout.stand_in import Average
from reportgen.selection.findings.residuals import Outlier
from reportgen.selection.methods import Selection
from reportgen.selection.printed import PrintedTable
from reportgen.stats.diagnostics import Diagnostics, largest
from reportgen.stats.ftest import FTest, log_tail
from reportgen.stats.model import Model

PRINTED_ROWS, PRINTED_COLUMNS = 15, 9
LETTERS_ACROSS = 10
COOKS_LIMIT = 1.0
FEW_RESIDUAL_DF = 5
CHANCE_STANDARD_ERRORS = 3.5
NOTICEABLE_RESIDUAL = 2.95
"""A studentised residual above this prints as 3.0 or more."""
OBVIOUS_MISTAKES = ("sign", "percent", "near", "swapped", "other_method")
UNBROKEN_ROOM = 4.0
"""This many centimetres of room stay on the page of their question."""


def prints_a_row(data: Data) -> bool:
    return len(data.cells) <= PRINTED_COLUMNS


def prints_every_row(data: Data) -> bool:
    return prints_a_row(data) and data.source.n <= PRINTED_ROWS


def prints_across(table: PrintedTable) -> bool:
    """Whether the names are short enough for each subset to head a column."""
    return sum(map(len, table.names)) <= LETTERS_ACROSS


def is_influential(cooks: float) -> bool:
    return cooks > COOKS_LIMIT


def has_few_residuals(model: Model) -> bool:
    return model.fit.df_res < FEW_RESIDUAL_DF


def is_within_chance(standard_errors: float) -> bool:
    """Judge the largest of a simulation's discrepancies."""
    return standard_errors < CHANCE_STANDARD_ERRORS


def best_is_shared(judged: Sequence[Judged]) -> bool:
    values = [each.r2_pred for each in judged]
    return values.count(max(values)) > 1


@dataclass(frozen=True)
class Admission:
    """Which criteria take a term, given their thresholds for its F."""

    taken_by: tuple[str, ...]
    nearest_bar: float
    """The threshold that the printed F has to be told apart from."""


def admission(test: FTest, bars: Mapping[str, float]) -> Admission:
    taken_by = tuple(key for key, bar in bars.items() if defined(test.f) > bar)
    return Admission(taken_by, max((bars[key] for key in taken_by), default=min(bars.values())))


def average_misleads(average: Average | None, selection: Selection) -> bool:
    """Whether forward selection took the average, where BIC has the terms themselves."""
    if average is None:
        return False
    forward, best = (set(selection.picks[method].terms) for method in ("forward", "bic"))
    return average.term in forward - best and best.issuperset(average.of)


@dataclass(frozen=True)
class SuspectRow:
    position: int
    studentised: float
    chance: float
    """Bonferroni's bound on the probability that some row has so large a residual."""


def suspect_row(
    model: Model, diagnostics: Diagnostics, patterns: Sequence[object]
) -> SuspectRow | None:
    """Find a residual that a reader would notice, though it falls short of a clear outlier."""
    if has_few_residuals(model) or any(isinstance(pattern, Outlier) for pattern in patterns):
        return None
    for position in largest(diagnostics.studentised, 1).tolist():
        t = float(diagnostics.studentised[position])
        chance = min(model.fit.n * exp(log_tail(t * t, 1, model.fit.df_res - 1)), 1)
        if abs(t) > NOTICEABLE_RESIDUAL:
            return SuspectRow(position, t, chance)
    return None


def telling_mistakes(part: PartScheme) -> list[tuple[Expected, list[object]]]:
    """Give each answer's mistakes that a marker could not tell at a glance, if it has any."""
    found = []
    for answer in part.answers:
        telling: dict[str, object] = {}
        for wrong in (wrong for wrong in answer.wrong if wrong.mistake not in OBVIOUS_MISTAKES):
            telling.setdefault(wrong.mistake, wrong)
        found += [(answer, list(telling.values()))] if telling else []
    return found


def stretches(room: float) -> list[float]:
    """Cut the room for an answer into pieces, so that it can run on to the next page."""
    first = min(room, UNBROKEN_ROOM)
    rest = ceil(room - first)
    return [first, *[round((room - first) / max(rest, 1), 2)] * rest] if room else []


VERDICTS = {
    verdict.__name__: verdict
    for verdict in (
        admission,
        average_misleads,
        stretches,
        suspect_row,
        telling_mistakes,
        best_is_shared,
        has_few_residuals,
        is_influential,
        is_within_chance,
        prints_a_row,
        prints_across,
        prints_every_row,
    )
} | {"cooks_limit": COOKS_LIMIT}
"""What templates call as `verdicts.is_influential(...)` and so on."""
