"""Expected training and test error, derived and then confirmed by simulation."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from reportgen.handout.answers import numeric
from reportgen.handout.givens import Data
from reportgen.handout.problems.base import ProblemType, Request, Solution
from reportgen.handout.simulation import generator
from reportgen.stats.basis import Array

REPEATS = 2000
CELLS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Experiment:
    data: Data
    n: int
    p: int
    sigma: float
    repeats: int
    seed: tuple[str, ...] | None
    """It is None where no part asks for the simulation."""


@dataclass(frozen=True)
class SimulatedMean:
    """A mean over the repeats, beside its exact expectation."""

    expected: float
    mean: float
    standard_error: float

    @property
    def distance(self) -> float:
        return abs(self.mean - self.expected) / self.standard_error


def pose(request: Request) -> Experiment:
    data = request.data()
    full = data.source.full
    sigma = request.settings.sigma or float(f"{sqrt(full.ms_res):.2g}")
    seed = request.seed if "simulation" in request.parts else None
    return Experiment(data, full.n, full.p, sigma, REPEATS, seed)


def solve(posed: Experiment) -> Solution:
    n, p, variance = posed.n, posed.p, posed.sigma**2
    sizes = np.arange(1, p + 1)
    training, test, saving = variance * (n - sizes) / n, variance * (n + sizes) / n, variance / n
    working: dict[str, object] = {"training": training[-1], "test": test[-1], "saving": saving}
    if posed.seed:
        in_sample, fresh = _simulate(posed, posed.seed)
        curves = [list(map(_estimate, training, in_sample.T)), list(map(_estimate, test, fresh.T))]
        dropped = _estimate(saving, fresh[:, -1] - fresh[:, -2])
        farthest = max(estimate.distance for estimate in (*curves[0], *curves[1], dropped))
        working |= {"curves": curves, "dropped": dropped, "farthest": farthest}
    answers = {
        "training": [numeric("training", float(training[-1]), training.tolist())],
        "test": [numeric("test", float(test[-1]), test.tolist())],
        "drop": [numeric("saving", saving)],
    }
    return Solution(working, answers)


def _simulate(posed: Experiment, seed: tuple[str, ...]) -> tuple[Array, Array]:
    """Mean squared errors, with a row for each repeat and a column for each number of columns.

    The fit on the first p columns of X is the projection on the first p columns of its Q.
    """
    rng, n = generator(*seed), posed.n
    x = posed.data.regression.x
    q = np.linalg.qr(np.column_stack([np.ones(n), x - x.mean(axis=0)])).Q
    training, test = [], []
    for repeats in np.array_split(range(posed.repeats), 1 + posed.repeats * n // CELLS_AT_ONCE):
        y, fresh = rng.normal(0, posed.sigma, (2, len(repeats), n))
        effects = y @ q
        fitted = np.cumsum(effects**2, axis=1)
        shared = np.cumsum(effects * (fresh @ q), axis=1)
        training.append((y**2).sum(axis=1, keepdims=True) - fitted)
        test.append((fresh**2).sum(axis=1, keepdims=True) - 2 * shared + fitted)
    return np.vstack(training) / n, np.vstack(test) / n


def _estimate(expected: float, errors: Array) -> SimulatedMean:
    standard_error = errors.std(ddof=1) / sqrt(len(errors))
    return SimulatedMean(float(expected), float(errors.mean()), float(standard_error))


TYPE = ProblemType(
    {"training": 3, "test": 3, "drop": 2, "simulation": 4},
    pose,
    solve,
    uses_file=True,
    automatic={"training": 1, "test": 1, "drop": 1},
)
