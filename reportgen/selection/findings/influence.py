"""A single row whose removal changes the chosen model."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from reportgen.search.results import Winner
from reportgen.selection.chooser import Chooser
from reportgen.selection.methods import Selection
from reportgen.stats.basis import Array
from reportgen.stats.criteria import CRITERIA
from reportgen.stats.diagnostics import Diagnostics, largest
from reportgen.stats.fit import Fit, Undefined
from reportgen.stats.observations import Observations
from reportgen.stats.samples import sample

MOST_RIVALS = 12
MOST_TRIES = 4
CELLS_TO_SCREEN = 6e7
"""Screening a rival costs a pass over the data, so large data get fewer rivals."""


@dataclass(frozen=True)
class DecisiveRow:
    """Running the selection again without this row gives another model."""

    kind: ClassVar[str] = "decisive_row"
    position: int
    cooks: float | None
    adds: tuple[str, ...]
    drops: tuple[str, ...]
    others: int
    """This many other rows, each deleted alone, would put some rival ahead by the criterion."""


def decisive_rows(
    source: Observations,
    selection: Selection,
    chooser: Chooser,
    diagnostics: Diagnostics,
    budget: float,
) -> list[DecisiveRow]:
    """Deleting row i lowers any model's SS_Res by eᵢ²/(1 − hᵢᵢ), which shows where to look."""
    chosen = selection.picks[chooser.method]
    if chosen.ss_res == 0 or chosen.df_res < 3 or not selection.proven(chooser.method):
        return []
    lead = _least_lead(source, selection, chooser.method)
    suspects = np.argsort(lead, kind="stable")[:MOST_TRIES].tolist()
    criterion = CRITERIA.get(chooser.method)
    screened = criterion is not None and criterion.logarithmic
    if screened:
        suspects = [row for row in suspects if lead[row] < 0]
    elif source.data.rows.size * MOST_TRIES > CELLS_TO_SCREEN:
        suspects = suspects[:1]
    cooks = diagnostics.cooks
    suspects += [row for row in largest(cooks, 1).tolist() if cooks[row] > 0.5]
    for row in dict.fromkeys(suspects):
        pick = chooser.choose(sample(source, np.delete(np.arange(source.n), row)).source, budget)
        if not isinstance(pick, Undefined) and pick.proven and pick.fit.subset != chosen.subset:
            return [
                DecisiveRow(
                    position=row,
                    cooks=None if cooks[row] is np.ma.masked else float(cooks[row]),
                    adds=pick.fit.beyond(chosen),
                    drops=chosen.beyond(pick.fit),
                    others=int((np.delete(lead, row) < -1e-6).sum()) if screened else 0,
                )
            ]
    return []


def _least_lead(source: Observations, selection: Selection, method: str) -> Array:
    """Give the chosen model's lead over its closest rival, in AIC units, without each row."""
    chosen, outcome = selection.picks[method], selection.outcomes[method]
    criterion = CRITERIA.get(method)
    if criterion is None or not criterion.logarithmic:
        criterion = CRITERIA["aic"]
    subset, space = chosen.subset, selection.space
    near = source.additions(subset, space.addable(subset))
    near += source.removals(subset, space.removable(subset)) if subset else []
    near = [fit for fit in near if fit.p != chosen.p and fit.p <= space.max_p]
    near += outcome.rivals if isinstance(outcome, Winner) else ()
    rivals = {fit.subset: fit for fit in near if fit.ss_res > 0 and fit.df_res > 2}.values()
    count = min(MOST_RIVALS, int(CELLS_TO_SCREEN / source.data.rows.size))

    def loss_without_each_row(fit: Fit) -> Array:
        e, h = source.residuals_and_leverages(fit.subset)
        share = (e * source.y_scale) ** 2 / np.where(h < 1, 1 - h, np.inf) / fit.ss_res
        loss = criterion.loss(replace(fit, n=fit.n - 1), source)
        losses: Array = loss + (fit.n - 1) * np.log(np.maximum(1 - share, 1e-30))
        return np.where(h < 1, losses, np.nan)

    own, lead = loss_without_each_row(chosen), np.full(source.n, np.inf)
    for rival in sorted(rivals, key=lambda fit: criterion.loss(fit, source))[:count]:
        if np.isfinite(criterion.loss(replace(rival, n=rival.n - 1), source)):
            lead = np.fmin(lead, loss_without_each_row(rival) - own)
    return lead
