"""What a student would get, on their own givens, from each of the usual mistakes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from math import exp, log, log10, pi, sqrt
from typing import Any, NamedTuple

from reportgen.handout.answers import defined
from reportgen.handout.givens import Data, listed_fits
from reportgen.handout.problems.analysis import Study
from reportgen.handout.problems.cross_validation import Validation
from reportgen.handout.problems.omitted_variable import Sums
from reportgen.handout.problems.penalties import OneMoreTerm, threshold
from reportgen.handout.problems.prediction import RivalModels
from reportgen.handout.problems.selection import SelectionTask, model_key
from reportgen.handout.problems.test_error import Experiment
from reportgen.handout.variant import Problem
from reportgen.selection.methods import Selection
from reportgen.selection.printed import PrintedTable
from reportgen.selection.stepping import Path
from reportgen.stats.criteria import CRITERIA, predicted_r2
from reportgen.stats.diagnostics import diagnose
from reportgen.stats.fit import Fit, NestedTest, Source, Undefined, Value
from reportgen.stats.model import fit_equation

MOST_TABULATED_TERMS, MOST_TABULATED_CELLS = 8, 60_000
"""Up to this many terms, and this many subsets times rows, a figure is known for every model."""

Working = Any
"""What a problem's `solve` left for its template."""


class Slip(NamedTuple):
    """One mistake, and the number, the model's terms or the option that it gives."""

    mistake: str
    result: float | tuple[str, ...] | str
    shifts: bool = False
    """Whether it adds the same amount to the figure of every model."""


class FollowThrough(NamedTuple):
    """A figure of a model that is also asked for, worked out for other models too."""

    model_key: str
    values: dict[tuple[int, ...], float]


@dataclass
class Foreseen:
    """Both are by the key of the answer. The likeliest mistakes come first."""

    slips: dict[str, list[Slip]] = field(default_factory=dict)
    follow_through: dict[str, FollowThrough] = field(default_factory=dict)


def foresee(problem: Problem) -> Foreseen:
    found = _BY_TYPE.get(problem.settings.type)
    return found(problem.posed, problem.solution.working) if found else Foreseen()


def _criterion_slips(key: str, fit: Fit, source: Source) -> list[Slip]:
    n, p, value = fit.n, fit.p, defined(CRITERIA[key].value(fit, source))
    if key == "cp":
        full = source.full
        return [
            Slip("no_intercept", value - 2, shifts=True),
            Slip("no_intercept", fit.ss_res * (full.df_res + 1) / full.ss_res - n + 2 * (p - 1)),
        ]
    penalty = 2 if key == "aic" else log(n)
    constant = n * (log(2 * pi) + 1)
    slips = [
        Slip("r_constant", value + constant + penalty, shifts=True),
        Slip("python_constant", value + constant, shifts=True),
        Slip("no_intercept", value - penalty, shifts=True),
        Slip("log10", n * log10(fit.ss_res / n) + p * (2 if key == "aic" else log10(n))),
    ]
    if key == "bic":
        slips.insert(1, Slip("leaps_bic", value - n * log(source.null.ss_res / n), shifts=True))
        slips.append(Slip("aic_for_bic", defined(CRITERIA["aic"].value(fit, source))))
    return slips


def _f_slips(test: NestedTest) -> list[Slip]:
    f, df = defined(test.statistic), test.larger.df_res
    return [
        Slip("smaller_denominator", test.gain / test.df1 / test.smaller.ms_res),
        Slip("no_intercept", f * (df + 1) / df),
        *([Slip("t_for_f", sqrt(f)), Slip("t_for_f", -sqrt(f))] if test.df1 == 1 else []),
    ]


