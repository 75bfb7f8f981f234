"""The whole selection repeated on parts of the data: cross-validation, and stability."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from reportgen.progress import progress
from reportgen.search.results import Winner
from reportgen.selection.chooser import Choose, Chooser, Pick
from reportgen.selection.glm_validation import cross_validate_glm
from reportgen.selection.methods import Selection
from reportgen.selection.stepping import Path
from reportgen.selection.validation import CrossValidation, Errors, cross_validate
from reportgen.stats.basis import Array
from reportgen.stats.dependence import Dependence
from reportgen.stats.fit import Fit, Subset, Undefined
from reportgen.stats.folds import Fold, Scheme, Units
from reportgen.stats.glm.model import GlmRegression
from reportgen.stats.model import Model, Regression
from reportgen.stats.samples import unseen
from reportgen.stats.sources import AnySample, DataSource

LEAVE_ONE_OUT_UP_TO = 50
FOLDS = 25
"""With few rows, ten folds would train on so many fewer as to overstate the error."""
FEWEST_FOLDS = 10
FEWEST_SUBSAMPLES = 30
BUDGET_SHARE = 0.3
"""Resampling may spend this much of the search's budget over again."""
NEWTON_PASSES = 20
"""Fitting a sample by maximum likelihood costs about this many passes over its rows."""
FLOPS_PER_UNIT = 1e7
"""This much dense arithmetic takes about as long as one unit of the search's work."""


@dataclass(frozen=True)
class Plan:
    scheme: Scheme
    folds: int
    each_left_out: bool
    """Whether each row or group is a fold of its own."""
    subsamples: int
    budget_each: float
    blocks: int | None
    """Resampling draws from this many blocks of rows, or it is None and single rows are drawn."""
    reduced: bool
    """Whether the budget allowed fewer subsamples than were asked for."""


@dataclass(frozen=True)
class CoefficientRange:
    """A coefficient over the subsamples, counted as zero where its term was left out."""

    name: str
    term: str
    quantiles: tuple[float, float, float]
    """These are the 2.5%, 50% and 97.5% points."""
    standardised: tuple[float, float, float]
    """These are the same points, in standard deviations of the response and of the column."""


@dataclass(frozen=True)
class Frequency:
    terms: tuple[str, ...]
    share: float


@dataclass(frozen=True)
class Stability:
    rows: int
    """A subsample has this many rows on average."""
    inclusion: dict[str, float]
    models: tuple[Frequency, ...]
    """These are the models that were picked, most frequent first."""
    chosen_share: float
    spreads: tuple[CoefficientRange, ...]
    unproven: int


@dataclass(frozen=True)
class Resampling:
    plan: Plan
    validation: CrossValidation | Undefined
    stability: Stability | Undefined


def resample(
    regression: Regression | GlmRegression,
    dependence: Dependence,
    selection: Selection,
    chooser: Chooser,
    subsamples: int,
    budget: float,
    seed: int,
) -> Resampling | Undefined:
    if dependence.too_few_groups:
        return Undefined("too_few_groups")
    units = Units(regression.source, dependence, chooser.needs_rows, np.random.default_rng(seed))
    plan = _plan(units, selection, chooser, subsamples, budget * BUDGET_SHARE)
    if isinstance(plan, Undefined):
        return plan
    with _choosing("Resampling", plan.folds + plan.subsamples, chooser, plan) as choose:
        validation = _validate(regression, dependence, units.folds(plan.folds), choose)
        runs = ((part, choose(part.source)) for part in units.subsamples(plan.subsamples))
        stability = _stability(regression, chooser, selection.picks[chooser.method], runs)
    return Resampling(plan, validation, stability)


def on_the_same_folds(
    regression: Regression | GlmRegression,
    dependence: Dependence,
    chooser: Chooser,
    plan: Plan,
    seed: int,
) -> CrossValidation | Undefined:
    """Cross-validate another model's selection on the folds of a least-squares one's plan."""
    units = Units(regression.source, dependence, chooser.needs_rows, np.random.default_rng(seed))
    with _choosing("Trying another model", plan.folds, chooser, plan) as choose:
        return _validate(regression, dependence, units.folds(plan.folds), choose)


@contextmanager
def _choosing(description: str, times: int, chooser: Chooser, plan: Plan) -> Iterator[Choose]:
    with progress(description, times) as advance:

        def choose(source: DataSource) -> Pick | Undefined:
            advance(1)
            return chooser.choose(source, plan.budget_each)

        yield choose


def _validate(
    regression: Regression | GlmRegression,
    dependence: Dependence,
    folds: Iterable[Fold],
    choose: Choose,
) -> CrossValidation | Undefined:
    if isinstance(regression, GlmRegression):
        return cross_validate_glm(regression, dependence, folds, choose)
    return cross_validate(regression, dependence, folds, choose)


