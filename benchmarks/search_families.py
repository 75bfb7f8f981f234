"""The exact search for logistic and Poisson models, side by side with R's BranchGLM.

    python benchmarks/search_families.py [--seed N] [--csv FILE ...] [--timeout SECONDS]

A CSV file has a response of 0 and 1 in its first column. Both sides use one thread, and are timed
from data in memory to the result, with their code loaded. Run this on an idle machine.
"""

import argparse
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np
from search import Peer, Shape, milliseconds, peer_is_installed, print_row, read, timed

from reportgen import best_subset
from reportgen.stats.basis import Array

R_SCRIPT = """
suppressMessages(library(BranchGLM))
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1])
mode <- strsplit(arguments[2], " ")[[1]]
run <- function(data) VariableSelection(
  reformulate(".", names(data)[1]), data = data, family = mode[1], metric = toupper(mode[2]),
  link = if (mode[1] == "binomial") "logit" else "log", showprogress = FALSE)
invisible(run(table[, 1:3]))
times <- c()
while (sum(times) < 1) times <- c(times, system.time(result <- run(table), FALSE)[["elapsed"]])
cat(median(times), sprintf("%.15g", result$bestmetrics[1]))
"""

SHAPES = (
    ("binomial", 0.6, Shape(300, 25, 5)),
    ("binomial", 0.0, Shape(600, 28, 0)),
    ("binomial", 0.5, Shape(800, 32, 10, rho=0.8)),
    ("binomial", 0.8, Shape(1500, 40, 20)),
    ("binomial", 0.4, Shape(1200, 50, 15, rho=0.4)),
    ("poisson", 0.25, Shape(250, 25, 6, rho=0.6)),
    ("poisson", 0.15, Shape(700, 36, 12)),
    ("poisson", 0.2, Shape(1000, 45, 25, rho=0.3)),
)
"""Each has a family, the slope of its true terms, and its columns."""

Problem = tuple[str, str, Array, Array]


def simulated(rng: np.random.Generator) -> Iterator[Problem]:
    for family, slope, shape in SHAPES:
        x, signal = shape.signal(rng)
        odds = np.exp(slope * signal)
        y = rng.binomial(1, odds / (1 + odds)) if family == "binomial" else rng.poisson(odds)
        effects = f"{shape.true} true" if shape.true else "pure noise"
        name = f"n {shape.n}, {shape.terms} terms, {shape.correlation}, {effects}"
        yield name, family, x, y.astype(float)


def compare(criterion: str, problems: Iterable[Problem], peer: Peer | None) -> None:
    extra = ["BranchGLM", "Ratio"] if peer else []
    print_row([f"Least {criterion.upper()}", "Family", "reportgen", *extra])
    print_row(["---", "---", *["--:"] * (1 + len(extra))])
    ratios = []
    for name, family, x, y in problems:
        ours, winner = timed(partial(best_subset, x, y, criterion, family=family), 1)
        cells = [name, family, milliseconds(ours) + ("" if winner.proven else ", unproven")]
        if peer:
            seconds, theirs = peer.solve(x, y, f"{family} {criterion}")
            if theirs and winner.proven and abs(theirs[0] - winner.value) > 1e-4:
                raise SystemExit(f"On {name}, we have {winner.value} and the peer {theirs[0]}.")
            ratios.append(seconds / ours)
            over = "" if theirs else "over "
            cells += [over + milliseconds(seconds), f"{over}{ratios[-1]:,.1f}"]
        print_row(cells)
    if ratios:
        print_row(["Geometric mean", "", "", "", f"{geometric_mean(ratios):,.1f}"])
    print()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--csv", type=Path, nargs="*", default=[], help="more problems")
    parser.add_argument("--timeout", type=float, default=40, help="seconds for each run of R")
    options = parser.parse_args()
    problems = [(name, "binomial", x, y) for name, x, y in map(read, options.csv)]
    problems += simulated(np.random.default_rng(options.seed))
    with TemporaryDirectory() as folder:
        (script := Path(folder, "peer.R")).write_text(R_SCRIPT)
        peer: Peer | None = Peer(script, Path(folder, "data.csv"), options.timeout)
        if not peer_is_installed("BranchGLM"):
            peer = None
            print("R's BranchGLM is not installed, so there are no ratios.\n")
        for criterion in ("bic", "aic"):
            compare(criterion, problems, peer)


if __name__ == "__main__":
    main()
