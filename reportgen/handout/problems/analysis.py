"""A whole analysis of a data set: the report's own steps, as questions."""

from dataclasses import dataclass

from reportgen.config.handout import COURSE_CRITERIA
from reportgen.handout.answers import ROUNDING, defined, numeric
from reportgen.handout.givens import Data
from reportgen.handout.problems.base import ProblemType, Request, Solution, press_of
from reportgen.handout.problems.selection import (
    model_key,
    only,
    path_answers,
    pick_answer,
    procedures_in,
    winner_answers,
)
from reportgen.handout.stand_in import Average, averaging
from reportgen.selection.findings import disagreements
from reportgen.selection.findings.margins import overfitting
from reportgen.selection.findings.residuals import patterns
from reportgen.stats.diagnostics import diagnose, largest
from reportgen.stats.model import describe

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Study:
    data: Data
    choose: str
    procedures: tuple[str, ...]
    average: Average | None
    criteria: tuple[str, ...] = COURSE_CRITERIA


def pose(request: Request) -> Study:
    choose = request.settings.choose
    procedures = procedures_in(request)
    if choose not in (*procedures, *COURSE_CRITERIA):
        procedures += (choose,)
    return Study(request.data(), choose, procedures, averaging(request.data()))


def solve(study: Study) -> Solution:
    selection = only(study.data.selection, (*study.procedures, *study.criteria))
    regression, chosen = study.data.regression, selection.picks[study.choose]
    press = press_of(chosen, regression.source)
    model = describe(regression, chosen, CONFIDENCE)
    diagnostics = diagnose(model.equation)
    rivals = [scores for scores in selection.table if isinstance(scores.r2_pred, float)]
    r2_pred = defined(model.scores.r2_pred)
    others = (defined(rival.r2_pred) for rival in rivals if rival.fit.subset != chosen.subset)
    cooks = largest(diagnostics.cooks, 2).tolist()
    distance, *next_distance = diagnostics.cooks[cooks].tolist()
    answers = path_answers(selection)
    answers |= {
        "subsets": winner_answers(selection, ("cp", "bic")),
        "model": [numeric("r2_pred", r2_pred, others, ROUNDING * (1 - r2_pred))],
        "diagnostics": [numeric("cooks", distance, next_distance)],
    }
    if model_key(study.choose) not in ("cp_model", "bic_model", *study.procedures):
        answers["model"].insert(0, pick_answer(study.choose, selection))
    leaders = {size.fits[0].subset for size in selection.search.subsets.sizes}
    leaders |= {selection.picks[key].subset for key in study.criteria}
    working = {
        "selection": selection,
        "findings": disagreements(selection, study.choose),
        "leaders": [scores for scores in selection.table if scores.fit.subset in leaders],
        "model": model,
        "press": press,
        "overfitting": overfitting(selection, study.choose),
        "diagnostics": diagnostics,
        "patterns": patterns(model, diagnostics, model.fit.n),
        "influential": cooks[0],
    }
    return Solution(working, answers, list(selection.picks.values()))


_MARKS = {"forward": 3, "backward": 3, "stepwise": 2, "subsets": 4, "compare": 2, "model": 3}
_AUTOMATIC = {
    "forward": 2,
    "backward": 2,
    "stepwise": 1,
    "subsets": 3,
    "model": 1,
    "diagnostics": 1,
}
TYPE = ProblemType(_MARKS | {"diagnostics": 3}, pose, solve, uses_file=True, automatic=_AUTOMATIC)
