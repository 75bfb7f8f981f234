"""A whole default report in each family, against least squares on the same columns.

python -m benchmarks.families [--rows 500] [--terms 10] [--runs 3]
"""

import argparse
import os
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import REPORTGEN, heading, line, measure
from benchmarks.kinds_of_responses import counts, yes_or_no
from benchmarks.kinds_of_rows import normal

RESPONSES = {
    "normal": lambda effect, frame: effect + frame.y,
    "binomial": yes_or_no(),
    "poisson": counts(3),
    "negative_binomial": counts(3, theta=2),
}
FORMATS = ("html,pdf,json", "html")


def cpu_seconds(command: list[object]) -> float:
    before = os.times()
    measure(command)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--rows", 500), ("--terms", 10), ("--runs", 3)):
        parser.add_argument(name, type=int, default=default)
    options = parser.parse_args()
    frame = normal(options.terms, 0.3)(np.random.default_rng(0), options.rows)
    effect = 0.5 * frame.a - 0.4 * frame.b + 0.3 * frame.c + 0.2 * frame.d
    seconds = {(family, formats): [] for family in RESPONSES for formats in FORMATS}
    with TemporaryDirectory() as name:
        for family, respond in RESPONSES.items():
            frame.assign(y=respond(effect, frame)).to_csv(Path(name, f"{family}.csv"), index=False)
        for _ in range(options.runs):
            for formats in FORMATS:
                for family in RESPONSES:
                    command = [REPORTGEN, "report", Path(name, f"{family}.csv"), "-y", "y"]
                    command += ["--family", family, "-f", formats, "-o", Path(name, family)]
                    seconds[family, formats].append(cpu_seconds(command))
    heading("Cold report, CPU seconds", *(f"`-f {formats}`" for formats in FORMATS))
    for family in RESPONSES:
        pairs = ((median(seconds[family, f]), median(seconds["normal", f])) for f in FORMATS)
        line(family, *(f"{own:.1f} ({own / plain:.2f}x)" for own, plain in pairs))


if __name__ == "__main__":
    main()
