"""Whole reports on data that are hard for the search: wide factors, many terms, collinear terms.

    python benchmarks/search_reports.py [--also FILE:RESPONSE ...] [--only WORD ...]

Each is one cold run with default settings and formats. The seconds are those of the wall clock, so
run this on an idle machine.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import REPORTGEN, heading, line, measure, simulate


def factors(path: Path, rows: int = 5000, count: int = 5, levels: int = 401) -> Path:
    """The first two factors have an effect."""
    rng = np.random.default_rng(0)
    codes = rng.integers(levels, size=(count, rows))
    y = rng.normal(size=levels)[codes[:2]].sum(axis=0) + rng.normal(size=rows)
    table = pd.DataFrame(codes.T).map("level {}".format).add_prefix("factor")
    table.assign(y=y.round(4)).to_csv(path, index=False)
    return path


def dependent(path: Path) -> Path:
    """Of 1,000 terms, 20 are sums of two others, and 20 more are such sums but for rounding."""
    table = pd.read_csv(simulate(path, rows=3000, terms=1000))
    for j in range(0, 100, 5):
        table[f"x{j + 700}"] = table[f"x{j + 200}"] + table[f"x{j + 300}"]
        table[f"x{j + 800}"] = table[f"x{j}"] / 3 + table[f"x{j + 1}"] / 7
    table.round(6).to_csv(path, index=False)
    return path


def yes_or_no(path: Path, rows: int, terms: int) -> Path:
    table = pd.read_csv(simulate(path, rows, terms))
    table.assign(y=(table.y > 0).astype(int)).to_csv(path, index=False)
    return path


CASES: dict[str, Callable[[Path], Path]] = {
    "5,000 rows, 5 factors of 401 levels": factors,
    "1,000 rows, 300 terms": partial(simulate, rows=1000, terms=300),
    "3,000 rows, 1,000 terms": partial(simulate, rows=3000, terms=1000),
    "The same, 40 of them dependent or nearly so": dependent,
    "Yes/no: 3,000 rows, 300 terms": partial(yes_or_no, rows=3000, terms=300),
    "Yes/no: 120 rows, 80 terms": partial(yes_or_no, rows=120, terms=80),
}


def report(name: str, source: Path, response: str, out: Path) -> None:
    cost = measure([REPORTGEN, "report", source, "--response", response, "-o", out])
    record = json.loads((out / "report.json").read_text())
    proven = [key for key, best in record["best"].items() if best and best.get("proven")]
    by_size = record["subsets"]["by_size"]
    sizes = f"{sum(size['proven'] for size in by_size)} of {len(by_size)}"
    stopped = [
        key for key, path in record["paths"].items() if path.get("undefined") == "over_budget"
    ]
    lists = (", ".join(keys) or "none" for keys in (proven, stopped))
    line(name, f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}", sizes, *lists)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--also", nargs="*", default=[], metavar="FILE:RESPONSE")
    parser.add_argument("--only", nargs="*", default=[""], help="words in the cases' names")
    options = parser.parse_args()
    heading("Data", "Seconds", "Peak memory, MB", "Sizes proven", "Criteria proven", "Stopped")
    with TemporaryDirectory() as folder:
        for name, make in CASES.items():
            if any(word in name for word in options.only):
                report(name, make(Path(folder, "data.csv")), "y", Path(folder, "out"))
        for file, response in (given.rsplit(":", 1) for given in options.also):
            report(Path(file).stem, Path(file), response, Path(folder, "out"))


if __name__ == "__main__":
    main()
