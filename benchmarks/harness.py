"""What the benchmarks share: simulated files, timed commands, and the olsrr peer."""

import argparse
import compileall
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

import numpy as np
import pandas as pd
import psutil

import reportgen

REPORTGEN = Path(sys.executable).with_name("reportgen")
BLOCK_ROWS = 20_000

# pip compiles what it installs. A checkout has no bytecode if PYTHONDONTWRITEBYTECODE is set.
compileall.compile_dir(Path(reportgen.__file__).parent, quiet=1)

R_LOOP = """
arguments <- commandArgs(trailingOnly = TRUE)
for (data in arguments[-(1:3)])
  rmarkdown::render(arguments[1], paste0(arguments[3], "_document"), quiet = TRUE,
                    output_file = paste0(basename(data), ".", arguments[3]),
                    params = list(data = data, response = arguments[2]), envir = new.env())
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The peak resident memory of the command and all its workers together, sampled at 20 Hz."""


def measure(command: Sequence[object]) -> Cost:
    start, sizes, ended = time.perf_counter(), [0], Event()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)

    def watch() -> None:
        while not ended.wait(0.05):
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                sizes.append(sum(member.memory_info().rss for member in family))

    Thread(target=watch, daemon=True).start()
    status, seconds = process.wait(), time.perf_counter() - start
    ended.set()
    if status:
        sys.exit(f"{command[0]} failed with status {status}.")
    return Cost(seconds, max(sizes) / 1e6)


def simulate(
    path: Path, rows: int, terms: int, factors: int = 0, seed: int = 0, **csv: str
) -> Path:
    """Neighbouring terms correlate at 0.5, and every third has an effect, each smaller than the
    last. The first `factors` terms are cut into five levels."""
    rng, place = np.random.default_rng(seed), np.arange(terms)
    slopes = np.where(place % 3 == 0, 3 / (3 + place), 0)
    mixing = np.linalg.cholesky(0.5 ** abs(place[:, None] - place)).T
    for start in range(0, rows, BLOCK_ROWS):
        x = rng.normal(size=(min(BLOCK_ROWS, rows - start), terms)) @ mixing
        block = pd.DataFrame(x).add_prefix("x").assign(y=x @ slopes + rng.normal(size=len(x)))
        for name in block.columns[:factors]:
            block[name] = pd.cut(block[name], [-9, -1, -0.3, 0.3, 1, 9], labels=list("abcde"))
        block.round(4).to_csv(
            path, mode="a" if start else "w", header=not start, index=False, **csv
        )
    return path


def line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*names: str) -> None:
    print()
    line(*names)
    line(*["---"] * len(names))


def add_olsrr_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rmd", type=Path, help="the same report for olsrr, with parameters data and response"
    )
    parser.add_argument("--rscript", default="Rscript", help="an Rscript that has olsrr")


def has_olsrr(options: argparse.Namespace) -> bool:
    if not (options.rmd and shutil.which(options.rscript)):
        return False
    check = [options.rscript, "-e", "library(olsrr); library(rmarkdown)"]
    return not subprocess.run(check, capture_output=True).returncode


def olsrr(
    files: Sequence[Path],
    response: str,
    folder: Path,
    options: argparse.Namespace,
    kind: str = "html",
) -> Cost:
    """One R process for all the files. R Markdown writes beside its source, so it gets a copy."""
    (script := folder / "loop.R").write_text(R_LOOP)
    rmd = shutil.copy(options.rmd, folder)
    return measure(
        [options.rscript, script, rmd, response, kind, *(file.resolve() for file in files)]
    )
