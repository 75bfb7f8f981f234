"""The thresholds behind a report's turns of phrase. Templates only put the verdicts into words."""

from collections.abc import Collection
from dataclasses import dataclass

from reportgen.search.results import Winner
from reportgen.selection.findings.influence import DecisiveRow
from reportgen.selection.findings.overlap import HIGH_VIF
from reportgen.selection.findings.traps import StandIn
from reportgen.selection.resampling import Frequency, Stability
from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import Undefined
from reportgen.stats.inference.chance import LEVEL

CLOSE_CORRELATION, CLOSE_MULTIPLE_CORRELATION = 0.9, 0.8
MANY_DECISIVE_ROWS = 3
USUALLY = 0.5
LISTED_MODELS = 5


def is_close_stand_in(finding: StandIn) -> bool:
    """Say whether the term carries most, and not only part, of what it stands in for."""
    limit = CLOSE_CORRELATION if finding.mimic_columns == 1 else CLOSE_MULTIPLE_CORRELATION
    return abs(finding.correlation or 0) > limit


def is_close_choice(finding: DecisiveRow) -> bool:
    """Where many other rows would change the choice too, no one row is to blame."""
    return finding.others >= MANY_DECISIVE_ROWS


def has_limit(winner: Winner) -> bool:
    """An unproven winner's limit says nothing if it is the best that any model could reach."""
    perfect = {"share": 1, "squares": 0}.get(CRITERIA[winner.criterion].scale)
    return not isinstance(winner.limit, Undefined | None) and winner.limit != perfect


@dataclass(frozen=True)
class Steadiness:
    """How the subsamples bear out the chosen terms. The most often picked come first."""

    seldom_picked: list[str]
    """These were chosen, but picked in under half of the subsamples."""
    often_picked: list[str]
    """These were not chosen, but picked in at least half."""
    frequent: tuple[Frequency, ...]
    """The commonest models, or none if no model was picked twice."""


def steadiness(stability: Stability, chosen: Collection[str], subsamples: int) -> Steadiness:
    shares = stability.inclusion
    terms = sorted(shares, key=lambda term: -shares[term])
    recurs = round(stability.models[0].share * subsamples) > 1
    return Steadiness(
        [term for term in terms if term in chosen and shares[term] < USUALLY],
        [term for term in terms if term not in chosen and shares[term] >= USUALLY],
        stability.models[:LISTED_MODELS] if recurs else (),
    )


JUDGEMENTS = {
    "is_close_stand_in": is_close_stand_in,
    "is_close_choice": is_close_choice,
    "has_limit": has_limit,
    "steadiness": steadiness,
    "high_vif": HIGH_VIF,
    "level": LEVEL,
}
"""Templates call these as `judge.has_limit(...)` and so on."""
