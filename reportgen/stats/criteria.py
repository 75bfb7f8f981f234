"""The figures by which models are compared.

Each criterion is one expression, which gives both its value and its worked equation.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import inf, log
from types import CodeType
from typing import Literal

from reportgen.stats.fit import Fit, Reason, Source, Undefined, Value

OPERANDS: dict[str, Callable[[Fit, Source], float]] = {
    "n": lambda fit, _: fit.n,
    "p": lambda fit, _: fit.p,
    "ss": lambda fit, _: fit.ss_res,
    "df": lambda fit, _: fit.df_res,
    "total": lambda _, source: source.null.ss_res,
    "total_df": lambda _, source: source.null.df_res,
    "variance": lambda _, source: source.full.ms_res,
    "slopes": lambda fit, source: fit.p - source.null.p,
    "candidates": lambda _, source: len(source.names),
    "minus_2_ln_l": lambda fit, source: fit.deviance - 2 * source.saturated_log_likelihood,
    "k": lambda fit, source: fit.p + source.extra_parameters,
}
"""What each name in an expression stands for."""

Obstacle = tuple[Reason, Callable[[Fit, Source], bool]]
"""A reason why a criterion may have no value, and the condition under which it applies."""

EXACT: Obstacle = "exact_fit", lambda fit, _: fit.ss_res == 0
NO_DF: Obstacle = "no_residual_df", lambda fit, _: fit.df_res < 1
FULL_EXACT: Obstacle = "exact_fit", lambda _, source: source.full.ss_res == 0
FULL_NO_DF: Obstacle = "no_residual_df", lambda _, source: source.full.df_res < 1
TOO_FEW_ROWS: Obstacle = "too_few_rows", lambda fit, _: fit.df_res < 3
TOO_FEW_FOR_K: Obstacle = (
    "too_few_rows",
    lambda fit, source: fit.df_res - source.extra_parameters < 2,
)
TOO_LARGE: Obstacle = (
    "too_large",
    lambda fit, source: (fit.p - source.null.p) * log(len(source.names)) > fit.n,
)
"""Among models of more than n/ln(candidates) slopes, some fit any response too well."""


@dataclass(frozen=True)
class Criterion:
    """A figure that picks a model."""

    expression: str | None
    """Arithmetic on OPERANDS. It is None for the leave-one-out loss, which needs the rows."""
    obstacles: tuple[Obstacle, ...] = ()
    scale: Literal["likelihood", "share", "squares"] = "likelihood"
    """Its values are like those of AIC, those of R², or sums of squares."""
    maximise: bool = False

    @property
    def needs_rows(self) -> bool:
        """Any other criterion depends only on the deviance and p, and worsens with each."""
        return self.expression is None

    @property
    def logarithmic(self) -> bool:
        """Whether it holds ln SS_Res, so that an exact fit has no value and yet beats any other."""
        return EXACT in self.obstacles

    def operands(self, fit: Fit, source: Source) -> dict[str, float]:
        return {name: OPERANDS[name](fit, source) for name in self._code.co_names if name != "ln"}

    def value(self, fit: Fit, source: Source) -> Value:
        if self.expression is None:
            return source.press(fit.subset)
        for reason, applies in self.obstacles:
            if applies(fit, source):
                return Undefined(reason)
        return float(eval(self._code, {"ln": log}, self.operands(fit, source)))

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

    @property
    def _code(self) -> CodeType:
        return _compiled(self.expression or "None")


@cache
def _compiled(expression: str) -> CodeType:
    return compile(expression, "<criterion>", "eval")


CRITERIA = {
    "cp": Criterion("ss / variance - n + 2 * p", (FULL_NO_DF, FULL_EXACT)),
    "aic": Criterion("n * ln(ss / n) + 2 * p", (EXACT,)),
    # Hurvich and Tsai's correction counts the variance as a parameter.
    "aicc": Criterion(
        "n * ln(ss / n) + 2 * p + 2 * (p + 1) * (p + 2) / (n - p - 2)", (TOO_FEW_ROWS, EXACT)
    ),
    "bic": Criterion("n * ln(ss / n) + p * ln(n)", (EXACT,)),
    # Chen and Chen's extended BIC also charges each slope for the candidates that it had to beat.
    "ebic": Criterion(
        "n * ln(ss / n) + p * ln(n) + 2 * slopes * ln(candidates)", (TOO_LARGE, EXACT)
    ),
    "adj_r2": Criterion("1 - (ss / df) / (total / total_df)", (NO_DF,), "share", maximise=True),
    "press": Criterion(None, scale="squares"),
}
"""These are the criteria of least squares."""

LIKELIHOOD_CRITERIA = {
    "aic": Criterion("minus_2_ln_l + 2 * k"),
    "aicc": Criterion("minus_2_ln_l + 2 * k + 2 * k * (k + 1) / (n - k - 1)", (TOO_FEW_FOR_K,)),
    "bic": Criterion("minus_2_ln_l + k * ln(n)"),
    "ebic": Criterion("minus_2_ln_l + k * ln(n) + 2 * slopes * ln(candidates)", (TOO_LARGE,)),
}
"""These are the criteria of every other family. They keep all the likelihood's constants."""

USUAL_CRITERIA = tuple(key for key in CRITERIA if key != "ebic")
"""Every report compares these. Extended BIC joins them where it chooses."""


def predicted_r2(press: Value, ss_total: float) -> Value:
    return press if isinstance(press, Undefined) else 1 - press / ss_total


def ms_res_at_zero_cp(fit: Fit, source: Source) -> float:
    """Cp is negative exactly when MS_Res is below this."""
    return source.full.ms_res * (fit.n - 2 * fit.p) / fit.df_res
