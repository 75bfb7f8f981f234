"""How models that were fitted by maximum likelihood are compared: by a test, or by a criterion."""

from abc import ABC
from math import lgamma, log

from scipy.special import chdtrc, chdtri

from reportgen.stats.criteria import OPERANDS, TOO_LARGE, Criterion, Obstacle
from reportgen.stats.fit import Fit, NestedTest, Source, Undefined, fall_in_deviance
from reportgen.stats.glm.families import Family


class LikelihoodRatioTest(NestedTest):
    """The statistic is the fall in deviance, which is referred to χ²."""

    __slots__ = ()

    def log_tail_on_one_df(self, statistic: float) -> float:
        return log_tail(statistic, 1)

    def critical(self, tail: float) -> float:
        return float(chdtri(self.df1, max(tail, 1e-300)))

    def gain_at(self, statistic: float) -> float:
        return statistic


class LikelihoodCriterion(Criterion):
    """Its expression may also use ll, which is ln L, and k, which is p with θ counted."""

    def operands(self, fit: Fit, source: Source) -> dict[str, float]:
        assert isinstance(source, Likelihood)
        own = {"ll": source.family.saturated - fit.deviance / 2, "k": source.parameters(fit)}
        names = (name for name in self._code.co_names if name != "ln")
        return {name: own[name] if name in own else OPERANDS[name](fit, source) for name in names}


NO_ROOM: Obstacle = (
    "too_few_rows",
    lambda fit, source: isinstance(source, Likelihood) and fit.n - source.parameters(fit) < 2,
)

LIKELIHOOD_CRITERIA: dict[str, Criterion] = {
    "aic": LikelihoodCriterion("-2 * ll + 2 * k"),
    "aicc": LikelihoodCriterion("-2 * ll + 2 * k + 2 * k * (k + 1) / (n - k - 1)", (NO_ROOM,)),
    "bic": LikelihoodCriterion("-2 * ll + k * ln(n)"),
    "ebic": LikelihoodCriterion("-2 * ll + k * ln(n) + 2 * slopes * ln(candidates)", (TOO_LARGE,)),
}


class Likelihood(Source, ABC):
    """A source whose models are compared by their likelihoods."""

    family: Family
    criteria = LIKELIHOOD_CRITERIA

    def parameters(self, fit: Fit) -> int:
        return fit.p + self.family.extra_parameters

    def test(self, smaller: Fit, larger: Fit) -> LikelihoodRatioTest:
        if (df := larger.p - smaller.p) < 1:
            return LikelihoodRatioTest(smaller, larger, Undefined("dependent"), 0.0)
        gain = fall_in_deviance(smaller, larger)
        return LikelihoodRatioTest(smaller, larger, gain, log_tail(gain, df))


def log_tail(statistic: float, df: int) -> float:
    """ln P(χ² > statistic). Where the probability underflows, an asymptotic series gives it."""
    if (tail := float(chdtrc(df, statistic))) > 1e-280:
        return log(tail)
    a, x = df / 2, statistic / 2
    series = term = 1.0
    for j in range(1, 200):
        term *= (a - j) / x
        series += term
    return (a - 1) * log(x) - x + log(series) - lgamma(a)
