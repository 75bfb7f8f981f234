"""One report: against olsrr, and across formats, interfaces and sizes.

    python benchmarks/report.py --rmd olsrr-report.Rmd --versus mtcars.csv:mpg

Cold is a new process, with the compiled search and templates already cached on disk. Warm is a
second call in one process. Run this on an idle machine.
"""

import argparse
import time
from itertools import pairwise, product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import (
    REPORTGEN,
    Cost,
    add_olsrr_options,
    has_olsrr,
    heading,
    line,
    measure,
    olsrr,
    simulate,
)

import reportgen

CEMENT = Path(__file__).parents[1] / "examples" / "cement" / "cement.csv"
SHAPES = [(50, 5, 0), (200, 15, 0), (500, 30, 0), (500, 30, 10), (1000, 60, 0), (50, 200, 0)]
"""Rows, terms, and how many of them are factors."""
LARGE = {"clean": {}, "decimal commas": {"sep": ";", "decimal": ","}}
RUNS = 5


def cold(data: Path, response: str, formats: str, out: Path) -> Cost:
    return measure([REPORTGEN, "report", data, "-y", response, "-f", formats, "-o", out])


def against_olsrr(cases: list[tuple[Path, str]], folder: Path, options: argparse.Namespace) -> None:
    if not has_olsrr(options):
        print("\nThe comparison with olsrr was not run: it needs --rmd, and olsrr installed.")
        return
    heading("Cold report", "Format", "reportgen, s", "olsrr, s", "Ratio", "reportgen, MB")
    for kind, (data, response) in product(("html", "pdf"), cases):
        pairs = [
            (cold(data, response, kind, folder), olsrr([data], response, folder, options, kind))
            for _ in range(RUNS)
        ]
        ours, theirs = (median(cost.seconds for cost in side) for side in zip(*pairs, strict=True))
        memory = max(cost.megabytes for cost, _ in pairs)
        figures = f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}x", f"{memory:.0f}"
        line(data.stem, kind.upper(), *figures)


def start_up(folder: Path) -> None:
    heading("Command", "Median, s")
    line("`--help`", f"{median(measure([REPORTGEN, '--help']).seconds for _ in range(RUNS)):.2f}")
    for formats in ("json", "html", "pdf", "docx", "tex", "md", "html,pdf"):
        seconds = median(cold(CEMENT, "y", formats, folder).seconds for _ in range(RUNS))
        line(f"cement, `-f {formats}`", f"{seconds:.2f}")


def across_sizes(cases: list[tuple[Path, str]], folder: Path) -> None:
    heading("Data", "Cold, all formats", "Warm `analyze`", "HTML", "PDF", "JSON", "All proven")
    for data, response in cases:
        whole, marks = cold(data, response, "html,pdf,json", folder), [time.perf_counter()]
        report = reportgen.analyze(data, response=response)
        marks.append(time.perf_counter())
        for name in ("html", "pdf", "json"):
            report.files(name)
            marks.append(time.perf_counter())
        parts = [f"{end - start:.2f}" for start, end in pairwise(marks)]
        proven = report.selection.all_proven and report.selection.search.subsets.proven
        line(data.stem, f"{whole.seconds:.1f}", *parts, "yes" if proven else "no")


def many_rows(folder: Path) -> None:
    heading("Rows of 20 terms", "File", "Cold, all formats, s", "Peak memory, MB", "PDF, MB")
    for rows in (100_000, 1_000_000):
        for form, csv in LARGE.items():
            cost = cold(
                simulate(folder / "large.csv", rows, 20, **csv), "y", "html,pdf,json", folder
            )
            pdf = (folder / "report.pdf").stat().st_size / 1e6
            line(f"{rows:,}", form, f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}", f"{pdf:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_olsrr_options(parser)
    for flag, use in (("--versus", "compare with olsrr on"), ("--also", "time")):
        parser.add_argument(
            flag, nargs="*", default=[], metavar="FILE:RESPONSE", help=f"more data to {use}"
        )
    options = parser.parse_args()

    def named(texts: list[str]) -> list[tuple[Path, str]]:
        return [(Path(file), response) for file, _, response in (t.rpartition(":") for t in texts)]

    with TemporaryDirectory() as name:
        folder = Path(name)
        shapes = []
        for rows, terms, factors in SHAPES:
            title = f"{rows} rows, {terms} terms" + (f", {factors} factors" if factors else "")
            shapes.append((simulate(folder / f"{title}.csv", rows, terms, factors), "y"))
        reportgen.analyze(shapes[3][0], response="y", budget=100).files()
        against_olsrr([(CEMENT, "y"), *named(options.versus)], folder, options)
        start_up(folder)
        across_sizes(shapes + named(options.also), folder)
        many_rows(folder)


if __name__ == "__main__":
    main()
