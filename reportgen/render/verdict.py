"""What the first page concludes: what stands, how serious each caution is, and what to do next."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis import Analysis
from reportgen.data.design import Term
from reportgen.data.structure.serial import PERSISTENT
from reportgen.meaning import Meaning
from reportgen.meaning.accuracy import left_out
from reportgen.meaning.records import VariableEffect
from reportgen.render.judgements import USUALLY, is_close_choice
from reportgen.selection.findings import Caution
from reportgen.selection.findings.dropped import DroppedRows
from reportgen.selection.findings.fragility import OneRow, Restatement
from reportgen.selection.findings.influence import DecisiveRow
from reportgen.selection.findings.likelihood import FewEvents, NotConverged, Separated, WeightScale
from reportgen.selection.findings.misfit import (
    ExcessZeros,
    LinkCurvature,
    Overdispersion,
    UnlikelyRow,
)
from reportgen.selection.findings.overlap import Collinearity, Shift
from reportgen.selection.findings.residuals import Curvature, Outlier
from reportgen.stats.fit import Fit

Seriousness = Literal["serious", "moderate", "minor"]
BY_SERIOUSNESS: tuple[Seriousness, ...] = ("serious", "moderate", "minor")

STRONG_CURVATURE = 0.1
"""A curve is serious if it accounts for this share of what the model leaves unexplained."""
HEAVY_OUTLIER = 0.02
"""An outlier is minor unless it holds about this share of what the model leaves unexplained."""
CORE = 0.8
"""A term belongs to the stable core if this share of the subsamples pick it."""
NAMED_SETS = 3
STRIKING = 0.001
"""A pattern that the textbook's test gives a p-value below this is not passed over in silence."""
LOPSIDED, WORST_ROWS, MOST_OF_THE_ERROR = 4, 0.05, 2 / 3
"""Errors are lopsided if the typical one is so many times the median, and if the worst of the rows
have most of their sum of squares. Normal errors give 1.5 times, and 28%."""


def seriousness(finding: Caution, fit: Fit) -> Seriousness:
    """Serious cautions put an effect in doubt, and moderate ones its size or the choice of terms.

    Minor ones change nothing on the first page.
    """
    match finding:
        case Restatement() | OneRow():
            return "serious"
        case DroppedRows():
            return "serious" if finding.differing else "moderate" if finding.differs else "minor"
        case Curvature():
            return "serious" if finding.share >= STRONG_CURVATURE else "moderate"
        case Separated():
            return "minor" if not finding.in_chosen else "serious"
        case NotConverged():
            return "serious" if finding.in_chosen else "minor"
        case FewEvents():
            return "moderate" if finding.severe else "minor"
        case WeightScale():
            return "minor" if finding.whole else "moderate"
        case ExcessZeros():
            return "minor" if finding.overdispersed else "moderate"
        case Outlier():
            return "moderate" if finding.studentised**2 > HEAVY_OUTLIER * fit.df_res else "minor"
        case UnlikelyRow() | LinkCurvature() | Overdispersion():
            return "moderate"
        case DecisiveRow():
            return "minor" if is_close_choice(finding) else "moderate"
        case Collinearity():
            return "moderate" if finding.in_chosen and not finding.related else "minor"
        case Shift():
            return "moderate" if finding.flips else "minor"
    return "minor"


def graded(analysis: Analysis) -> list[tuple[Seriousness, Caution]]:
    """Every caution, the most serious first."""
    found = [(seriousness(finding, analysis.model.fit), finding) for finding in analysis.cautions]
    return sorted(found, key=lambda pair: BY_SERIOUSNESS.index(pair[0]))


def headline_cautions(analysis: Analysis) -> list[tuple[Seriousness, Caution]]:
    """The first of each kind that is more than minor. A restatement is in the verdict itself."""
    first: dict[object, tuple[Seriousness, Caution]] = {}
    for grade, finding in graded(analysis):
        relevant = grade == "serious" or (grade == "moderate" and analysis.chance.beats_chance)
        if relevant and not isinstance(finding, Restatement):
            first.setdefault(finding.kind, (grade, finding))
    return list(first.values())


@dataclass(frozen=True)
class Standing:
    """The verdicts on the terms, by variable. Refinements are powers and interactions."""

    established: list[str]
    established_refinements: list[Term]
    sets: tuple[tuple[str, ...], ...]
    doubtful: list[str]
    doubtful_refinements: list[Term]


