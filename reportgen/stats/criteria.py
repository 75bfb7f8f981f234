"""The figures by which models are compared."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, log
from typing import Literal

from reportgen.stats.fit import Fit, Source, Undefined, Value


def r2(fit: Fit, source: Source) -> float:
    return 1 - fit.ss_res / source.null.ss_res


def adjusted_r2(fit: Fit, source: Source) -> Value:
    if fit.df_res < 1:
        return Undefined("no_residual_df")
    return 1 - fit.ms_res / source.null.ms_res


def mallows_cp(fit: Fit, source: Source) -> Value:
    """Close to p when the subset leaves out nothing that matters."""
    if source.full.df_res < 1:
        return Undefined("no_residual_df")
    if source.full.ss_res == 0:
        return Undefined("exact_fit")
    return fit.ss_res / source.full.ms_res - fit.n + 2 * fit.p


def ms_res_at_zero_cp(fit: Fit, source: Source) -> float:
    """Cp is negative exactly when MS_Res is below this."""
    return source.full.ms_res * (fit.n - 2 * fit.p) / fit.df_res


def _information(fit: Fit, penalty: float) -> Value:
    if fit.ss_res == 0:
        return Undefined("exact_fit")
    return fit.n * log(fit.ss_res / fit.n) + penalty


def aic(fit: Fit, source: Source) -> Value:
    return _information(fit, 2 * fit.p)


def aicc(fit: Fit, source: Source) -> Value:
    """Hurvich and Tsai's correction, which counts the variance as a parameter: k = p + 1."""
    k = fit.p + 1
    if fit.n - k - 1 < 1:
        return Undefined("too_few_rows")
    return _information(fit, 2 * fit.p + 2 * k * (k + 1) / (fit.n - k - 1))


def bic(fit: Fit, source: Source) -> Value:
    return _information(fit, fit.p * log(fit.n))


def extended_bic(fit: Fit, source: Source) -> Value:
    """Chen and Chen's BIC, which also charges each slope for the k candidates that it had to beat.

    Among models of more than n/ln k slopes some fit any response too well for that charge, so
    those have no value.
    """
    slopes, log_k = fit.p - source.null.p, log(len(source.names))
    if slopes * log_k > fit.n:
        return Undefined("too_large")
    return _information(fit, fit.p * log(fit.n) + 2 * slopes * log_k)


def press(fit: Fit, source: Source) -> Value:
    return source.press(fit.subset)


def predicted_r2(press: Value, ss_total: float) -> Value:
    return press if isinstance(press, Undefined) else 1 - press / ss_total


@dataclass(frozen=True)
class Criterion:
    """A figure that picks a model."""

    value: Callable[[Fit, Source], Value]
    scale: Literal["likelihood", "share", "squares"] = "likelihood"
    """What its values are like: AIC's, those of R², or sums of squares."""
    maximise: bool = False
    logarithmic: bool = False
    """It holds ln SS_Res, so an exact fit has no value and yet beats every other."""
    needs_rows: bool = False
    """False if it depends on the subset only through SS_Res and p, and worsens with each."""

    def loss(self, fit: Fit, source: Source) -> float:
        """Lower is better, and infinity cannot win. The response's unit does not affect a gap."""
        value = self.value(fit, source)
        if isinstance(value, Undefined):
            return -inf if self.logarithmic and value.reason == "exact_fit" else inf
        if self.scale == "likelihood":
            return value
        # Close to 1, adjusted R² has no digits left to tell models apart. MS_Res has.
        squares = fit.ms_res if self.scale == "share" else value
        return log(squares) if squares > 0 else -inf


CRITERIA = {
    "cp": Criterion(mallows_cp),
    "aic": Criterion(aic, logarithmic=True),
    "aicc": Criterion(aicc, logarithmic=True),
    "bic": Criterion(bic, logarithmic=True),
    "ebic": Criterion(extended_bic, logarithmic=True),
    "adj_r2": Criterion(adjusted_r2, "share", maximise=True),
    "press": Criterion(press, "squares", needs_rows=True),
}

USUAL_CRITERIA = tuple(key for key in CRITERIA if key != "ebic")
"""Those that every report compares. Extended BIC joins them where it chooses."""
