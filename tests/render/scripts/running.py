"""Runs a report's scripts in real R and with statsmodels, and holds their output to report.json."""

import io
import json
import os
import runpy
import shutil
import subprocess
from contextlib import chdir, redirect_stdout

import numpy as np
import pandas as pd
import pytest

import reportgen

KEYS = {"Cp": "cp", "AIC": "aic", "AICc": "aicc", "BIC": "bic", "EBIC": "ebic", "PRESS": "press"}
KEYS |= {"Adjusted R2": "adj_r2", "R2": "r2", "SS_Res": "ss_res"}
KEYS |= {"Log-likelihood": "log_likelihood"}


def plots(n=90, seed=4):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "rain": rng.uniform(40, 90, n).round(1),
            "dose": rng.integers(1, 200, n),
            "noise": rng.normal(size=n).round(3),
            "tillage": rng.choice(["Deep", "Light", "None"], n),
            "soil": rng.choice(["clay", "sand"], n),
            "area": rng.uniform(0.5, 4, n).round(2),
        }
    )
    effect = 0.05 * frame.rain + 2 * (frame.tillage == "Deep") + (frame.soil == "sand")
    return frame.assign(**{"yield": (3 + effect + rng.normal(size=n) / 2).round(2)})


def run_r(folder, locale="C.UTF-8", warns=False):
    if not shutil.which("Rscript"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Rscript on the PATH")
    environment = os.environ | {"LC_ALL": locale}
    done = subprocess.run(
        ["Rscript", "--vanilla", "report.R"], cwd=folder, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert warns or not done.stderr, done.stderr
    return done.stdout.decode(errors="replace")


def run_python(folder):
    with chdir(folder), redirect_stdout(io.StringIO()) as output:
        runpy.run_path("report.py")
    return output.getvalue()


def printed(output):
    """The coefficients, each as an estimate and a standard error, and the criteria by title."""
    table, *_, criteria = ("\n" + output).split("\n\n")
    table = table.removeprefix("\n")
    rows = [line.rsplit(maxsplit=4) for line in table.splitlines()[1:]]
    pairs = (line.rsplit(maxsplit=1) for line in criteria.strip().splitlines())
    return [(float(row[1]), float(row[2])) for row in rows], {k: float(v) for k, v in pairs}


def assert_repeats_the_report(folder, output, digits=7):
    record = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    model, (coefficients, criteria) = record["model"], printed(output)
    expected = [
        (value, model["standard_errors"][name])
        for name, value in model["coefficients"].items()
        if value is not None
    ]
    np.testing.assert_allclose(
        sorted(coefficients), sorted(expected), rtol=10.0**-digits, atol=1e-9
    )
    assert criteria.pop("Rows") == record["data"]["n"]
    wanted = {title for title in ("Cp", "AIC", "AICc", "BIC") if model.get(KEYS[title]) is not None}
    assert wanted <= criteria.keys()
    for title, value in criteria.items():
        assert value == pytest.approx(
            model[KEYS.get(title, title.lower())], rel=10.0**-digits, abs=1e-8
        ), title


def check(folder, data, name="plots.csv", digits=7, **settings):
    """Write the scripts for a frame, text or a path, run both, and return the output folder."""
    if isinstance(data, pd.DataFrame) and name:
        data = data.to_csv(index=False, lineterminator="\n")
    if isinstance(data, str | bytes):
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        data = folder / name
    report = reportgen.analyze(data, **{"response": "yield", "resample": False} | settings)
    report.write(out := folder / "out", "json,r,py")
    assert_repeats_the_report(out, run_python(out), digits)
    assert_repeats_the_report(out, run_r(out), digits)
    return out


def has_copy(out):
    return (out / "report-data.csv").exists()
