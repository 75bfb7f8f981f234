"""Simulated yes/no responses and counts, on the same kinds of rows as least squares is tried on.

Each row's normal error picks a quantile of its response's distribution. So the rows keep their
dependence, while the model of their means is exactly right.
"""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import stats
from scipy.special import expit, ndtr

from benchmarks.kinds_of_rows import Kind, copied, grouped, normal, panel, series, shuffled


def yes_or_no(constant=0.0):
    return lambda effect, frame: 1 * (ndtr(frame.y) < expit(constant + effect))


def counts(mean, theta=1e6, zeros=0.0):
    def respond(effect, frame):
        mu = mean * np.exp(effect) * frame.get("years", 1)
        share = np.clip((ndtr(frame.y) - zeros) / (1 - zeros), 1e-300, 1 - 1e-12)
        return stats.nbinom.ppf(share, theta, theta / (theta + mu))

    return respond


def successes(effect, frame):
    """They are beta-binomial, with about four times the binomial's variance."""
    chance = expit(effect - 0.5)
    return stats.betabinom.ppf(ndtr(frame.y), frame.trials, 6 * chance, 6 * (1 - chance))


def with_column(name, values):
    return lambda rng, n: normal()(rng, n).assign(**{name: values(rng, n)})


def skewed_with_a_factor(rng: Generator, n: int) -> pd.DataFrame:
    frame = normal()(rng, n)
    frame[["a", "d"]] = np.exp(frame[["a", "d"]])
    return frame.assign(soil=rng.choice(list("ABCD"), n, p=[0.5, 0.3, 0.15, 0.05]))


def unit_panel(rng: Generator, n: int) -> pd.DataFrame:
    return panel(30)(rng, n).assign(y=lambda frame: frame.y / 2**0.5)


def logistic(draw, rows, slope, constant=0.0, *, fresh=300, settings=(), **more):
    settings = {"family": "binomial", **dict(settings)}
    return Kind(draw, rows, slope, fresh, settings=settings, respond=yes_or_no(constant), **more)


def counted(draw, rows, slope, respond, family="poisson", *, fresh=300, settings=(), **more):
    settings = {"family": family, "not_missing": [99, 999], **dict(settings)}
    return Kind(draw, rows, slope, fresh, settings=settings, respond=respond, **more)


EXPOSED = with_column("years", lambda rng, n: rng.lognormal(0, 1, n))
TRIED = with_column("trials", lambda rng, n: rng.integers(10, 40, n))
NEGATIVE_BINOMIAL = "negative_binomial"

FAMILY_KINDS = {
    "yes-no": logistic(normal(), 200, 0.7),
    "yes-no-small": logistic(normal(), 40, 1.8),
    "yes-no-correlated": logistic(normal(8, 0.6), 250, 1.0),
    "yes-no-rare": logistic(skewed_with_a_factor, 600, 0.8, -3.8),
    "yes-no-near-separation": logistic(normal(), 80, 6.0),
    "yes-no-copies": logistic(normal(), 120, 1.0, save=copied),
    "yes-no-wide": logistic(normal(80), 120, 2.0, settings={"budget": 50}),
    "yes-no-groups": logistic(grouped(10, 0.6, "clinic_id"), 300, 1.0, save=shuffled),
    "yes-no-series": logistic(series(0.8), 250, 1.0, fresh=50),
    "yes-no-undated-series": logistic(series(0.8, dated=False), 250, 1.0, fresh=50),
    "yes-no-panel": logistic(unit_panel, 360, 0.6, fresh=60),
    "trials-overdispersed": Kind(TRIED, 80, 0.4, settings={"trials": "trials"}, respond=successes),
    "poisson": counted(normal(), 100, 0.25, counts(3)),
    "poisson-sparse": counted(skewed_with_a_factor, 300, 0.5, counts(0.15)),
    "poisson-overdispersed": counted(normal(), 120, 0.5, counts(8, 1)),
    "poisson-excess-zeros": counted(normal(), 150, 0.4, counts(5, zeros=0.35)),
    "poisson-exposure": counted(EXPOSED, 150, 0.45, counts(3, 2), settings={"exposure": "years"}),
    "poisson-series": counted(series(0.7), 150, 0.4, counts(6, 3), fresh=30),
    "negative-binomial": counted(normal(), 120, 0.45, counts(8, 1), NEGATIVE_BINOMIAL),
    "negative-binomial-groups": counted(
        grouped(8, 0.6, "subject_id"), 240, 0.5, counts(5, 2), NEGATIVE_BINOMIAL, save=shuffled
    ),
}
