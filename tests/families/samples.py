"""Small simulated tables for each family, and statsmodels' fits of them."""

import json

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit

import reportgen

CASES = {
    "binomial": {"family": "binomial"},
    "weighted": {"family": "binomial", "weights": "size"},
    "trials": {"trials": "size"},
    "poisson": {"family": "poisson"},
    "exposure": {"exposure": "size"},
    "negative_binomial": {"family": "negative_binomial"},
}


def simulated(case, n=150, seed=0):
    """a, b and soil have effects. c and d have none."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, 4)).round(3), columns=list("abcd"))
    frame["soil"] = rng.choice(["clay", "loam", "sand"], n)
    eta = 1.2 * frame.a - 0.9 * frame.b + 1.5 * (frame.soil == "sand") - 0.5
    size = rng.integers(1, 5, n) if "size" in CASES[case].values() else np.ones(n, dtype=int)
    if case in ("binomial", "weighted", "trials"):
        frame["y"] = rng.binomial(size if case == "trials" else 1, expit(eta))
    else:
        mixing = rng.gamma(2, 0.5, n) if case == "negative_binomial" else 1
        frame["y"] = rng.poisson(2 * size * mixing * np.exp(eta / 2))
    return frame.assign(size=size) if size.max() > 1 else frame


def analysed(case, frame=None, **settings):
    frame = simulated(case) if frame is None else frame
    settings = {"response": "y", "resample": False, **CASES[case], **settings}
    return reportgen.analyze(frame, **settings)


def by_statsmodels(case, frame, terms):
    right = " + ".join(["1", *terms])
    if case == "negative_binomial":
        model = smf.negativebinomial(f"y ~ {right}", frame)
        alpha = model.fit(disp=0, method="bfgs", gtol=1e-7, maxiter=500).params["alpha"]
        family = sm.families.NegativeBinomial(alpha=alpha)
        return smf.glm(f"y ~ {right}", frame, family=family).fit(tol=1e-13)
    left = "y + I(size - y)" if case == "trials" else "y"
    family = sm.families.Poisson() if case in ("poisson", "exposure") else sm.families.Binomial()
    given = {"weighted": "freq_weights", "exposure": "exposure"}
    extra = {given[case]: frame["size"]} if case in given else {}
    return smf.glm(f"{left} ~ {right}", frame, family=family, **extra).fit(tol=1e-13)


def record(report):
    return json.loads(report.files("json")["report.json"])


def kinds(report):
    return [caution.kind for caution in report.cautions]


def caution(report, kind):
    return report.cautions[kinds(report).index(kind)]
