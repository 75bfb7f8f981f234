"""The partial F test between two nested fits."""

from math import inf, log, log1p

from scipy.special import betaincinv, betaln, fdtrc

from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import Fit, NestedTest, Source, Undefined, Value, fall_in_deviance


class FTest(NestedTest):
    """F does not exist where the extra terms add no rank, or the larger model fits exactly."""

    __slots__ = ()

    @property
    def f(self) -> Value:
        return self.statistic

    @property
    def df2(self) -> int:
        return self.larger.df_res

    @property
    def mean_gain(self) -> Value:
        return self.gain / self.df1 if self.df1 else Undefined("dependent")

    def log_tail_on_one_df(self, statistic: float) -> float:
        return log_tail(statistic, 1, max(self.df2, 1))

    def critical(self, tail: float) -> float:
        return critical_f(tail, self.df1, self.df2)

    def gain_at(self, statistic: float) -> float:
        return statistic * self.df1 * self.larger.ms_res


class LeastSquares(Source):
    """A source whose models are compared by F tests and by the criteria of least squares."""

    criteria = CRITERIA

    def test(self, smaller: Fit, larger: Fit) -> FTest:
        return f_test(smaller, larger)


def f_test(smaller: Fit, larger: Fit) -> FTest:
    df1, df2 = larger.p - smaller.p, larger.df_res
    if df1 < 1:
        return FTest(smaller, larger, Undefined("dependent"), 0.0)
    if df2 < 1:
        return FTest(smaller, larger, Undefined("no_residual_df"), 0.0)
    if larger.ss_res == 0:
        return FTest(smaller, larger, Undefined("exact_fit"), -inf if smaller.ss_res else 0.0)
    f = fall_in_deviance(smaller, larger) / df1 / larger.ms_res
    return FTest(smaller, larger, f, log_tail(f, df1, df2))


def log_tail(f: float, df1: int, df2: int) -> float:
    """ln P(F > f), also where the probability underflows."""
    tail = float(fdtrc(df1, df2, f))
    if tail > 1e-280:
        return log(tail)
    # I_x(a, b) = xᵃ(1 − x)ᵇ⁻¹ ₂F₁(1 − b, 1; a + 1; −x/(1 − x)) / (a B(a, b)), which this far out
    # in the tail is a quickly falling series.
    a, b, odds = df2 / 2, df1 / 2, df2 / (df1 * f)
    series = term = 1.0
    for k in range(200):
        term *= (b - 1 - k) / (a + 1 + k) * odds
        series += term
        if abs(term) < 1e-17:
            break
    return -a * log1p(1 / odds) - (b - 1) * log1p(odds) + log(series / a) - float(betaln(a, b))


def critical_f(tail: float, df1: int, df2: int) -> float:
    """The F that is exceeded with probability `tail`."""
    x = float(betaincinv(df2 / 2, df1 / 2, max(tail, 1e-150)))
    return df2 / df1 * (1 - x) / x
