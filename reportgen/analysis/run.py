"""A table and settings to an analysis."""

from dataclasses import replace
from functools import partial

from reportgen.analysis.checks import incomplete_rows, restatements
from reportgen.analysis.new_rows import forecast, tested
from reportgen.analysis.record import Analysis, Correlations
from reportgen.config.report import Settings
from reportgen.data import Design, Table, find_column, make_design
from reportgen.errors import ReportgenError
from reportgen.meaning import interpret
from reportgen.meaning.accuracy import compare_with_log, validated_rmse
from reportgen.meaning.scales import scale_of
from reportgen.selection import findings
from reportgen.selection.chooser import Chooser, default_method
from reportgen.selection.findings.fragility import one_row_terms
from reportgen.selection.methods import Selection, select
from reportgen.selection.prediction import Predictor
from reportgen.selection.resampling import Resampling, errors_of, resample, validation_of
from reportgen.stats.collinearity import correlations, dependencies
from reportgen.stats.diagnostics import diagnose, largest, refit_without
from reportgen.stats.fit import Fit, Subset, Undefined
from reportgen.stats.inference.claims import claims_about
from reportgen.stats.inference.effects import Effects
from reportgen.stats.inference.evidence import evidence_for
from reportgen.stats.inference.likeness import likeness
from reportgen.stats.limits import check_forced, space_for
from reportgen.stats.model import Regression, describe
from reportgen.stats.observations import Observations

MOST_CORRELATED = 15
RERUN_BUDGET_SHARE = 0.02
"""Each repeat of the selection, without one row or one term, gets this share of the budget."""


def run_analysis(
    table: Table, settings: Settings, test: Table | None = None, new: Table | None = None
) -> Analysis:
    design = make_design(table, settings)
    if design.family != "normal":
        raise ReportgenError("Reports are for least squares only.\nTake `family` out.")
    regression, dependence = regression_of(design, settings.intercept), design.structure.dependence
    source = regression.source
    parents = tuple(term.parents for term in design.terms)
    spaces = partial(space_for, parents=parents, forced=design.forced, max_size=settings.max_size)
    space = spaces(source)
    check_forced(source, space)
    method = settings.choose or default_method(source, space, source.n - dependence.copy_count)
    chooser, budget = Chooser(method, settings.stepping_rule, spaces), settings.budget
    selection = select(source, space, chooser.rule, settings.keep or _keep(source), budget, method)
    model = describe(regression, _chosen(selection, method), settings.confidence)
    diagnostics = diagnose(model.equation)
    worst = largest(diagnostics.press_part, 1).tolist()

    weighted, _ = source.residuals_and_leverages(model.fit.subset)
    alike = likeness(dependence, regression.y, weighted)
    evidence = evidence_for(source, dependence)
    effects, fragile = Effects(model, evidence), one_row_terms(model, space)
    claims = claims_about(model, space, evidence, effects, [each.term for each in fragile])
    rerun = budget * RERUN_BUDGET_SHARE
    cautions = (
        *restatements(model, space, chooser, dependence, rerun),
        *fragile,
        *incomplete_rows(design, model),
        *findings.cautions(selection, chooser, model, diagnostics, alike.effective_rows, rerun),
    )

    resampling: Resampling | Undefined = Undefined("switched_off")
    if settings.resample:
        draws = (settings.subsamples, budget, settings.seed)
        resampling = resample(regression, dependence, selection, chooser, *draws)
    validation = validation_of(resampling)
    errors = (
        validation.errors if validation else partial(errors_of, model, dependence, settings.seed)
    )
    predictor = Predictor(model, dependence, alike.effective_rows, errors)
    scale = scale_of(design)
    meaning = interpret(design, effects, claims, scale)
    if validation and isinstance(resampling, Resampling):
        folds = (resampling.plan, validation, settings.seed)
        meaning = replace(
            meaning,
            original_rmse=validated_rmse(scale, regression, validation) if scale.bends else None,
            log_comparison=compare_with_log(scale, regression, dependence, chooser, *folds),
        )
    return Analysis(
        settings=settings.model_copy(update={"choose": method}),
        data_name=table.name,
        checksum=table.checksum,
        inputs=tuple(t.path for t in (table, test, new) if t and t.path),
        design=design,
        labels=_by_own_name(settings.labels, table, design),
        units=_by_own_name(settings.units, table, design),
        correlations=_correlations(source, design.response, model.fit.subset),
        dependencies=() if space.saturated and source.full.df_res else dependencies(source),
        selection=selection,
        scored=tuple(selection.table),
        compared=tuple(selection.compared()),
        model=model,
        diagnostics=diagnostics,
        refit=refit_without(model.equation, worst[0]) if worst and model.fit.p else None,
        disagreements=tuple(
            findings.disagreements(selection, method, not claims.chance.beats_chance)
        ),
        cautions=cautions,
        likeness=alike,
        claims=claims,
        effects=effects,
        meaning=meaning,
        predictor=predictor,
        resampling=resampling,
        test=tested(design, selection, predictor, validation, test),
        forecast=forecast(design, predictor, new) if new else None,
    )


def regression_of(design: Design, intercept: bool) -> Regression:
    rows = design.rows
    assert rows.y is not None
    names = [term.name for term in design.terms]
    widths = [len(term.columns) for term in design.terms]
    source = Observations.of(rows.x, rows.y, names, widths, rows.weights, intercept)
    columns = tuple(column for term in design.terms for column in term.columns)
    return Regression(source, rows.x, rows.y, rows.weights, columns)


def _by_own_name(words: dict[str, str], table: Table, design: Design) -> dict[str, str]:
    derived = {design.response, *(name for t in design.terms for name in (t.name, *t.columns))}
    return {key if key in derived else find_column(table, key): word for key, word in words.items()}


def _keep(source: Observations) -> int:
    """Keep every subset of up to five terms, and beyond that a table of about a page."""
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
    """Where terms are too many to show, keep the chosen ones and then the most correlated."""
    alone = source.additions((), source.full.subset)
    ranked = sorted(alone, key=lambda fit: (fit.subset[0] not in chosen, fit.ss_res))
    terms = tuple(sorted(fit.subset[0] for fit in ranked[:MOST_CORRELATED]))
    return Correlations((response, *source.named(terms)), correlations(source, terms))
