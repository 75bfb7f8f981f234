"""The error on fresh rows where candidates are many, against glmnet's cross-validated lasso.

python -m benchmarks.wide [--sets 30]
"""

import argparse
import logging
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import reportgen
from benchmarks.harness import heading, line
from benchmarks.kinds_of_rows import normal

ROWS, FRESH = 60, 500
BUDGET = 200
"""The default lets the search run for longer than a benchmark of many data sets can wait."""
SLOPES = {"a": 1.5, "b": -1.0, "c": 0.75}
LASSO = """
suppressMessages(library(glmnet)); set.seed(1)
for (path in commandArgs(trailingOnly = TRUE)) {
  d <- as.matrix(read.csv(path)); seen <- seq_len(ROWS)
  fit <- cv.glmnet(d[seen, -1], d[seen, 1])
  cat(sqrt(mean((d[-seen, 1] - predict(fit, d[-seen, -1], s = "lambda.min"))^2)), "\\n")
}
""".replace("ROWS", str(ROWS))


def lasso_errors(files: list[Path]) -> np.ndarray | None:
    if not shutil.which("Rscript"):
        return None
    (script := files[0].with_name("lasso.R")).write_text(LASSO)
    run = subprocess.run(["Rscript", script, *files], capture_output=True, text=True)
    return None if run.returncode else np.array(run.stdout.split(), dtype=float)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=30)
    sets = parser.parse_args().sets
    logging.getLogger("reportgen").setLevel(logging.ERROR)
    heading("Candidates", "Correlation", "Terms chosen", "reportgen", "Lasso", "Sets won")
    for terms, correlation in [(45, 0), (150, 0), (300, 0), (45, 0.5), (150, 0.5), (300, 0.5)]:
        rng, errors, sizes = np.random.default_rng(terms), [], []
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"{number}.csv") for number in range(sets)]
            for path in files:
                frame = normal(terms, correlation)(rng, ROWS + FRESH)
                frame["y"] += frame[list(SLOPES)] @ list(SLOPES.values())
                frame.round(4).to_csv(path, index=False)
                report = reportgen.analyze(
                    frame[:ROWS], response="y", resample=False, budget=BUDGET
                )
                predicted = report.predict(frame[ROWS:]).predicted.to_numpy()
                errors.append(np.mean((frame.y[ROWS:] - predicted) ** 2) ** 0.5)
                sizes.append(len(report.terms))
            lasso = lasso_errors(files)
        theirs = ["glmnet is not installed", ""]
        if lasso is not None:
            theirs = [f"{lasso.mean():.2f}", f"{(errors < lasso).sum()} of {sets}"]
        line(terms, correlation, f"{np.mean(sizes):.1f}", f"{np.mean(errors):.2f}", *theirs)


if __name__ == "__main__":
    main()
