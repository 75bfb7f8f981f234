"""Simulated rows of the kinds that people have, for measuring whether a report's claims hold."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.signal import lfilter

REAL = ("b", "c")
"""The candidates that have an effect, in the data sets where any has."""

Draw = Callable[[Generator, int], pd.DataFrame]
"""Gives so many rows: candidates, any columns that label the rows, and the errors as `y`."""


@dataclass(frozen=True)
class Kind:
    draw: Draw
    rows: int
    slope: float
    fresh: int = 300
    """The rows that follow those which the report sees, and that it is asked to predict."""
    save: Callable[[pd.DataFrame, Generator], pd.DataFrame] = lambda frame, _: frame
    """What happens to the rows on their way to the file."""
    settings: dict[str, object] = field(default_factory=dict)
    respond: Callable[[pd.Series, pd.DataFrame], object] = lambda effect, frame: frame.y + effect
    """Makes the response from the candidates' effect, and from the rows with their errors."""

    def simulate(self, rng: Generator, effects: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
        frame = self.draw(rng, self.rows + self.fresh)
        frame["y"] = self.respond(effects * self.slope * frame[list(REAL)].sum(axis=1), frame)
        return self.save(frame[: self.rows], rng).reset_index(drop=True), frame[self.rows :]


def table(values: np.ndarray, **labels: object) -> pd.DataFrame:
    names = ["y", *"abcde", *(f"x{j}" for j in range(6, values.shape[1]))]
    return pd.DataFrame(values, columns=names).assign(**labels)


def normal(terms: int = 5, correlation: float = 0.0) -> Draw:
    def draw(rng: Generator, n: int) -> pd.DataFrame:
        values = rng.normal(size=(n, terms + 1))
        values[:, 1:] *= (1 - correlation) ** 0.5
        values[:, 1:] += correlation**0.5 * rng.normal(size=(n, 1))
        return table(values)

    return draw


def fanning(rng: Generator, n: int) -> pd.DataFrame:
    frame = np.exp(table(rng.normal(size=(n, 6))))
    return frame.assign(y=frame.a * rng.normal(size=n))


def skewed(rng: Generator, n: int) -> pd.DataFrame:
    return np.exp(table(rng.normal(size=(n, 6))))


def weighted_with_a_factor(rng: Generator, n: int) -> pd.DataFrame:
    """The rarest level is the noisiest, which the weights do not know."""
    soil = rng.choice(["clay", "loam", "sand", "silt"], n, p=[0.4, 0.3, 0.2, 0.1])
    frame = table(rng.normal(size=(n, 6)), soil=soil, w=rng.uniform(0.5, 3, n))
    return frame.assign(y=frame.y * np.where(soil == "silt", 2.5, 1) / frame.w**0.5)


def grouped(mean_size: int, between: float, label: str, text: bool = False) -> Draw:
    def draw(rng: Generator, n: int) -> pd.DataFrame:
        sizes = rng.integers(mean_size // 2, mean_size * 3 // 2, n, endpoint=True)
        group = np.repeat(np.arange(n), sizes)[:n]
        values = between**0.5 * rng.normal(size=(n, 6))[group]
        values += (1 - between) ** 0.5 * rng.normal(size=(n, 6))
        return table(values, **{label: [f"S-{g:03}" for g in group] if text else group + 1})

    return draw


def autoregression(rng: Generator, persistence: float, *shape: int) -> np.ndarray:
    """Along the first axis, with unit variance unless it is a random walk."""
    shocks = rng.normal(size=shape)
    shocks[1:] *= (1 - persistence**2) ** 0.5 or 1
    return lfilter([1], [1, -persistence], shocks, axis=0)


def series(persistence: float, dated: bool = True, trend: float = 0, season: float = 0) -> Draw:
    def draw(rng: Generator, n: int) -> pd.DataFrame:
        month = np.arange(n)[:, None]
        values = autoregression(rng, persistence, n, 6) + trend * rng.normal(size=6) * month / n
        values += season * np.sin(2 * np.pi * (month / 12 + rng.uniform(size=6)))
        dates = pd.date_range("2001-01-01", periods=n, freq="MS").strftime("%Y-%m-%d")
        return table(values, date=dates) if dated else table(values)

    return draw


def panel(firms: int, shared: float = 0) -> Draw:
    def draw(rng: Generator, n: int) -> pd.DataFrame:
        years = n // firms
        values = autoregression(rng, 0.7, years, firms, 6) + rng.normal(size=(firms, 6))
        values += shared * autoregression(rng, 0.5, years, 1, 6)
        year, firm = np.divmod(np.arange(n), firms)
        return table(values.reshape(n, 6), firm=[f"F{f}" for f in firm], year=2000 + year)

    return draw


def shuffled(frame: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return frame.sample(frac=1, random_state=rng)


def copied(frame: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return shuffled(frame.loc[frame.index.repeat(rng.integers(1, 5, len(frame)))], rng)


def with_gaps(frame: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return frame.assign(**{n: frame[n].mask(rng.uniform(size=len(frame)) < 0.3) for n in "ade"})


KINDS = {
    "independent": Kind(normal(), 80, 0.45),
    "small": Kind(normal(), 20, 1.2),
    "correlated": Kind(normal(8, 0.6), 100, 0.7),
    "sorted": Kind(normal(), 80, 0.45, save=lambda frame, _: frame.sort_values("y")),
    "unequal-variance": Kind(fanning, 120, 1.0),
    "skewed": Kind(skewed, 120, 0.9),
    "weights-factor-forced": Kind(
        weighted_with_a_factor, 120, 0.4, settings={"weights": "w", "include": ["d"]}
    ),
    "gaps": Kind(normal(), 120, 0.4, save=with_gaps),
    "copies": Kind(normal(), 50, 0.6, save=copied),
    "wide": Kind(normal(120), 60, 0.9, settings={"budget": 200}),
    "12-groups": Kind(grouped(12, 0.6, "school", text=True), 144, 1.0, save=shuffled),
    "50-weak-groups": Kind(grouped(4, 0.25, "patient_id"), 200, 0.35),
    "series-newest-first": Kind(series(0.7), 100, 0.6, 20, save=lambda frame, _: frame[::-1]),
    "undated-series": Kind(series(0.8, dated=False), 100, 0.6, 20),
    "weak-undated-series": Kind(series(0.3, dated=False), 100, 0.45, 20),
    "random-walks": Kind(series(1), 100, 0.6, 20),
    "trends": Kind(series(0.3, trend=4), 100, 0.5, 20),
    "seasons": Kind(series(0.3, season=1.5), 120, 0.5, 24),
    "panel": Kind(panel(25), 250, 0.7, 50),
    "panel-shared-shocks": Kind(panel(25, shared=1), 250, 0.7, 50),
}
