"""Whole reports on data that are hard for the search: wide factors, many terms, collinear terms.

    python benchmarks/search_reports.py [--also FILE:RESPONSE ...] [--only WORD ...]

Each is one cold run with default settings, to HTML and JSON. Run this on an idle machine.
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
    """The first two factors have an effect. The config keeps any from being taken for groups."""
    rng = np.random.default_rng(0)
    codes = rng.integers(levels, size=(count, rows))
    y = rng.normal(size=levels)[codes[:2]].sum(axis=0) + rng.normal(size=rows)
    table = pd.DataFrame(codes.T).map("level {}".format).add_prefix("factor")
    table.assign(y=y.round(4)).to_csv(path, index=False)
    (config := path.with_suffix(".toml")).write_text(f'data = "{path.name}"\ngroup = false\n')
    return config


CASES: dict[str, Callable[[Path], Path]] = {
    "5,000 rows, 5 factors of 401 levels": factors,
    "1,000 rows, 300 terms": partial(simulate, rows=1000, terms=300),
    "3,000 rows, 1,000 terms": partial(simulate, rows=3000, terms=1000),
}


def report(name: str, source: Path, response: str, out: Path) -> None:
    cost = measure(
        [REPORTGEN, "report", source, "--response", response, "-f", "html,json", "-o", out]
    )
    record = json.loads((out / "report.json").read_text())
    proven = [key for key, best in record["best"].items() if best and best.get("proven")]
    by_size = record["subsets"]["by_size"]
    sizes = f"{sum(size['proven'] for size in by_size)} of {len(by_size)}"
    line(name, f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}", sizes, ", ".join(proven) or "none")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--also", nargs="*", default=[], metavar="FILE:RESPONSE")
    parser.add_argument("--only", nargs="*", default=[""], help="words in the cases' names")
    options = parser.parse_args()
    heading("Data", "Seconds", "Peak memory, MB", "Sizes proven", "Criteria proven")
    with TemporaryDirectory() as folder:
        for name, make in CASES.items():
            if any(word in name for word in options.only):
                report(name, make(Path(folder, "data.csv")), "y", Path(folder, "out"))
        for file, response in (given.rsplit(":", 1) for given in options.also):
            report(Path(file).stem, Path(file), response, Path(folder, "out"))


if __name__ == "__main__":
    main()
