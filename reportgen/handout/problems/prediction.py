"""Fit against prediction: R² beside R²_pred."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import permutations

from reportgen.config.handout_givens import FigureGivens
from reportgen.errors import ReportgenError
from reportgen.handout.answers import ROUNDING, defined, least_of, numeric
from reportgen.handout.givens import Data, fits_named
from reportgen.handout.problems.base import ProblemType, Request, Solution, press_of
from reportgen.handout.simulation import generator
from reportgen.stats.criteria import predicted_r2
from reportgen.stats.fit import Fit, Subset


@dataclass(frozen=True)
class RivalModel:
    name: str
    terms: tuple[str, ...] | None
    r2: float
    press: float


@dataclass(frozen=True)
class RivalModels:
    ss_total: float
    models: tuple[RivalModel, ...]


@dataclass(frozen=True)
class Judged:
    model: RivalModel
    r2_pred: float
    gap: float


def pose(request: Request) -> RivalModels:
    givens, figures = request.givens, request.figures
    if isinstance(givens, FigureGivens) and not request.settings.models:
        printed = (RivalModel(each.name, None, each.r2, each.press) for each in givens.models)
        return RivalModels(givens.ss_total, tuple(printed))
    if not isinstance(givens, Data):
        raise ReportgenError(
            "It needs givens with `data` or `lesson`, or `ss_total` and no `models`."
        )
    source = givens.source
    fits = request.models() or _rivals(givens, request)
    shares = [source.r2(fit) for fit in fits]
    share, amount = figures.share(*shares).apart(*shares).text, figures.amount.text
    models = (
        RivalModel(
            chr(65 + at), fit.terms, float(share(fitted)), float(amount(press_of(fit, source)))
        )
        for at, (fit, fitted) in enumerate(zip(fits, shares, strict=True))
    )
    return RivalModels(float(amount(source.null.ss_res)), tuple(models))


def _rivals(data: Data, request: Request) -> list[Fit]:
    """Their order is drawn at random, so that the letter of the better one says nothing."""
    usual = _chosen_and_full(data)
    if request.handed_out is not None:
        return fits_named(data.source, request.handed_out) or usual
    if any(fit.subset in request.withheld for fit in usual):
        usual = _other_pair(data, request.withheld) or usual
    return usual[:: generator(*request.seed, "order").choice([1, -1])]


def _other_pair(data: Data, withheld: Collection[Subset]) -> list[Fit]:
    """Of the good models that no problem asks for, take two that show overfitting if any do."""
    source, selection = data.source, data.selection
    fits = [source.full, *(scores.fit for scores in selection.table)]
    for fit in list(selection.picks.values()):
        fits += source.additions(fit.subset, selection.space.addable(fit.subset))
    free = {fit.subset: fit for fit in fits if fit.subset not in withheld}
    presses = {subset: p for subset in free if isinstance(p := source.press(subset), float)}

    def rank(pair: tuple[Subset, Subset]) -> tuple[float, ...]:
        smaller, larger = pair
        nested, overfits = set(smaller) < set(larger), presses[larger] > 1.01 * presses[smaller]
        return not nested, not smaller, not overfits, presses[smaller], -presses[larger]

    return [free[subset] for subset in min(permutations(presses, 2), key=rank, default=())]


def _chosen_and_full(data: Data) -> list[Fit]:
    chosen, full = data.selection.picks["bic"], data.source.full
    if chosen.subset == full.subset:
        chosen = data.selection.search.subsets.sizes[-2].fits[0]
    return [chosen, full]


def solve(posed: RivalModels) -> Solution:
    values = [defined(predicted_r2(model.press, posed.ss_total)) for model in posed.models]
    judged = [Judged(m, value, m.r2 - value) for m, value in zip(posed.models, values, strict=True)]
    working = {
        "judged": judged,
        "fitter": max(judged, key=lambda each: (each.model.r2, each.r2_pred)),
        "predictor": max(judged, key=lambda each: each.r2_pred),
    }
    names, presses = [m.name for m in posed.models], [m.press for m in posed.models]
    answers = [
        numeric(f"r2_pred_{at}", value, values, ROUNDING * (1 - value))
        for at, value in enumerate(values, 1)
    ]
    return Solution(working, {"predicted": answers, "choose": [least_of("best", names, presses)]})


TYPE = ProblemType(
    {"predicted": 2, "gaps": 2, "choose": 2},
    pose,
    solve,
    automatic={"predicted": 2, "choose": 1},
    printed_models=lambda posed: [m.terms for m in posed.models if m.terms is not None],
)