def r_step(selection: Selection, procedure: str, penalty: float = 2) -> Fit:
    """Follow R's step(), which makes whichever move lowers the criterion most."""
    source, space = selection.source, selection.space

    def criterion(fit: Fit) -> float:
        return fit.n * log(fit.ss_res / fit.n) + penalty * fit.p

    current = source.full if procedure == "backward" else source.null
    while True:
        subset, moves = current.subset, [current]
        if procedure != "forward" and subset:
            moves += source.removals(subset, space.removable(subset))
        if procedure != "backward":
            moves += source.additions(subset, space.addable(subset))
        if (best := min(moves, key=criterion)) is current:
            return current
        current = best


def _of_selection(selection: Selection, others: Iterable[Fit]) -> Foreseen:
    """These are the mistakes that selection by hand and by computer have in common."""
    source, picks, found = selection.source, selection.picks, Foreseen()
    others = list(others)
    for method, fit in picks.items():
        rivals = [Slip("other_method", pick.terms) for pick in picks.values()]
        found.slips[model_key(method)] = rivals
        if method in ("cp", "aic", "bic"):
            found.slips[method] = _criterion_slips(method, fit, source)
            values = _tabulated(others, partial(CRITERIA[method].value, source=source))
            found.follow_through[method] = FollowThrough(model_key(method), values)
    least_aic = min(others, key=lambda fit: CRITERIA["aic"].loss(fit, source))
    found.slips["bic_model"].insert(0, Slip("aic_for_bic", least_aic.terms))
    found.slips["cp_model"].append(Slip("cp_near_p", source.full.terms))
    if isinstance(forward := selection.paths["forward"], Path):
        found.slips["first_f"] = _f_slips(forward.steps[0].best.test)
    return found


def _tabulated(fits: Iterable[Fit], figure: Callable[[Fit], Value]) -> dict[tuple[int, ...], float]:
    values = {fit.subset: figure(fit) for fit in fits}
    return {subset: value for subset, value in values.items() if not isinstance(value, Undefined)}


def _with_step(selection: Selection, others: Callable[[list[Fit]], Iterable[Fit]]) -> Foreseen:
    """`others` is given the models that step() ends with, and lists those to tabulate."""
    stepped = {procedure: r_step(selection, procedure) for procedure in selection.paths}
    by_bic = [r_step(selection, key, log(selection.source.n)) for key in selection.paths]
    found = _of_selection(selection, others([*stepped.values(), *by_bic]))
    for procedure, fit in stepped.items():
        found.slips[procedure].insert(0, Slip("step", fit.terms))
        # Left to itself, step() goes backward, whichever procedure was meant.
        if stepped["backward"].terms not in {pick.terms for pick in selection.picks.values()}:
            found.slips[procedure].append(Slip("step", stepped["backward"].terms))
    found.slips["bic_model"][1:1] = [Slip("step_for_subsets", fit.terms) for fit in by_bic]
    return found


def _selection(posed: SelectionTask, working: Working) -> Foreseen:
    selection, fits = working["selection"], listed_fits(posed.table)
    if selection.search.exhaustive:
        return _with_step(selection, lambda stepped: fits)
    return _of_selection(selection, fits)


def _analysis(posed: Study, working: Working) -> Foreseen:
    data, selection = posed.data, working["selection"]
    source, chosen = data.source, selection.picks[posed.choose]
    found = _with_step(selection, partial(_likely_models, data))
    models = list(map(source.fit, found.follow_through["bic"].values))
    found.slips["r2_pred"] = [
        Slip("r2_for_predicted", source.r2(chosen)),
        Slip("adjusted_for_predicted", defined(CRITERIA["adj_r2"].value(chosen, source))),
    ]

    def cooks(fit: Fit) -> float:
        return float(diagnose(fit_equation(data.regression, fit)).cooks.filled(0).max())

    def r2_pred(fit: Fit) -> Value:
        return predicted_r2(source.press(fit.subset), source.null.ss_res)

    for key, figure in {"r2_pred": r2_pred, "cooks": cooks}.items():
        found.follow_through[key] = FollowThrough(
            model_key(posed.choose), _tabulated(models, figure)
        )
    return found


