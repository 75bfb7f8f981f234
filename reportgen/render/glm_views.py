"""The lines of the tables that only logistic and count models have."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import exp

from reportgen.data import Design
from reportgen.meaning import Meaning
from reportgen.meaning.records import Comparison, VariableEffect
from reportgen.selection.findings.likelihood import Separated
from reportgen.stats.fit import Undefined, Value
from reportgen.stats.model import Coefficient
from reportgen.stats.scores import Scores

LISTED_VARIABLES = 24
GREATEST_EXPONENT = 50


def ratios(coefficient: Coefficient) -> list[Value]:
    """Give the exponentials of the estimate and its ends, unless they are too far out to read."""
    figures = (coefficient.estimate, coefficient.lower, coefficient.upper)
    readable = [v for v in figures if not isinstance(v, Undefined) and abs(v) < GREATEST_EXPONENT]
    return list(map(exp, readable)) if len(readable) == 3 else [Undefined("too_large")] * 3


@dataclass(frozen=True)
class MeanChangeLine:
    variable: str
    first: bool
    comparison: Comparison
    means: tuple[float, float]
    change: tuple[Value, ...]
    """This is the change and the ends of its interval. Probabilities are in percent."""


def mean_changes(meaning: Meaning) -> list[MeanChangeLine]:
    unit, lines = 100 if meaning.scale.kind == "odds" else 1, []
    for variable in meaning.variables[:LISTED_VARIABLES]:
        for number, comparison in enumerate(_tabulated(variable)):
            mean = comparison.mean
            assert mean
            means, change = (unit * mean.before, unit * mean.after), mean.change.times(unit)
            lines.append(MeanChangeLine(variable.name, number == 0, comparison, means, change))
    return lines


def _tabulated(variable: VariableEffect) -> tuple[Comparison, ...]:
    """A step along a line has the same ratio anywhere, but not the same change in the mean."""
    whole_range = variable.span and variable.shape in ("line", "logarithm")
    return (variable.span,) if variable.span and whole_range else variable.comparisons


def separating_levels(finding: Separated, design: Design) -> list[str]:
    """Where the separated rows are whole levels of one factor, list those levels."""
    terms = [term for term in design.terms if term.name in finding.terms]
    if len(terms) != 1 or len(terms[0].factors) != 1 or not terms[0].categorical:
        return []
    (factor,) = terms[0].factors
    positions = design.probe.level_positions(factor)[list(finding.positions)]
    return [design.probe.coding.levels[factor][level] for level in sorted(set(positions))]


def has_bins(meaning: Meaning) -> bool:
    return any(v.partial_effect and len(v.partial_effect.row_values) for v in meaning.variables)


def press_gaps(compared: Iterable[tuple[Scores, object]]) -> list[Undefined]:
    """List each reason why some model has no leave-one-out deviance."""
    found = (scores.press for scores, _ in compared)
    return list(dict.fromkeys(Undefined(v.reason) for v in found if isinstance(v, Undefined)))


GLM_VIEWS = {
    view.__name__: view for view in (ratios, mean_changes, separating_levels, has_bins, press_gaps)
}
