"""What is known once a model is chosen, and what examining that model gives."""

from dataclasses import dataclass
from typing import NamedTuple

from reportgen.config.report import Settings
from reportgen.data import Design
from reportgen.selection.chooser import Chooser
from reportgen.selection.findings import Caution
from reportgen.selection.methods import Selection
from reportgen.stats.dependence import Dependence
from reportgen.stats.diagnostics import Diagnostics, Refit
from reportgen.stats.fit import Fit, Undefined
from reportgen.stats.inference.claims import Claims
from reportgen.stats.inference.effects import Effects
from reportgen.stats.inference.likeness import Likeness
from reportgen.stats.model import Model, Regression
from reportgen.stats.sources import DataSource

RERUN_BUDGET_SHARE = 0.02
"""Each repeat of the selection, without one row or one term, gets this share of the budget."""


@dataclass(frozen=True)
class Inquiry:
    settings: Settings
    design: Design
    linear: Regression
    """Whatever the family, this is least squares on the same columns."""
    selection: Selection
    chooser: Chooser

    @property
    def dependence(self) -> Dependence:
        return self.design.structure.dependence

    @property
    def chosen(self) -> Fit:
        return self.selection.picks[self.chooser.method]

    @property
    def rerun_budget(self) -> float:
        return self.settings.budget * RERUN_BUDGET_SHARE

    def chosen_from(self, source: DataSource) -> Fit | None:
        """Repeat the choice on a source that lacks some terms, if it has any left."""
        if source.full.p == source.null.p:
            return None
        pick = self.chooser.choose(source, self.rerun_budget)
        return None if isinstance(pick, Undefined) else pick.fit


class Examination(NamedTuple):
    model: Model
    diagnostics: Diagnostics
    refit: Refit | None
    likeness: Likeness
    claims: Claims
    effects: Effects
    cautions: tuple[Caution, ...]
