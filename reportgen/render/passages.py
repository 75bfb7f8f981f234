"""The formats of a worked passage, so that its prose, its equation and its table round alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.render import outline
from reportgen.render.equations import fine_enough, without_a_half, worked
from reportgen.render.numbers import Figures, Format
from reportgen.selection.rule import Rule
from reportgen.selection.stepping import Step
from reportgen.stats.fit import NestedTest, Source, Undefined
from reportgen.stats.ftest import FTest

DEVIANCES = ("smaller", "larger", "ss")
"""The operands that a step also gives in its prose and its table."""


@dataclass(frozen=True)
class StepFormats:
    amount: Format
    """This is for SS_Res or the deviance, and for its changes."""
    statistic: Format
    criterion: Format
    """This is for the rule's criterion, if it has one."""
    equation: str | None
    """The first candidate's statistic or criterion, as LaTeX for "arithmetic = value"."""


def step_formats(step: Step, rule: Rule, source: Source, figures: Figures) -> StepFormats:
    shown, best = outline.candidates(step), step.best
    deviances = [step.before.deviance, *(candidate.after.deviance for candidate in shown)]
    amount = figures.column(deviances).apart(*deviances[:2])
    rivals = [candidate.test.statistic for candidate in shown[:2]]
    statistic = figures.f(best.test.statistic, step.bar).apart(step.bar, *rivals)
    criterion = figures.statistic
    if rule.criterion:
        criterion = figures.criterion(rule.key, step.value, *(each.value for each in shown[:2]))
        expression, result = source.criteria[rule.key].expression, best.value
    else:
        expression, result = statistic_expression(best.test), best.test.statistic
    if expression is None or result is None or isinstance(result, Undefined):
        return StepFormats(amount, statistic, criterion, None)
    if rule.criterion:
        operands = source.criteria[rule.key].operands(best.after, source)
        form = criterion = without_a_half(result, criterion)
    else:
        operands = statistic_operands(best.test)
        form = statistic = without_a_half(result, statistic)
    printed_as = fine_enough(expression, result, form, dict.fromkeys(DEVIANCES, amount), **operands)
    equation = worked(expression, result, form, True, printed_as, **operands)
    return StepFormats(printed_as["ss"], statistic, criterion, equation)


def statistic_expression(test: NestedTest) -> str:
    """The arithmetic of a partial F, or else of a likelihood-ratio statistic."""
    if not isinstance(test, FTest):
        return "smaller - larger"
    gain = "(smaller - larger)" if test.df1 == 1 else "((smaller - larger) / df1)"
    return f"{gain} / (larger / df2)"


def statistic_operands(test: NestedTest) -> dict[str, float]:
    smaller, larger = test.smaller, test.larger
    return {
        "smaller": smaller.deviance,
        "larger": larger.deviance,
        "df1": test.df1,
        "df2": larger.df_res,
    }


@dataclass(frozen=True)
class DeletionFormats:
    """These serve a table of deleted residuals, and the row of it that is worked by hand."""

    level: Format
    """This is for the response, and for the errors made without a row."""
    residual: Format
    leverage: Format
    equation: str | None


def deletion_formats(
    cells: Sequence[Mapping[str, float]], checked: Mapping[str, float] | None, figures: Figures
) -> DeletionFormats:
    level = figures.level(cell["residual"] for cell in cells)
    leverages = [cell["leverage"] for cell in cells]
    leverage = figures.share(*leverages)
    if 0 < min(leverages) < 0.005:
        leverage = Format(2).apart(max(leverages), 1.0)
    if checked is None:
        return DeletionFormats(level, level, leverage, None)
    result, operands = checked["deleted"], {"e": checked["residual"], "h": checked["leverage"]}
    level = without_a_half(result, figures.like_answers(level, result))
    found = fine_enough("e / (1 - h)", result, level, {"e": level, "h": leverage}, **operands)
    equation = worked("e / (1 - h)", result, level, True, found, **operands)
    return DeletionFormats(level, found["e"], found["h"], equation)
