"""Where the rows do not behave as a logistic or count model says that they should."""

from dataclasses import dataclass
from math import exp, log, sqrt
from typing import ClassVar

import numpy as np
from scipy.special import ndtr

from reportgen.selection.findings.residuals import FEWEST_DF, LEVEL
from reportgen.stats.glm.diagnostics import GlmDiagnostics, cumulative
from reportgen.stats.glm.families import Binomial, NegativeBinomial, Poisson
from reportgen.stats.glm.model import GlmModel, is_yes_or_no
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.likelihood import log_chi_square_tail

NOTABLE_DISPERSION = 1.25
NOTABLE_ZEROS = 0.02
"""The zeros that a model misses must be at least this share of the rows."""
NOTABLE_SHARE = 0.005
"""A square must remove this share of the deviance."""


@dataclass(frozen=True)
class Overdispersion:
    """The counts vary more than a Poisson or binomial model allows."""

    kind: ClassVar[str] = "overdispersion"
    dispersion: float
    """This is Pearson's χ² over its degrees of freedom."""
    p_value: float
    negative_binomial_aic: float | None
    """The same terms have this AIC in a negative binomial model."""


@dataclass(frozen=True)
class ExcessZeros:
    kind: ClassVar[str] = "excess_zeros"
    observed: int
    expected: float
    p_value: float
    overdispersed: bool


@dataclass(frozen=True)
class LinkCurvature:
    """Adding the square of `term`, or of the linear predictor if it is None, helps."""

    kind: ClassVar[str] = "link_curvature"
    term: str | None
    gain: float
    p_value: float
    """It allows for overdispersion, for dependent rows and for the number of squares tried."""


@dataclass(frozen=True)
class UnlikelyRow:
    kind: ClassVar[str] = "unlikely_row"
    position: int
    observed: float
    fitted: float
    probability: float
    """The model gives this probability to an outcome so far out, or further."""


Misfit = Overdispersion | ExcessZeros | LinkCurvature | UnlikelyRow


def misfits(model: GlmModel, diagnostics: GlmDiagnostics, effective_rows: float) -> list[Misfit]:
    if model.fit.df_res < FEWEST_DF or model.fit.deviance == 0:
        return []
    dispersed, effective_share = overdispersion(model), effective_rows / model.fit.n
    return [
        *dispersed,
        *_excess_zeros(model, effective_share, bool(dispersed)),
        *_curvature(model, effective_share),
        *([] if dispersed else _unlikely_row(model, diagnostics)),
    ]


def overdispersion(model: GlmModel) -> list[Overdispersion]:
    """Pearson's χ² misleads where the means are small, so Dean's score test has to agree."""
    family, eta, source = model.family, model.finite.at.eta, model.source
    if is_yes_or_no(family) or isinstance(family, NegativeBinomial):
        return []
    weights, mu = family.weights / family.weights.mean(), family.mean(eta)
    variance, surplus = family.variance(eta), family.y - family.trials * mu
    skew, pairs = 1 - 2 * mu, 1 - 1 / family.trials
    if not isinstance(family, Binomial):
        skew, pairs = np.ones(len(mu)), np.ones(len(mu))
    excess = weights @ (surplus**2 - skew * surplus - variance)
    p_value = float(ndtr(-excess / sqrt(2 * (weights * variance) ** 2 @ pairs + 1e-300)))
    dispersion = model.dispersion
    if p_value >= LEVEL or dispersion < NOTABLE_DISPERSION:
        return []
    aic = None
    if isinstance(family, Poisson):
        x = source.x[:, source.geometry.columns(model.fit.subset)]
        wider = NegativeBinomial(family.y, family.weights, family.offset)
        other = GlmSource(x, wider, list(map(str, range(x.shape[1]))), None, source.intercept)
        aic = other.criteria["aic"].loss(other.full, other)
    return [Overdispersion(dispersion, p_value, aic)]


def expected_zeros(model: GlmModel) -> np.ndarray:
    return cumulative(model.family, np.zeros(model.fit.n), model.finite.at.eta, model.fit.theta)


def _excess_zeros(model: GlmModel, effective_share: float, dispersed: bool) -> list[ExcessZeros]:
    if is_yes_or_no(model.family) or np.ptp(model.family.weights):
        return []
    chances, observed = expected_zeros(model), int((model.family.y == 0).sum())
    excess = observed - float(chances.sum())
    variance = float(chances @ (1 - chances)) / effective_share
    p_value = float(ndtr(-(excess - 0.5) / sqrt(variance + 0.25)))
    notable = p_value < LEVEL and excess > max(NOTABLE_ZEROS * model.fit.n, 2)
    return [ExcessZeros(observed, float(chances.sum()), p_value, dispersed)] if notable else []


def _curvature(model: GlmModel, effective_share: float) -> list[LinkCurvature]:
    source, subset, geometry = model.source, model.fit.subset, model.source.geometry
    if not subset or model.bias_reduced:
        return []
    values: dict[str | None, np.ndarray] = {
        source.names[t]: source.x[:, geometry.starts[t]] for t in subset if source.widths[t] == 1
    }
    values[None] = model.finite.at.eta - model.family.offset
    squares = [((v - v.mean()) / (np.ptp(v) or 1)) ** 2 for v in values.values()]
    own = source.x[:, geometry.columns(subset)]
    names = list(map(str, range(1 + len(squares))))
    widths = [own.shape[1], *[1] * len(squares)]
    wider = GlmSource(
        np.column_stack([own, *squares]), model.family, names, widths, source.intercept
    )
    larger = wider.additions((0,), range(1, len(names)))
    tests = [wider.test(wider.fit((0,)), fit) for fit in larger]
    gains = {name: test.gain for name, test in zip(values, tests, strict=True) if test.df1}
    if not gains:
        return []
    name = max(gains, key=lambda name: round(gains[name], 6))
    statistic = gains[name] * effective_share / model.excess_variance
    log_p = log(len(gains)) + log_chi_square_tail(statistic, 1)
    notable = log_p < log(LEVEL) and gains[name] > NOTABLE_SHARE * model.fit.deviance
    return [LinkCurvature(name, gains[name], exp(log_p))] if notable else []


def _unlikely_row(model: GlmModel, diagnostics: GlmDiagnostics) -> list[UnlikelyRow]:
    family, eta, theta = model.family, model.finite.at.eta, model.fit.theta
    up_to, below = (cumulative(family, family.y - k, eta, theta) for k in (0, 1))
    tails = np.minimum(up_to, 1 - below)
    row = int(tails.argmin())
    if 2 * tails[row] * len(tails) >= LEVEL:
        return []
    observed, fitted = float(family.y[row]), float(diagnostics.fitted[row])
    return [UnlikelyRow(row, observed, fitted, float(tails[row]))]
