"""Each feature on a small and a large table, through the command and through Python.

    python -m benchmarks.features [--only WORD ...]

The command starts cold, and Python has made one such report before. Each figure is one run, to
HTML unless the feature is another format. Run this on an idle machine.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pandas as pd

import reportgen
from benchmarks.harness import REPORTGEN, heading, line, measure
from benchmarks.kinds_of_responses import counts, yes_or_no
from benchmarks.kinds_of_rows import autoregression, normal

SIZES = ((200, 8), (50_000, 20))
"""Rows and terms."""
GROUP_SIZE = 10

Change = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]


def in_groups(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    group = np.arange(len(frame)) // GROUP_SIZE
    return frame.assign(subject=group, y=frame.y + rng.normal(size=len(frame))[group])


def as_series(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    days = pd.date_range("1880-01-01", periods=len(frame))
    return frame.assign(date=days, y=autoregression(rng, 0.7, len(frame)))


def with_gaps(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    return frame.assign(e=frame.e.mask(rng.uniform(size=len(frame)) < 0.3))


@dataclass(frozen=True)
class Feature:
    change: Change = lambda frame, _: frame
    respond: Callable[[pd.Series, pd.DataFrame], object] = lambda effect, frame: effect + frame.y
    settings: dict[str, object] = field(default_factory=dict)
    formats: str = "html"
    predicts: bool = False

    def save(self, path: Path, rows: int, terms: int) -> Path:
        rng = np.random.default_rng(0)
        frame = self.change(normal(terms, 0.3)(rng, rows), rng)
        effect = 0.5 * frame.a - 0.4 * frame.b + 0.3 * frame.c + 0.2 * frame.d
        frame.assign(y=self.respond(effect, frame)).to_csv(path, index=False, float_format="%.4f")
        return path


FEATURES = {
    "Least squares": Feature(),
    "Groups": Feature(in_groups),
    "A series": Feature(as_series),
    "A column with gaps": Feature(with_gaps),
    "Holdout": Feature(settings={"holdout": 0.2}),
    "As many rows to predict": Feature(predicts=True),
    "Logistic": Feature(respond=yes_or_no()),
    "Logistic, in groups": Feature(in_groups, yes_or_no()),
    "Poisson": Feature(respond=counts(3), settings={"family": "poisson"}),
    "Negative binomial": Feature(respond=counts(3, 2), settings={"family": "negative_binomial"}),
    "PDF": Feature(formats="pdf"),
    "Word": Feature(formats="docx"),
    "LaTeX": Feature(formats="tex"),
    "Markdown": Feature(formats="md"),
    "R and Python scripts": Feature(formats="r,py"),
}


def seconds(feature: Feature, data: Path) -> tuple[float, float]:
    """Time the command, and then Python."""
    settings = {
        "response": "y",
        **feature.settings,
        **({"predict": data} if feature.predicts else {}),
    }
    options = [part for key, value in settings.items() for part in (f"--{key}", value)]
    out = mkdtemp(dir=data.parent)
    command = measure([REPORTGEN, "report", data, *options, "-f", feature.formats, "-o", out])
    start = time.perf_counter()
    reportgen.analyze(data, **settings).write(out, feature.formats)
    return command.seconds, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="*", default=[""], metavar="WORD")
    words = parser.parse_args().only
    sizes = [f"{rows:,} rows, {terms} terms" for rows, terms in SIZES]
    heading("Seconds", *(f"{size}: {way}" for size in sizes for way in ("command", "Python")))
    with TemporaryDirectory() as folder:
        data = Path(folder, "data.csv")
        for name, feature in FEATURES.items():
            if any(word in name for word in words):
                seconds(feature, feature.save(data, 100, 14))
                found = [seconds(feature, feature.save(data, *size)) for size in SIZES]
                line(name, *(f"{figure:.1f}" for pair in found for figure in pair))


if __name__ == "__main__":
    main()
