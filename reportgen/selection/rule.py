"""When terms earn their place: by an F threshold, a p-value or a criterion."""

from dataclasses import dataclass, replace
from math import exp, inf, log
from typing import Literal

from reportgen.stats.criteria import CRITERIA, Criterion
from reportgen.stats.fit import NestedTest, Source, Undefined
from reportgen.stats.ties import Side, side

Action = Literal["add", "remove"]

DEFAULT_THRESHOLDS = {"f": 4.0, "p": 0.05}


@dataclass(frozen=True)
class Rule:
    """`key` is "f", "p" or a key of CRITERIA. Criteria ignore the two thresholds."""

    key: str = "f"
    enter: float = DEFAULT_THRESHOLDS["f"]
    remove: float = DEFAULT_THRESHOLDS["f"]

    @property
    def criterion(self) -> bool:
        """Whether a criterion decides, and not a test."""
        return self.key in CRITERIA

    def threshold(self, action: Action) -> float:
        return self.enter if action == "add" else self.remove

    def prefers_larger(self, test: NestedTest, action: Action, source: Source) -> bool:
        """A tie goes to the smaller model."""
        return test.df1 > 0 and self.evidence(test, action, source) == "above"

    def evidence(self, test: NestedTest, action: Action, source: Source) -> Side:
        """Say where the evidence for the larger model lies against what the rule asks of it."""
        if criterion := source.criteria.get(self.key):
            got, bar = criterion.loss(test.larger, source), criterion.loss(test.smaller, source)
        else:
            got, bar = test.log_p, self._log_tail(test, action)
        return side(bar, got)

    def bar(self, test: NestedTest, action: Action, source: Source) -> float | None:
        """Give the statistic above which the larger model is preferred, where there is one."""
        if isinstance(test.statistic, Undefined):
            return None
        if criterion := source.criteria.get(self.key):
            return break_even(criterion, test, source)
        if self.key == "f" and test.df1 == 1:
            return self.threshold(action)
        return test.critical(exp(self._log_tail(test, action)))

    def _log_tail(self, test: NestedTest, action: Action) -> float:
        """A term of several columns is held to the tail that the threshold has on 1 df."""
        threshold = self.threshold(action)
        return log(threshold) if self.key == "p" else test.log_tail_on_one_df(threshold)


def break_even(criterion: Criterion, test: NestedTest, source: Source) -> float | None:
    """Find by bisection the statistic at which a criterion rates two nested models alike."""
    target = criterion.loss(test.larger, source)
    if criterion.needs_rows or target in (inf, -inf):
        return None

    def prefers_larger(statistic: float) -> bool:
        deviance = test.larger.deviance + test.gain_at(statistic)
        return target < criterion.loss(replace(test.smaller, deviance=deviance), source)

    low, high = 0.0, 1.0
    while not prefers_larger(high):
        low, high = high, 2 * high
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (low, middle) if prefers_larger(middle) else (middle, high)
    return round(high, 10)
