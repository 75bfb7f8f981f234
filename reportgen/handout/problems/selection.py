"""Selection by hand, from a printed table of residual sums of squares."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from reportgen.errors import ReportgenError
from reportgen.handout.answers import Answer, criterion_answer, f_answer, model_choice
from reportgen.handout.givens import WHOLE_TABLE_TERMS, Data
from reportgen.handout.problems.base import ProblemType, Request, Solution
from reportgen.handout.stand_in import Average, averaging
from reportgen.search.results import Winner
from reportgen.selection.findings import disagreements
from reportgen.selection.methods import Selection
from reportgen.selection.printed import PrintedTable, select_printed
from reportgen.selection.rule import Rule
from reportgen.selection.stepping import PROCEDURES, Path
from reportgen.stats.criteria import CRITERIA

BY_HAND = ("cp", "bic")


@dataclass(frozen=True)
class SelectionTask:
    table: PrintedTable
    rule: Rule
    procedures: tuple[str, ...]
    criteria: tuple[str, ...]
    average: Average | None


def pose(request: Request) -> SelectionTask:
    givens = request.givens
    if isinstance(givens, Data) and len(givens.source.names) > WHOLE_TABLE_TERMS:
        raise ReportgenError(
            f"It prints every subset, so it takes up to {WHOLE_TABLE_TERMS} terms.\n"
            'For more, use type = "analysis".'
        )
    if request.rule.criterion and CRITERIA[request.rule.key].needs_rows:
        raise ReportgenError(
            f'A printed table cannot be searched with rule = "{request.rule.key}".'
        )
    criteria = ("cp", "aic", "bic") if "aic" in request.parts else BY_HAND
    average = averaging(givens) if isinstance(givens, Data) else request.average
    return SelectionTask(request.table(), request.rule, procedures_in(request), criteria, average)


def procedures_in(request: Request) -> tuple[str, ...]:
    """Forward and backward are compared even where no part works them."""
    return tuple(key for key in PROCEDURES if key != "stepwise" or key in request.parts)


def solve(posed: SelectionTask) -> Solution:
    selection = only(select_printed(posed.table, posed.rule), (*posed.procedures, *posed.criteria))
    answers = path_answers(selection) | {"criteria": winner_answers(selection, BY_HAND)}
    answers["aic"] = winner_answers(selection, set(posed.criteria) - set(BY_HAND))
    working = {"selection": selection, "findings": disagreements(selection, "bic")}
    return Solution(working, answers, list(selection.picks.values()))


def only(selection: Selection, methods: Collection[str]) -> Selection:
    """Keep these methods, so that the key speaks of none that the student was not asked to run."""
    paths = {key: path for key, path in selection.paths.items() if key in methods}
    winners = {key: won for key, won in selection.search.winners.items() if key in methods}
    selection = replace(selection, paths=paths, search=replace(selection.search, winners=winners))
    for method in sorted(selection.outcomes.keys() - selection.picks.keys()):
        raise ReportgenError(f'The method "{method}" picks no model on these givens.')
    return selection


def path_answers(selection: Selection) -> dict[str, list[Answer]]:
    answers: dict[str, list[Answer]] = {}
    for key, path in selection.paths.items():
        assert isinstance(path, Path)
        answers[key] = [pick_answer(key, selection)]
        if key == "forward" and not selection.rule.criterion:
            first, *rest = (candidate.test for candidate in path.steps[0].candidates)
            answers[key].insert(0, f_answer("first_f", first, rest))
    return answers


def model_key(method: str) -> str:
    """The key of the answer that gives a method's model. A criterion's own key is for its value."""
    return method if method in PROCEDURES else f"{method}_model"


def pick_answer(method: str, selection: Selection) -> Answer:
    picks = selection.picks
    return model_choice(model_key(method), picks[method], selection.source, picks.values())


def winner_answers(selection: Selection, keys: Collection[str]) -> list[Answer]:
    answers: list[Answer] = []
    for key in keys:
        winner = selection.search.winners[key]
        assert isinstance(winner, Winner)
        answers.append(pick_answer(key, selection))
        answers.append(criterion_answer(key, winner.fit, winner.rivals, selection.source))
    return answers


TYPE = ProblemType(
    {"forward": 3, "backward": 3, "stepwise": 3, "criteria": 3, "aic": 2, "compare": 2},
    pose,
    solve,
    optional=("stepwise", "aic"),
    automatic={"forward": 2, "backward": 2, "stepwise": 2, "criteria": 2, "aic": 2},
)
