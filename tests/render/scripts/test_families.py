"""The scripts repeat logistic, Poisson and negative binomial models."""

import json
import re

import numpy as np
import pytest

import reportgen
from tests.render.scripts.running import check, has_copy, plots, printed, run_python, run_r


def outcomes():
    frame, rng = plots(160).drop(columns="yield"), np.random.default_rng(7)
    eta = 0.05 * (frame.rain - 65) + (frame.tillage == "Deep")
    share, sown = 1 / (1 + np.exp(-eta)), rng.integers(0, 12, 160)
    return frame, {
        "words": {"y": np.where(rng.random(160) < share, "thrived", "Failed")},
        "codes": {"y": 1 + (rng.random(160) < share)},
        "ones": {"y": (rng.random(160) < share).astype(int)},
        "trials": {"y": rng.binomial(sown, share), "sown": sown},
        "counts": {"y": rng.poisson(frame.area * np.exp(eta))},
        "overdispersed": {"y": rng.poisson(frame.area * np.exp(eta) * rng.gamma(2, 1, 160))},
        "even": {"y": np.round(3 * np.exp(eta / 2))},
    }


PLOTS, RESPONSES = outcomes()
NEGATIVE = {"family": "negative_binomial"}


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("words", {"family": "binomial", "event": "Failed", "holdout": 0.2}),
        ("codes", {"family": "binomial", "weights": "area", "choose": "ebic"}),
        ("ones", {"family": "binomial", "include": "rain^2 + rain*soil"}),
        (
            "ones",
            {"family": "binomial", "event": 0, "intercept": False, "include": "tillage + soil"},
        ),
        ("ones", {"family": "binomial", "terms": "noise", "intercept": False}),
        ("counts", {"family": "binomial", "response": "y > 2"}),
        ("trials", {"family": "binomial", "trials": "sown"}),
        ("trials", {"family": "binomial", "trials": "sown", "weights": "area"}),
        ("counts", {"family": "poisson", "exposure": "area"}),
        ("counts", {"family": "poisson", "weights": "area", "include": "log(dose)"}),
        ("overdispersed", NEGATIVE | {"exposure": "area"}),
        ("overdispersed", NEGATIVE | {"weights": "area"}),
        ("even", NEGATIVE),
    ],
    ids=str,
)
def test_a_model_is_repeated(tmp_path, kind, settings):
    frame = PLOTS.assign(**RESPONSES[kind])
    frame.loc[[3, 9], ["y", "rain"]] = np.nan
    assert not has_copy(
        check(tmp_path, frame.convert_dtypes(), digits=5, **{"response": "y"} | settings)
    )


def test_a_copy_keeps_the_words_of_a_yes_or_no_response(tmp_path):
    frame = PLOTS.assign(**RESPONSES["words"])
    out = check(tmp_path, frame, name=None, digits=5, response="y", family="binomial")
    assert "thrived" in (out / "report-data.csv").read_text()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("ones", {"family": "binomial", "weights": "area"}),
        ("trials", {"family": "binomial", "trials": "sown"}),
        ("counts", {"family": "poisson", "exposure": "area"}),
        ("overdispersed", NEGATIVE),
    ],
)
def test_separated_data_give_the_finite_limits_and_firths_estimates(tmp_path, kind, settings):
    frame = PLOTS.assign(**RESPONSES[kind])
    frame.loc[frame.tillage == "None", "y"] = 0
    report = reportgen.analyze(
        frame, response="y", include="rain + tillage", resample=False, **settings
    )
    report.write(tmp_path, "json,r,py")
    model = json.loads((tmp_path / "report.json").read_text())["model"]
    assert model["coefficients"]["tillage[None]"] is None
    for output in (run_r(tmp_path, warns=True), run_python(tmp_path)):
        coefficients, criteria = printed(output)
        for limit in filter(None, model["coefficients"].values()):
            assert any(value == pytest.approx(limit, rel=1e-4) for value, _ in coefficients)
        assert criteria["AIC"] == pytest.approx(model["aic"], rel=1e-6)
        firth = sorted(map(float, re.findall(r"^Firth .* (\S+)$", output, re.M)))
        assert firth == pytest.approx(sorted(model["firth_coefficients"].values()), rel=1e-4)
