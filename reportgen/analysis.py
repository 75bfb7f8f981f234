"""Runs the statistics once, and returns all that a report says as one frozen record."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from reportgen.config.report import Settings
from reportgen.data import Design, Rows, Table, find_column, make_design, without_response
from reportgen.errors import ReportgenError
from reportgen.stats import findings
from reportgen.stats.basis import Array
from reportgen.stats.chance import Chance, against_chance
from reportgen.stats.chooser import Chooser
from reportgen.stats.collinearity import Dependency, correlations, dependencies
from reportgen.stats.diagnostics import Diagnostics, Refit, diagnose, largest, refit_without
from reportgen.stats.fit import Fit, Subset, Undefined
from reportgen.stats.limits import check_forced, space_for
from reportgen.stats.model import Model, Problem, describe, fit_line
from reportgen.stats.observations import Observations
from reportgen.stats.prediction import OutOfSample, Predictions, out_of_sample, predict
from reportgen.stats.resampling import CrossValidation, Resampling, Stability, resample
from reportgen.stats.scores import Scores
from reportgen.stats.selection import Selection, select

MOST_CORRELATED = 15
ROW_BUDGET_SHARE = 0.02
"""Of the search's budget, for each repeat of the selection without one row."""


@dataclass(frozen=True)
class Correlations:
    """Of the response, first, and some or all of the terms."""

    names: tuple[str, ...]
    matrix: Array


@dataclass(frozen=True)
class Test:
    """Each method's model on rows that took no part in the selection."""

    rows: int
    skipped: int
    errors: tuple[OutOfSample, ...]
    """In the order of `Selection.camps`."""


@dataclass(frozen=True)
class Forecast:
    rows: Rows
    predictions: Predictions


@dataclass(frozen=True, repr=False)
class Analysis:
    settings: Settings
    data_name: str
    checksum: str
    inputs: tuple[Path, ...]
    """The files that were read, which no output may replace."""
    design: Design
    labels: dict[str, str]
    units: dict[str, str]
    """Both by the names that the table and the design use."""
    correlations: Correlations
    dependencies: tuple[Dependency, ...]
    selection: Selection
    scored: tuple[Scores, ...]
    """The table of subsets."""
    compared: tuple[tuple[Scores, tuple[str, ...]], ...]
    model: Model
    diagnostics: Diagnostics
    refit: Refit | None
    """The check of the PRESS formula, on the row that adds most to PRESS."""
    disagreements: tuple[findings.Disagreement, ...]
    cautions: tuple[findings.Caution, ...]
    chance: Chance | None
    resampling: Resampling | Undefined
    test: Test | None
    forecast: Forecast | None

    @property
    def selected(self) -> bool:
        """False where every term is forced, so that the data chose nothing."""
        return len(self.design.forced) < len(self.design.terms)

    @property
    def validation(self) -> CrossValidation | None:
        found = None if isinstance(self.resampling, Undefined) else self.resampling.validation
        return None if isinstance(found, Undefined) else found

    @property
    def stability(self) -> Stability | None:
        found = None if isinstance(self.resampling, Undefined) else self.resampling.stability
        return None if isinstance(found, Undefined) else found


