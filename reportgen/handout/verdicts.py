"""What a sheet prints in full, and what a key concludes. Templates only put these into words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.handout.answers import defined
from reportgen.handout.givens import Data
from reportgen.handout.problems.prediction import Judged
from reportgen.selection.printed import PrintedTable
from reportgen.stats.ftest import FTest
from reportgen.stats.model import Model

PRINTED_ROWS, PRINTED_COLUMNS = 15, 9
LETTERS_ACROSS = 10
COOKS_LIMIT = 1.0
FEW_RESIDUAL_DF = 5
CHANCE_STANDARD_ERRORS = 3.5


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
    """For the largest of a simulation's discrepancies."""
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


VERDICTS = {
    verdict.__name__: verdict
    for verdict in (
        admission,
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
