"""What the criteria show beside their winners: near ties, overfitting and a negative Cp."""

from dataclasses import dataclass
from typing import ClassVar

from reportgen.search.results import Winner
from reportgen.selection.methods import Selection
from reportgen.stats.criteria import CRITERIA, ms_res_at_zero_cp
from reportgen.stats.fit import Fit, Undefined
from reportgen.stats.scores import Scores
from reportgen.stats.ties import tied

NEAR = 1.0
"""Models this close on the scale of AIC are nearly tied: their likelihoods differ by under 1.65."""
NOTABLE_LOSS = 0.005
"""The least fall in R²_pred that is called overfitting."""


@dataclass(frozen=True)
class Rival:
    adds: tuple[str, ...]
    drops: tuple[str, ...]
    value: float


@dataclass(frozen=True)
class NearTie:
    kind: ClassVar[str] = "near_tie"
    criterion: str
    value: float
    rivals: tuple[Rival, ...]
    exact: bool
    """Whether the first rival ties with the winner."""


@dataclass(frozen=True)
class Overfitting:
    """The larger model has the greater R² and the smaller R²_pred."""

    kind: ClassVar[str] = "overfitting"
    smaller: Scores
    larger: Scores


@dataclass(frozen=True)
class NegativeCp:
    """Cp < 0 exactly when MS_Res is below `bound`, which is σ̂²(n − 2p)/(n − p)."""

    kind: ClassVar[str] = "negative_cp"
    fit: Fit
    cp: float
    variance: float
    bound: float


def near_ties(selection: Selection, chooser: str) -> list[NearTie]:
    winner, source = selection.outcomes[chooser], selection.source
    if not isinstance(winner, Winner) or isinstance(best := winner.value, Undefined):
        return []
    if winner.fit.deviance == 0:
        return []

    criterion = source.criteria[chooser]

    def distance(fit: Fit) -> float:
        """Measure on the scale of AIC. The loss of any other criterion is the log of a sum."""
        gap = criterion.loss(fit, source) - criterion.loss(winner.fit, source)
        return gap if criterion.scale == "likelihood" else source.n * gap

    values = [(fit, criterion.value(fit, source)) for fit in winner.rivals]
    near = [
        Rival(fit.beyond(winner.fit), winner.fit.beyond(fit), value)
        for fit, value in values
        if not isinstance(value, Undefined) and distance(fit) < NEAR
    ]
    return [NearTie(chooser, best, tuple(near[:3]), tied(near[0].value, best))] if near else []


def overfitting(selection: Selection, chooser: str) -> list[Overfitting]:
    """Compare the chosen model with the model that has every term."""
    smaller, larger = map(selection.score, (selection.picks[chooser], selection.source.full))
    if isinstance(smaller.r2_pred, Undefined) or isinstance(larger.r2_pred, Undefined):
        return []
    overfits = larger.r2 > smaller.r2 and larger.r2_pred < smaller.r2_pred - NOTABLE_LOSS
    return [Overfitting(smaller, larger)] if overfits else []


def negative_cp(selection: Selection, chooser: str) -> list[NegativeCp]:
    if not (fit := selection.picks.get("cp")):
        return []
    cp, variance = CRITERIA["cp"].value(fit, selection.source), selection.source.full.ms_res
    if isinstance(cp, Undefined) or cp > -1e-9:
        return []
    return [NegativeCp(fit, cp, variance, ms_res_at_zero_cp(fit, selection.source))]
