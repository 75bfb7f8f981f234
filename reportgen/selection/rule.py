"""When terms earn their place: by an F threshold, a p-value or a criterion."""

from dataclasses import dataclass, replace
from math import exp, inf, log
from typing import Literal

from reportgen.stats.criteria import CRITERIA, Criterion
from reportgen.stats.fit import Fit, Source, Undefined
from reportgen.stats.ftest import FTest, critical_f, log_tail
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
    def criterion(self) -> Criterion | None:
        return CRITERIA.get(self.key)

    def threshold(self, action: Action) -> float:
        return self.enter if action == "add" else self.remove

    def prefers_larger(self, test: FTest, action: Action, source: Source) -> bool:
        """A tie goes to the smaller model."""
        return test.df1 > 0 and self.evidence(test, action, source) == "above"

    def evidence(self, test: FTest, action: Action, source: Source) -> Side:
        """Say where the evidence for the larger model lies against what the rule asks of it."""
        if criterion := self.criterion:
            got, bar = criterion.loss(test.larger, source), criterion.loss(test.smaller, source)
        else:
            got, bar = test.log_p, self._log_tail(test, action)
        return side(bar, got)

    def bar(self, test: FTest, action: Action, source: Source) -> float | None:
        """The value of F above which the larger model is preferred, where there is one."""
        if isinstance(test.f, Undefined):
            return None
        if criterion := self.criterion:
            return break_even(criterion, test.smaller, test.larger, source)
        if self.key == "f" and test.df1 == 1:
            return self.threshold(action)
        return critical_f(exp(self._log_tail(test, action)), test.df1, test.df2)

    def _log_tail(self, test: FTest, action: Action) -> float:
        """A term of several columns is held to the tail that an F threshold has on 1 df."""
        threshold = self.threshold(action)
        return log(threshold) if self.key == "p" else log_tail(threshold, 1, max(test.df2, 1))


def break_even(criterion: Criterion, smaller: Fit, larger: Fit, source: Source) -> float | None:
    """The partial F at which a criterion rates two nested models alike, found by bisection."""
    target = criterion.loss(larger, source)
    if criterion.needs_rows or target in (inf, -inf):
        return None

    def prefers_larger(f: float) -> bool:
        ss_res = larger.ss_res + f * (larger.p - smaller.p) * larger.ms_res
        return target < criterion.loss(replace(smaller, ss_res=ss_res), source)

    low, high = 0.0, 1.0
    while not prefers_larger(high):
        low, high = high, 2 * high
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (low, middle) if prefers_larger(middle) else (middle, high)
    return round(high, 10)
