"""The exact search, side by side with R's lmSubsets, on one thread and on all.

    python benchmarks/search.py [--seed N] [--script subsets.R] [--csv FILE ...]

A CSV file has the response in its first column. The script takes such a file and "all" or "bic",
and prints its seconds and then the residual sums of squares. Both sides are timed from a matrix in
memory to the result, with their code loaded. Run this on an idle machine.
"""

import argparse
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import pandas as pd

from reportgen import best_subset, best_subsets
from reportgen.stats.basis import Array

Result = TypeVar("Result")

R_SCRIPT = """
suppressMessages(library(lmSubsets))
arguments <- commandArgs(trailingOnly = TRUE)
table <- as.matrix(read.csv(arguments[1]))
x <- table[, -1]
y <- table[, 1]
bic <- arguments[2] == "bic"
run <- if (bic) lmSelect else lmSubsets
invisible(run(x[, 1:3], y))
times <- c()
while (sum(times) < 1) times <- c(times, system.time(result <- run(x, y), FALSE)[["elapsed"]])
cat(median(times), sprintf("%.15g", if (bic) deviance(result) else na.omit(result$submodel$RSS)))
"""


@dataclass(frozen=True)
class Shape:
    """Columns with AR(1) correlation `rho`, of which `true` have the coefficient 1."""

    n: int
    terms: int
    true: int
    sigma: float = 1
    rho: float = 0

    @property
    def correlation(self) -> str:
        return f"AR({self.rho})" if self.rho else "independent"

    def __str__(self) -> str:
        effects = f"{self.true} true, σ {self.sigma}" if self.true else "pure noise"
        return f"n {self.n}, {self.terms} terms, {self.correlation}, {effects}"

    def signal(self, rng: np.random.Generator) -> tuple[Array, Array]:
        x = rng.normal(size=(self.n, self.terms))
        for j in range(1, self.terms):
            x[:, j] = self.rho * x[:, j - 1] + np.sqrt(1 - self.rho**2) * x[:, j]
        return x, x[:, rng.choice(self.terms, self.true, replace=False)].sum(axis=1)

    def draw(self, rng: np.random.Generator) -> tuple[Array, Array]:
        x, signal = self.signal(rng)
        return x, signal + self.sigma * rng.normal(size=self.n)


EVERY_SIZE = (
    Shape(80, 40, 0),
    Shape(2000, 40, 12, 2),
    Shape(84, 42, 6, 2, 0.9),
    Shape(300, 48, 12, 4, 0.85),
    Shape(96, 48, 10, 2),
    Shape(400, 52, 0),
    Shape(104, 52, 8, 2, 0.7),
    Shape(600, 56, 20, 3, 0.75),
    Shape(800, 60, 0),
    Shape(1500, 60, 28, 5),
)
BIC = (
    Shape(2000, 60, 15, 1),
    Shape(300, 60, 0),
    Shape(400, 66, 12, 3, 0.7),
    Shape(1500, 80, 40, 4),
    Shape(800, 90, 25, 2),
    Shape(2000, 100, 30, 2),
)
PRESS = (
    Shape(200, 25, 0),
    Shape(200, 25, 6, 2, 0.8),
    Shape(200, 35, 8),
    Shape(200, 35, 8, 3, 0.8),
    Shape(200, 50, 8),
)

Problem = tuple[str, Array, Array]


@dataclass(frozen=True)
class Peer:
    script: Path
    data: Path
    timeout: float

    def solve(self, x: Array, y: Array, mode: str) -> tuple[float, list[float]]:
        """Its seconds and its results, of which there are none if it ran out of time."""
        pd.DataFrame(np.column_stack([y, x])).to_csv(self.data, index=False)
        command = ["Rscript", str(self.script), str(self.data), mode]
        try:
            output = subprocess.check_output(command, timeout=self.timeout)
        except subprocess.TimeoutExpired:
            return self.timeout, []
        seconds, first, *rest = map(float, output.split())
        return seconds, [first, *rest]


def peer_is_installed(package: str) -> bool:
    command = ["Rscript", "-e", f"library({package})"]
    found = shutil.which("Rscript") is not None
    return found and subprocess.run(command, capture_output=True).returncode == 0


def timed(run: Callable[..., Result], threads: int | None) -> tuple[float, Result]:
    """The median of as many runs as fit in half a second."""
    times: list[float] = []
    while sum(times) < 0.5:
        start = time.perf_counter()
        result = run(threads=threads)
        times.append(time.perf_counter() - start)
    return median(times), result


def solve(x: Array, y: Array, mode: str, threads: int | None) -> list[float]:
    if mode == "all":
        subsets = best_subsets(x, y, threads=threads)
        proven, fits = subsets.proven, subsets.by_size[1:]
    else:
        winner = best_subset(x, y, mode, threads=threads)
        proven, fits = winner.proven, [winner.fit]
    if not proven:
        raise SystemExit("The default budget did not prove the result.")
    return [fit.ss_res for fit in fits]


def compare(title: str, problems: Iterable[Problem], mode: str, peer: Peer | None) -> None:
    extra = ["lmSubsets", "Ratio, one thread", "Ratio, all threads"] if peer else []
    print_row([title, "One thread", "All threads", *extra])
    print_row(["---", *["--:"] * (2 + len(extra))])
    ratios = []
    for name, x, y in problems:
        (one, ours), (every, _) = (timed(partial(solve, x, y, mode), t) for t in (1, None))
        cells = [name, milliseconds(one), milliseconds(every)]
        if peer:
            seconds, theirs = peer.solve(x, y, mode)
            if theirs and not np.allclose(ours, theirs[: len(ours)], rtol=1e-8, atol=0):
                raise SystemExit(f"The results differ on {name}.")
            ratios.append((seconds / one, seconds / every))
            over = "" if theirs else "over "
            cells += [over + milliseconds(seconds), *(f"{over}{r:,.1f}" for r in ratios[-1])]
        print_row(cells)
    if ratios:
        means = (f"{geometric_mean(column):,.1f}" for column in zip(*ratios, strict=True))
        print_row(["Geometric mean", "", "", "", *means])
    print()


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.1f} ms"


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def read(path: Path) -> Problem:
    table = pd.read_csv(path).dropna().to_numpy(dtype=float)
    return f"{path.stem}: n {len(table)}, {table.shape[1] - 1} terms", table[:, 1:], table[:, 0]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--script", type=Path, help="an R script to time in place of our own")
    parser.add_argument("--csv", type=Path, nargs="*", default=[], help="more problems")
    parser.add_argument("--timeout", type=float, default=40, help="seconds for each run of R")
    options = parser.parse_args()
    rng, files = np.random.default_rng(options.seed), [read(path) for path in options.csv]

    def problems(shapes: Iterable[Shape]) -> list[Problem]:
        return [*files, *((str(shape), *shape.draw(rng)) for shape in shapes)]

    best_subset(*BIC[0].draw(rng))  # Loads or compiles the kernel.
    with TemporaryDirectory() as folder:
        (own := Path(folder, "peer.R")).write_text(R_SCRIPT)
        peer: Peer | None = Peer(options.script or own, Path(folder, "data.csv"), options.timeout)
        if not peer_is_installed("lmSubsets"):
            peer = None
            print("R's lmSubsets is not installed, so there are no ratios.\n")
        compare("Least SS_Res of every size", problems(EVERY_SIZE), "all", peer)
        compare("Least BIC", problems(BIC), "bic", peer)
    compare("Least PRESS", problems(PRESS), "press", None)


if __name__ == "__main__":
    main()
