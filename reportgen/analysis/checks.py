"""The cautions that need the selection or the fit to be done again on other data."""

from dataclasses import replace

import numpy as np

from reportgen.data import Design
from reportgen.selection.chooser import Chooser
from reportgen.selection.findings.dropped import DroppedRows, dropped_rows
from reportgen.selection.findings.fragility import Restatement, restating_terms
from reportgen.stats.dependence import Dependence
from reportgen.stats.fit import Undefined
from reportgen.stats.inference.claims import claims_about
from reportgen.stats.inference.effects import Effects
from reportgen.stats.inference.evidence import evidence_for
from reportgen.stats.model import Model, describe
from reportgen.stats.space import Space


def restatements(
    model: Model, space: Space, chooser: Chooser, dependence: Dependence, budget: float
) -> list[Restatement]:
    if not (found := restating_terms(model, space)):
        return []
    whole = model.equation.regression.source
    terms = [term for term, _, _ in found]
    finding = Restatement(whole.named(terms), *found[0][1:], None, None, (), False)
    source = whole.without(space.family(whole.full.subset, *terms))
    pick = chooser.choose(source, budget) if source.full.p > source.null.p else None
    if pick is None or isinstance(pick, Undefined):
        return [finding]
    other = describe(replace(model.equation.regression, source=source), pick.fit, model.confidence)
    evidence = evidence_for(source, dependence)
    claims = claims_about(other, space, evidence, Effects(other, evidence))
    return [
        replace(
            finding,
            chosen=other.terms,
            r2=source.r2(pick.fit),
            confirmed=claims.confirmed,
            beats_chance=claims.chance.beats_chance,
        )
    ]


def incomplete_rows(design: Design, model: Model) -> list[DroppedRows]:
    if design.incomplete is None or not len(response := np.asarray(design.incomplete(()).y)):
        return []
    rows = design.incomplete(model.fit.subset)
    return [dropped_rows(model, response, rows.x, np.asarray(rows.y), rows.weights)]
