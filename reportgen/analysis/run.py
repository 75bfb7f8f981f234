"""A table and settings to an analysis."""

from dataclasses import replace
from functools import partial

from reportgen.analysis.count_model import compared_with_counts
from reportgen.analysis.glm import examine_glm, glm_of
from reportgen.analysis.glm_rows import tested_glm
from reportgen.analysis.inquiry import Inquiry
from reportgen.analysis.least_squares import examine_least_squares
from reportgen.analysis.new_rows import Test, forecast, tested
from reportgen.analysis.record import Analysis, Correlations
from reportgen.config.report import Settings
from reportgen.data import Design, Table, find_column, make_design
from reportgen.errors import ReportgenError
from reportgen.meaning import interpret
from reportgen.meaning.accuracy import compare_with_log, validated_rmse
from reportgen.selection import findings
from reportgen.selection.chooser import Chooser, default_method
from reportgen.selection.findings.misfit import Overdispersion
from reportgen.selection.glm_prediction import GlmPredictor
from reportgen.selection.methods import Selection, select
from reportgen.selection.prediction import Predictor
from reportgen.selection.resampling import Resampling, errors_of, resample, validation_of
from reportgen.stats.collinearity import correlations, dependencies
from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import Source, Subset, Undefined
from reportgen.stats.glm.model import GlmModel, GlmRegression
from reportgen.stats.limits import check_forced, space_for
from reportgen.stats.model import Regression
from reportgen.stats.observations import Observations

MOST_CORRELATED = 15


def run_analysis(
    table: Table, settings: Settings, test: Table | None = None, new: Table | None = None
) -> Analysis:
    design = make_design(table, settings)
    linear, dependence = regression_of(design, settings.intercept), design.structure.dependence
    regression = linear if design.family == "normal" else glm_of(linear, design.rows, design.family)
    source = regression.source
    _check_criteria(settings, source, design.family)
    parents = tuple(term.parents for term in design.terms)
    spaces = partial(space_for, parents=parents, forced=design.forced, max_size=settings.max_size)
    space = spaces(source)
    check_forced(source, space)
    method = settings.choose or default_method(source, space, source.n - dependence.copy_count)
    chooser, budget = Chooser(method, settings.stepping_rule, spaces), settings.budget
    selection = select(
        source, space, chooser.rule, settings.keep or _keep(linear.source), budget, method
    )
    _check_choice(selection, method)
    inquiry = Inquiry(settings, design, linear, selection, chooser)
    if isinstance(regression, GlmRegression):
        found = examine_glm(inquiry, regression)
    else:
        found = examine_least_squares(inquiry)
    model, effective_rows = found.model, found.likeness.effective_rows

    resampling: Resampling | Undefined = Undefined("switched_off")
    if settings.resample:
        draws = (settings.subsamples, budget, settings.seed)
        resampling = resample(regression, dependence, selection, chooser, *draws)
    validation = validation_of(resampling)
    meaning = interpret(design, found.effects, found.claims, effective_rows)
    scale = meaning.scale
    predictor: Predictor | GlmPredictor
    test_results: Test | None
    if isinstance(model, GlmModel):
        working = Predictor(model.working, dependence, effective_rows, lambda: None)
        predictor = GlmPredictor(model, working)
        test_results = tested_glm(design, selection, predictor, validation, test)
    else:
        errors = partial(errors_of, model, dependence, settings.seed)
        predictor = Predictor(
            model, dependence, effective_rows, validation.errors if validation else errors
        )
        test_results = tested(design, scale, selection, predictor, validation, test)
    count_comparison = None
    if regression is linear and validation and isinstance(resampling, Resampling):
        folds = (resampling.plan, validation, settings.seed)
        meaning = replace(
            meaning,
            original_rmse=validated_rmse(scale, linear, validation) if scale.bends else None,
            log_comparison=compare_with_log(scale, linear, dependence, chooser, *folds),
        )
        count_comparison = compared_with_counts(inquiry, resampling.plan, validation)
    # Overdispersion inflates every likelihood ratio, and so makes stories of noise too.
    overdispersed = any(isinstance(caution, Overdispersion) for caution in found.cautions)
    noise = overdispersed or not found.claims.chance.beats_chance
    return Analysis(
        settings=settings.model_copy(update={"choose": method}),
        data_name=table.name,
        checksum=table.checksum,
        inputs=tuple(t.path for t in (table, test, new) if t and t.path),
        design=design,
        labels=_by_own_name(settings.labels, table, design),
        units=_by_own_name(settings.units, table, design),
        correlations=_correlations(linear.source, design.response, model.fit.subset),
        dependencies=() if space.saturated and source.full.df_res else dependencies(linear.source),
        selection=selection,
        scored=tuple(selection.table),
        compared=tuple(selection.compared()),
        **found._asdict(),
        disagreements=tuple(findings.disagreements(selection, method, noise)),
        predictor=predictor,
        resampling=resampling,
        test=test_results,
        meaning=meaning,
        count_comparison=count_comparison,
        forecast=forecast(design, scale, predictor, new) if new else None,
    )


def regression_of(design: Design, intercept: bool) -> Regression:
    rows = design.rows
    names = [term.name for term in design.terms]
    widths = [len(term.columns) for term in design.terms]
    source = Observations.of(rows.x, rows.rates, names, widths, rows.weights, intercept)
    columns = tuple(column for term in design.terms for column in term.columns)
    return Regression(source, rows.x, rows.rates, rows.weights, columns)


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


def _check_criteria(settings: Settings, source: Source, family: str) -> None:
    for key, name in (("rule", settings.rule), ("choose", settings.choose)):
        if name in CRITERIA and name not in source.criteria:
            raise ReportgenError(
                f'{key} = "{name}" belongs to least squares, and this model is {family}.\n'
                f'Use one of {", ".join(source.criteria)}, or set family = "normal".'
            )


def _check_choice(selection: Selection, method: str) -> None:
    if method not in selection.picks:
        source = selection.source
        raise ReportgenError(
            f'choose = "{method}" picks no model here, with {source.n} rows and {source.full.p} '
            'coefficients in the full model.\nSet choose = "bic": its report says why.'
        )


def _correlations(source: Observations, response: str, chosen: Subset) -> Correlations:
    """Where terms are too many to show, keep the chosen ones and then the most correlated."""
    alone = source.additions((), source.full.subset)
    ranked = sorted(alone, key=lambda fit: (fit.subset[0] not in chosen, fit.ss_res))
    terms = tuple(sorted(fit.subset[0] for fit in ranked[:MOST_CORRELATED]))
    return Correlations((response, *source.named(terms)), correlations(source, terms))
