"""The R in a key, run as it is printed, gets the key's answers."""

from html import unescape

import numpy as np
import pandas as pd
import pytest

from reportgen.marking.judging import Marker
from tests.handout.in_r import r_values
from tests.handout.making import EXAMPLES, HOMEWORK, documents, problems

ALL = problems("test_error", "cross_validation", "analysis")
SIMULATED = '[givens.g]\nlesson = "aic_bic"\nn = 30\npredictors = ["a", "b", "c", "d"]\n'
FARMS = f'[givens.g]\ndata = "{(EXAMPLES / "farms/farms.csv").as_posix()}"\n'
AWKWARD = """[givens.g]
n = 30
response = "=y `1` \\"\\\\"
predictors = ["floor area", "if", { name = "sol é", levels = ["NA", "b, c", "1"] }]
"""
CASES = {
    "homework": HOMEWORK,
    "p rule": 'rule = "p"\nenter = 0.1\nremove = 0.15\n' + SIMULATED + problems("analysis"),
    **{
        f"{rule} rule": f'rule = "{rule}"\n{SIMULATED}{problems("analysis")}choose = "{choose}"'
        for rule, choose in {"aic": "press", "adj_r2": "stepwise", "cp": "adj_r2"}.items()
    },
    "one part": SIMULATED
    + problems("analysis")
    + 'parts = ["diagnostics", "model"]\nchoose = "backward"',
    "awkward names": AWKWARD + ALL,
    "hierarchy": FARMS
    + 'response = "log(yield)"\nterms = ["rain*tillage", "rain^2", "nitrogen"]\n'
    + ALL,
    "many terms": '[givens.g]\ndata = "wide.csv"\nresponse = "y"\n' + problems("analysis"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_printed_r_gets_every_answer(case, tmp_path):
    x = np.random.default_rng(5).normal(size=(60, 14)).round(2)
    wide = pd.DataFrame(x[:, 1:]).add_prefix("v").assign(y=(x[:, :4].sum(axis=1)).round(2))
    wide.to_csv(tmp_path / "wide.csv", index=False)
    made = documents(CASES[case], folder=tmp_path)
    (tmp_path / "data.csv").write_bytes(made.data_files["data.csv"])
    code = "\n".join(unescape(worked.code) for problem in made.solutions for worked in problem)
    answers = {answer.key: answer for part in made.parts for answer in part.answers}
    marker = Marker(answers, r_values(code, tmp_path, list(answers)), {})
    for key, expected in answers.items():
        judged = marker.judge(key)
        assert judged.verdict == "right", (key, judged.typed, expected.text)
        assert judged.number is None or judged.number == pytest.approx(expected.value, rel=1e-7)
    assert '<pre class="r">' in made.key()
    assert "read.csv" not in made.sheet()
