"""The parts of an analysis that are particular to logistic and count models."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.inquiry import Examination, Inquiry
from reportgen.data import Design, Rows
from reportgen.selection.findings.dropped import DroppedRows, dropped_rows
from reportgen.selection.findings.fragility import Restatement, restating_terms
from reportgen.selection.findings.likelihood import (
    decisive_glm_rows,
    estimation_faults,
    one_row_glm_terms,
)
from reportgen.selection.findings.margins import near_ties
from reportgen.selection.findings.misfit import misfits
from reportgen.selection.findings.overlap import collinearity
from reportgen.stats.collinearity import correlations
from reportgen.stats.diagnostics import largest
from reportgen.stats.glm.diagnostics import diagnose_glm, refit_glm_without
from reportgen.stats.glm.families import FAMILIES, Binomial, Family
from reportgen.stats.glm.model import GlmModel, GlmRegression, describe_glm
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.inference.likeness import likeness
from reportgen.stats.inference.linearised import GlmEffects, glm_claims
from reportgen.stats.model import Regression

FEWEST_TO_GIVE_AWAY = 30
"""With fewer rows, one strong but honest term may well separate them all."""


def family_on(rows: Rows, name: str) -> Family:
    assert rows.y is not None
    if FAMILIES[name] is Binomial:
        return Binomial(rows.y, rows.weights, trials=rows.sizes)
    return FAMILIES[name](rows.y, rows.weights, None if rows.sizes is None else np.log(rows.sizes))


def glm_of(linear: Regression, rows: Rows, family: str) -> GlmRegression:
    """Put the terms of a least-squares regression into another family."""
    like = linear.source
    source = GlmSource(rows.x, family_on(rows, family), like.names, like.widths, like.intercept)
    return GlmRegression(source, linear.column_names)


def examine_glm(inquiry: Inquiry, regression: GlmRegression) -> Examination:
    selection, dependence, settings = inquiry.selection, inquiry.dependence, inquiry.settings
    model = describe_glm(regression, inquiry.chosen.subset, settings.confidence)
    diagnostics, space = diagnose_glm(model, settings.seed), selection.space
    pearson, _ = model.equation.regression.source.residuals_and_leverages(model.fit.subset)
    alike = likeness(dependence, regression.rates, pearson)
    effects, fragile = GlmEffects(model, dependence), one_row_glm_terms(model, diagnostics, space)
    worst = largest(diagnostics.press_part, 1).tolist()
    return Examination(
        model=model,
        diagnostics=diagnostics,
        refit=refit_glm_without(model, diagnostics, worst[0]) if worst and model.fit.p else None,
        likeness=alike,
        claims=glm_claims(model, space, dependence, effects, [each.term for each in fragile]),
        effects=effects,
        cautions=(
            *_restatements(inquiry, model),
            *fragile,
            *estimation_faults(model, selection),
            *_incomplete_rows(inquiry.design, model),
            *misfits(model, diagnostics, alike.effective_rows),
            *decisive_glm_rows(
                model, diagnostics, selection, inquiry.chooser, inquiry.rerun_budget
            ),
            *([] if model.bias_reduced else collinearity(model.working, space)),
            *near_ties(selection, inquiry.chooser.method),
        ),
    )


def _restatements(inquiry: Inquiry, model: GlmModel) -> list[Restatement]:
    """A single term that separates all the rows gives the response away, as a copy of it does."""
    whole, space, linear = model.source, inquiry.selection.space, inquiry.linear
    found = restating_terms(linear, model.fit.subset, space, inquiry.dependence)
    # Rates over many trials have so little noise that an honest term may follow them closely.
    found = [] if inquiry.design.size_column else found
    if not found and (parted := model.separation) and whole.n >= FEWEST_TO_GIVE_AWAY:
        alone = parted.complete and len(parted.subset) == 1 and parted.subset[0] not in space.forced
        r = float(correlations(linear.source, parted.subset[:1])[0, -1])
        found = [(parted.subset[0], r, False)] if alone else []
    if not found:
        return []
    terms = [term for term, _, _ in found]
    finding = Restatement(whole.named(terms), *found[0][1:], None, None, (), False)
    lost = whole.geometry.columns(space.family(whole.full.subset, *terms))
    x = whole.x * ~np.isin(np.arange(whole.x.shape[1]), lost)
    source = GlmSource(x, whole.family, whole.names, whole.widths, whole.intercept)
    if (fit := inquiry.chosen_from(source)) is None:
        return [finding]
    other = describe_glm(replace(model.regression, source=source), fit.subset, model.confidence)
    claims = glm_claims(other, space, inquiry.dependence, GlmEffects(other, inquiry.dependence))
    return [finding.with_rerun(other, claims)]


def _incomplete_rows(design: Design, model: GlmModel) -> list[DroppedRows]:
    if design.incomplete is None or not len(response := design.incomplete(()).rates):
        return []
    used, regained, refit = design.rows, design.incomplete(model.fit.subset), None
    if len(regained.x) and model.fit.subset:
        like, fields = model.source, ("x", "y", "weights", "sizes")
        pairs = {name: (getattr(used, name), getattr(regained, name)) for name in fields}
        both = {name: np.concatenate(pair) for name, pair in pairs.items() if pair[0] is not None}
        family = family_on(replace(used, **both), design.family)
        source = GlmSource(both["x"], family, like.names, like.widths, like.intercept)
        regression = replace(model.regression, source=source)
        refit = describe_glm(regression, model.fit.subset, model.confidence)
    return [dropped_rows(model, used.rates, response, len(regained.x), refit)]
