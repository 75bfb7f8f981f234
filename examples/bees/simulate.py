"""Writes bees.csv. The counts are simulated, so the true model is known."""

from pathlib import Path

import numpy as np
import pandas as pd

rng = np.random.default_rng(2)
n = 180
plots = pd.DataFrame(
    {
        "flowers": rng.lognormal(3.5, 0.8, n).round() + 1,
        "temperature": rng.normal(20, 3.5, n).round(1),
        "wind": rng.gamma(4, 0.8, n).round(1),
        "margin": rng.choice(["Grass", "Hedge", "Wildflower"], n),
        "cloud": rng.uniform(0, 100, n).round(),
        "hours": rng.choice([0.5, 1, 1.5, 2], n),
    }
)
margin = plots.margin.map({"Grass": 0, "Hedge": 0.3, "Wildflower": 0.8})
log_rate = -0.2 + 0.55 * np.log(plots.flowers) - 0.16 * plots.wind + margin
# Plots differ in ways that were not measured, so the counts are overdispersed.
plots["bees"] = rng.poisson(plots.hours * np.exp(log_rate) * rng.gamma(3, 1 / 3, n))
plots.to_csv(Path(__file__).parent / "bees.csv", index=False)
