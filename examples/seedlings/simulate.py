"""Writes seedlings.csv and planned.csv. The trees are simulated, so the true model is known."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

rng = np.random.default_rng(4)
n = 405
height = rng.normal(32, 8, n)
trees = pd.DataFrame(
    {
        "height": height.round(),
        # The stem's width follows the height, and has no effect of its own.
        "stem": (1.5 + height / 8 + rng.normal(0, 0.7, n)).round(1),
        "shade": rng.uniform(0, 90, n).round(),
        "guard": rng.choice(["Absent", "Mesh", "Tube"], n),
        "slope": rng.gamma(3, 3, n).round(),
        "ph": rng.normal(6, 0.5, n).round(1),
    }
)
guard = trees.guard.map({"Absent": 0, "Mesh": 0.9, "Tube": 1.4})
log_odds = 0.7 + 0.08 * (height - 32) - 0.0011 * (trees.shade - 40) ** 2 + guard
trees["survived"] = np.where(rng.uniform(size=n) < expit(log_odds), "yes", "no")

here = Path(__file__).parent
trees[:400].to_csv(here / "seedlings.csv", index=False)
trees[400:].drop(columns="survived").to_csv(here / "planned.csv", index=False)
