"""--include, --exclude, --categorical and --choose, for one report and for a batch."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from reportgen.cli import main
from reportgen.progress import log
from tests.batch.samples import save, trial


@pytest.fixture(params=["report", "batch"])
def run(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(log, "handlers", [])
    extra = {"site": [1, 2, 3, 4] * 10, "mass, kg": trial(1).a, "p,q": trial(2).a}
    save(Path("trial.csv"), trial().assign(**extra))

    def run(*options, config=""):
        Path("trial.toml").write_text(f'data = "trial.csv"\nresponse = "y"\n{config}')
        quick = ["-f", "json", "--no-resample", *(["-j", "1"] if request.param == "batch" else [])]
        result = CliRunner().invoke(main, [request.param, "trial.toml", *quick, *options])
        if result.exit_code:
            return result.output
        record = json.loads(next(Path("out").rglob("report.json")).read_text())
        return record | {"terms": {t["name"]: t["columns"] for t in record["data"]["terms"]}}

    return run


def test_each_option_reaches_the_report(run):
    record = run(
        "--include",
        "poly(b,2),c",
        "--exclude",
        "mass, kg",
        "--exclude",
        "a,`p,q`",
        "--categorical",
        "site",
        "--choose",
        "AIC",
    )
    assert list(record["terms"]) == ["b", "b^2", "c", "site"]
    assert record["terms"]["site"] == ["site[2]", "site[3]", "site[4]"]
    assert record["data"]["forced"] == ["b", "b^2", "c"]
    assert record["model"]["chosen_by"] == "aic"


def test_a_column_that_the_config_excludes_stays_out_when_the_command_excludes_another(run):
    assert list(run("--exclude", "b,site", config='exclude = "c"')["terms"]) == [
        "a",
        "mass, kg",
        "p,q",
    ]


def test_the_command_wins_where_the_config_says_the_opposite(run):
    config = 'exclude = ["c"]\ninclude = ["b"]\nnumeric = ["site"]\nchoose = "cp"'
    record = run(
        "--include",
        "c",
        "--exclude",
        "b",
        "--categorical",
        "site",
        "--choose",
        "press",
        config=config,
    )
    assert (record["data"]["forced"], record["model"]["chosen_by"]) == (["c"], "press")
    assert "b" not in record["terms"]
    assert len(record["terms"]["site"]) == 3


def test_a_slip_gets_the_nearest_name(run):
    assert 'Did you mean "stepwise"?' in run("--choose", "stepwize")
    assert 'Did you mean "site"?' in run("--exclude", "sitte")
