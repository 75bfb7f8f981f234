"""How often the report's claims are true, on simulated rows of many kinds.

python -m benchmarks.calibration [KIND ...] [--sets 200] [--seed 0]
"""

import argparse
import logging
import zlib
from dataclasses import astuple, dataclass, fields

import numpy as np
import pandas as pd

import reportgen
from benchmarks.harness import heading, line
from benchmarks.kinds_of_responses import FAMILY_KINDS
from benchmarks.kinds_of_rows import KINDS, REAL, Kind


@dataclass(frozen=True)
class Rates:
    false: float
    """The share of data sets with no effects whose candidates are said to beat chance."""
    wrong: float
    """The share of data sets with effects in which a term that has none is confirmed."""
    confirmed: float
    """The share of the real effects that are confirmed."""
    effects: float
    """The share of the chosen real effects that lie inside their 95% intervals."""
    error: float
    """The median ratio of the promised error to the one that was met on fresh rows."""
    predictions: float
    """The share of the fresh rows that lie inside their 95% intervals. Yes or no has none."""


def false_alarms(kind: Kind, sets: int, rng: np.random.Generator) -> float:
    frames = (kind.simulate(rng, effects=False)[0] for _ in range(sets))
    reports = (reportgen.analyze(f, response="y", resample=False, **kind.settings) for f in frames)
    return float(np.mean([report.chance.beats_chance for report in reports]))


def measure(kind: Kind, sets: int, rng: np.random.Generator) -> Rates:
    wrong, confirmed, inside, errors, covered = [], [], [], [], []
    for _ in range(sets):
        frame, fresh = kind.simulate(rng, effects=True)
        report = reportgen.analyze(frame, response="y", subsamples=10, **kind.settings)
        wrong.append(bool(set(report.claims.confirmed) - set(REAL)))
        confirmed += [term in report.claims.confirmed for term in REAL]
        effects = [report.claims.coefficients[term] for term in REAL if term in report.terms]
        inside += [not (e.figures[1] > kind.slope or e.figures[2] < kind.slope) for e in effects]
        found, y = report.predict(fresh.drop(columns="y")), fresh.y.to_numpy()
        y = y / fresh.get("trials", pd.Series(1, fresh.index)).to_numpy()
        met = np.average((y - found.predicted) ** 2, weights=fresh.get("w")) ** 0.5
        errors += [report.validation.rmse / met] if report.validation else []
        if "lower" in found:
            covered.append(pd.Series(y).between(found.lower.array, found.upper.array).mean())
    shares = map(np.mean, (wrong, confirmed, inside))
    return Rates(
        false_alarms(kind, sets, rng), *shares, np.median(errors), np.mean(covered or np.nan)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help=", ".join(every := KINDS | FAMILY_KINDS))
    parser.add_argument("--sets", type=int, default=200, help="data sets of each kind")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.getLogger("reportgen").setLevel(logging.ERROR)
    heading("Rows", *(each.name.capitalize() for each in fields(Rates)))
    for name in options.kinds or every:
        rng = np.random.default_rng([options.seed, zlib.crc32(name.encode())])
        line(name, *(f"{rate:.2f}" for rate in astuple(measure(every[name], options.sets, rng))))


if __name__ == "__main__":
    main()