def run_analysis(
    table: Table, settings: Settings, test: Table | None = None, new: Table | None = None
) -> Analysis:
    design = make_design(table, settings)
    problem = problem_of(design, settings.intercept)
    source = problem.source
    parents = tuple(term.parents for term in design.terms)
    spaces = partial(space_for, parents=parents, forced=design.forced, max_size=settings.max_size)
    chooser, space = Chooser(settings.choose, settings.stepping_rule, spaces), spaces(source)
    check_forced(source, space)
    selection = select(source, space, chooser.rule, settings.keep or _keep(source), settings.budget)
    model = describe(problem, _chosen(selection, settings.choose), settings.confidence)
    diagnostics = diagnose(model.line)
    worst = largest(diagnostics.press_part, 1).tolist()
    chance = against_chance(source, space)
    noise = chance is not None and not chance.beats_chance
    row_budget = settings.budget * ROW_BUDGET_SHARE
    return Analysis(
        settings=settings,
        data_name=table.name,
        checksum=table.checksum,
        inputs=tuple(t.path for t in (table, test, new) if t and t.path),
        design=design,
        labels=_by_own_name(settings.labels, table, design),
        units=_by_own_name(settings.units, table, design),
        correlations=_correlations(source, design.response, model.fit.subset),
        dependencies=dependencies(source),
        selection=selection,
        scored=tuple(selection.table),
        compared=tuple(selection.compared()),
        model=model,
        diagnostics=diagnostics,
        refit=refit_without(model.line, worst[0]) if worst and model.fit.p else None,
        disagreements=tuple(findings.disagreements(selection, settings.choose, noise)),
        cautions=tuple(findings.cautions(selection, chooser, model, diagnostics, row_budget)),
        chance=chance,
        test=_test(problem, selection, design, test),
        forecast=forecast(design, model, new) if new else None,
        resampling=(
            resample(
                problem, selection, chooser, settings.subsamples, settings.budget, settings.seed
            )
            if settings.resample
            else Undefined("switched_off")
        ),
    )


def problem_of(design: Design, intercept: bool) -> Problem:
    rows = design.rows
    assert rows.y is not None
    names = [term.name for term in design.terms]
    widths = [len(term.columns) for term in design.terms]
    source = Observations.of(rows.x, rows.y, names, widths, rows.weights, intercept)
    columns = tuple(column for term in design.terms for column in term.columns)
    return Problem(source, rows.x, rows.y, rows.weights, columns)


def forecast(design: Design, model: Model, table: Table) -> Forecast:
    rows = design.encode(without_response(table, design), model.fit.subset)
    return Forecast(rows, predict(model, rows.x, rows.weights))


def _by_own_name(words: dict[str, str], table: Table, design: Design) -> dict[str, str]:
    derived = {design.response, *(name for t in design.terms for name in (t.name, *t.columns))}
    return {key if key in derived else find_column(table, key): word for key, word in words.items()}


def _keep(source: Observations) -> int:
    """Every subset of up to five terms; beyond that, what makes a table of about a page."""
    terms = len(source.names)
    if terms <= 5:
        return 10
    if source.data.rows.size > 2e6:
        return 1
    return 3 if terms <= 10 else 2 if terms <= 16 else 1


def _chosen(selection: Selection, method: str) -> Fit:
    if method not in selection.picks:
        source = selection.source
        raise ReportgenError(
            f'choose = "{method}" picks no model here, with {source.n} rows and {source.full.p} '
            'coefficients in the full model.\nSet choose = "bic": its report says why.'
        )
    return selection.picks[method]


def _correlations(source: Observations, response: str, chosen: Subset) -> Correlations:
    """Where there are too many terms to show, the chosen ones first, then the most correlated."""
    alone = source.additions((), source.full.subset)
    ranked = sorted(alone, key=lambda fit: (fit.subset[0] not in chosen, fit.ss_res))
    terms = tuple(sorted(fit.subset[0] for fit in ranked[:MOST_CORRELATED]))
    return Correlations((response, *source.named(terms)), correlations(source, terms))


def _test(
    problem: Problem, selection: Selection, design: Design, table: Table | None
) -> Test | None:
    used = tuple(sorted({term for fit in selection.picks.values() for term in fit.subset}))
    rows = design.encode(table, used) if table else design.held_out
    if rows is None:
        return None
    if rows.y is None:
        raise ReportgenError(
            f'The test file has no column for the response, "{design.response}".\n'
            "To predict rows whose response is unknown, use `predict` and not `test`."
        )
    weights = np.ones(len(rows.y)) if rows.weights is None else rows.weights
    complete = ~np.isnan(rows.x).any(axis=1) & ~np.isnan(rows.y) & (weights > 0)
    if not complete.any():
        raise ReportgenError("No row of the test file has all the values that the models need.")
    x, y, weights = rows.x[complete], rows.y[complete], weights[complete]
    errors = [out_of_sample(fit_line(problem, fit), x, y, weights) for fit, _ in selection.camps]
    return Test(len(y), len(rows.y) - len(y), tuple(errors))
