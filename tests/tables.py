"""Data for tests."""

from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.selection.printed import PrintedTable
from reportgen.stats.observations import Observations

EXAMPLES = Path(__file__).parent.parent / "examples"


def cement():
    return pd.read_csv(EXAMPLES / "cement" / "cement.csv")


def simulated(seed, n=40, slopes=(2, 1, 0.4, 0, 0), rho=0.4, sigma=1.0):
    """Equally correlated normal columns x1, x2, ... and a response y."""
    rng = np.random.default_rng(seed)
    x = np.sqrt(1 - rho) * rng.normal(size=(n, len(slopes))) + np.sqrt(rho) * rng.normal(
        size=(n, 1)
    )
    frame = pd.DataFrame(x, columns=[f"x{j + 1}" for j in range(len(slopes))])
    return frame.assign(y=x @ np.array(slopes, dtype=float) + sigma * rng.normal(size=n))


def observations(frame, **options):
    x = frame.drop(columns="y")
    return Observations.of(x.to_numpy(float), frame["y"].to_numpy(float), list(x), **options)


def stand_in_table():
    """A textbook table in which x1 is near the average of x2 and x3."""
    subsets = [(), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2)]
    ss_res = [474.5, 39.97, 82.66, 178.09, 32.56, 33.59, 3.42, 3.40]
    return PrintedTable(10, ["x1", "x2", "x3"], dict(zip(subsets, ss_res, strict=True)))


def awkward():
    """Name → (frame, settings), for data and settings of every kind that breaks other tools."""
    rng, base = np.random.default_rng(5), simulated(5)
    n = len(base)
    group = np.resize(["a", "b", "c"], n)
    exact = base.assign(y=3 + 2 * base.x1 - base.x2)
    lonely = base.assign(g=np.where(np.arange(n) == 6, "z", group))
    lonely.loc[6, "y"] += 30
    crossed = base.assign(g=group, h=np.where(group == "a", "u", rng.choice(["u", "v"], n)))
    crossed["y"] += 4 * ((crossed.g == "b") & (crossed.h == "v"))
    design = pd.DataFrame([(a, b, c) for a in (-1, 1) for b in (-1, 1) for c in (-1, 1)] * 2)
    design = design.set_axis(["x1", "x2", "x3"], axis=1)
    return {
        "noise": (simulated(2, 50, [0] * 10), {}),
        "nothing enters": (simulated(1, 30, [0, 0]), {}),
        "one term": (base[["x1", "y"]], {}),
        "exact": (exact, {}),
        "exact by aic": (exact, {"rule": "aic"}),
        "exact by cp": (exact, {"rule": "cp"}),
        "copy": (base.assign(twin=base.x1), {}),
        "sum": (base.assign(total=base.x1 + base.x2), {"rule": "bic"}),
        "three rows": (simulated(3, 3, [1]), {}),
        "as many terms as rows": (simulated(3, 5, [3, 1, 0, 0]), {}),
        "more terms than rows": (simulated(3, 8, [5, 3] + [0] * 9), {}),
        "one residual df": (simulated(3, 6, [3, 1, 0, 0]), {"rule": "aicc"}),
        "level seen once": (lonely, {}),
        "level seen once by press": (lonely, {"rule": "press", "choose": "press"}),
        "empty cell": (crossed, {"terms": ["x1", "g", "h", "g:h"], "rule": "p"}),
        "nested factors": (base.assign(g=group, coarse=np.where(group == "a", "p", "q")), {}),
        "ties": (design.assign(y=design.x1 + design.x2 + np.repeat([0.5, -0.5], 8)), {}),
        "forced": (base, {"include": ["x4", "x5"], "choose": "stepwise"}),
        "all forced": (base, {"include": ["x1", "x2", "x3", "x4", "x5"]}),
        "capped": (base, {"max_size": 1, "choose": "backward"}),
        "no terms allowed": (base, {"max_size": 0}),
        "weights": (base.assign(w=rng.uniform(0.2, 3, n)), {"weights": "w", "choose": "cp"}),
        "no intercept": (base, {"intercept": False, "rule": "adj_r2", "choose": "adj_r2"}),
        "no intercept and noise": (simulated(1, 30, [0, 0]), {"intercept": False}),
        "cycle": (base, {"enter": 0.01, "remove": 30}),
        "huge": (base.assign(y=base.y * 1e100, x1=base.x1 * 1e-100), {}),
        "tiny": (base.assign(y=base.y * 1e-9, x1=base.x1 + 1e9), {}),
        "binary response": (base.assign(y=(base.y > 4).astype(float)), {}),
        "held out": (base, {"holdout": 0.25, "resample": False, "digits": 2}),
    }
