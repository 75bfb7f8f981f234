"""The thresholds behind a report's turns of phrase. Templates only put the verdicts into words."""

from collections.abc import Collection
from dataclasses import dataclass
from math import isclose, isfinite

from reportgen.search.results import Winner
from reportgen.selection.findings.differences import Difference
from reportgen.selection.findings.influence import DecisiveRow
from reportgen.selection.findings.overlap import HIGH_VIF
from reportgen.selection.findings.traps import StandIn
from reportgen.selection.methods import Selection
from reportgen.selection.resampling import Frequency, Stability
from reportgen.selection.rule import break_even
from reportgen.selection.stepping import Path
from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import NestedTest, Undefined, plus
from reportgen.stats.glm.diagnostics import GlmRefit
from reportgen.stats.inference.chance import LEVEL

CLOSE_CORRELATION, CLOSE_MULTIPLE_CORRELATION = 0.9, 0.8
MANY_DECISIVE_ROWS = 3
CLOSE_APPROXIMATION = 0.2
USUALLY = 0.5
LISTED_MODELS = 5
LISTED_EXTRAS = 3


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


def is_close_approximation(refit: GlmRefit) -> bool:
    return isclose(refit.approximate_deviance, refit.deviance, rel_tol=CLOSE_APPROXIMATION)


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


@dataclass(frozen=True)
class ExtraTerm:
    """A term that forward selection took, and the chosen model does without."""

    term: str
    step: int
    entry: NestedTest
    beside: NestedTest
    """This is its test when it is added to the chosen model."""
    asked_by: str | None
    bar: float | None
    """A criterion that picks the chosen model asks for this statistic, which the term misses."""


def forward_extras(finding: Difference, selection: Selection) -> list[ExtraTerm]:
    path, source, chosen = selection.paths.get("forward"), selection.source, finding.chosen.fit
    if "forward" not in finding.methods or not isinstance(path, Path):
        return []
    criterion = next((m for m in selection.picked_by(chosen) if m in source.criteria), None)
    found: list[ExtraTerm] = []
    for number, step in enumerate(path.moves, 1):
        term = source.names.index(step.best.term)
        if term in selection.space.addable(chosen.subset) and len(found) < LISTED_EXTRAS:
            test = source.test(chosen, source.fit(plus(chosen.subset, term)))
            if isinstance(test.statistic, Undefined):
                continue
            bar = break_even(source.criteria[criterion], test, source) if criterion else None
            bar = bar if bar is not None and test.statistic < bar else None
            found.append(ExtraTerm(step.best.term, number, step.best.test, test, criterion, bar))
    return found


JUDGEMENTS = {
    "forward_extras": forward_extras,
    "is_close_stand_in": is_close_stand_in,
    "is_close_choice": is_close_choice,
    "is_close_approximation": is_close_approximation,
    "is_finite": isfinite,
    "has_limit": has_limit,
    "steadiness": steadiness,
    "high_vif": HIGH_VIF,
    "level": LEVEL,
}
"""Templates call these as `judge.has_limit(...)` and so on."""