def standing(analysis: Analysis) -> Standing:
    claims, variables = analysis.claims, analysis.meaning.variables
    # A long set is cut short, so its chosen terms go first.
    sets = tuple(
        tuple(sorted(terms, key=lambda term: term not in analysis.model.terms))
        for terms in claims.interchangeable[:NAMED_SETS]
    )
    in_sets = {term for terms in sets for term in terms}
    established = analysis.meaning.named("confirmed")
    doubtful = [v for v in variables if v.verdict != "confirmed" and in_sets.isdisjoint(v.terms)]
    told = in_sets.union(*(variable.terms for variable in doubtful))
    chosen = [analysis.design.terms[term] for term in analysis.model.fit.subset]
    refinements = [term for term in chosen if _refines(term, chosen)]
    return Standing(
        established,
        [term for term in refinements if term.name in claims.confirmed],
        sets,
        [variable.name for variable in doubtful],
        [term for term in refinements if term.name not in told.union(claims.confirmed)],
    )


def _refines(term: Term, chosen: list[Term]) -> bool:
    alike = sum(other.variables == term.variables for other in chosen)
    return len(term.factors) > 1 or (alike > 1 and not term.factors[0].is_column)


def described(analysis: Analysis) -> list[VariableEffect]:
    """The variables that the first page may describe. Where nothing beats chance, only forced
    ones can have been established."""
    variables = analysis.meaning.variables
    claimed = analysis.chance.beats_chance
    return [v for v in variables if v.span and (claimed or v.verdict == "confirmed")]


def compares_with_last_value(analysis: Analysis) -> bool:
    """Rows that are only a little like their neighbours in the file are not forecast by them."""
    validation, r = analysis.validation, analysis.design.structure.serial_correlation
    if not validation or validation.rmse_last_value is None:
        return False
    return r is None or r >= PERSISTENT or not validation.beats_last_value


def passes_only_the_textbook(analysis: Analysis) -> bool:
    """Whether the rows show a striking pattern, which the allowance for their faults undoes."""
    chance = analysis.chance
    if chance.beats_chance or analysis.model.fit.p <= chance.base.p:
        return False
    tests = ((chance.joint, 1), (chance.single, chance.tried))
    return any(test.p_value * tried < STRIKING for test, tried in tests if test)


def passes_over_a_finding(analysis: Analysis) -> bool:
    """Whether the candidates beat chance, and yet the selection takes none of them."""
    return analysis.chance.beats_chance and analysis.model.fit.p <= analysis.chance.base.p


def kept_by_aic(analysis: Analysis) -> tuple[str, ...]:
    """The terms that AIC takes and the chosen model lacks."""
    pick = analysis.selection.picks.get("aic")
    return pick.beyond(analysis.model.fit) if pick else ()


def forecasts_need_inputs(analysis: Analysis) -> bool:
    """Whether the model forecasts from variables that are not known in advance, as the time is."""
    structure = analysis.design.structure
    dated = structure.dependence.forward and structure.serial_correlation is None
    return dated and any(v.name != structure.time for v in analysis.meaning.variables)


def median_of_lopsided_errors(analysis: Analysis) -> float | None:
    """The median miss in cross-validation, in original units, if a few rows make the error."""
    rows, family, validation = analysis.design.rows, analysis.design.family, analysis.validation
    if not validation or family == "binomial":
        return None
    y, predicted, weights = left_out(rows.rates, rows.weights, validation)
    if family == "normal":
        y, predicted = map(analysis.meaning.scale.original, (y, predicted))
    misses = np.abs(y - predicted)
    if not np.isfinite(misses).all() or not (median := float(np.median(misses))):
        return None
    squares = np.sort(weights * (misses / misses.max()) ** 2)
    typical = misses.max() * (squares.sum() / weights.sum()) ** 0.5
    worst = squares[-max(1, int(WORST_ROWS * len(squares))) :].sum() / squares.sum()
    return median if typical > LOPSIDED * median and worst > MOST_OF_THE_ERROR else None


def looks_surer(analysis: Analysis) -> bool:
    """Whether some variable is not established, though its interval leaves out zero."""
    doubted = (v.span for v in analysis.meaning.variables if v.verdict != "confirmed")
    return any(span.direction != "unclear" for span in doubted if span)


def interactions_told_by(meaning: Meaning) -> set[str]:
    """An interaction is spelt out once, for whichever of its variables has the simpler effect."""
    tellers, pairs = set(), set()
    for variable in sorted(meaning.variables, key=lambda v: (len(v.comparisons), bool(v.means))):
        if variable.interaction and variable.interaction.extremes:
            if (pair := frozenset((variable.name, variable.interaction.partners[0]))) not in pairs:
                tellers.add(variable.name)
            pairs.add(pair)
    return tellers