def validation_of(resampling: Resampling | Undefined) -> CrossValidation | None:
    found = None if isinstance(resampling, Undefined) else resampling.validation
    return None if isinstance(found, Undefined) else found


def errors_of(model: Model, dependence: Dependence, seed: int) -> Errors | None:
    """Cross-validate the chosen terms as given, for where the selection was not repeated."""
    regression = model.equation.regression

    def refit(source: DataSource) -> Pick | Undefined:
        fit = source.fit(model.fit.subset)
        return Pick(fit, proven=True) if fit.df_res > 0 else Undefined("too_few_rows")

    units = Units(regression.source, dependence, False, np.random.default_rng(seed))
    found = (
        cross_validate(regression, dependence, units.folds(FOLDS), refit)
        if units.count > 1
        else None
    )
    return found.errors if isinstance(found, CrossValidation) else None


def _plan(
    units: Units, selection: Selection, chooser: Chooser, subsamples: int, budget: float
) -> Plan | Undefined:
    """Cut the folds first, then the subsamples, then the search within each."""
    n, k = units.whole.n, units.whole.geometry.r.shape[1]
    if units.count < 5:
        return Undefined("too_few_rows")
    outcome = selection.outcomes[chooser.method]
    fixed = (2 * units.height + 20 * min(n, k)) * k * k / FLOPS_PER_UNIT
    fixed += units.whole.iterates * NEWTON_PASSES * n * k * (k + 20) / FLOPS_PER_UNIT
    if isinstance(outcome, Path):
        fixed += outcome.work
    fewest = FEWEST_FOLDS + min(subsamples, FEWEST_SUBSAMPLES)
    if fewest * fixed > 4 * budget:
        return Undefined("over_budget")
    each = fixed + (outcome.work if isinstance(outcome, Winner) else 0)
    affordable = max(fewest, int(budget / each / 2))
    folds = units.fold_count(units.count if units.count <= LEAVE_ONE_OUT_UP_TO else FOLDS)
    if units.reduces or affordable < folds + subsamples:
        folds = units.fold_count(FEWEST_FOLDS)
    drawn = min(subsamples, affordable - folds)
    return Plan(
        scheme=units.scheme,
        folds=folds,
        each_left_out=folds == units.count and not units.merged,
        subsamples=drawn,
        budget_each=budget / (folds + drawn),
        blocks=units.count if units.merged else None,
        reduced=drawn < subsamples,
    )


def _stability(
    regression: Regression | GlmRegression,
    chooser: Chooser,
    chosen: Fit,
    runs: Iterator[tuple[AnySample, Pick | Undefined]],
) -> Stability | Undefined:
    source = regression.source
    picks, slopes, rows = [], [], []
    for part, pick in runs:
        if isinstance(pick, Undefined) or chooser.space_for(part.source).max_p < chosen.p:
            return Undefined("too_few_rows")
        picks.append(pick)
        slopes.append(_comparable_slopes(part, pick.fit.subset))
        rows.append(part.source.n)
    models = Counter(pick.fit.subset for pick in picks)
    terms = Counter(term for pick in picks for term in pick.fit.subset)
    return Stability(
        rows=round(sum(rows) / len(rows)),
        inclusion={name: terms[term] / len(picks) for term, name in enumerate(source.names)},
        models=tuple(Frequency(source.named(m), n / len(picks)) for m, n in models.most_common()),
        chosen_share=models[chosen.subset] / len(picks),
        spreads=_coefficient_ranges(regression, np.array(slopes)),
        unproven=sum(not pick.proven for pick in picks),
    )


def _comparable_slopes(part: AnySample, subset: Subset) -> Array:
    """A factor that lacks a level here gets NaN, since its coefficients mean something else."""
    slopes, geometry = part.slopes(subset), part.source.geometry
    slopes[geometry.columns([term for term in subset if len(unseen(geometry, term))])] = np.nan
    return slopes


def _coefficient_ranges(
    regression: Regression | GlmRegression, slopes: Array
) -> tuple[CoefficientRange, ...]:
    source, units = regression.source.geometry, regression.source.slope_units.tolist()
    ranges = []
    for column, term in enumerate(source.owners(tuple(range(len(source.names))))):
        values = slopes[~np.isnan(slopes[:, column]), column]
        if 2 * len(values) >= len(slopes):
            low, median, high = np.quantile(values, [0.025, 0.5, 0.975]).tolist()
            in_units = (low * units[column], median * units[column], high * units[column])
            name = regression.column_names[column]
            ranges.append(CoefficientRange(name, source.names[term], in_units, (low, median, high)))
    return tuple(ranges)
