"""The parts of an analysis that are particular to least squares."""

from dataclasses import replace

from reportgen.analysis.inquiry import Examination, Inquiry
from reportgen.data import Design
from reportgen.selection import findings
from reportgen.selection.findings.dropped import DroppedRows, dropped_rows, refit_with
from reportgen.selection.findings.fragility import Restatement, one_row_terms, restating_terms
from reportgen.stats.diagnostics import diagnose, largest, refit_without
from reportgen.stats.inference.claims import claims_about
from reportgen.stats.inference.effects import Effects
from reportgen.stats.inference.evidence import evidence_for
from reportgen.stats.inference.likeness import likeness
from reportgen.stats.model import Model, describe


def examine_least_squares(inquiry: Inquiry) -> Examination:
    regression, selection, dependence = inquiry.linear, inquiry.selection, inquiry.dependence
    model = describe(regression, inquiry.chosen, inquiry.settings.confidence)
    diagnostics, space = diagnose(model.equation), selection.space
    worst = largest(diagnostics.press_part, 1).tolist()
    weighted, _ = regression.source.residuals_and_leverages(model.fit.subset)
    alike = likeness(dependence, regression.y, weighted)
    evidence = evidence_for(regression.source, dependence)
    effects, fragile = Effects(model, evidence), one_row_terms(model, space)
    others = findings.cautions(
        selection, inquiry.chooser, model, diagnostics, alike.effective_rows, inquiry.rerun_budget
    )
    incomplete = _incomplete_rows(inquiry.design, model)
    return Examination(
        model=model,
        diagnostics=diagnostics,
        refit=refit_without(model.equation, worst[0]) if worst and model.fit.p else None,
        likeness=alike,
        claims=claims_about(model, space, evidence, effects, [each.term for each in fragile]),
        effects=effects,
        cautions=(*_restatements(inquiry, model), *fragile, *incomplete, *others),
    )


def _restatements(inquiry: Inquiry, model: Model) -> list[Restatement]:
    whole, space = inquiry.linear.source, inquiry.selection.space
    if not (found := restating_terms(inquiry.linear, model.fit.subset, space, inquiry.dependence)):
        return []
    terms = [term for term, _, _ in found]
    finding = Restatement(whole.named(terms), *found[0][1:], None, None, (), False)
    source = whole.without(space.family(whole.full.subset, *terms))
    if (fit := inquiry.chosen_from(source)) is None:
        return [finding]
    other = describe(replace(inquiry.linear, source=source), fit, model.confidence)
    evidence = evidence_for(source, inquiry.dependence)
    return [
        finding.with_rerun(other, claims_about(other, space, evidence, Effects(other, evidence)))
    ]


def _incomplete_rows(design: Design, model: Model) -> list[DroppedRows]:
    if design.incomplete is None or not len(response := design.incomplete(()).rates):
        return []
    rows, refit = design.incomplete(model.fit.subset), None
    if len(rows.x) and model.fit.subset:
        refit = refit_with(model, rows.x, rows.rates, rows.weights)
    return [dropped_rows(model, design.rows.rates, response, len(rows.x), refit)]