def _likely_models(data: Data, stepped: list[Fit]) -> Iterator[Fit]:
    """Every model, or of very many, the best ones and those one term from any method's pick."""
    source, selection, terms = data.source, data.selection, data.source.full.subset
    if len(terms) <= MOST_TABULATED_TERMS and 2 ** len(terms) * source.n <= MOST_TABULATED_CELLS:
        subsets = {subset for size in range(len(terms) + 1) for subset in combinations(terms, size)}
    else:
        picks = [*selection.picks.values(), *stepped, source.full]
        subsets = {fit.subset for fit in (*picks, *(scores.fit for scores in selection.table))}
        subsets |= {tuple(sorted({*fit.subset} ^ {term})) for fit in picks for term in terms}
    for subset in sorted(subsets):
        if all(set(data.parents[term]) <= set(subset) for term in subset):
            yield source.fit(subset)


def _criteria(table: PrintedTable, working: Working) -> Foreseen:
    cp = _criterion_slips("cp", working["lowest"].fit, table)
    return Foreseen({"cp": cp, "adjusted": [Slip("highest_r2", table.full.terms)]})


def _omitted_variable(sums: Sums, working: Working) -> Foreseen:
    short, long = working["short"], working["kept"]
    return Foreseen({"short": [Slip("swapped", long)], "long": [Slip("swapped", short)]})


def _penalties(posed: OneMoreTerm, working: Working) -> Foreseen:
    n, p, slips = posed.n, posed.p, {}
    for key, other, penalty in (("aic", "bic", 2), ("bic", "aic", log(n))):
        slips[key] = [
            Slip("ratio_for_f", exp(penalty / n)),
            Slip("wrong_df", threshold(penalty, n, p - 1)),
            Slip("swapped", working["bars"][other]),
        ]
    if test := working["test"]:
        ratio = Slip("ratio_for_f", test.smaller.ss_res / test.larger.ss_res)
        slips["f"] = [*_f_slips(test), ratio]
    return Foreseen(slips)


def _prediction(posed: RivalModels, working: Working) -> Foreseen:
    slips = {"best": [Slip("highest_r2", working["fitter"].model.name)]}
    for at, each in enumerate(working["judged"], 1):
        others = (Slip("swapped", other.r2_pred) for other in working["judged"])
        slips[f"r2_pred_{at}"] = [Slip("r2_for_predicted", each.model.r2), *others]
    return Foreseen(slips)


def _test_error(posed: Experiment, working: Working) -> Foreseen:
    slips = {
        key: [Slip("sigma_for_variance", working[key] / posed.sigma)]
        for key in ("training", "test", "saving")
    }
    for key, other, sign in (("training", "test", 1), ("test", "training", -1)):
        slips[key].insert(0, Slip("no_intercept", working[key] + sign * working["saving"]))
        slips[key].append(Slip("swapped", working[other]))
    return Foreseen(slips)


def _cross_validation(posed: Validation, working: Working) -> Foreseen:
    slips = {"deleted": [Slip("ordinary_residual", float(working["diagnostics"].residual[0]))]}
    for at, (fit, score) in enumerate(zip(posed.models, working["scores"], strict=True), 1):
        slips[f"cv_{at}"] = [Slip("mean_cv", score / fit.n), Slip("ss_res_for_cv", fit.ss_res)]
        slips[f"cv_{at}"] += [Slip("swapped", other) for other in working["scores"]]
    for key in posed.orders:
        slips[key] = [Slip("ss_res_for_cv", posed.data.source.full.terms)]
    return Foreseen(slips)


_BY_TYPE: dict[str, Callable[[Any, Working], Foreseen]] = {
    "analysis": _analysis,
    "criteria": _criteria,
    "cross_validation": _cross_validation,
    "omitted_variable": _omitted_variable,
    "penalties": _penalties,
    "prediction": _prediction,
    "selection": _selection,
    "test_error": _test_error,
}
