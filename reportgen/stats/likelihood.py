"""The likelihood-ratio test between two nested fits."""

from math import lgamma, log

from scipy.special import chdtrc, chdtri

from reportgen.stats.criteria import LIKELIHOOD_CRITERIA
from reportgen.stats.fit import Fit, NestedTest, Source, Undefined, fall_in_deviance


class LikelihoodRatioTest(NestedTest):
    """The statistic is the fall in deviance, which by chance alone is about χ² on `df1`."""

    __slots__ = ()

    def log_tail_on_one_df(self, statistic: float) -> float:
        return log_chi_square_tail(statistic, 1)

    def critical(self, tail: float) -> float:
        return float(chdtri(self.df1, max(tail, 1e-300)))

    def gain_at(self, statistic: float) -> float:
        return statistic


class MaximumLikelihood(Source):
    """A source whose models are compared by their likelihoods, with no variance to estimate."""

    criteria = LIKELIHOOD_CRITERIA

    def test(self, smaller: Fit, larger: Fit) -> LikelihoodRatioTest:
        if (df := larger.p - smaller.p) < 1:
            return LikelihoodRatioTest(smaller, larger, Undefined("dependent"), 0.0)
        fall = fall_in_deviance(smaller, larger)
        return LikelihoodRatioTest(smaller, larger, fall, log_chi_square_tail(fall, df))


def log_chi_square_tail(statistic: float, df: int) -> float:
    """Give ln P(χ² > statistic), also where the probability underflows."""
    if (tail := float(chdtrc(df, statistic))) > 1e-280:
        return log(tail)
    # Γ(a, x) = xᵃ⁻¹e⁻ˣ(1 + (a − 1)/x + (a − 1)(a − 2)/x² + …), whose terms fall fast this far out.
    a, x = df / 2, statistic / 2
    series = term = 1.0
    for k in range(1, 200):
        term *= (a - k) / x
        series += term
    return (a - 1) * log(x) - x + log(series) - lgamma(a)
