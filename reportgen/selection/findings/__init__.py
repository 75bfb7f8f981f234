"""Findings: what the numbers say about why methods differ, and how far the answer holds.

Each is a frozen record whose `kind` names its macro in templates/macros/findings.html.
"""

from reportgen.selection.chooser import Chooser
from reportgen.selection.findings.differences import Difference, Penalty, differences, penalties
from reportgen.selection.findings.dropped import DroppedRows
from reportgen.selection.findings.fragility import OneRow, Restatement
from reportgen.selection.findings.influence import DecisiveRow, decisive_rows
from reportgen.selection.findings.likelihood import FewEvents, NotConverged, Separated, WeightScale
from reportgen.selection.findings.margins import (
    NearTie,
    NegativeCp,
    Overfitting,
    near_ties,
    negative_cp,
    overfitting,
)
from reportgen.selection.findings.misfit import Misfit
from reportgen.selection.findings.overlap import Collinearity, Shift, collinearity, shifts
from reportgen.selection.findings.residuals import Curvature, Outlier, UnequalVariance, patterns
from reportgen.selection.findings.traps import StandIn, Together, stand_ins, together
from reportgen.selection.methods import Selection
from reportgen.stats.diagnostics import Diagnostics
from reportgen.stats.model import Model

Disagreement = StandIn | Together | Penalty | Difference
Caution = (
    Restatement
    | OneRow
    | DroppedRows
    | Curvature
    | UnequalVariance
    | Outlier
    | DecisiveRow
    | Collinearity
    | Shift
    | NearTie
    | Overfitting
    | NegativeCp
    | Separated
    | NotConverged
    | FewEvents
    | WeightScale
    | Misfit
)


def disagreements(selection: Selection, chooser: str, noise: bool = False) -> list[Disagreement]:
    """Why other methods do not pick the model of the method `chooser`, most important first.

    Selection finds stand-ins and teams of terms in pure `noise` too, so there none is reported.
    """
    causes: list[StandIn | Together | Penalty] = [
        *([] if noise else stand_ins(selection, chooser)),
        *([] if noise else together(selection, chooser)),
        *penalties(selection, chooser),
    ]
    explained = {method for cause in causes for method in cause.explains}
    return [*causes, *differences(selection, chooser, explained)]


def cautions(
    selection: Selection,
    chooser: Chooser,
    model: Model,
    diagnostics: Diagnostics,
    effective_rows: float,
    budget: float,
) -> list[Caution]:
    """What a reader should know before relying on the chosen model, most important first."""
    source = model.equation.regression.source
    return [
        *patterns(model, diagnostics, effective_rows),
        *decisive_rows(source, selection, chooser, diagnostics, budget),
        *collinearity(model, selection.space),
        *shifts(model, selection.space),
        *near_ties(selection, chooser.method),
        *overfitting(selection, chooser.method),
        *negative_cp(selection, chooser.method),
    ]
