"""Properties of Cp and adjusted R², proved and then checked on a table."""

from reportgen.handout.answers import Answer, criterion_answer, defined, model_choice
from reportgen.handout.givens import listed_fits
from reportgen.handout.problems.base import ProblemType, Request, Solution
from reportgen.selection.printed import PrintedTable
from reportgen.stats.criteria import ms_res_at_zero_cp
from reportgen.stats.scores import score


def solve(table: PrintedTable) -> Solution:
    fits = listed_fits(table)
    scores = [score(fit, table) for fit in fits]
    lowest = min(scores, key=lambda each: defined(each.criteria["cp"]))
    ranked = sorted(scores, key=lambda each: each.fit.ms_res)
    working = {
        "full": score(table.full, table),
        "lowest": lowest,
        "bound": ms_res_at_zero_cp(lowest.fit, table),
        "ranked": ranked,
    }
    answers: dict[str, list[Answer]] = {
        "negative_cp": [criterion_answer("cp", lowest.fit, fits, table)],
        "adjusted": [model_choice("adjusted", ranked[0].fit, table)],
    }
    return Solution(working, answers, [lowest.fit, ranked[0].fit])


TYPE = ProblemType(
    {"full_cp": 2, "negative_cp": 4, "adjusted": 3},
    Request.table,
    solve,
    automatic={"negative_cp": 1, "adjusted": 1},
)
