"""What can be wrong with a logistic or count model's estimates."""

from dataclasses import dataclass, field
from math import log
from typing import ClassVar

import numpy as np

from reportgen.selection.chooser import Chooser
from reportgen.selection.findings.fragility import STRONG, WEAK, OneRow
from reportgen.selection.findings.influence import DecisiveRow
from reportgen.selection.methods import Selection
from reportgen.stats.diagnostics import largest
from reportgen.stats.fit import NestedTest, Undefined, minus
from reportgen.stats.glm.diagnostics import GlmDiagnostics
from reportgen.stats.glm.families import Binomial
from reportgen.stats.glm.firth import finite_fit
from reportgen.stats.glm.model import GlmModel
from reportgen.stats.glm.separation import separation
from reportgen.stats.likelihood import log_chi_square_tail
from reportgen.stats.space import Space

EVENTS_FOR_EACH = 10
"""With fewer events than this for each candidate coefficient, a selection is fragile."""
WEIGHT_RANGE = (0.8, 1.25)
SUSPECTS = 3
LEAST_COOKS = 0.2
"""Only so many rows, each with a Cook's distance above this, are tried for their influence."""


@dataclass(frozen=True)
class Separated:
    """Some terms tell the outcome of some rows perfectly, so the likelihood has no maximum."""

    kind: ClassVar[str] = "separation"
    terms: tuple[str, ...]
    rows: int
    events: int
    """This many of those rows have nothing but events. The others have none."""
    complete: bool
    in_chosen: bool
    """If this is false, it is the model with every term that is separated."""
    diverging: tuple[str, ...]
    """These coefficients of the chosen model have no finite estimate."""
    positions: tuple[int, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class NotConverged:
    kind: ClassVar[str] = "not_converged"
    models: int
    in_chosen: bool


@dataclass(frozen=True)
class FewEvents:
    kind: ClassVar[str] = "few_events"
    count: int
    of_events: bool
    """Whether it is the events that are few, and not the other outcomes."""
    coefficients: int
    """The candidates have this many, the intercept apart."""

    @property
    def for_each(self) -> float:
        return self.count / self.coefficients

    @property
    def severe(self) -> bool:
        return self.for_each < EVENTS_FOR_EACH / 2


@dataclass(frozen=True)
class WeightScale:
    """A likelihood takes a weight of 2 for two rows, so the weights' scale affects the choice."""

    kind: ClassVar[str] = "weight_scale"
    mean: float
    whole: bool
    """Whether all are whole numbers, as frequencies would be."""


def estimation_faults(
    model: GlmModel, selection: Selection
) -> list[Separated | NotConverged | FewEvents | WeightScale]:
    source, family = model.source, model.family
    found: list[Separated | NotConverged | FewEvents | WeightScale] = []
    spare_rows = source.full.df_res > source.full.p
    if parted := model.separation or (
        separation(source, source.full.subset) if spare_rows else None
    ):
        events = int((family.y[list(parted.rows)] > 0).sum())
        chosen, diverging = model.separation is not None, model.diverging
        found.append(
            Separated(
                parted.terms,
                len(parted.rows),
                events,
                parted.complete,
                chosen,
                diverging,
                parted.rows,
            )
        )
    shown = {scores.fit.subset for scores in selection.table} | {model.fit.subset}
    if failed := sum(not source.fit(subset).converged for subset in shown):
        found.append(NotConverged(failed, not model.fit.converged))
    whole = bool((family.weights == np.round(family.weights)).all())
    counted = family.weights if whole else np.ones(source.n)
    events, slopes = round(counted @ family.y), source.full.p - source.null.p
    others = round(counted @ (family.trials - family.y)) if isinstance(family, Binomial) else events
    if min(events, others) < EVENTS_FOR_EACH * slopes:
        found.append(FewEvents(min(events, others), events <= others, slopes))
    if not WEIGHT_RANGE[0] <= (mean := float(family.weights.mean())) <= WEIGHT_RANGE[1]:
        found.append(WeightScale(mean, whole))
    return found


def _suspects(model: GlmModel, diagnostics: GlmDiagnostics) -> list[int]:
    bar = LEAST_COOKS * model.excess_variance
    return [
        row for row in largest(diagnostics.cooks, SUSPECTS).tolist() if diagnostics.cooks[row] > bar
    ]


def one_row_glm_terms(model: GlmModel, diagnostics: GlmDiagnostics, space: Space) -> list[OneRow]:
    """Refit without each of the most influential rows. `f` is then the likelihood ratio's χ²."""
    source, subset, excess = model.source, model.fit.subset, model.excess_variance
    needed = {parent for term in subset for parent in space.parents[term]}

    def log_p(test: NestedTest) -> float:
        return log_chi_square_tail(test.gain / excess, test.df1) if test.df1 else 0.0

    tests = zip(subset, model.term_tests, strict=True)
    strong = {t: test for t, test in tests if t not in needed and log_p(test) < log(STRONG)}
    found = {}
    for row in _suspects(model, diagnostics) if strong and model.fit.df_res >= 5 else ():
        rest = source.take(np.delete(np.arange(source.n), row))
        for term, test in strong.items():
            without = rest.test(rest.fit(minus(subset, term)), rest.fit(subset))
            if term not in found and log_p(without) > log(WEAK) and without.gain < test.gain / 4:
                slope = refitted = None
                if source.widths[term] == 1:
                    column = source.geometry.starts[term] + 1
                    slope = float(model.finite.coefficients[column])
                    refitted = float(finite_fit(rest, subset).coefficients[column])
                left = (without.gain, refitted) if without.df1 else (None, None)
                name = source.names[term]
                found[term] = OneRow(row, name, test.gain, left[0], slope, left[1], reverses=False)
    return sorted(found.values(), key=lambda each: -each.f)


def decisive_glm_rows(
    model: GlmModel,
    diagnostics: GlmDiagnostics,
    selection: Selection,
    chooser: Chooser,
    budget: float,
) -> list[DecisiveRow]:
    source, chosen = model.source, model.fit
    for row in _suspects(model, diagnostics) if selection.proven(chooser.method) else ():
        pick = chooser.choose(source.take(np.delete(np.arange(source.n), row)), budget)
        if not isinstance(pick, Undefined) and pick.proven and pick.fit.subset != chosen.subset:
            cooks = float(diagnostics.cooks[row])
            return [DecisiveRow(row, cooks, pick.fit.beyond(chosen), chosen.beyond(pick.fit), 0)]
    return []