def passes_over_rare_levels(variable: VariableEffect) -> bool:
    """Whether some level of few rows lies beyond the two that are given as a factor's range."""
    changes = {each.level: each.change.value for each in variable.means if each.change}
    low, high = (changes[str(comparison.end)] for comparison in variable.comparisons)
    return any(not low <= change <= high for change in changes.values())


def stand_ins(variable: VariableEffect, analysis: Analysis) -> list[str]:
    """The other terms of the sets that the variable's terms are in."""
    own = set(variable.terms)
    sets = (terms for terms in analysis.claims.interchangeable if not own.isdisjoint(terms))
    return list(dict.fromkeys(term for terms in sets for term in terms if term not in own))


@dataclass(frozen=True)
class StableCore:
    terms: list[str]
    grade: Seriousness
    """It is minor if the core is over half of the chosen model."""


def stable_core(analysis: Analysis) -> StableCore | None:
    """It is None where the chosen model is itself stable, or that was not measured."""
    stability, chosen = analysis.stability, analysis.model.terms
    if not stability or not analysis.chance.beats_chance or stability.chosen_share >= USUALLY:
        return None
    core = [term for term in chosen if stability.inclusion[term] >= CORE]
    return StableCore(core, "minor" if 2 * len(core) > len(chosen) else "moderate")


@dataclass(frozen=True)
class RowCount:
    total: int
    fitted: int
    held_out: int
    incomplete: int
    weightless: int
    """These have a weight, an exposure or a number of trials that is zero."""


def row_count(analysis: Analysis) -> RowCount:
    design = analysis.design
    total, fitted = len(design.probe.table.rows), len(design.rows.numbers)
    notes = (note for note in design.ledger if note.kind == "incomplete_rows")
    incomplete = sum(len(rows) for note in notes if isinstance(rows := note.facts["rows"], tuple))
    dropped = len(design.dropped_rows)
    return RowCount(total, fitted, total - fitted - dropped, incomplete, dropped - incomplete)


@dataclass(frozen=True)
class NextStep:
    kind: str
    finding: Caution | None = None


def next_step(analysis: Analysis) -> NextStep:
    """The one thing that would do most to make the answer sound."""
    cautions = {finding.kind: (grade, finding) for grade, finding in reversed(graded(analysis))}
    validation, test, logs = analysis.validation, analysis.test, analysis.meaning.log_comparison
    found, chance = standing(analysis), analysis.chance
    judged, dependence = test or validation, analysis.design.structure.dependence
    logged = analysis.meaning.scale.kind == "ratio"

    def at_least(grade: Seriousness, kind: str) -> bool:
        return kind in cautions and cautions[kind][0] in ("serious", grade)

    steps = {
        "restatement": "restatement" in cautions and len(analysis.design.terms) > 1,
        "not_converged": at_least("serious", "not_converged"),
        "exact": analysis.exact,
        "more_groups": dependence.too_few_groups,
        "one_row": "one_row" in cautions,
        "overdispersion": "overdispersion" in cautions and analysis.design.family == "poisson",
        "lopsided": passes_only_the_textbook(analysis) and dependence.plain,
        "more_data": not chance.tested or not (chance.beats_chance or found.established),
        "by_aic": passes_over_a_finding(analysis) and kept_by_aic(analysis),
        "dropped_rows": at_least("serious", "dropped_rows"),
        "separation": at_least("serious", "separation"),
        "test_rows": test and test.against_validation == "larger",
        "forecast": validation and not validation.beats_last_value,
        "no_prediction": judged and not judged.beats_mean,
        "count_model": analysis.count_comparison and analysis.count_comparison.verdict == "better",
        "take_log": logs and logs.better == "log" and not logged,
        "drop_log": logs and logs.better == "plain" and logged,
        "curvature": "curvature" in cautions,
        "link_curvature": "link_curvature" in cautions,
        "outlier": at_least("moderate", "outlier"),
        "unlikely_row": "unlikely_row" in cautions,
        "separate": found.sets,
        "settle": found.doubtful or found.doubtful_refinements,
        "replicate": not test,
        "experiment": True,
    }
    kind = next(kind for kind, applies in steps.items() if applies)
    return NextStep(kind, cautions[kind][1] if kind in cautions else None)


VERDICT = {
    function.__name__: function
    for function in (
        compares_with_last_value,
        described,
        forecasts_need_inputs,
        graded,
        headline_cautions,
        interactions_told_by,
        kept_by_aic,
        looks_surer,
        median_of_lopsided_errors,
        next_step,
        passes_only_the_textbook,
        passes_over_a_finding,
        passes_over_rare_levels,
        row_count,
        stable_core,
        stand_ins,
        standing,
    )
}
"""Templates call these as `verdict.standing(...)` and so on."""
